"""What recordings, drill progress and the player's settings share: versioned JSON, and a lock."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import filelock

from cardpit.support.errors import InputError
from cardpit.support.files import write_whole
from cardpit.support.settings import Settings
from cardpit.support.versions import check_version

Stored = TypeVar("Stored", bound=Settings)


def parsed(kind: type[Stored], text: str, newest: int, what: str) -> Stored:
    """The message of its InputError goes on from one that names the file."""
    try:
        values = json.loads(text)
        if not isinstance(values, dict) or "format_version" not in values:
            raise InputError(f"it is not {what}")
        check_version(values.pop("format_version"), newest)
        return kind.checked(values, "entry")
    except (ValueError, RecursionError) as error:
        raise InputError(str(error).rstrip(".")) from None


def store(path: Path, values: Settings, version: int) -> None:
    write_whole(path, json.dumps({"format_version": version} | values.model_dump()).encode())


@contextlib.contextmanager
def locked(path: Path, seconds: float = 0) -> Iterator[None]:
    """Keep other tables and drills from a file. The system lets go if the process is killed.

    The lock is on a file beside it, since every write replaces the file itself.
    """
    target = Path(os.path.realpath(path))
    lock = filelock.FileLock(target.with_name(f".{target.name}.lock"), thread_local=False)
    try:
        lock.acquire(timeout=seconds)
    except filelock.Timeout:
        raise InputError(f"{path} is in use at another table. Leave that one first.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        yield
    finally:
        # filelock takes a lock again if its file went meanwhile. On Windows it removes the file itself.
        with contextlib.suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
