"""The figures that a run's learning curves follow."""

import warnings
from typing import NamedTuple

from cardpit.adapters.loading import load_for_setup
from cardpit.agents.batch_agent import BatchAgent
from cardpit.core.setup import Setup
from cardpit.evaluate.exact.values import exploitability_of
from cardpit.evaluate.intervals import Interval
from cardpit.evaluate.job import Job
from cardpit.evaluate.matches import Match, match
from cardpit.solver.tree.game_tree import small_tree_of
from cardpit.support.errors import InputError
from cardpit.train.learner import MatchSettings, MethodSettings

EXPLOITABILITY = "exploitability"
_MOST_NODES = 10**7
_SEARCH_SHARE, _FEWEST_SEARCH_GAMES = 10, 20  # search is slow, so it plays one rating game in so many
RATING_SEED = 2**64 - 1  # the same deals at every stage, and none that an evaluation is likely to use


class Rating(NamedTuple):
    """How good a run's agent is."""

    name: str
    """What is measured: "regret", "chips_per_round", "counting_gain", "win_rate" or "payoff"."""
    value: float
    """The value of that measure."""

    def __str__(self) -> str:
        return f"{self.name.replace('_', ' ')} {self.value:.3g}"

    @property
    def merit(self) -> float:
        """The value, with its sign chosen so that higher is better."""
        return -self.value if self.name == "regret" else self.value


class Baseline(NamedTuple):
    """What a fixed bot gets by the measure of a learning curve."""

    mean: float
    """Its mean result, or its exact exploitability."""
    ci95: Interval
    """The 95% interval of `mean`."""


def rate(agent: BatchAgent, settings: MethodSettings) -> Rating:
    return agent.setup.part("rating")(agent, settings)  # type: ignore[no-any-return]


def rate_by_match(agent: BatchAgent, settings: MatchSettings) -> Rating:
    played = _rating_match(agent, settings, settings.rating_games)
    return Rating(_measure_of(agent.setup), played.mean)


def _rating_match(agent: BatchAgent, settings: MatchSettings, games: int) -> Match:
    opponents = [
        load_for_setup(settings.rated_against, agent.setup) for _ in range(1, agent.setup.num_players)
    ]
    return match([agent, *opponents], agent.setup, games, Job(RATING_SEED))


def _measure_of(setup: Setup) -> str:
    return "payoff" if setup.is_scored_by_payoff else "win_rate"


def baselines_of(setup: Setup, settings: MethodSettings) -> dict[str, dict[str, Baseline]]:
    """Rate uniform play and `ismcts` as a run's stages are rated. The result goes by measure, then by bot."""
    if not isinstance(settings, MatchSettings):
        return {}
    uniform, rated = load_for_setup("random", setup), {}
    played = _rating_match(uniform, settings, settings.rating_games)
    rated["random"] = Baseline(played.mean, played.ci95)
    try:
        games = min(settings.rating_games, max(settings.rating_games // _SEARCH_SHARE, _FEWEST_SEARCH_GAMES))
        played = _rating_match(load_for_setup("ismcts", setup), settings, games)
        rated["ismcts"] = Baseline(played.mean, played.ci95)
    except InputError as error:
        warnings.warn(f"The curves leave out ismcts, which cannot play here: {error}", stacklevel=4)
    exact = {
        name: {"random": Baseline(value, (value, value))} for name, value in exact_metrics(uniform).items()
    }
    return {_measure_of(setup): rated} | exact


def exact_metrics(agent: BatchAgent) -> dict[str, float]:
    """Measure the exact exploitability, in a game that is small enough for that to cost little."""
    is_measured = agent.setup.num_players > 1 and agent.setup.recollection
    tree = small_tree_of(agent.setup, _MOST_NODES) if is_measured else None
    return {EXPLOITABILITY: exploitability_of(agent, tree)} if tree else {}
