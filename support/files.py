"""Writing a file so that a kill or a full disk leaves either the old one or the new one, whole."""

import errno
import os
import uuid
from pathlib import Path

from cardpit.support.errors import InputError

DRAFT_PATTERN = ".*.tmp"  # what a kill may leave behind


def check_new(path: Path) -> Path:
    """A file that is to be written after long work, so that neither that work nor another file is lost."""
    if path.is_file() or path.is_dir():
        raise InputError(f"{path} exists already. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    return path


def write_whole(path: Path, content: bytes) -> None:
    draft = path.parent / f".{path.name}.{uuid.uuid4().hex[:8]}.tmp"
    try:
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def append_whole(path: Path, content: bytes) -> None:
    """A full disk leaves the file as it was."""
    try:
        with path.open("ab", buffering=0) as file:
            size = file.tell()
            if file.write(content) < len(content):
                file.truncate(size)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
