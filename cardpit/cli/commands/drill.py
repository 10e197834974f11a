"""`cardpit drill`."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from cardpit.cli.commands.play import GameSeed, System
from cardpit.cli.common import Changes, Rules, parse_changes
from cardpit.support.errors import InputError, one_of, whole_number
from cardpit.support.files import data_folder

_KINDS = ("strategy", "count", "progress")
_MOST_CARDS, _SLOWEST = 416, 60


def drill(
    kind: Annotated[str, typer.Argument(metavar="[KIND]", help="strategy, count or progress.")] = "strategy",
    rules: Rules = "casino",
    changes: Changes = None,
    hands: Annotated[int, typer.Option("--hands", help="Hands in a strategy drill.")] = 20,
    system: System = "hi-lo",
    pace: Annotated[float, typer.Option("--pace", help="Seconds for each card of a counting drill.")] = 1.0,
    cards: Annotated[int, typer.Option("--cards", help="Cards in each of its runs.")] = 20,
    runs: Annotated[int, typer.Option("--runs", help="How many runs.")] = 5,
    seed: GameSeed = None,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE", help="Keep the progress here, not in your data folder."),
    ] = None,
) -> None:
    """Practise blackjack's chart or a count, and see your weak cells."""
    import numpy as np

    from cardpit.agents.blackjack.counting import systems
    from cardpit.core.blackjack.rules import BlackjackRules
    from cardpit.play.line_view import drills
    from cardpit.play.line_view.terminal import PlayerLeft, Terminal

    kind, table = (
        one_of("kind of drill", kind.lower().removesuffix("ing"), _KINDS),
        BlackjackRules.load(rules, **parse_changes(changes)),
    )
    terminal, path = Terminal(), file or data_folder() / "drills.json"
    generator = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))
    if not 0 <= pace <= _SLOWEST:
        raise InputError(f"--pace must be from 0 to {_SLOWEST} seconds, not {pace}.")
    if kind == "progress":
        drills.show_progress(terminal, table, path)
        return
    if kind == "strategy":
        asked = drills.drill_strategy(terminal, table, whole_number("--hands", hands, 1), path, generator)
    else:
        length = whole_number("--runs", runs, 1), whole_number("--cards", cards, 1, _MOST_CARDS)
        asked = drills.drill_count(terminal, systems.System.load(system), *length, pace, path, generator)
    answers: list[bool] = []
    with contextlib.suppress(PlayerLeft, KeyboardInterrupt):
        answers.extend(asked)
    terminal.say(f"\n{sum(answers)} right of {len(answers)}.", "bold")
    if kind == "strategy":
        drills.show_progress(terminal, table, path)
