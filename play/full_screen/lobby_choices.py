"""What the lobby offers for each game."""

from collections.abc import Callable
from typing import NamedTuple

from cardpit.play.sessions.levels import level_names
from cardpit.play.sessions.macao.rules_text import RELATED_GAMES
from cardpit.play.sessions.session_options import HUMAN
from cardpit.play.translation import tr

EMPTY = "empty"


class LobbyChoices(NamedTuple):
    """Words are functions, since the language can change."""

    title: Callable[[], str]
    emblem: str  # cards for the banner
    preset: str
    seats: tuple[str, ...]  # as the lobby opens
    bots: Callable[[], dict[str, str]]  # each one's label
    related: dict[str, str]  # the titles of presets that are games of their own
    seats_people: bool  # several may play; otherwise one does, with bots beside them
    has_coach: bool


def _macao_bots() -> dict[str, str]:
    return {level: tr("Bot: {name}", name=name) for level, name in level_names().items()}


def _blackjack_bots() -> dict[str, str]:
    bots = ("basic", "optimal", "hi-lo-full", "counter", "dealer", "random")
    return {bot: tr("Bot: {name}", name=bot) for bot in bots}


MACAO = LobbyChoices(
    title=lambda: tr("Macao"),
    emblem="2C 3D KH 4S JD",
    preset="basic",
    seats=(HUMAN, "hard", EMPTY, EMPTY),
    bots=_macao_bots,
    related=RELATED_GAMES,
    seats_people=True,
    has_coach=False,
)
BLACKJACK = LobbyChoices(
    title=lambda: tr("Blackjack"),
    emblem="AS KH",
    preset="casino",
    seats=(HUMAN, "basic", "counter", EMPTY),
    bots=_blackjack_bots,
    related={},
    seats_people=False,
    has_coach=True,
)
