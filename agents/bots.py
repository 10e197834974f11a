"""Bots by name. Each game lists its own on its entry in the registry."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.ismcts import DEFAULT_ITERATIONS, IsmctsAgent
from cardpit.agents.uniform import RandomAgent
from cardpit.core.engine.turns import CompiledPlayer
from cardpit.core.registry import GAMES, entry_of
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, quoted, unknown

BUNDLED = Path(__file__).parent / "bundled"


class Bot(NamedTuple):
    make: Callable[..., BatchAgent]  # from a setup, and a budget if it takes one
    summary: str
    takes_budget: bool = False


def _ismcts(setup: Setup, iterations: int = DEFAULT_ITERATIONS, rollout_noise: float = 0.3) -> BatchAgent:
    """If the game has a compiled bot named `heuristic`, that plays the rollouts, and otherwise `random`."""
    player = bots_of(setup.game.name).get("heuristic", ANY_GAME["random"]).make(setup)._compiled_player()
    if not isinstance(player, CompiledPlayer):
        player = RandomAgent(setup)._compiled_player()
    return IsmctsAgent(setup, player, rollout_noise, iterations)


ANY_GAME = {
    "random": Bot(RandomAgent, "picks a legal action uniformly at random"),
    "ismcts": Bot(
        _ismcts, "uses information-set tree search; ismcts:N runs N iterations a move", takes_budget=True
    ),
}


def bots_of(game: str) -> dict[str, Bot]:
    return entry_of(game).part("bots")  # type: ignore[no-any-return]


def is_bot(text: str) -> bool:
    return any(_name_and_budget(text)[0] in bots_of(game) for game in GAMES)


def named_bot(text: str, setup: Setup) -> BatchAgent:
    name, budget = _name_and_budget(text)
    bots = bots_of(setup.game.name)
    if name not in bots:
        for game in GAMES:
            if name in bots_of(game):
                raise InputError(f"{name} plays {game}, and this table is {setup.game.name}.")
        raise InputError(
            f"{unknown(f'{setup.game.name} bot', text, bots)} A path to an agent file works too."
        )
    if not budget:
        return bots[name].make(setup)
    if not bots[name].takes_budget:
        raise InputError(f"{name} takes no budget, so leave out {quoted(':' + budget)}.")
    return bots[name].make(setup, int(budget) if budget.isdecimal() and len(budget) < 20 else budget)


def _name_and_budget(text: str) -> tuple[str, str]:
    name, _, budget = text.strip().lower().replace("_", "-").partition(":")
    return name, budget
