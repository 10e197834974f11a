"""A training run from start to finish: stages, each followed by a rating and a checkpoint."""

import math
import os
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardpit.agents.storage.files import agent_bytes
from cardpit.evaluate.plots import Figure, picture_of
from cardpit.support.compiled.notice import announced_if_slow
from cardpit.support.display import html_table
from cardpit.support.errors import InputError
from cardpit.support.files import user_path, write_whole
from cardpit.support.settings import NameOrPath
from cardpit.train.global_state import isolated_global_state
from cardpit.train.learner import Learner
from cardpit.train.rating import EXPLOITABILITY, Rating, exact_metrics, rate
from cardpit.train.run_folders.best_stage import ranked_with
from cardpit.train.run_folders.curves import can_draw, draw_curve, write_curves
from cardpit.train.run_folders.folder import Checkpoint, RunFolder, Started, opens
from cardpit.train.run_folders.metrics import History, Reports, rating_in
from cardpit.train.run_folders.plans import Plan, planned

OnRunProgress = Callable[[float, Rating], None]  # told the share that is done, and the latest rating


@dataclass(frozen=True, repr=False)
class Run:
    """What `train` returns."""

    agent: Path
    """The agent file."""
    rating: Rating
    """The rating after the last stage, with a `name`, such as "regret" or "win_rate", and a `value`."""
    seconds: float
    """The time spent on training and rating."""
    exploitability: float | None = None
    """The agent's exact exploitability, if the game is small enough for the run to measure it."""

    def __repr__(self) -> str:
        return f"<Run: {self.figures}, {self.seconds:.0f} s, {self.agent}>"

    @property
    def figures(self) -> str:
        """The rating and the exploitability, in words."""
        exact = "" if self.exploitability is None else f", exact exploitability {self.exploitability:.3g}"
        return f"{self.rating}{exact}"

    def _repr_html_(self) -> str:
        return html_table(
            "Run", [("rating", self.figures), ("seconds", f"{self.seconds:.0f}"), ("agent", self.agent)]
        )


def train(
    recipe: NameOrPath,
    out: str | os.PathLike[str],
    *,
    seed: int | None = None,
    changes: Mapping[str, Any] | None = None,
    resume: bool = False,
    progress: OnRunProgress | None = None,
) -> Run:
    """Train an agent by a recipe.

    The caller's global random generators (Python's, NumPy's and torch's) and torch's thread count are
    left as they were, also while `progress` runs.

    Args:
        recipe: A bundled recipe's name or a TOML file.
        out: The run folder.
        seed: The same seed gives the same agent. The default is 0, or the seed of the run that is resumed.
        changes: Settings that replace the recipe's. Its `bots` may hold functions, as sparring partners.
        resume: Continue the run in `out`, and write any of its missing or damaged files again.
        progress: Called with the share of the run that is done and the latest rating.

    Returns:
        The finished `Run`.

    Raises:
        InputError: The recipe is invalid, `out` is in use or not empty, or the run in it began with other
            settings or other agent files.

    Examples:
        >>> run = cardpit.train.train("blackjack-q-learning", "run", changes={"steps": 2000})
        >>> run.rating.name
        'regret'
    """
    folder = RunFolder(user_path(out))
    plan = planned(recipe, folder, seed, changes, resume)
    with announced_if_slow(
        "Training. Each stage is saved in the run folder.", has_progress=progress is not None
    ):
        return carry_out(plan, folder, progress)


def plot_curve(run: Run | str | os.PathLike[str]) -> Figure:
    """Draw a run's rating by stage.

    Args:
        run: A `Run`, or its folder.

    Returns:
        A Matplotlib figure.

    Raises:
        InputError: If the folder holds no finished stage.

    Examples:
        >>> run = cardpit.train.train("blackjack-q-learning", "run", changes={"steps": 2000})
        >>> cardpit.train.plot_curve(run).savefig("curve.png")
    """
    folder = RunFolder(run.agent.parent if isinstance(run, Run) else user_path(run))
    if (checkpoint := folder.checkpoint()) is None:
        raise InputError(f"{folder.path} holds no finished stage of a run.")
    return draw_curve([checkpoint.history], rating_in(checkpoint.history[-1]).name, {})


def finished_run(folder: RunFolder) -> Run | None:
    """Return the run in `folder` as its checkpoint records it, or None if it has stages left."""
    checkpoint = folder.checkpoint()
    if checkpoint is None or len(checkpoint.history) < folder.started().recipe.settings.stages:
        return None
    return _run_of(folder, checkpoint.history)


def _run_of(folder: RunFolder, history: History) -> Run:
    last = history[-1]
    return Run(folder.agent, rating_in(last), last["seconds"], last.get(EXPLOITABILITY))


def carry_out(
    plan: Plan, folder: RunFolder, progress: OnRunProgress | None, stand_ins: Mapping[str, str] | None = None
) -> Run:
    """Train the planned run. `stand_ins` are the paths, on this machine, of the recipe's agent files."""
    run, recipe = plan.run, plan.run.recipe
    with isolated_global_state() as as_caller:
        settings = recipe.settings.with_agents({**plan.partners, **(stand_ins or {})})
        learner = recipe.learner(recipe.setup, settings, run.seed)
        # A rating may refuse a setting, so a new run is rated before anything is written.
        rating = None if plan.resumes else rate(learner.agent(), learner.settings)
        with folder.locked():
            if not plan.resumes:
                folder.refuse_if_used()
                folder.start(run)
            elif not folder.recipe_is_whole():
                write_whole(folder.recipe, recipe.as_toml().encode())
            if checkpoint := folder.checkpoint():
                _restore(learner, checkpoint.state, folder)
                checkpoint = _mend_agents(run, folder, learner, checkpoint)
                rating = rating_in(checkpoint.history[-1])
            rating = rating or rate(learner.agent(), learner.settings)
            checkpoint = checkpoint or Checkpoint({}, History(), [])
            _train_stages(run, folder, learner, checkpoint, rating, as_caller(progress))
            _write_pictures(folder, learner, checkpoint.history)
    return _run_of(folder, checkpoint.history)


def _train_stages(
    run: Started,
    folder: RunFolder,
    learner: Learner,
    start: Checkpoint,
    rating: Rating,
    progress: OnRunProgress,
) -> None:
    (_, history, contenders), reports = start, Reports(folder.path)
    began = time.monotonic() - (history[-1]["seconds"] if history else 0)
    done, was_troubled = 0, False

    def report(steps: int) -> None:
        nonlocal done
        done += steps
        progress(learner.share_done(len(history), done), rating)

    reports.update(history)
    for stage in range(len(history), learner.settings.stages):
        done = 0
        metrics = learner.train_stage(stage, report)
        rating, agent = rate(learner.agent(), learner.settings), _agent_file(run, learner, stage + 1)
        write_whole(folder.agent, agent)
        steps = done + (history[-1]["steps"] if history else 0)
        history.add(
            {"steps": steps, "seconds": round(time.monotonic() - began, 2), rating.name: rating.value}
            | exact_metrics(learner.agent())
            | metrics
        )
        contenders = ranked_with(contenders, agent, history[-1], learner)
        write_whole(folder.best_agent, contenders[0].agent_file)
        folder.save_checkpoint(Checkpoint(learner.state(), history, contenders))
        reports.update(history)
        progress(learner.share_done(len(history), 0), rating)
        if (trouble := learner.trouble(metrics)) and not was_troubled:
            warnings.warn(
                f"The run in {folder.path} is degenerating at stage {stage + 1}: {trouble}.", stacklevel=4
            )
        was_troubled = bool(trouble)


def _agent_file(run: Started, learner: Learner, stages: int) -> bytes:
    described = {"name": run.name, "seed": run.seed, "stage": stages} | run.recipe.resolved()
    return agent_bytes(learner.agent(), described)


def _mend_agents(run: Started, folder: RunFolder, learner: Learner, checkpoint: Checkpoint) -> Checkpoint:
    """Write again the agent files that do not open, and rank the two stages of an older checkpoint."""
    _, history, contenders = checkpoint
    last = len(history) - 1
    latest, (best, merit) = _agent_file(run, learner, len(history)), contenders[0]
    if math.isnan(merit):  # its best stage is the last of those with the highest rating
        best_stage = max(range(last, -1, -1), key=lambda stage: rating_in(history[stage]).merit)
        best, contenders = best or latest * (best_stage == last), []
        for stage, file in ({best_stage: best} | {last: latest}).items():
            if file and len(history) < learner.settings.stages:
                contenders = ranked_with(contenders, file, history[stage], learner)
    for path, content in ((folder.agent, latest), (folder.best_agent, best)):
        if not content:
            warnings.warn(
                f"{path} is lost: the checkpoint is too old to hold an earlier stage's agent.", stacklevel=4
            )
        elif not opens(path):
            write_whole(path, content)
    return checkpoint._replace(contenders=contenders)


def _restore(learner: Learner, state: dict[str, Any], folder: RunFolder) -> None:
    try:
        learner.restore(state)
    except (KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"The checkpoint in {folder.path} does not fit that run's recipe: {error}") from None


def _write_pictures(folder: RunFolder, learner: Learner, history: History) -> None:
    if can_draw():
        write_curves(folder.path, [history], {})
        for name, figure in learner.figures().items():
            write_whole(folder.path / name, picture_of(figure))
