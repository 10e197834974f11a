"""Threads, growth with the size of a job, start-up times, the solver and search. It needs no peers."""

import functools
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable

import gymnasium
import workloads
from timing import print_header, print_row, rates

import cardpit
from cardpit.evaluate import evaluate_blackjack, evaluate_macao
from cardpit.solver.solution import Solution

FIRST_STEPS = {
    "`SixDeckBlackjack-v0`": "env = gymnasium.make('SixDeckBlackjack-v0'); env.reset(); env.step(0)",
    "`Macao-v0`": "env = gymnasium.make('Macao-v0'); env.reset(); env.step(52)",
    "Macao AEC": "env = pettingzoo.make('aec', 'cardpit/macao-v0'); env.reset(); env.last(); env.step(52)",
}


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


def start_up() -> None:
    print_header("from a new process to", "empty cache, s", "afterwards, s")
    commands = {
        f"a first step of {name}": ["-c", f"import gymnasium, pettingzoo, cardpit; {code}"]
        for name, code in FIRST_STEPS.items()
    }
    commands |= {
        f"`cardpit play {game}`'s prompt, and out": ["-m", "cardpit", "play", game]
        for game in ("blackjack", "macao")
    }
    for name, command in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            run = functools.partial(
                subprocess.run,
                [sys.executable, *command],
                env=environment,
                input=b"",
                capture_output=True,
                check=True,
            )
            print_row(name, f"{seconds(run):.1f}", f"{seconds(run):.1f}")


def thinking() -> None:
    rules = cardpit.BlackjackRules.load("casino")
    solve = min(seconds(lambda: Solution(rules).ev) for _ in range(3))
    envs = gymnasium.make_vec("Macao-v0", num_envs=20)
    search, (rows, info), spent, choices = cardpit.load_agent("search", envs), envs.reset(seed=0), 0.0, 0
    search.act(rows, info["action_mask"])
    for _ in range(40):
        began, actions = time.perf_counter(), search.act(rows, info["action_mask"])
        spent, choices = (
            spent + time.perf_counter() - began,
            choices + (info["action_mask"].sum(axis=1) > 1).sum(),
        )
        rows, *_, info = envs.step(actions)
    print(
        f"\nA `casino` solve takes {solve:.2f} s. "
        f"`search` takes {1000 * spent / choices:.1f} ms for a move that is not forced."
    )


if __name__ == "__main__":
    threads()
    growth()
    start_up()
    thinking()
