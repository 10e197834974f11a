"""The evaluations that users call. An agent is anything that `cardpit.load_agent` takes.

`workers` spreads a job over that many local workers, and `ray` ("local" or an address) over Ray; the
result is the same. `rules` may also be an environment, through whose wrappers the user's policy then sees.
Other keywords are those of the environments, and go on top. Without `rules`, an agent that knows its
own table plays there.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from numpy.typing import ArrayLike

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.loading import load_for_setup
from cardpit.agents.sources import AgentSource, open_source
from cardpit.agents.table_options import RulesOrEnv, resolve_options, seat_opponents
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup
from cardpit.envs.unwrapping import opponents_in
from cardpit.evaluate import matches
from cardpit.evaluate.blackjack import simulation
from cardpit.evaluate.blackjack.grading import Grade, grade_agent
from cardpit.evaluate.blackjack.measuring import MeasuredRegret, measure
from cardpit.evaluate.intervals import Interval, mean_interval, with_interval
from cardpit.evaluate.job import Job, Progress
from cardpit.evaluate.result import Result
from cardpit.evaluate.round_robin import Tournament, named_entrants, round_robin
from cardpit.support.errors import a_list, whole_number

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


def grade(agent: AgentSource, rules: RulesOrEnv = None, **options: Any) -> Grade:
    """A blackjack policy's exact value off a full shoe, its regret, chart and mistakes."""
    setup, (player,) = _at_blackjack([agent], rules, options)
    return grade_agent(player, setup)


def measure_regret(
    agent: AgentSource,
    rules: RulesOrEnv = None,
    *,
    rounds: int = 10_000,
    seed: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> MeasuredRegret:
    """Measure a blackjack policy's regret by playing it, and adding up the exact prices of its moves.

    It serves a policy that samples or remembers, and any wrapper, which `grade` must refuse.

    Args:
        agent: Anything that `cardpit.load_agent` takes.
        rules: A preset, a rule file, an environment or its id. By default, the agent's own.
        rounds: How many to play, each from a full shoe.
        seed: The same seed gives the same cards and choices.
        progress: Is told how many more rounds are done.
        **options: The environment's keywords, on top of `rules`.

    Returns:
        A `MeasuredRegret`, whose `mean` and `ci95` are in opening bets a round.

    Raises:
        InputError: If the agent does not fit the table, or an option is wrong.

    Examples:
        >>> measured = cardpit.evaluate.measure_regret("dealer", "casino")
        >>> measured.ci95[0] < cardpit.evaluate.grade("dealer", "casino").regret < measured.ci95[1]
        True
    """
    source = open_source(agent, runs_code=True)
    keywords, env = resolve_options([source], BlackjackSetup, rules, options)
    return measure(source, BlackjackSetup(**keywords), env, rounds, seed, progress)


def evaluate_blackjack(
    agent: AgentSource,
    rules: RulesOrEnv = None,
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
    job = Job(seed, workers, ray, progress)
    with job.workers.kept_ready():
        return simulation.simulate(player, setup, rounds, job)


def compare_blackjack(
    first: AgentSource,
    second: AgentSource,
    rules: RulesOrEnv = None,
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
        summaries = [
            simulation.summary(*each, setup, job) for each in zip((ours, theirs), agents, strict=True)
        ]
    low, high = setup.round_limits
    difference = _difference(ours["winnings"] - theirs["winnings"], ours["rounds"], high - low, first, second)
    return Comparison(summaries[0], summaries[1], *difference, setup=setup)


def evaluate_macao(
    agent: AgentSource,
    opponents: Sequence[AgentSource] | None = None,
    rules: RulesOrEnv = None,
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
    rules: RulesOrEnv = None,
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
    difference = _difference(*matches.by_deal(1.0 * ours.won - theirs.won, setup), 1, first, second)
    summaries = [matches.summary(*each, setup) for each in zip((ours, theirs), agents, strict=True)]
    return Comparison(summaries[0], summaries[1], *difference, setup=setup)


def tournament(
    entrants: Sequence[AgentSource] | Mapping[str, AgentSource],
    rules: RulesOrEnv = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Tournament:
    """A Macao round robin of `games` games a pairing. A mapping gives the entrants their names."""
    named = {name: open_source(each, runs_code=True) for name, each in named_entrants(entrants).items()}
    # No one entrant's table is the tournament's, so only those that know none are asked.
    keywords, env = resolve_options(
        [each for each in named.values() if not each.setup], MacaoSetup, rules, options
    )
    return round_robin(
        named, MacaoSetup(**keywords), env=env, games=games, job=Job(seed, workers, ray, progress)
    )


def _at_blackjack(
    agents: Sequence[AgentSource], rules: RulesOrEnv, options: Mapping[str, Any]
) -> tuple[BlackjackSetup, list[BatchAgent]]:
    sources = [open_source(each, runs_code=True) for each in agents]
    keywords, env = resolve_options(sources, BlackjackSetup, rules, options)
    setup = BlackjackSetup(**keywords)
    return setup, [load_for_setup(source, setup, env, is_scored=True) for source in sources]


def _at_macao(
    agents: Sequence[AgentSource],
    opponents: Sequence[AgentSource] | None,
    rules: RulesOrEnv,
    options: Mapping[str, Any],
) -> tuple[MacaoSetup, list[BatchAgent], list[BatchAgent]]:
    """The setup, these agents, and their opponents."""
    sources = [open_source(each, runs_code=True) for each in agents]
    keywords, env = resolve_options(sources, MacaoSetup, rules, options)
    if opponents is None and env is not None and "num_players" not in options:
        opponents = opponents_in(env)
    if opponents is not None:
        listed = a_list("opponents", opponents, "['greedy', 'heuristic']")
        opponents = [open_source(each, runs_code=True) for each in listed]
        if "num_players" not in options:
            keywords.pop("num_players", None)
    setup, others = seat_opponents(opponents, keywords)
    return setup, [load_for_setup(source, setup, env, is_scored=True) for source in sources], others


def _difference(
    sums: ArrayLike, counts: ArrayLike, largest: float, first: AgentSource, second: AgentSource
) -> tuple[float, Interval]:
    """An agent is known not to differ from itself, however small the sample."""
    is_itself = first is second or (isinstance(first, str) and isinstance(second, str) and first == second)
    return mean_interval(sums, counts, None if is_itself else (-largest, largest))
