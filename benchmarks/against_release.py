"""The last release, from git, and today's code in turn, as a Markdown table. Run it on an idle machine.

Each plays in a process of its own, which does the jobs that it is sent by name.
"""

import argparse
import io
import itertools
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from timing import Work, machine, print_header, print_row, rate

ROOT, RELEASE = Path(__file__).parents[1], "98819f2"
ROLLOUT = 32_768  # decisions or steps between two updates, in both recipes
FIRST_STEPS = {
    "`SixDeckBlackjack-v0`": "env = gymnasium.make('SixDeckBlackjack-v0'); env.reset(); env.step(0)",
    "`Macao-v0`": "env = gymnasium.make('Macao-v0'); env.reset(); env.step(52)",
    "Macao AEC": "env = pettingzoo.make('aec', 'cardpit/macao-v0'); env.reset(); env.last(); env.step(52)",
    "a user's Hearts": f"import sys; sys.path.append({str(ROOT / 'benchmarks')!r}); import plain_hearts\n"
    "env = cardpit.game.make_env('plain-hearts'); env.reset(); env.last(); env.step(0)",
}
PROGRAMS = {f"a first step of {name}": code for name, code in FIRST_STEPS.items()} | {
    "20,000 rounds of `SixDeckBlackjack-v0`": "env = gymnasium.make('SixDeckBlackjack-v0')\n"
    "for _ in range(20_000): env.reset(); env.step(0)",
    'the value of `solve("casino")`': "cardpit.solve('casino').ev",
    "a million rounds of `hi-lo`": "from cardpit.evaluate import evaluate_blackjack\n"
    "evaluate_blackjack('hi-lo', 'casino', betting=True)",
}
START_UPS = {
    name: ["-c", f"import gymnasium, pettingzoo, cardpit\n{code}"] for name, code in PROGRAMS.items()
} | {
    f"`cardpit play {game}`'s prompt, and out": ["-m", "cardpit", "play", game]
    for game in ("blackjack", "macao")
}
SLOW_JOBS, SLOW_TURNS = "`exploit` against", 3
COLD_STARTS, WARM_STARTS = 3, 7


def training(recipe: str, rollouts: int, **changes: int) -> Work:
    """The recipe's own schedule, cut into short stages, without the ratings between them."""
    from cardpit.train.recipe import load_recipe

    stages = load_recipe(recipe).settings.steps // (rollouts * ROLLOUT)
    loaded = load_recipe(
        recipe, changes | {"stages": stages, "steps": stages * (rollouts * ROLLOUT - ROLLOUT // 2)}
    )
    learner, numbers = loaded.learner(loaded.setup, loaded.settings, 0), itertools.count()

    def work() -> int:
        done: list[int] = []
        learner.train_stage(next(numbers), done.append)
        return sum(done)

    return work


def jobs() -> dict[str, Callable[[], Work]]:
    import gymnasium
    import plain_hearts  # noqa: F401
    import workloads

    import cardpit
    from cardpit.evaluate import evaluate_blackjack, evaluate_macao

    def solves() -> Work:
        unused = itertools.count()  # `reshuffle_at` changes no value, and keeps the solver's cache out of it
        return lambda: cardpit.solve("casino", reshuffle_at=next(unused)).ev < 0

    has_hearts = "cardpit/hearts-v0" in gymnasium.registry
    return {
        "`make_games`, a user's Hearts, random moves": lambda: workloads.all_seats("plain-hearts", 1024),
        "`make_games`, the bundled Hearts (in the release, a user's)": lambda: workloads.all_seats(
            "hearts" if has_hearts else "plain-hearts", 1024
        ),
        "`make_games`, Macao with `greedy.act`, moves": lambda: workloads.macao_games(1024),
        "`Macao-v0`, 1,024 tables against `champion-v0`, steps": lambda: workloads.macao_seat(
            1024, "champion-v0"
        ),
        "the `exploiter` recipe, decisions": lambda: training("exploiter", 2),
        "the same on two cores": lambda: training("exploiter", 2, threads=2),
        '`evaluate_macao("heuristic")`, games': lambda: lambda: evaluate_macao("heuristic").games,
        "`blackjack-ppo`, steps": lambda: training("blackjack-ppo", 4),
        "`casino` solves": solves,
        "`search`, moves that are not forced": workloads.search_moves,
        "one blackjack table, steps": lambda: workloads.single("SixDeckBlackjack-v0"),
        "4,096 blackjack tables, tuples": lambda: workloads.blackjack_batch(4096, observation="tuple"),
        "4,096 blackjack tables, features": lambda: workloads.blackjack_batch(4096),
        "`basic` simulated under `casino`, rounds": lambda: workloads.simulation(2_000_000),
        "Macao AEC loop, steps": workloads.macao_aec,
        "`Macao-v0`, 1,024 tables of `greedy`, all seats' moves": lambda: workloads.macao_batch(1024),
        '`State.rollouts("greedy", 1)`, calls': workloads.single_rollouts,
        '`evaluate_blackjack("hi-lo", "casino", betting=True)`, rounds': lambda: (
            lambda: evaluate_blackjack("hi-lo", "casino", betting=True).rounds
        ),
        f"{SLOW_JOBS} a batched torch network, decisions": lambda: workloads.exploiting_a_network(
            plays_first=False
        ),
        f"{SLOW_JOBS} one that draws only when it must, decisions": lambda: workloads.exploiting_a_network(
            plays_first=True
        ),
    }


def serve() -> None:
    makers, name, work = jobs(), None, None
    for line in sys.stdin:
        if line.strip() != name:
            name = line.strip()
            work = makers[name]()
            work()  # compiles
        print(rate(work), flush=True)


def compare_rates(trees: list[Path], only: list[str], turns: int) -> None:
    print_header("work, on one thread unless said", f"{RELEASE}, a second", "today", "ratio")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    servers = [
        subprocess.Popen([sys.executable, __file__, "--serve"], **pipes, **run_in(tree)) for tree in trees
    ]
    for name in (name for name in jobs() if any(each in name for each in only)):
        measured = [
            [asked(server, name) for server in servers]
            for _ in range(min(turns, SLOW_TURNS) if name.startswith(SLOW_JOBS) else turns)
        ]
        before, today = (statistics.median(column) for column in zip(*measured, strict=True))
        print_row(
            name,
            *(f"{each:,.{0 if each > 99 else 1}f}" for each in (before, today)),
            f"{today / before:.2f}×",
        )
    for server in servers:
        server.communicate()


def asked(server: subprocess.Popen, name: str) -> float:
    print(name, file=server.stdin, flush=True)
    return float(server.stdout.readline())


def run_in(tree: Path, **variables: str) -> dict:
    return {"cwd": tree, "env": os.environ | {"PYTHONPATH": str(tree)} | variables}


def seconds(command: list[str], tree: Path, cache: str) -> float:
    """`cache` also stands in for the data folder, where a table saves its games."""
    began, where = time.perf_counter(), run_in(tree, NUMBA_CACHE_DIR=cache, XDG_DATA_HOME=cache)
    subprocess.run([sys.executable, *command], input=b"", capture_output=True, check=True, **where)
    return time.perf_counter() - began


def compare_start_ups(trees: list[Path], only: list[str]) -> None:
    for tree in trees:  # so that Python's own bytecode is there, as after an install
        seconds(["-m", "compileall", "-q", *map(str, (tree / "cardpit").glob("*"))], tree, "")
    columns = [(f"{RELEASE}, {when}", "today", "ratio") for when in ("empty cache", "afterwards")]
    print_header("seconds from a new process to", *itertools.chain(*columns))
    for name, command in START_UPS.items():
        if not any(each in name for each in only):
            continue
        with tempfile.TemporaryDirectory() as caches:
            cold = [
                [seconds(command, tree, f"{caches}/{turn}") for tree in trees] for turn in range(COLD_STARTS)
            ]
            warm = [[seconds(command, tree, f"{caches}/0") for tree in trees] for _ in range(WARM_STARTS)]
        medians = [list(map(statistics.median, zip(*turns, strict=True))) for turns in (cold, warm)]
        print_row(
            name,
            *(
                cell
                for before, today in medians
                for cell in (f"{before:.2f}", f"{today:.2f}", f"{before / today:.2f}×")
            ),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", default=[""], help="the rows whose names hold any of these")
    parser.add_argument("--turns", type=int, default=9)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        serve()
        return
    print(f"{machine()}.")
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.run(
            ["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True
        ).stdout
        tarfile.open(fileobj=io.BytesIO(archive)).extractall(release, filter="data")  # noqa: SIM115
        compare_rates([Path(release), ROOT], arguments.only, arguments.turns)
        compare_start_ups([Path(release), ROOT], arguments.only)


if __name__ == "__main__":
    main()
