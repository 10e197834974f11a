"""Keeps two commands from writing to one file or folder."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from cardpit.support.errors import InputError


@contextlib.contextmanager
def holding(lock_file: Path, if_busy: str, if_unwritable: str, seconds: float = 0) -> Iterator[None]:
    """Wait at most so long for the lock. The system lets go of it if the process is killed."""
    lock = filelock.FileLock(lock_file, thread_local=False)
    try:
        lock.acquire(timeout=seconds)
    except filelock.Timeout:
        raise InputError(if_busy) from None
    except OSError as error:
        raise InputError(f"{if_unwritable}: {error.strerror}.") from None
    try:
        yield
    finally:
        # filelock takes a lock again if its file went meanwhile. On Windows it removes the file itself.
        with contextlib.suppress(OSError):
            lock_file.unlink()
        lock.release()
