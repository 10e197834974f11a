"""`cardpit train`: one run of a recipe, or one for each of several seeds."""

import contextlib
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from cardpit.cli.common import Changes, Ray, WorkerCount, parse_changes
from cardpit.cli.games import open_game
from cardpit.cli.options import GAME_HELP
from cardpit.support.display import progress_bar
from cardpit.support.errors import InputError, printable
from cardpit.support.stopping import INTERRUPTED


def train(
    recipe: Annotated[
        str, Argument(metavar="RECIPE", help="A recipe's name (see `cardpit list`) or a TOML file.")
    ],
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help=f"{GAME_HELP} [default: the recipe's]")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run folder. [default: runs/RECIPE]")] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same agent. [default: 0]")] = None,
    changes: Changes = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the run folder's last checkpoint.")] = False,
    seeds: Annotated[
        int | None, Option(metavar="N", help="Train N seeds, from --seed on, into DIR/seed-*.")
    ] = None,
    workers: WorkerCount = 1,
    ray: Ray = None,
) -> None:
    """Train an agent, and write it to DIR/agent.safetensors."""
    if seeds is None and (workers != 1 or ray is not None):
        raise InputError("--workers and --ray share out the runs of --seeds, so give that too.")
    out = out or Path("runs", Path(recipe).stem)
    settings = parse_changes(changes) | ({"game": open_game(game).name} if game else {})
    if seeds is None:
        _train_one(recipe, out, game, seed=seed, changes=settings, resume=resume)
    else:
        numbers = range(seed or 0, (seed or 0) + seeds)
        _train_seeds(recipe, out, numbers, changes=settings, resume=resume, workers=workers, ray=ray)


def _train_one(recipe: str, out: Path, game: str | None, **arguments: Any) -> None:
    from cardpit.agents.storage.files import read_agent
    from cardpit.train.run_folders import run as runs

    with _resumable(), progress_bar("Starting", total=1) as update:
        run = runs.train(
            recipe,
            out,
            progress=lambda share, rating: update(completed=share, description=str(rating)),
            **arguments,
        )
    game = shlex.quote(printable(game or read_agent(run.agent).agent.setup.game.name))
    path = shlex.quote(printable(run.agent))
    print(f"Trained in {run.seconds:.0f} s, {run.figures}. The agent is in {printable(run.agent)}")
    print(f"  Evaluate it:   cardpit evaluate {game} --agent {path}")
    print(f"  Play with it:  cardpit play {game} --opponents {path}")


def _train_seeds(recipe: str, out: Path, seeds: range, **arguments: Any) -> None:
    from cardpit.evaluate.intervals import with_interval
    from cardpit.train.run_folders.seeds import train_seeds

    with _resumable(), progress_bar("Training", total=1) as update:
        result = train_seeds(recipe, out, seeds, progress=lambda share: update(completed=share), **arguments)
    for seed, run in result.runs.items():
        print(f"Seed {seed}: {run.figures}, in {run.seconds:.0f} s, {printable(run.agent)}")
    for measure, curve in result.curves.items():
        print(f"Mean: {measure.replace('_', ' ')} {with_interval(curve.mean[-1], curve.ci95[-1], '.3g')}")
        for bot, (mean, ci95) in result.baselines.get(measure, {}).items():
            print(f"  {bot} has {with_interval(mean, ci95, '.3g') if ci95[0] < ci95[1] else f'{mean:.3g}'}")
    print(f"The learning curves are in {printable(out)}, as pictures and in summary.json.")


@contextlib.contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("Stopped. Add --resume to the same command to go on from the last checkpoint.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
