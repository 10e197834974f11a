"""How far a Macao agent can be exploited: a scorer is trained against it alone, and then plays it."""

import os
from collections.abc import Callable
from dataclasses import InitVar, dataclass
from typing import Any, NamedTuple

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.files import save_agent
from cardpit.agents.loading import AgentSource, fitted
from cardpit.agents.macao.scorer import ScorerAgent
from cardpit.agents.macao.scorer_layers import widths_of
from cardpit.agents.seating import Where, placing
from cardpit.core.macao.setup import MacaoSetup
from cardpit.evaluate.intervals import Interval, with_interval
from cardpit.evaluate.job import Job
from cardpit.evaluate.matches import MAX_GAMES, Match, match
from cardpit.evaluate.result import Result
from cardpit.support.display import html_table
from cardpit.support.errors import whole_number
from cardpit.support.files import check_new, user_path
from cardpit.train.methods.scorer_settings import ScorerSettings
from cardpit.train.methods.self_play_scorer import SelfPlayScorerLearner, scorer_named
from cardpit.train.rating import RATING_SEED
from cardpit.train.recipe import load_recipe

_RECIPE = "exploiter"
_CURVE_GAMES = 1000


class Point(NamedTuple):
    """The best response after one stage."""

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
    """The best response's win rate on fresh deals. A lower bound: more training may find more."""
    ci95: Interval
    even_share: float
    games: int
    unfinished: int
    """Games that reached the step limit. The best response did not win them."""
    steps: int
    """The budget: decisions that it learned from."""
    curve: tuple[Point, ...]
    """Its win rate after each stage of training, on other deals."""
    agent: InitVar[Any] = None
    """The best response itself."""

    def __post_init__(self, setup: MacaoSetup, agent: BatchAgent) -> None:  # type: ignore[override]
        super().__post_init__(setup)
        object.__setattr__(self, "agent", agent)

    def _figures(self) -> dict[str, str]:
        return {
            "a best response wins at least": with_interval(self.mean, self.ci95, ".1%"),
            "decisions": f"{self.steps:,}",
            "unfinished": f"{self.unfinished:,} of {self.games:,}",
        }

    def _more_html(self) -> str:
        rows = [(f"{point.steps:,}", f"{point.win_rate:.1%}") for point in self.curve]
        return html_table("Curve", rows, ("decisions", "win rate"))


def exploit(
    agent: AgentSource,
    rules: Where = None,
    *,
    steps: int = 36_000_000,
    start: AgentSource | None = None,
    games: int = 20_000,
    seed: int = 0,
    workers: int = 1,
    out: str | os.PathLike[str] | None = None,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Exploit:
    """Train a best response to a Macao agent for `steps` decisions, and return its win rate as an `Exploit`.

    `agent` is anything that `cardpit.load_agent` takes, and has every other seat. The best response begins
    from nothing, or from the weights of the scorer `start`. `out` names an agent file to keep it in.
    `progress` is told the share done. `workers` changes no result. Other keywords are the environment's.
    """
    keywords, env = placing([agent], MacaoSetup, rules, options)
    setup, final = MacaoSetup(**keywords), Job(seed, workers)
    whole_number("games", games, 1, MAX_GAMES)
    path = None if out is None else check_new(user_path(out))
    rival, begun = fitted(agent, setup, env), None if start is None else scorer_named(start, setup)
    settings = _settings(whole_number("steps", steps, 1), workers, begun)
    learner = SelfPlayScorerLearner(setup, settings, final.seed, rival, begun)
    done, curve = 0, []

    def report(decisions: int) -> None:
        nonlocal done
        done += decisions
        if progress:
            progress(min(done / settings.steps, 1))

    def against_rival(count: int, job: Job) -> Match:
        return match([learner.agent(), *[rival] * (setup.num_players - 1)], setup, count, job)

    for stage in range(settings.stages):
        learner.train_stage(stage, report)
        rated = against_rival(min(_CURVE_GAMES, games), Job(RATING_SEED))
        curve.append(Point(done, rated.mean, rated.unfinished / rated.games))
    response = learner.agent().at(setup.without_history())
    if path:
        save_agent(response, path)
    played = against_rival(games, final)
    figures = played.mean, played.ci95, played.even_share, played.games, played.unfinished
    return Exploit(*figures, done, tuple(curve), response, setup=setup)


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
