"""The games, by name."""

from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.setup import Setup
from cardpit.support.errors import one_of

SETUPS: dict[str, type[Setup]] = {}


def register(kind: type[Setup]) -> type[Setup]:
    SETUPS[kind.game.name] = kind
    return kind


def setup_class(game: object) -> type[Setup]:
    return SETUPS[one_of("game", game, SETUPS)]


register(BlackjackSetup)
register(MacaoSetup)
