"""`cardpit train`, and the scripts in `train/` that run it with a default recipe."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cardpit.cli.common import (
    INTERRUPTED,
    Changes,
    announce_compiling,
    console,
    parse_changes,
    progress_bar,
    run_app,
)

if TYPE_CHECKING:
    from cardpit.train.rating import Rating

_RECIPE = typer.Argument(metavar="RECIPE", help="A recipe's name (see `cardpit list`) or a TOML file.")
Out = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="The run folder. [default: runs/RECIPE]")
]
RunSeed = Annotated[
    int | None, typer.Option("--seed", help="The same seed gives the same agent. [default: 0]")
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the run folder's last checkpoint.")]


def train(
    recipe: Annotated[str, _RECIPE],
    out: Out = None,
    seed: RunSeed = None,
    changes: Changes = None,
    resume: Resume = False,
) -> None:
    """Train an agent, and write it to DIR/agent.safetensors."""
    from cardpit.agents.files import read_agent
    from cardpit.train import run as runs

    announce_compiling()
    out = out or Path("runs", Path(recipe).stem)
    try:
        with progress_bar("Starting", total=1) as update:
            run = runs.train(
                recipe,
                out,
                seed=seed,
                changes=parse_changes(changes),
                resume=resume,
                progress=lambda share, rating: update(
                    completed=share, description=f"Training, {_rated(rating)}"
                ),
            )
    except KeyboardInterrupt:
        console(stderr=True).print(
            "Stopped. Add --resume to the same command to go on from the last checkpoint."
        )
        raise typer.Exit(INTERRUPTED) from None
    game, path = read_agent(run.agent).agent.setup.game, shlex.quote(str(run.agent))
    print(f"Trained in {run.seconds:.0f} s, {_rated(run.rating)}. The agent is in {run.agent}")
    print(f"  Evaluate it:   cardpit evaluate {game} --agent {path}")
    print(f"  Play with it:  cardpit play {game} --opponents {path}")


def run_script(default_recipe: str) -> None:
    def command(
        recipe: Annotated[str, _RECIPE] = default_recipe,
        out: Out = None,
        seed: RunSeed = None,
        changes: Changes = None,
        resume: Resume = False,
    ) -> None:
        """Train an agent, and write it to DIR/agent.safetensors."""
        train(recipe, out, seed, changes, resume)

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(command)
    run_app(app)


def _rated(rating: "Rating") -> str:
    return f"{rating.name.replace('_', ' ')} {rating.value:.3g}"
