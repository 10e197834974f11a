"""Threads, memory, and growth with the size of a job. It needs no peers."""

import functools
import tempfile
import time
import tracemalloc
from collections.abc import Callable

import gymnasium
import workloads
from timing import print_header, print_row, rates

from cardpit.evaluate import evaluate_blackjack, evaluate_macao
from cardpit.train import train


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def threads() -> None:
    print_header("job", "one thread", "two", "gain")
    jobs = {
        "blackjack, 65,536 tables, steps": lambda count: workloads.blackjack_batch(65_536, threads=count),
        "Macao, 16,384 tables, moves": lambda count: workloads.macao_batch(16_384, count, bot_in_seat=False),
        "simulation, rounds": lambda count: workloads.simulation(10_000_000, count),
    }
    for name, job in jobs.items():
        one, two = rates(job(1), job(2))
        print_row(name, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}×")


def growth() -> None:
    print_header("job", "size", "ns each", "peak MB")
    for tables in (4096, 40_960, 409_600):
        (rate,) = rates(workloads.blackjack_batch(tables))
        print_row(
            "blackjack tables",
            f"{tables:,}",
            f"{1e9 / rate:.0f}",
            f"{peak_megabytes(lambda size=tables: workloads.blackjack_batch(size)()):.1f}",
        )
    evaluations = {
        "Macao games": (lambda games: evaluate_macao("greedy", games=games), 2000),
        "blackjack rounds": (lambda rounds: evaluate_blackjack("basic", rounds=rounds), 1_000_000),
    }
    for name, (job, usual) in evaluations.items():
        job(usual)
        for size in (usual, 10 * usual):
            sized = functools.partial(job, size)
            print_row(
                name, f"{size:,}", f"{1e9 * seconds(sized) / size:,.0f}", f"{peak_megabytes(sized):.1f}"
            )
    work = workloads.blackjack_batch(4096)
    for steps in (100, 10_000):
        print_row(
            "steps of 4,096 tables",
            f"{steps:,}",
            "",
            f"{peak_megabytes(lambda steps=steps: sum(work() for _ in range(steps))):.1f}",
        )


def memory() -> None:
    def step(name: str, tables: int) -> None:
        envs = gymnasium.make_vec(name, num_envs=tables)
        envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))

    print_header("a batch of 40,960, made and stepped", "peak bytes a table")
    for name in ("SixDeckBlackjack-v0", "Macao-v0"):
        step(name, 4096)  # compiles
        print_row(f"`{name}`", f"{1e6 * peak_megabytes(functools.partial(step, name, 40_960)) / 40_960:,.0f}")


def stages() -> None:
    print_header("stages of `blackjack-q-learning`, 100 rounds each", "seconds")
    for count in (2, 100, 1000):
        with tempfile.TemporaryDirectory() as out:
            run = train("blackjack-q-learning", out, changes={"steps": 100 * count, "stages": count})
        if count > 2:  # that one compiles
            print_row(f"{count:,}", f"{run.seconds:.1f}")


def main() -> None:
    threads()
    growth()
    memory()
    stages()


if __name__ == "__main__":
    main()
