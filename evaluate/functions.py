"""The evaluations that users call. An agent is anything that `cardpit.load_agent` takes.

Other keywords are those of the environments. An agent file or agent object plays at its own table,
with those keywords on top, unless `rules` names another.
"""

from collections.abc import Sequence
from typing import Any

from cardpit.agents.agent import Agent
from cardpit.agents.loading import AgentSource, load_agent, own_options, seat_opponents
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.rng import table_keys
from cardpit.core.rules import Rules
from cardpit.core.settings import Source
from cardpit.evaluate.blackjack.grading import Grade, grade_agent
from cardpit.evaluate.blackjack.simulation import Simulation, simulate
from cardpit.evaluate.intervals import Progress
from cardpit.evaluate.macao.matches import Match, match

DEFAULT_ROUNDS, DEFAULT_GAMES = 1_000_000, 2000


def grade(agent: AgentSource, rules: Source | Rules | None = None, **options: Any) -> Grade:
    """A blackjack policy's exact value off a full shoe, its regret, chart and mistakes."""
    setup = BlackjackSetup(**own_options(agent, BlackjackSetup, rules, options))
    return grade_agent(load_agent(agent, setup), setup)


def evaluate_blackjack(
    agent: AgentSource,
    rules: Source | Rules | None = None,
    *,
    rounds: int = DEFAULT_ROUNDS,
    seed: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> Simulation:
    """A blackjack agent's results over `rounds` rounds from lasting shoes, with or without betting."""
    setup = BlackjackSetup(**own_options(agent, BlackjackSetup, rules, options))
    return simulate(load_agent(agent, setup, seed), setup, rounds, seed, progress)


def evaluate_macao(
    agent: AgentSource,
    opponents: Sequence[AgentSource] | None = None,
    rules: Source | Rules | None = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> Match:
    """A Macao agent's win rate against `opponents`, one for each other seat (by default `greedy`)."""
    table = own_options(agent, MacaoSetup, rules, options)
    if opponents is not None and "num_players" not in options:
        table.pop("num_players", None)
    setup, others = seat_opponents(opponents, table)
    agents: list[Agent] = [load_agent(agent, setup), *others]
    for each, key in zip(agents, table_keys(seed, len(agents)), strict=True):
        each.seed(int(key))
    return match(agents, setup, games, seed, progress)
