"""The evaluations that users call. An agent is anything that `cardpit.load_agent` takes.

`workers` spreads a job over that many local workers, and `ray` ("local" or an address) over Ray; the
result is the same. `rules` may also be an environment, through whose wrappers the user's policy then sees.
Other keywords are those of the environments, and go on top. Without `rules`, an agent that knows its
own table plays there.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.loading import AgentSource, fitted, own_setup
from cardpit.agents.policies.functions import FunctionAgent
from cardpit.agents.seating import Where, placing, seat_opponents
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup
from cardpit.evaluate import matches
from cardpit.evaluate.blackjack import simulation
from cardpit.evaluate.blackjack.grading import Grade, grade_agent
from cardpit.evaluate.intervals import Interval, mean_interval, with_interval
from cardpit.evaluate.job import Job, Progress
from cardpit.evaluate.result import Result
from cardpit.evaluate.round_robin import Tournament, named_entrants, round_robin
from cardpit.support.errors import whole_number

Summary = TypeVar("Summary", simulation.Simulation, matches.Match)

DEFAULT_ROUNDS, DEFAULT_GAMES = 1_000_000, 2000


@dataclass(frozen=True, repr=False)
class Comparison(Result, Generic[Summary]):
    """Two agents on the same cards."""

    first: Summary
    """The first agent's own result."""
    second: Summary
    """The second's."""
    difference: float
    """The first agent's mean less the second's."""
    ci95: Interval
    """The 95% interval of that paired difference."""

    def _figures(self) -> dict[str, str]:
        means = {"first": f"{self.first.mean:.4g}", "second": f"{self.second.mean:.4g}"}
        return means | {"difference": with_interval(self.difference, self.ci95, "+.3g")}


def grade(agent: AgentSource, rules: Where = None, **options: Any) -> Grade:
    """A blackjack policy's exact value off a full shoe, its regret, chart and mistakes."""
    setup, (player,) = _at_blackjack([agent], rules, options)
    graded, ignores_the_hand = grade_agent(player, setup)
    _warn_if_blind(player, options, ignores_the_hand)
    return graded


def evaluate_blackjack(
    agent: AgentSource,
    rules: Where = None,
    *,
    rounds: int = DEFAULT_ROUNDS,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> simulation.Simulation:
    """A blackjack agent's results over `rounds` rounds from lasting shoes, with or without betting."""
    setup, (player,) = _at_blackjack([agent], rules, options)
    tallies = simulation.play_rounds(player, setup, rounds, Job(seed, workers, ray, progress))
    _warn_if_blind(player, options, simulation.ignored_the_hand(tallies))
    return simulation.summary(tallies, setup)


def compare_blackjack(
    first: AgentSource,
    second: AgentSource,
    rules: Where = None,
    *,
    rounds: int = DEFAULT_ROUNDS,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison[simulation.Simulation]:
    """Two agents on common random numbers: the same shoes, in the same order at each of many tables."""
    (setup, agents), job = _at_blackjack([first, second], rules, options), Job(seed, workers, ray, progress)
    with job.workers.kept_ready():
        ours, theirs = (simulation.play_rounds(agent, setup, rounds, job) for agent in agents)
    for agent, tallies in zip(agents, (ours, theirs), strict=True):
        _warn_if_blind(agent, options, simulation.ignored_the_hand(tallies))
    difference = mean_interval(ours["winnings"] - theirs["winnings"], ours["rounds"])
    return Comparison(
        simulation.summary(ours, setup), simulation.summary(theirs, setup), *difference, setup=setup
    )


def evaluate_macao(
    agent: AgentSource,
    opponents: Sequence[AgentSource] | None = None,
    rules: Where = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> matches.Match:
    """A Macao agent's win rate against `opponents`, one for each other seat (by default `greedy`)."""
    setup, players, others = _at_macao([agent], opponents, rules, options)
    return matches.match([*players, *others], setup, games, Job(seed, workers, ray, progress))


def compare_macao(
    first: AgentSource,
    second: AgentSource,
    opponents: Sequence[AgentSource] | None = None,
    rules: Where = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison[matches.Match]:
    """Two agents on common random numbers: the same seats of the same deals, and the same opponents."""
    setup, agents, others = _at_macao([first, second], opponents, rules, options)
    whole_number("games", games, 2 * setup.num_players)  # an interval takes two deals
    job = Job(seed, workers, ray, progress)
    with job.workers.kept_ready():
        ours, theirs = (matches.play_games([agent, *others], setup, games, job) for agent in agents)
    difference = mean_interval(*matches.by_deal(1.0 * ours.won - theirs.won, setup))
    return Comparison(matches.summary(ours, setup), matches.summary(theirs, setup), *difference, setup=setup)


def tournament(
    entrants: Sequence[AgentSource] | Mapping[str, AgentSource],
    rules: Where = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Tournament:
    """A Macao round robin of `games` games a pairing. A mapping gives the entrants their names."""
    named = named_entrants(entrants)
    # No one entrant's table is the tournament's, so only those that know none are asked.
    keywords, env = placing(
        [each for each in named.values() if not own_setup(each)], MacaoSetup, rules, options
    )
    return round_robin(
        named, MacaoSetup(**keywords), env=env, games=games, job=Job(seed, workers, ray, progress)
    )


def _at_blackjack(
    sources: Sequence[AgentSource], where: Where, options: Mapping[str, Any]
) -> tuple[BlackjackSetup, list[BatchAgent]]:
    keywords, env = placing(sources, BlackjackSetup, where, options)
    setup = BlackjackSetup(**keywords)
    return setup, [fitted(source, setup, env) for source in sources]


def _at_macao(
    sources: Sequence[AgentSource],
    opponents: Sequence[AgentSource] | None,
    where: Where,
    options: Mapping[str, Any],
) -> tuple[MacaoSetup, list[BatchAgent], list[BatchAgent]]:
    """The setup, these agents, and their opponents."""
    keywords, env = placing(sources, MacaoSetup, where, options)
    if opponents is not None and "num_players" not in options:
        keywords.pop("num_players", None)
    setup, others = seat_opponents(opponents, keywords)
    return setup, [fitted(source, setup, env) for source in sources], others


def _warn_if_blind(agent: BatchAgent, options: Mapping[str, Any], ignores_the_hand: bool) -> None:
    """A function for `Blackjack-v1` reads a one-hot feature as its total, and raises nothing."""
    reads_features = (
        isinstance(agent, FunctionAgent) and agent.is_plain_function and "cards" in agent.setup.layout.fields
    )
    if ignores_the_hand and reads_features and "observation" not in options:
        warnings.warn(
            "This function's move never depends on the hand. It was given the features; if it expects "
            'Blackjack-v1\'s (total, up card, usable ace), pass observation="tuple" '
            "(on the command line, --set observation=tuple).",
            stacklevel=3,
        )
