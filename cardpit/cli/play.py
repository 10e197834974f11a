"""`cardpit play` and `cardpit replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cardpit.cli.common import Changes, Rules, announce_compiling, env_options, split_names
from cardpit.cli.policies import find_policy
from cardpit.support.errors import one_of

if TYPE_CHECKING:
    from cardpit.play.terminal import Terminal

app = typer.Typer(help="Play in the terminal.", no_args_is_help=True, rich_markup_mode=None)

GameSeed = Annotated[int | None, typer.Option("--seed", help="The same seed deals the same cards.")]
Record = Annotated[
    Path | None, typer.Option("--record", metavar="FILE", help="Record the game, for `cardpit replay`.")
]
Fast = Annotated[bool, typer.Option("--fast", help="No pauses.")]


@app.command()
def blackjack(
    rules: Rules = None,
    changes: Changes = None,
    opponents: Annotated[
        str | None,
        typer.Option("--opponents", metavar="BOT,...", help="Bots or agent files that play the same shoes."),
    ] = None,
    seed: GameSeed = None,
    totals: Annotated[bool, typer.Option("--totals", help="Show totals during a hand.")] = False,
    coach: Annotated[
        bool, typer.Option("--coach", help="Give each move's exact value on ?, and sum up mistakes.")
    ] = False,
    cards: Annotated[str, typer.Option("--cards", metavar="STYLE", help="french or german.")] = "french",
    record: Record = None,
    fast: Fast = False,
) -> None:
    """Blackjack against the dealer: six-deck, single-deck, casino, or your own rules."""
    from cardpit.play.cards import DECKS
    from cardpit.play.start import play_blackjack

    style = one_of("card style", cards.lower(), DECKS)
    play_blackjack(
        _terminal(fast),
        env_options(rules, changes),
        _opponents(opponents),
        seed,
        record,
        card_style=style,
        totals=totals,
        coached=coach,
    )


@app.command()
def macao(
    rules: Rules = None,
    changes: Changes = None,
    opponents: Annotated[
        str | None,
        typer.Option(
            "--opponents",
            metavar="BOT,...",
            help="The other seats: bots, agent files, or human. [default: champion]",
        ),
    ] = None,
    seed: GameSeed = None,
    names: Annotated[
        str | None, typer.Option("--names", metavar="NAME,...", help="The people's names.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Seat only the bots of --opponents.")] = False,
    games: Annotated[int | None, typer.Option("--games", help="Play this many games without asking.")] = None,
    record: Record = None,
    fast: Fast = False,
) -> None:
    """Macao, for two to four people and bots."""
    from cardpit.play.start import play_macao

    people = [] if names is None else split_names(names)
    play_macao(
        _terminal(fast),
        env_options(rules, changes),
        _opponents(opponents),
        seed,
        record,
        names=people,
        watch=watch,
        games=games,
    )


def replay(file: Annotated[Path, typer.Argument(metavar="FILE")], fast: Fast = False) -> None:
    """Replay a game that `cardpit play --record` wrote."""
    from cardpit.play import start

    start.replay(_terminal(fast), file)


def _terminal(fast: bool) -> "Terminal":
    from cardpit.play.terminal import PAUSE_SECONDS, Terminal

    announce_compiling()
    return Terminal(0 if fast else PAUSE_SECONDS)


def _opponents(names: str | None) -> list[tuple[str, Any]]:
    return [] if names is None else [(name, find_policy(name)) for name in split_names(names)]
