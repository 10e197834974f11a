"""Threads for compiled calls, which release the GIL. Numba's own `parallel=True` does not survive a fork."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

MAX_THREADS = 256
_PARTS_A_THREAD = 8  # so that a thread on a busy core does less, and holds nobody up
_SMALLEST_PART = 2048  # tables; below this the calls cost more than the balance gains


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "cardpit")  # it starts a thread only when none is idle


if hasattr(os, "register_at_fork"):  # a child has the pool but none of its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


class Threads:
    """Shares a batch's tables out among `count` threads, of which the caller's is one."""

    def __init__(self, tables: int, count: int) -> None:
        self.count = min(count, tables)
        each = 1 if self.count == 1 else min(max(tables // (self.count * _SMALLEST_PART), 1), _PARTS_A_THREAD)
        parts = self.count * each
        self._parts = [slice(tables * part // parts, tables * (part + 1) // parts) for part in range(parts)]

    def run(self, work: Callable[[slice], object]) -> None:
        left = iter(self._parts)

        def take_parts() -> None:
            for part in left:
                work(part)

        others = [_pool().submit(take_parts) for _ in range(self.count - 1)]
        try:
            take_parts()
        finally:
            if others:
                wait(others)
        for other in others:
            other.result()
