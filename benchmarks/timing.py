"""What the benchmarks share."""

import os
import platform
import statistics
import time
from collections.abc import Callable
from pathlib import Path

SECONDS, REPEATS = 0.3, 21

Work = Callable[[], int]  # does a little of the job, and returns how many steps that was


def rate(work: Work) -> float:
    steps, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < SECONDS:
        steps += work()
    return steps / elapsed


def rates(*works: Work) -> list[float]:
    """Each one's median rate. They take turns, so that a busy moment does not favour one."""
    for work in works:
        work()  # compiles
    turns = [[rate(work) for work in works] for _ in range(REPEATS)]
    return [statistics.median(column) for column in zip(*turns, strict=True)]


def machine() -> str:
    details = Path("/proc/cpuinfo").read_text().splitlines() if platform.system() == "Linux" else []
    model = next(
        (line.split(": ")[1] for line in details if line.startswith("model name")), platform.machine()
    )
    return f"{model}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
