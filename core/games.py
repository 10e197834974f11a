"""The games, by name."""

from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup

SETUPS: dict[str, type[BlackjackSetup | MacaoSetup]] = {"blackjack": BlackjackSetup, "macao": MacaoSetup}
