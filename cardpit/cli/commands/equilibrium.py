"""`cardpit equilibrium`."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from cardpit.cli.commands.evaluate import macao_options
from cardpit.cli.common import AsJson, Changes, Force, Rules
from cardpit.cli.output.formats import Output, writing_to


def equilibrium(
    rules: Rules = "mini",
    changes: Changes = None,
    exploitability: Annotated[
        float, typer.Option("--exploitability", help="Stop once the agent's is below this.")
    ] = 0.001,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Keep it as an agent file.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Solve two-player Macao with a short deck: its value, and an agent that cannot be exploited."""
    from cardpit.evaluate.exact.functions import solve_game

    with writing_to(out, force=force, inputs=[rules]):
        solved = solve_game("macao", exploitability=exploitability, **macao_options(rules, changes, None))
        if out:
            solved.agent.save(out, force=force)  # type: ignore[attr-defined]
        Output(as_json, False).show(
            dataclasses.asdict(solved) | {"table": solved.options},
            lambda: print(
                f"With rules {solved.rules.brief()}, the first player wins {solved.value:+.4f} a game.\n"
                f"After {solved.iterations:,} iterations, its exploitability is {solved.exploitability:.2g}."
            ),
        )
