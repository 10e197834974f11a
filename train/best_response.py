"""A lower bound on how far an agent can be exploited, from a trained response and the known agents."""

import contextlib
import os
import warnings
from collections.abc import Callable, Collection
from dataclasses import InitVar, dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

from cardpit.adapters.loading import load_for_setup
from cardpit.adapters.sources import AgentSource, open_source
from cardpit.adapters.table_options import RulesOrEnv, any_table
from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.bots import bots_of
from cardpit.agents.storage.files import agent_bytes
from cardpit.core.setup import Setup
from cardpit.evaluate.challenges import Challenge, play_challenges
from cardpit.evaluate.intervals import Interval, with_interval
from cardpit.evaluate.job import Job
from cardpit.evaluate.matches import FORMATS, MAX_GAMES, Match
from cardpit.evaluate.reading import Reading
from cardpit.evaluate.result import Result
from cardpit.support.compiled.notice import announced_if_slow
from cardpit.support.display import html_table
from cardpit.support.errors import InputError, whole_number
from cardpit.support.files import OutputFile
from cardpit.train.global_state import isolated_global_state
from cardpit.train.learner import Learner
from cardpit.train.rating import RATING_SEED

_CURVE_GAMES = 1000
_TRIAL_SHARE, _FEWEST_TRIAL_GAMES = 10, 200  # a known challenger first plays one game in so many
_NOTICE = "Training a response to the agent, and then playing its matches."
TRAINED, OWN_COPY, START = "trained response", "own copy", "starting weights"


class Point(NamedTuple):
    """The trained response after one stage."""

    steps: int
    """The number of decisions that it has learned from so far."""
    win_rate: float
    """Its win rate against the agent, in a short match."""
    unfinished_share: float
    """The share of that match's games that reached the step limit."""
    mean: float
    """Its mean payoff in that match or, in Macao, its win rate."""


@dataclass(frozen=True, repr=False)
class Exploit(Result):
    """What `exploit` returns."""

    mean: float
    """The highest of `means`. It is a lower bound on what the best possible opponent wins."""
    ci95: Interval
    """The 95% interval of `mean`. Its lower end is widened, since the highest of several means was picked."""
    even_share: float
    """The win rate of equal players, which is one over the number of players."""
    games: int
    """The number of games that the trained response and the best challenger each played."""
    unfinished: int
    """The best challenger's games that reached the step limit. It did not win them."""
    best: str
    """The challenger that won most: "trained response", "own copy", "starting weights" or a bot's name."""
    measure: str
    """What the means are: "payoff" or, in Macao, "win rate"."""
    means: dict[str, float]
    """Each challenger's mean, highest first. One that trailed far played only a tenth of the deals."""
    trained_mean: float
    """The trained response's mean on those deals."""
    trained_ci95: Interval
    """The 95% interval of `trained_mean`."""
    steps: int
    """The number of decisions that the trained response learned from."""
    curve: tuple[Point, ...]
    """The trained response's results after each stage of training, on other deals."""
    reading: Reading
    """How the exploited agent was played. Its illegal share is from the games of its own copy."""
    agent: InitVar[Any] = None
    """The trained response itself."""

    def __post_init__(self, setup: Setup, agent: BatchAgent) -> None:  # type: ignore[override]
        super().__post_init__(setup)
        object.__setattr__(self, "agent", agent)

    def _figures(self) -> dict[str, str]:
        return {
            "a best response wins at least": with_interval(self.mean, self.ci95, FORMATS[self.measure]),
            "found by": self.best,
            "decisions": f"{self.steps:,}",
            "unfinished": f"{self.unfinished:,} of {self.games:,}",
            "read as": str(self.reading),
        }

    def _more_html(self) -> str:
        rows = [(f"{point.steps:,}", format(point.mean, FORMATS[self.measure])) for point in self.curve]
        return html_table("Curve", rows, ("decisions", self.measure))


def exploit(
    agent: AgentSource,
    rules: RulesOrEnv = None,
    *,
    steps: int | None = None,
    start: AgentSource | None = None,
    games: int = 20_000,
    seed: int = 0,
    workers: int = 1,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Exploit:
    """Find a lower bound on what the best possible opponent of an agent wins.

    A response is trained against the agent. It then plays the agent on fresh deals, and so do the agent's own
    copy, `start`, and every bundled bot that does not search. The bound is the highest of their mean
    payoffs or, in Macao, of their win rates.

    Args:
        agent: Anything that `cardpit.load_agent` takes. It has every seat but the challenger's.
        rules: An environment or a game's name, or Macao's rules in any form.
        steps: How many decisions the response learns from: by default 4 million. In Macao it is 36 million,
            except on a short deck such as `mini` without `start`.
        start: A Macao scorer whose weights the training begins from. Without it, they are random.
        games: How many games a challenger plays. One that trails far after a tenth of them stops there.
        seed: The same seed gives the same result.
        workers: How many cores to use. It changes no result.
        out: An agent file to keep the trained response in.
        force: Overwrite `out` if it exists. An input is never overwritten.
        progress: Called with the share of the training that is done.
        **options: The environment's keywords.

    Returns:
        An `Exploit`, with the bound and the challenger that reached it.

    Raises:
        InputError: An argument is invalid, the agent does not fit the table, or `out` cannot be written.

    Examples:
        >>> found = cardpit.train.exploit("greedy", steps=20_000, games=200)
        >>> found.mean > found.even_share
        True
    """
    source = open_source(agent, runs_code=True)
    if any(getattr(each, "is_served", False) for each in (source, source.policy)):
        raise InputError(f"Training against {source.name} would take millions of calls, so it is refused.")
    table = any_table([source], rules, options)
    setup, final = table.setup, Job(seed, workers)
    whole_number("games", games, 1, MAX_GAMES)
    file = None if out is None else OutputFile(out, force, [agent, rules, start])
    rival, own_copy = table.scored(source), table.scored(source)
    begun = None if start is None else load_for_setup(start, setup)
    budget = None if steps is None else whole_number("steps", steps, 1)
    known = {OWN_COPY: own_copy} | ({START: begun} if begun else {}) | _bundled_bots(setup)
    done, stages = 0, []

    with isolated_global_state() as as_caller, announced_if_slow(_NOTICE, has_progress=progress is not None):
        learner: Learner = setup.part("exploiter")(setup, rival, begun, budget, final.seed, workers)
        settings, tell = learner.settings, as_caller(progress)

        def report(decisions: int) -> None:
            nonlocal done
            done += decisions
            tell(min(done / settings.steps, 1))

        for stage in range(settings.stages):
            learner.train_stage(stage, report)
            stages.append((done, Challenge(learner.agent(), min(_CURVE_GAMES, games), RATING_SEED)))
        response = learner.agent()
        if response.setup.form.moves:
            response = response.at(setup.without_history())
        if file:
            file.write(agent_bytes(response, None))
        trial = min(games, max(games // _TRIAL_SHARE, _FEWEST_TRIAL_GAMES))
        first = {TRAINED: Challenge(learner.agent(), games, final.seed)}
        first |= {name: Challenge(each, trial, final.seed) for name, each in known.items()}
        matches = play_challenges([*first.values(), *(each for _, each in stages)], rival, setup, workers)
        played = dict(zip(first, matches, strict=False))
        while names := [
            name
            for name in played
            if played[name].games < games and _could_lead(played[name], played.values())
        ]:
            again = [Challenge(known[name], games, final.seed) for name in names]
            played |= zip(names, play_challenges(again, rival, setup, workers), strict=True)
    curve = [
        Point(steps, rated.win_rate, rated.unfinished / rated.games, rated.mean)
        for (steps, _), rated in zip(stages, matches[len(first) :], strict=True)
    ]
    ranked = sorted(played, key=lambda name: -played[name].mean)
    best = played[ranked[0]]
    return Exploit(
        mean=best.mean,
        ci95=_interval_of_highest(played.values()),
        even_share=best.even_share,
        games=best.games,
        unfinished=best.unfinished,
        best=ranked[0],
        measure=best.measure,
        means={name: played[name].mean for name in ranked},
        trained_mean=played[TRAINED].mean,
        trained_ci95=played[TRAINED].ci95,
        steps=done,
        curve=tuple(curve),
        reading=played[OWN_COPY].reading,
        agent=response,
        setup=setup,
    )


def _bundled_bots(setup: Setup) -> dict[str, BatchAgent]:
    """Load each bundled bot once, under its versioned name. Bots that search are too slow, and left out."""
    bots, loaded = bots_of(setup.game.name), {}
    for name, bot in bots.items():
        if not bot.takes_budget and not any(other.startswith(f"{name}-v") for other in bots):
            # The user did not ask for these, so one that cannot play at this table needs no message.
            with contextlib.suppress(InputError), warnings.catch_warnings(action="ignore"):
                loaded[name] = load_for_setup(name, setup)
    return loaded


def _could_lead(trial: Match, matches: Collection[Match]) -> bool:
    """Whether a challenger could still win: it trails by at most about four standard errors."""
    return trial.mean + 2 * (trial.ci95[1] - trial.mean) >= max(each.mean for each in matches)


def _interval_of_highest(matches: Collection[Match]) -> Interval:
    """Return the interval of the highest mean. Its lower end has a Bonferroni correction for the choice."""
    widening = NormalDist().inv_cdf(0.025 / len(matches)) / NormalDist().inv_cdf(0.025)
    low = max(each.mean - widening * (each.mean - each.ci95[0]) for each in matches)
    return max(low, min(each.ci95[0] for each in matches)), max(each.ci95[1] for each in matches)
