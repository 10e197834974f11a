"""Where a batched step's time goes, and how much quicker the same blackjack is in C. It needs `cc`.

cardpit's rules are timed alone, at a few tables that stay in the cache, with no observations and no Python.
The arrays that a step returns are timed by `fill`.
"""

import ctypes
import functools
import itertools
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import workloads
from timing import Work, machine, print_header, print_row, rates

import cardpit
from cardpit.agents.players import seated
from cardpit.core.cards import NONE
from cardpit.core.contract import game
from cardpit.core.engine.rollouts import played_out
from cardpit.core.engine.steps import allowed
from cardpit.core.rng import table_keys
from cardpit.support.compiled.generics import generic

TABLES, MACAO_TABLES, CACHED_TABLES = 4096, 1024, 256
MOVES_A_CALL = 500_000  # too many for the processor to learn their branches
C_RESULT = np.dtype(
    [("seen", np.int64, 3), ("reward", float), ("mask", np.int8, 2), ("over", bool)], align=True
)


@generic
def play_actions(tables: Any, constants: Any, actions: Any) -> None:
    table = tables[0]
    for action in actions:
        if game.mover(table) == NONE:
            game.deal(table, constants[:0], False)
        game.apply(table, constants, allowed(table, constants, action))


def started(env_id: str, tables: int, **options: Any) -> Any:
    envs = gymnasium.make_vec(env_id, num_envs=tables, **options)
    envs.reset(seed=0)
    return envs


def blackjack_rules() -> Work:
    batch, actions = (
        started("SixDeckBlackjack-v0", 1).batch,
        np.random.default_rng(0).integers(2, size=MOVES_A_CALL),
    )
    play = batch.setup.compiled(play_actions)
    return lambda: play(batch.tables, batch.setup.constants, actions) or len(actions)


def macao_rules() -> Work:
    envs = started("Macao-v0", CACHED_TABLES, opponents=["greedy"] * (workloads.PLAYERS - 1))
    batch, players = envs.batch, [seated(cardpit.load_agent("greedy", envs))] * workloads.PLAYERS

    def work() -> int:
        batch.deal(batch.every_table)
        played_out(batch, players)
        return int(batch.tables["steps"].sum())

    return work


def arrays_of(envs: Any, whole_step: Work) -> Work:
    """Fills what a step of `envs` returns, and counts as many steps as `whole_step` makes on average."""
    steps = sum(whole_step() for _ in range(1000)) / 1000

    def work() -> float:
        for array in envs.batch.empty_step():
            array.reshape(-1, order="A").view(np.uint8).fill(1)
        return steps

    return work


def blackjack_in_c(function: str) -> Work:
    """One of the steps in six_deck.c, once it has been seen to give what cardpit gives."""
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("six_deck.c"), f"{folder}/six_deck.so"
        subprocess.run(["cc", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", built], check=True)
        library = ctypes.CDLL(built)
    tables = np.zeros((TABLES, ctypes.c_int.in_dll(library, "table_bytes").value), np.uint8)
    keys, results = table_keys(0, TABLES), np.zeros(TABLES, C_RESULT)
    actions = np.random.default_rng(0).integers(2, size=(61, TABLES))
    library.seed(tables.ctypes, TABLES, keys.ctypes)
    steps = [
        functools.partial(library[function], tables.ctypes, TABLES, row.ctypes, results.ctypes)
        for row in actions
    ]
    envs = started("SixDeckBlackjack-v0", TABLES, observation="tuple")
    steps[0]()  # deals
    for step, chosen in list(zip(steps, actions, strict=True)) * 8:
        step()
        seen, rewards, terminated, _, info = envs.step(chosen)
        expected = np.transpose(seen), rewards, info["action_mask"], terminated
        for name, values in zip(C_RESULT.names, expected, strict=True):
            np.testing.assert_array_equal(results[name], values, name)
    in_turn = itertools.cycle(steps)
    return lambda: next(in_turn)()


def rows() -> dict[str, tuple[Work, Work, Work]]:
    """The whole step, its rules alone and its arrays alone."""
    found = {}
    for form in ("tuple", "features"):
        whole, envs = (
            workloads.blackjack_batch(TABLES, observation=form),
            started("SixDeckBlackjack-v0", TABLES, observation=form),
        )
        found[f"4,096 blackjack tables, `{form}`"] = whole, blackjack_rules(), arrays_of(envs, whole)
    whole = workloads.macao_batch(MACAO_TABLES)
    envs = started("Macao-v0", MACAO_TABLES, opponents=["greedy"] * (workloads.PLAYERS - 1))
    return found | {"1,024 Macao tables of `greedy`": (whole, macao_rules(), arrays_of(envs, whole))}


def main() -> None:
    print(f"{machine()}.")
    print_header("work", "ns a step", "its rules alone", "its arrays alone")
    for name, works in rows().items():
        print_row(name, *(f"{1e9 / each:.0f}" for each in rates(*works)))
    steps = {
        "cardpit": workloads.blackjack_batch(TABLES, observation="tuple"),
        "C, one table after another": blackjack_in_c("step_plainly"),
        "C, in stages": blackjack_in_c("step_in_stages"),
    }
    print_header("4,096 blackjack tables, tuples", "ns a step")
    for name, each in zip(steps, rates(*steps.values()), strict=True):
        print_row(name, f"{1e9 / each:.0f}")


if __name__ == "__main__":
    main()
