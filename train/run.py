"""A training run from start to finish: stages, each followed by a rating and a checkpoint."""

import importlib.util
import os
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardpit.agents.files import save_agent
from cardpit.evaluate.plots import Figure, curve_figure, picture_of
from cardpit.support.display import html_table
from cardpit.support.errors import InputError, whole_number
from cardpit.support.files import write_whole
from cardpit.support.settings import Source, plain_keys
from cardpit.train.folder import RunFolder, Started
from cardpit.train.history import History, Reports
from cardpit.train.learner import Learner
from cardpit.train.rating import Rating, rate
from cardpit.train.recipe import load_recipe, recipe_from


@dataclass(frozen=True, repr=False)
class Run:
    agent: Path
    rating: Rating
    seconds: float

    def __repr__(self) -> str:
        return f"<Run: {self.rating}, {self.seconds:.0f} s, {self.agent}>"

    def _repr_html_(self) -> str:
        return html_table(
            "Run", [("rating", self.rating), ("seconds", f"{self.seconds:.0f}"), ("agent", self.agent)]
        )


def train(
    recipe: Source,
    out: str | os.PathLike[str],
    *,
    seed: int | None = None,
    changes: Mapping[str, Any] | None = None,
    resume: bool = False,
    progress: Callable[[float, Rating], None] | None = None,
) -> Run:
    """Train by a recipe's name or file into the folder `out`.

    `progress` is told the share done and the last rating.
    """
    folder = RunFolder(Path(out).expanduser())
    return carry_out(planned(recipe, folder, seed, changes, resume), folder, progress)


def plot_curve(run: Run | str | os.PathLike[str]) -> Figure:
    """The rating by stage of a run or its folder, as a Matplotlib figure."""
    folder = RunFolder(run.agent.parent if isinstance(run, Run) else Path(run).expanduser())
    if (checkpoint := folder.checkpoint()) is None:
        raise InputError(f"{folder.path} holds no finished stage of a run.")
    return _curve(checkpoint[1])


def _curve(history: History) -> Figure:
    rating = next(name for name in history.columns if name not in ("steps", "seconds"))
    return curve_figure(history.column("steps").tolist(), history.column(rating).tolist(), rating)


def planned(
    recipe: Source, folder: RunFolder, seed: int | None, changes: Mapping[str, Any] | None, resume: bool
) -> Started:
    """The run that is to start or go on in a folder. Nothing is written yet."""
    if resume and not folder.is_free():
        return _same_run(folder.started(), recipe, seed, changes or {})
    folder.refuse_if_used()
    return Started(
        Path(recipe).stem, load_recipe(recipe, changes), whole_number("seed", 0 if seed is None else seed, 0)
    )


def carry_out(run: Started, folder: RunFolder, progress: Callable[[float, Rating], None] | None) -> Run:
    fresh = folder.is_free()
    settings = run.recipe.settings
    learner = run.recipe.learner(run.recipe.setup, settings, run.seed)
    history, reports = History(), Reports(folder.path)
    if not fresh and (checkpoint := folder.checkpoint()):
        state, history = checkpoint
        _restore(learner, state, folder)
    began = time.monotonic() - (history[-1]["seconds"] if history else 0)
    rating = rate(learner.agent(), settings)  # before anything is written, since it may refuse a setting
    if fresh:
        folder.start(run)

    done, was_troubled = 0, False

    def report(steps: int) -> None:
        nonlocal done
        done += steps
        if progress:
            progress(learner.progress(len(history), done), rating)

    for stage in range(len(history), settings.stages):
        done = 0
        metrics = learner.train_stage(stage, report)
        rating = rate(agent := learner.agent(), settings)
        described = {"name": run.name, "seed": run.seed, "stage": stage + 1} | run.recipe.resolved()
        if rating.is_as_good_as(history.column(rating.name)):
            save_agent(agent, folder.best_agent, described)
        save_agent(agent, folder.agent, described)
        steps = done + (history[-1]["steps"] if history else 0)
        history.add(
            {"steps": steps, "seconds": round(time.monotonic() - began, 2), rating.name: rating.value}
            | metrics
        )
        folder.save_checkpoint(learner.state(), history)
        reports.update(history)
        if (trouble := learner.trouble(metrics)) and not was_troubled:
            warnings.warn(
                f"The run in {folder.path} is degenerating at stage {stage + 1}: {trouble}.", stacklevel=3
            )
        was_troubled = bool(trouble)
    reports.update(history)
    _write_pictures(folder, learner, history)
    return Run(folder.agent, rating, history[-1]["seconds"])


def _same_run(run: Started, recipe: Source, seed: int | None, changes: Mapping[str, Any]) -> Started:
    """The stored run, if the command asks for nothing else.

    Its own recipe rules, whatever the named one is now.
    """
    stored = run.recipe.resolved() | {"seed": run.seed}
    same_name = Path(recipe).stem == run.name
    asked = (
        recipe_from(run.recipe.resolved() | plain_keys(changes))
        if same_name
        else load_recipe(recipe, changes)
    )
    wanted = asked.resolved() | {"seed": run.seed if seed is None else seed}
    if differing := [
        f"{key}={value}, not {wanted.get(key)}" for key, value in stored.items() if wanted.get(key) != value
    ]:
        raise InputError(f"Cannot resume: that run of {run.name} has {'; '.join(differing[:3])}.")
    return run


def _restore(learner: Learner, state: dict[str, Any], folder: RunFolder) -> None:
    try:
        learner.restore(state)
    except (KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"The checkpoint in {folder.path} does not fit that run's recipe: {error}") from None


def _write_pictures(folder: RunFolder, learner: Learner, history: History) -> None:
    if not importlib.util.find_spec("matplotlib"):  # the tabular methods run without the extra
        warnings.warn("No pictures were drawn: they need cardpit's `train` extra.", stacklevel=3)
        return
    for name, figure in ({"curve.png": _curve(history)} | learner.figures()).items():
        write_whole(folder.path / name, picture_of(figure))
