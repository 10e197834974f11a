"""One recipe on several seeds, here or on workers that share no disk with this machine."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cardpit.evaluate.intervals import Interval, mean_interval, with_interval
from cardpit.evaluate.workers import Workers
from cardpit.support.display import html_table
from cardpit.support.errors import InputError, a_list, whole_number
from cardpit.support.files import write_whole
from cardpit.support.settings import Source
from cardpit.train.folder import FORMAT_VERSION, RunFolder, Started
from cardpit.train.run import Run, carry_out, planned

MAX_SEEDS = 10_000

Files = dict[str, bytes]


@dataclass(frozen=True, repr=False)
class Runs:
    runs: dict[int, Run]
    mean: float
    """Of the runs' final ratings."""
    ci95: Interval

    def __repr__(self) -> str:
        return f"<Runs: {len(self.runs)} seeds, mean {with_interval(self.mean, self.ci95, '.3g')}>"

    def _repr_html_(self) -> str:
        rows = [(seed, run.rating, run.agent) for seed, run in self.runs.items()]
        return html_table(
            f"Mean {with_interval(self.mean, self.ci95, '.3g')}", rows, ("seed", "rating", "agent")
        )


def train_seeds(
    recipe: Source,
    out: str | os.PathLike[str],
    seeds: Sequence[int],
    *,
    changes: Mapping[str, Any] | None = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> Runs:
    """Train into `out`/seed-N for each seed, and sum the runs up in `out`/summary.json."""
    listed = a_list("seeds", seeds, "[0, 1, 2]")
    whole_number("The number of seeds", len(listed[: MAX_SEEDS + 1]), 2, MAX_SEEDS)
    if len(set(numbers := [whole_number("seed", seed, 0) for seed in listed])) < len(numbers):
        raise InputError("The seeds must all differ.")
    pool, root, tell = Workers(workers, ray), Path(out).expanduser(), progress or (lambda _: None)
    if not resume:
        RunFolder(root).refuse_if_used()
    folders = [RunFolder(root / f"seed-{seed}") for seed in numbers]
    plans = [
        planned(recipe, folder, seed, changes, resume) for folder, seed in zip(folders, numbers, strict=True)
    ]
    runs: dict[int, Run] = {}
    if ray is None:
        live = (lambda share, _: tell((len(runs) + share) / len(plans))) if pool.is_serial else None
        finished = pool.run(lambda part: carry_out(*part, live), list(zip(plans, folders, strict=True)))
    else:
        parts = [(plan, _files_in(folder.path)) for plan, folder in zip(plans, folders, strict=True)]
        finished = (
            (number, _brought_home(*result, folders[number]))
            for number, result in pool.run(_train_away, parts)
        )
    for number, run in finished:
        runs[numbers[number]] = run
        tell(len(runs) / len(plans))

    result = Runs(
        {seed: runs[seed] for seed in numbers}, *mean_interval([runs[seed].rating.value for seed in numbers])
    )
    summary = {
        "format_version": FORMAT_VERSION,
        "rating": run.rating.name,
        "mean": result.mean,
        "ci95": result.ci95,
    }
    by_seed = {seed: each.rating.value for seed, each in result.runs.items()}
    write_whole(root / "summary.json", json.dumps(summary | {"by_seed": by_seed}, indent=2).encode())
    return result


def _files_in(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def _train_away(part: tuple[Started, Files]) -> tuple[Run, Files]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in part[1].items():
            Path(scratch, name).write_bytes(content)
        return carry_out(part[0], RunFolder(Path(scratch)), None), _files_in(Path(scratch))


def _brought_home(run: Run, files: Files, folder: RunFolder) -> Run:
    folder.receive(files)
    return replace(run, agent=folder.agent)
