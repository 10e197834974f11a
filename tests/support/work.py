"""Measures of work that do not depend on the machine's speed, or on what else it is doing."""

import contextlib
import sys


@contextlib.contextmanager
def at_most_calls(most):
    """Counts the calls of functions in this thread. A machine makes a few million of them a second."""
    calls, before = 0, sys.getprofile()

    def count(frame, event, argument):
        nonlocal calls
        calls += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        yield
    finally:
        sys.setprofile(before)
    assert calls <= most, f"{calls:,} calls"
