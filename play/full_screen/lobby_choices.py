"""What the lobby offers for each game."""

from collections.abc import Callable
from typing import NamedTuple

from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.rules import RulesSource
from cardpit.play.sessions.levels import bot_of_level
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
    bot_name: Callable[[str, RulesSource], str]  # at a table with those rules
    seats_people: bool  # several may play; otherwise one does, with bots beside them
    has_coach: bool


def _macao_bots() -> dict[str, str]:
    return {
        "easy": tr("Bot: easy"),
        "normal": tr("Bot: normal"),
        "hard": tr("Bot: hard"),
        "champion": tr("Bot: champion"),
    }


def _blackjack_bots() -> dict[str, str]:
    bots = ("basic", "optimal", "hi-lo-full", "counter", "dealer", "random")
    return {bot: tr("Bot: {name}", name=bot) for bot in bots}


MACAO = LobbyChoices(
    title=lambda: tr("Macao"),
    emblem="2C 3D KH 4S JD",
    preset="basic",
    seats=(HUMAN, "hard", EMPTY, EMPTY),
    bots=_macao_bots,
    bot_name=lambda level, rules: bot_of_level(level, MacaoSetup(rules)).partition("-")[0],
    seats_people=True,
    has_coach=False,
)
BLACKJACK = LobbyChoices(
    title=lambda: tr("Blackjack"),
    emblem="AS KH",
    preset="casino",
    seats=(HUMAN, "basic", "counter", EMPTY),
    bots=_blackjack_bots,
    bot_name=lambda bot, rules: bot,
    seats_people=False,
    has_coach=True,
)
