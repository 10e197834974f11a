"""Trains one recipe on several seeds, here or on workers that share no disk with this machine."""

import contextlib
import functools
import json
import os
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cardpit.adapters.loading import load_for_setup
from cardpit.adapters.sources import agent_path
from cardpit.evaluate.intervals import Interval, with_interval
from cardpit.evaluate.workers import Workers
from cardpit.support.display import html_table
from cardpit.support.errors import InputError, a_list, whole_number
from cardpit.support.files import user_path, write_whole
from cardpit.support.settings import NameOrPath
from cardpit.train.rating import Baseline, baselines_of
from cardpit.train.recipe import Recipe
from cardpit.train.run_folders.curves import Curve, can_draw, mean_curve, measures_in, write_curves
from cardpit.train.run_folders.folder import RunFolder, is_left_over
from cardpit.train.run_folders.plans import Plan, check_same_agents, differences, planned, refuse_differences
from cardpit.train.run_folders.run import Run, carry_out, finished_run

MAX_SEEDS = 10_000
_SUMMARY_VERSION = 1

Files = dict[str, bytes]


@dataclass(frozen=True, repr=False)
class Runs:
    """What `train_seeds` returns."""

    runs: dict[int, Run]
    """Every finished run in the folder, by its seed."""
    mean: float
    """The mean of the runs' final ratings."""
    ci95: Interval
    """The 95% interval of `mean`."""
    curves: dict[str, Curve]
    """The learning curve of the rating, under its name, and of "exploitability" where that is measured."""
    baselines: dict[str, dict[str, Baseline]]
    """For each curve of a self-play recipe, what `random` and `ismcts` get. Search has no exploitability."""

    def __repr__(self) -> str:
        return f"<Runs: {len(self.runs)} seeds, mean {with_interval(self.mean, self.ci95, '.3g')}>"

    def _repr_html_(self) -> str:
        rows = [(seed, run.rating, run.agent) for seed, run in self.runs.items()]
        return html_table(
            f"Mean {with_interval(self.mean, self.ci95, '.3g')}", rows, ("seed", "rating", "agent")
        )


def train_seeds(
    recipe: NameOrPath,
    out: str | os.PathLike[str],
    seeds: Sequence[int],
    *,
    changes: Mapping[str, Any] | None = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> Runs:
    """Train one recipe on several seeds, and write their mean learning curves to `out`, as JSON and pictures.

    Args:
        recipe: A bundled recipe's name or a TOML file.
        out: The folder of the study. Each seed N is trained into `out`/seed-N.
        seeds: Two or more different seeds.
        changes: Settings that replace the recipe's.
        resume: Continue the runs of these seeds that are in `out`, and start those that are not.
        workers: How many runs are trained at once.
        ray: "local" or the address of a Ray cluster to train on.
        progress: Called with the share of the work that is done.

    Returns:
        The `Runs`. Like the summary, they cover every finished run in `out`, also of other seeds.

    Raises:
        InputError: An argument is invalid, `out` is in use, or its runs have another recipe.

    Examples:
        >>> short = {"steps": 2000}
        >>> study = cardpit.train.train_seeds("blackjack-q-learning", "study", [0, 1], changes=short)
        >>> sorted(study.runs)
        [0, 1]
    """
    listed = a_list("seeds", seeds, "[0, 1, 2]")
    whole_number("The number of seeds", len(listed[: MAX_SEEDS + 1]), 2, MAX_SEEDS)
    if len(set(numbers := [whole_number("seed", seed, 0) for seed in listed])) < len(numbers):
        raise InputError("The seeds must all differ.")
    pool, root = Workers(workers, ray), RunFolder(user_path(out))
    folders = [RunFolder(root.path / f"seed-{seed}") for seed in numbers]
    # Plan once before locking, so that bad input creates no folder.
    _plans(recipe, root, folders, numbers, changes, resume)
    with root.locked():
        plans = _plans(recipe, root, folders, numbers, changes, resume)
        others = _other_runs(root, numbers)
        runs = _carry_all_out(plans, folders, pool, progress or (lambda _: None))
        return _sum_up(dict(zip(numbers, runs, strict=True)) | others, root, plans[0])


def _runs_in(root: RunFolder) -> list[RunFolder]:
    return [folder for folder in map(RunFolder, sorted(root.path.glob("seed-*"))) if folder.holds_a_run()]


def _other_runs(root: RunFolder, seeds: Sequence[int]) -> dict[int, Run]:
    """Return the study's finished runs of the seeds that this call does not train."""
    others = {}
    for folder in _runs_in(root):
        if (seed := folder.started().seed) in seeds:
            continue
        if run := finished_run(folder):
            others[seed] = run
        else:
            warnings.warn(f"The summary leaves out {folder.path}, whose run is unfinished.", stacklevel=3)
    return dict(sorted(others.items()))


def _plans(
    recipe: NameOrPath,
    root: RunFolder,
    folders: Sequence[RunFolder],
    seeds: Sequence[int],
    changes: Mapping[str, Any] | None,
    resume: bool,
) -> list[Plan]:
    """Plan each seed's run. All get the recipe of the runs that are there, if there are any."""
    if not (begun := _runs_in(root) if resume else []):
        if not resume:
            root.refuse_if_used()
        elif not root.is_free() and not all(
            is_left_over(path) or (path.match("seed-*") and RunFolder(path).is_free())
            for path in root.path.iterdir()
        ):
            raise InputError(f"{root.path} holds no runs of several seeds to resume, and is not empty.")
    first, _, partners = planned(recipe, begun[0] if begun else folders[0], None, changes, resume)
    for folder in begun[1:]:
        found = differences(folder.started().recipe.resolved(), first.recipe.resolved())
        refuse_differences(folder, found, f" as {begun[0].path.name} has")
    if free := next((folder for folder in folders if folder.is_free()), None):
        check_same_agents(first, free)
    return [
        Plan(replace(first, seed=seed), False, partners)
        if folder.is_free()
        else planned(recipe, folder, seed, changes, resume)
        for folder, seed in zip(folders, seeds, strict=True)
    ]


def _carry_all_out(
    plans: Sequence[Plan], folders: Sequence[RunFolder], pool: Workers, tell: Callable[[float], None]
) -> list[Run]:
    runs: dict[int, Run] = {}
    if pool.ray is None:
        live = (lambda share, _: tell((len(runs) + share) / len(plans))) if pool.is_serial else None
        finished = pool.run(lambda part: carry_out(*part, live), list(zip(plans, folders, strict=True)))
    else:
        away = functools.partial(_train_away, _agent_files(plans[0].run.recipe))
        parts = [(plan, _files_in(folder.path)) for plan, folder in zip(plans, folders, strict=True)]
        finished = (
            (number, _brought_home(*result, folders[number], parts[number][1]))
            for number, result in pool.run(away, parts)
        )
    with contextlib.closing(finished):
        for number, run in finished:
            runs[number] = run
            tell(len(runs) / len(plans))
    return [runs[number] for number in range(len(plans))]


def _sum_up(runs: dict[int, Run], root: RunFolder, plan: Plan) -> Runs:
    checkpoints = (RunFolder(run.agent.parent).checkpoint() for run in runs.values())
    histories = [each.history for each in checkpoints if each]
    curves = {measure: mean_curve(histories, measure) for measure in measures_in(histories).values()}
    rating, recipe = next(iter(curves)), plan.run.recipe
    baselines = baselines_of(recipe.setup, recipe.settings.with_agents(plan.partners))
    result = Runs(runs, curves[rating].mean[-1], curves[rating].ci95[-1], curves, baselines)
    summary = {
        "format_version": _SUMMARY_VERSION,
        "rating": rating,
        "mean": result.mean,
        "ci95": result.ci95,
        "by_seed": {seed: run.rating.value for seed, run in runs.items()},
        "curves": {measure: curve._asdict() for measure, curve in curves.items()},
        "baselines": {
            measure: {bot: baseline._asdict() for bot, baseline in bots.items()}
            for measure, bots in baselines.items()
        },
    }
    write_whole(root.path / "summary.json", json.dumps(summary, indent=2).encode())
    if can_draw():
        write_curves(root.path, histories, baselines)
    return result


def _files_in(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def _agent_files(recipe: Recipe) -> Files:
    """Read the agent files that a recipe names, by that name."""
    files = {}
    for name in recipe.settings.agent_names():
        if path := agent_path(name):
            load_for_setup(name, recipe.setup)  # a bad one is refused here, under its own name
            files[name] = path.read_bytes()
    return files


def _train_away(agents: Files, part: tuple[Plan, Files]) -> tuple[Run, Files]:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as beside:
        stand_ins = {name: str(Path(beside, f"{number}.safetensors")) for number, name in enumerate(agents)}
        for name, content in agents.items():
            Path(stand_ins[name]).write_bytes(content)
        for name, content in part[1].items():
            Path(scratch, name).write_bytes(content)
        return carry_out(part[0], RunFolder(Path(scratch)), None, stand_ins), _files_in(Path(scratch))


def _brought_home(run: Run, files: Files, folder: RunFolder, sent: Files) -> Run:
    with folder.locked():
        if _files_in(folder.path) != sent:
            raise InputError(f"Another command has trained into {folder.path} meanwhile.")
        folder.receive(files)
    return replace(run, agent=folder.agent)
