"""Threads for compiled calls, which release the GIL. Numba's own `parallel=True` does not survive a fork."""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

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
        each = min(max(tables // (self.count * _SMALLEST_PART), 1), _PARTS_A_THREAD)
        parts = self.count * each
        cuts = [slice(tables * part // parts, tables * (part + 1) // parts) for part in range(parts)]
        self._shares = [cuts[first : first + each] for first in range(0, parts, each)]

    def call(self, function: Callable[..., object], shared: Sequence[Any], by_table: Sequence[Any]) -> None:
        """Call a function with the `shared` arguments and then each part of the arrays in `by_table`."""
        if self.count == 1:
            function(*shared, *by_table)
        else:
            self.run(lambda part: function(*shared, *(array[part] for array in by_table)))

    def run(self, work: Callable[[slice], object]) -> None:
        if self.count == 1:  # the usual case, and every step of a single environment
            work(slice(None))
            return
        left = [deque(share) for share in self._shares]

        def take_parts(own: int) -> None:
            """Do this thread's parts, which its core has cached, and then others' from the far end."""
            for take in (left[own].popleft, *(share.pop for share in left)):
                while part := _next_part(take):
                    work(part)

        others = [_pool().submit(take_parts, own) for own in range(1, self.count)]
        try:
            take_parts(0)
        finally:
            wait(others)
        for other in others:
            other.result()


@contextlib.contextmanager
def thread_pool(count: int) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool for one job. On exit it cancels the parts that are queued, and waits for none."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@functools.cache
def one_at_a_time() -> contextlib.AbstractContextManager[object]:
    """Return the process's one lock for objects that threads share, but that cannot hold a lock to pickle."""
    return threading.RLock()


def new_lock() -> contextlib.AbstractContextManager[object]:
    return threading.Lock()


def in_background(watch: Callable[[], object]) -> None:
    """Run the function in a thread that the process does not wait for."""
    threading.Thread(target=watch, daemon=True).start()


def in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _next_part(take: Callable[[], slice]) -> slice | None:
    try:
        return take()
    except IndexError:  # checking first would not do, since another thread could take the last part
        return None
