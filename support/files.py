"""Users' paths, and writing a file so that a kill or a full disk leaves the old one or the new, whole."""

import contextlib
import errno
import os
import shutil
import uuid
from pathlib import Path

from cardpit.support.errors import InputError, quoted

DRAFT_PATTERN = ".*.tmp"  # what a kill may leave behind


def user_path(given: str | os.PathLike[str]) -> Path:
    """A path that a user gave, with `~` for their home."""
    if not isinstance(given, str | os.PathLike) or "\0" in str(given):
        raise InputError(f"{quoted(given)} cannot be the path of a file.")
    return Path(os.path.expanduser(given))  # noqa: PTH111, since pathlib's raises for a name such as ~x


def data_folder() -> Path:
    """Where this system keeps a user's data for cardpit. It may not be there yet."""
    import platformdirs

    return platformdirs.user_data_path("cardpit", appauthor=False)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from None


def check_new(path: Path) -> Path:
    """A file that is to be written after long work, so that neither that work nor another file is lost."""
    if path.is_file() or path.is_dir():
        raise InputError(f"{path} exists already. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    return path


def write_whole(path: Path, content: bytes) -> None:
    """A link stays a link, and its target is written. A pipe or a device is written to as it is."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(path: Path, content: bytes) -> None:
    draft = path.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):  # there is no such file yet, or the disk keeps no modes
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
