"""A process that compiles or works for more than a moment says so, once, through the logger "cardpit"."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator
from typing import Any

from numba.core import event

from cardpit.support.display import needs_notice

_QUIET_SECONDS = 0.5
_ANNOUNCED: set[str] = set()


class Notice(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._seconds_left, self._began, self._is_given = _QUIET_SECONDS, 0.0, False
        self._timer: threading.Timer | None = None
        self.depth = 0  # a function's callees are compiled in the middle of it

    def on_start(self, compiling: Any) -> None:
        self.depth += 1
        if self.depth == 1 and self._is_ours(compiling) and not self._is_given:
            is_kept = bool(compiling.data["dispatcher"].stats.cache_path)
            self._began, self._timer = (
                time.monotonic(),
                threading.Timer(self._seconds_left, self._give, [is_kept]),
            )
            self._timer.start()

    def on_end(self, compiling: Any) -> None:
        self.depth -= 1
        if not self.depth and self._timer:
            self._timer.cancel()
            self._timer.join()
            self._seconds_left, self._timer = self._seconds_left - (time.monotonic() - self._began), None

    def _is_ours(self, compiling: Any) -> bool:
        return str(compiling.data["dispatcher"].py_func.__module__).startswith("cardpit.")

    def _give(self, is_kept: bool) -> None:
        self._is_given = True
        later = "; later runs skip this" if is_kept else ""
        logging.getLogger("cardpit").warning("Compiling the rules for this machine%s.", later)


_NOTICE = Notice()


def give_notice_of_compiling() -> None:
    event.register("numba:compile", _NOTICE)


def is_compiling() -> bool:
    return _NOTICE.depth > 0


@contextlib.contextmanager
def announced_if_slow(message: str) -> Iterator[None]:
    """Say once what a person is waiting for, unless a progress bar does."""
    if not needs_notice() or message in _ANNOUNCED:
        yield
        return

    def announce() -> None:
        _ANNOUNCED.add(message)
        logging.getLogger("cardpit").warning(message)

    timer = threading.Timer(_QUIET_SECONDS, announce)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
