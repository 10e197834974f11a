"""Threads for compiled calls, which release the GIL. Numba's own `parallel=True` does not survive a fork."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Part = TypeVar("Part")

MAX_THREADS = 256


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "cardpit")  # it starts a thread only when none is idle


if hasattr(os, "register_at_fork"):  # a child has the pool but none of its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def even_slices(size: int, count: int) -> list[slice]:
    count = min(count, size)
    return [slice(size * part // count, size * (part + 1) // count) for part in range(count)]


def in_threads(work: Callable[[Part], object], parts: Sequence[Part]) -> None:
    """Do every part at once, the first on this thread."""
    others = [_pool().submit(work, part) for part in parts[1:]]
    try:
        work(parts[0])
    finally:
        if others:
            wait(others)
    for other in others:
        other.result()
