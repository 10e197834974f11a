"""A lower bound on how far a Macao agent can be exploited, from a trained response and the known agents."""

import os
from collections.abc import Callable, Collection
from dataclasses import InitVar, dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.bots import bots_of
from cardpit.agents.files import save_agent
from cardpit.agents.loading import load_for_setup
from cardpit.agents.macao.scorer import ScorerAgent
from cardpit.agents.macao.scorer_layers import widths_of
from cardpit.agents.sources import AgentSource, open_source
from cardpit.agents.table_options import RulesOrEnv, resolve_options
from cardpit.core.macao.setup import MacaoSetup
from cardpit.evaluate.intervals import Interval, with_interval
from cardpit.evaluate.job import Job
from cardpit.evaluate.matches import MAX_GAMES, Match, match
from cardpit.evaluate.reading import Reading
from cardpit.evaluate.result import Result
from cardpit.support.display import html_table
from cardpit.support.errors import whole_number
from cardpit.support.files import check_output, user_path
from cardpit.train.global_state import isolated_global_state
from cardpit.train.methods.scorer_settings import ScorerSettings
from cardpit.train.methods.self_play_scorer import SelfPlayScorerLearner, scorer_named
from cardpit.train.rating import RATING_SEED
from cardpit.train.recipe import load_recipe

_RECIPE = "exploiter"
_CURVE_GAMES = 1000
TRAINED, OWN_COPY, START = "trained response", "own copy", "starting weights"


class Point(NamedTuple):
    """The trained response after one stage."""

    steps: int
    """Decisions learned from so far."""
    win_rate: float
    """Against the agent, in a short match."""
    unfinished_share: float
    """Of that match's games."""


@dataclass(frozen=True, repr=False)
class Exploit(Result):
    """What `exploit` returns."""

    mean: float
    """The highest of `win_rates`. It is a lower bound on what the best possible opponent wins."""
    ci95: Interval
    """Its 95% interval. The lower end is widened, because the highest of several rates was picked."""
    even_share: float
    """One over the number of players."""
    games: int
    """How many each challenger played."""
    unfinished: int
    """The best challenger's games that reached the step limit. It did not win them."""
    best: str
    """The challenger that won most: "trained response", "own copy", "starting weights" or a bot's name."""
    win_rates: dict[str, float]
    """Of every challenger against the agent, on the same fresh deals, highest first."""
    trained_mean: float
    """The trained response's win rate on those deals."""
    trained_ci95: Interval
    """Its 95% interval."""
    steps: int
    """The budget: decisions that the trained response learned from."""
    curve: tuple[Point, ...]
    """Its win rate after each stage of training, on other deals."""
    reading: Reading
    """How the exploited agent was played. Its illegal share is from the games of its own copy."""
    agent: InitVar[Any] = None
    """The trained response itself."""

    def __post_init__(self, setup: MacaoSetup, agent: BatchAgent) -> None:  # type: ignore[override]
        super().__post_init__(setup)
        object.__setattr__(self, "agent", agent)

    def _figures(self) -> dict[str, str]:
        return {
            "a best response wins at least": with_interval(self.mean, self.ci95, ".1%"),
            "found by": self.best,
            "decisions": f"{self.steps:,}",
            "unfinished": f"{self.unfinished:,} of {self.games:,}",
            "read as": str(self.reading),
        }

    def _more_html(self) -> str:
        rows = [(f"{point.steps:,}", f"{point.win_rate:.1%}") for point in self.curve]
        return html_table("Curve", rows, ("decisions", "win rate"))


def exploit(
    agent: AgentSource,
    rules: RulesOrEnv = None,
    *,
    steps: int = 36_000_000,
    start: AgentSource | None = None,
    games: int = 20_000,
    seed: int = 0,
    workers: int = 1,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Exploit:
    """Find a lower bound on the win rate of the best possible opponent of a Macao agent.

    A scorer is trained against the agent. It then plays the agent on fresh deals, and so do the agent's own
    copy, `start`, and every bundled bot that does not search. The bound is the highest of their win rates.

    Args:
        agent: Anything that `cardpit.load_agent` takes. It has every seat but the challenger's.
        rules: A preset's name, a rule file, a rules object or an environment.
        steps: How many decisions the scorer learns from.
        start: A scorer whose weights the training begins from. Without it, they are random.
        games: How many games each challenger plays.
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
    """
    source = open_source(agent, runs_code=True)
    keywords, env = resolve_options([source], MacaoSetup, rules, options)
    setup, final = MacaoSetup(**keywords), Job(seed, workers)
    whole_number("games", games, 1, MAX_GAMES)
    path = None if out is None else check_output(user_path(out), force, [agent, rules, start])
    rival, own_copy = (load_for_setup(source, setup, env, is_scored=True) for _ in range(2))
    begun = None if start is None else scorer_named(start, setup)
    settings = _settings(whole_number("steps", steps, 1), workers, begun)
    known = {OWN_COPY: own_copy} | ({START: begun} if begun else {}) | _bundled_bots(setup)
    done, curve = 0, []

    def against_rival(challenger: BatchAgent, count: int, job: Job) -> Match:
        return match([challenger, *[rival] * (setup.num_players - 1)], setup, count, job)

    with isolated_global_state() as as_caller:
        learner, tell = SelfPlayScorerLearner(setup, settings, final.seed, rival, begun), as_caller(progress)

        def report(decisions: int) -> None:
            nonlocal done
            done += decisions
            tell(min(done / settings.steps, 1))

        for stage in range(settings.stages):
            learner.train_stage(stage, report)
            rated = against_rival(learner.agent(), min(_CURVE_GAMES, games), Job(RATING_SEED))
            curve.append(Point(done, rated.mean, rated.unfinished / rated.games))
        response = learner.agent().at(setup.without_history())
        if path:
            save_agent(response, path)
        challengers = {TRAINED: learner.agent(), **known}
        played = {name: against_rival(each, games, final) for name, each in challengers.items()}
    ranked = sorted(played, key=lambda name: -played[name].mean)
    best = played[ranked[0]]
    return Exploit(
        mean=best.mean,
        ci95=_interval_of_highest(played.values()),
        even_share=best.even_share,
        games=best.games,
        unfinished=best.unfinished,
        best=ranked[0],
        win_rates={name: played[name].mean for name in ranked},
        trained_mean=played[TRAINED].mean,
        trained_ci95=played[TRAINED].ci95,
        steps=done,
        curve=tuple(curve),
        reading=played[OWN_COPY].reading,
        agent=response,
        setup=setup,
    )


def _bundled_bots(setup: MacaoSetup) -> dict[str, BatchAgent]:
    """Each once, under its versioned name. Those that search would take far longer than the training."""
    bots = bots_of(setup.game.name)
    return {
        name: load_for_setup(name, setup)
        for name, bot in bots.items()
        if not bot.takes_budget and not any(other.startswith(f"{name}-v") for other in bots)
    }


def _interval_of_highest(matches: Collection[Match]) -> Interval:
    """The highest of several rates is partly luck, so the lower end has a Bonferroni correction."""
    widening = NormalDist().inv_cdf(0.025 / len(matches)) / NormalDist().inv_cdf(0.025)
    low = max(each.mean - widening * (each.mean - each.ci95[0]) for each in matches)
    return max(low, 0.0), max(each.ci95[1] for each in matches)


def _settings(steps: int, threads: int, start: ScorerAgent | None) -> ScorerSettings:
    usual = load_recipe(_RECIPE).settings
    assert isinstance(usual, ScorerSettings)
    changes = {
        "steps": steps,
        "stages": min(max(steps // usual.rollout, 1), usual.stages),
        "threads": threads,
    }
    if start:
        changes["position_width"], changes["action_width"] = widths_of(start.weights)
    return ScorerSettings.checked(usual.model_dump() | changes, "setting")
