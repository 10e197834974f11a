"""Refusing a job that cannot fit in memory, before the system kills the process for it."""

import contextlib
from pathlib import Path

import numpy as np

from cardpit.support.errors import InputError

_ALWAYS_FITS = 1 << 26  # bytes; asking the system would cost small jobs more than it saves
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def check_room(what: str, needed: int) -> None:
    if needed > _ALWAYS_FITS and not _has_room(needed):
        raise InputError(
            f"{what} would take about {needed / 1e9:.1f} GB, more memory than is free. Use fewer."
        )


def _has_room(needed: int) -> bool:
    import psutil

    limits = [psutil.virtual_memory().available]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # there is none, or it says "max"
            limits.append(int(Path(path).read_text()))
    try:
        np.empty(needed, np.uint8)  # never touched, so it only tries the process's own limit
    except MemoryError:
        return False
    return needed <= int(min(limits))
