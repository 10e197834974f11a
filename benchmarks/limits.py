"""How far the batched rows of `against_peers.py` are from what this machine allows: `make benchmark`.

A step must run the rules and fill new arrays. Each is timed alone here, at its easiest: the rules at a few
tables that stay in the cache, with no observations and no Python, and the arrays by `fill`.
"""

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
from cardpit.support.compiled.generics import generic

TABLES, MACAO_TABLES, CACHED_TABLES = 4096, 1024, 256
MOVES_A_CALL = 500_000  # too many for the processor to learn their branches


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
    print_header("work", "ns a step", "the rules alone", "the arrays alone", "share of that limit reached")
    for name, works in rows().items():
        whole, rules, arrays = (1e9 / each for each in rates(*works))
        print_row(
            name, *(f"{each:.0f}" for each in (whole, rules, arrays)), f"{(rules + arrays) / whole:.0%}"
        )


if __name__ == "__main__":
    main()
