"""The evaluations that users call. An agent is anything that `cardpit.load_agent` takes.

`workers` spreads a job over that many local workers, and `ray` ("local" or an address) over Ray; the
result is the same. Other keywords are those of the environments. An agent file or object plays at
its own table, with those keywords on top, unless `rules` names another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cardpit.agents.agent import Agent
from cardpit.agents.loading import AgentSource, agent_path, load_agent
from cardpit.agents.seating import own_options, seat_opponents
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.rules import Rules
from cardpit.evaluate import matches
from cardpit.evaluate.blackjack import simulation
from cardpit.evaluate.blackjack.grading import Grade, grade_agent
from cardpit.evaluate.intervals import Interval, mean_interval
from cardpit.evaluate.job import Job, Progress
from cardpit.evaluate.round_robin import Tournament, named_entrants, round_robin
from cardpit.support.errors import whole_number
from cardpit.support.settings import Source

Summary = TypeVar("Summary")

DEFAULT_ROUNDS, DEFAULT_GAMES = 1_000_000, 2000


@dataclass(frozen=True)
class Comparison(Generic[Summary]):
    first: Summary
    second: Summary
    difference: float
    """The first agent's mean less the second's."""
    ci95: Interval


def grade(agent: AgentSource, rules: Source | Rules | None = None, **options: Any) -> Grade:
    """A blackjack policy's exact value off a full shoe, its regret, chart and mistakes."""
    setup = blackjack_setup(agent, rules, options)
    return grade_agent(load_agent(agent, setup), setup)


def evaluate_blackjack(
    agent: AgentSource,
    rules: Source | Rules | None = None,
    *,
    rounds: int = DEFAULT_ROUNDS,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> simulation.Simulation:
    """A blackjack agent's results over `rounds` rounds from lasting shoes, with or without betting."""
    setup = blackjack_setup(agent, rules, options)
    return simulation.simulate(load_agent(agent, setup), setup, rounds, Job(seed, workers, ray, progress))


def compare_blackjack(
    first: AgentSource,
    second: AgentSource,
    rules: Source | Rules | None = None,
    *,
    rounds: int = DEFAULT_ROUNDS,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison[simulation.Simulation]:
    """Two agents on common random numbers: the same shoes, in the same order at each of many tables."""
    setup, job = (
        blackjack_setup(_with_own_setup(first, second), rules, options),
        Job(seed, workers, ray, progress),
    )
    agents = [load_agent(agent, setup) for agent in (first, second)]
    with job.workers.kept_ready():
        ours, theirs = (simulation.play_rounds(agent, setup, rounds, job) for agent in agents)
    difference = mean_interval(ours["winnings"] - theirs["winnings"], ours["rounds"])
    return Comparison(simulation.summary(ours, setup), simulation.summary(theirs, setup), *difference)


def evaluate_macao(
    agent: AgentSource,
    opponents: Sequence[AgentSource] | None = None,
    rules: Source | Rules | None = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> matches.Match:
    """A Macao agent's win rate against `opponents`, one for each other seat (by default `greedy`)."""
    setup, others = _macao_setup(agent, opponents, rules, options)
    return matches.match([load_agent(agent, setup), *others], setup, games, Job(seed, workers, ray, progress))


def compare_macao(
    first: AgentSource,
    second: AgentSource,
    opponents: Sequence[AgentSource] | None = None,
    rules: Source | Rules | None = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison[matches.Match]:
    """Two agents on common random numbers: the same seats of the same deals, and the same opponents."""
    setup, others = _macao_setup(_with_own_setup(first, second), opponents, rules, options)
    whole_number("games", games, 2 * setup.num_players)  # an interval takes two deals
    agents, job = [load_agent(agent, setup) for agent in (first, second)], Job(seed, workers, ray, progress)
    with job.workers.kept_ready():
        ours, theirs = (matches.play_games([agent, *others], setup, games, job) for agent in agents)
    difference = mean_interval(*matches.by_deal(1.0 * ours.won - theirs.won, setup))
    return Comparison(matches.summary(ours, setup), matches.summary(theirs, setup), *difference)


def tournament(
    entrants: Sequence[AgentSource] | Mapping[str, AgentSource],
    rules: Source | Rules | None = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Tournament:
    """A Macao round robin of `games` games a pairing. A mapping gives the entrants their names."""
    setup = MacaoSetup(rules, **options)
    return round_robin(named_entrants(entrants), setup, games, Job(seed, workers, ray, progress))


def blackjack_setup(
    agent: AgentSource, rules: Source | Rules | None, options: Mapping[str, Any]
) -> BlackjackSetup:
    return BlackjackSetup(**own_options(agent, BlackjackSetup, rules, options))


def _macao_setup(
    agent: AgentSource,
    opponents: Sequence[AgentSource] | None,
    rules: Source | Rules | None,
    options: Mapping[str, Any],
) -> tuple[MacaoSetup, list[Agent]]:
    keywords = own_options(agent, MacaoSetup, rules, options)
    if opponents is not None and "num_players" not in options:
        keywords.pop("num_players", None)
    return seat_opponents(opponents, keywords)


def _with_own_setup(first: AgentSource, second: AgentSource) -> AgentSource:
    """The agent whose table two compared agents share: the first, unless it is a bot's name."""
    return second if isinstance(first, str) and agent_path(first) is None else first
