"""Exact exploitability beside OpenSpiel's, in nodes a second. Run it on an idle machine: `make benchmark`."""

import statistics
import time
from collections.abc import Callable

import psutil
import pyspiel
from timing import machine, print_header, print_row

from cardpit.evaluate import exploitability
from cardpit.solver.tree.game_tree import forget_trees

LIARS_DICE_NODES, TURNS = 294_883, 5


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    nodes = exploitability("heuristic", "mini").nodes  # compiles
    megabytes = psutil.Process().memory_info().rss / 1e6
    game = pyspiel.load_game("liars_dice")
    works = {
        "`heuristic` on `mini`, with the tree built anew": lambda: (
            forget_trees(),
            exploitability("heuristic", "mini"),
        ),
        "the same, with the tree kept": lambda: exploitability("heuristic", "mini"),
        "OpenSpiel's C++ on `liars_dice`, uniform": lambda: pyspiel.exploitability(
            game, pyspiel.UniformRandomPolicy(game)
        ),
    }
    turns = [[seconds(work) for work in works.values()] for _ in range(TURNS)]
    times = [statistics.median(column) for column in zip(*turns, strict=True)]
    rates = [count / each for count, each in zip((nodes, nodes, LIARS_DICE_NODES), times, strict=True)]
    print(f"{machine()}. With the tree of `mini`, the whole process holds {megabytes:,.0f} MB.")
    print_header("exploitability, on one thread", "seconds", "nodes a second", "ratio")
    for name, each, rate in zip(works, times, rates, strict=True):
        print_row(name, f"{each:.2f}", f"{rate:,.0f}", f"{rate / rates[-1]:,.0f}×")


if __name__ == "__main__":
    main()
