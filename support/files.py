"""Users' paths, and writing a file so that a kill or a full disk leaves the old one or the new, whole."""

import contextlib
import errno
import os
import shutil
import sys
import uuid
from collections.abc import Iterable
from pathlib import Path

from cardpit.support.errors import InputError, quoted

DRAFT_PATTERN = ".*.tmp"  # what a kill may leave behind
_DESCRIPTORS = "/dev/fd"
_MOST_LINKS = 40  # in a chain, as in Linux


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


def check_output(path: Path, force: bool = False, inputs: Iterable[object] = ()) -> Path:
    """Check an output file before the work, so that neither that work nor another file is lost.

    An existing file needs `force`, and a stream does not. No file among `inputs`, or directly inside a
    folder among them, is ever written. Inputs that are not paths, such as bots' names, are ignored.
    """
    try:
        target = Path(os.path.realpath(path))
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.")
        if path.is_file() and any(
            _is_same(given, each) for given in inputs for each in (path, target.parent)
        ):
            raise InputError(f"{path} is also an input, so it is never overwritten. Choose another name.")
        if is_stream(path):
            return path
        if path.is_file() and not force:
            raise InputError(f"{path} exists already. Choose another name, or add --force to overwrite it.")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
        if not os.access(target.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: the folder {target.parent} is read-only.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def _is_same(given: object, path: Path) -> bool:
    with contextlib.suppress(OSError):  # it names no file
        return isinstance(given, str | os.PathLike) and user_path(given).samefile(path)
    return False


def descriptor_of(path: Path) -> int | None:
    """The open file descriptor that a path such as /dev/stdout or /dev/fd/3 stands for."""
    with contextlib.suppress(OSError):  # the chain of links has ended
        for _ in range(_MOST_LINKS):
            if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath(_DESCRIPTORS):
                return int(path.name) if os.path.lexists(path) else None
            path = path.parent / path.readlink()
    return None


def is_stream(path: Path) -> bool:
    """Whether `path` is an open descriptor, a pipe or a device, where a write adds to what came before."""
    return descriptor_of(path) is not None or (path.exists() and not path.is_file())


def write_whole(path: Path, content: bytes) -> None:
    """A link stays a link, and its target is written. A stream is written to as it is."""
    try:
        if (descriptor := descriptor_of(path)) is not None:
            sys.stdout.flush()
            # Opening the path again would truncate a file that the descriptor is redirected to.
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif is_stream(path):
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
