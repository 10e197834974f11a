"""What one seat sees, as text. A game without an entry here gets its observation's fields."""

from collections.abc import Callable

import numpy as np

from cardpit.core.pit import Pit
from cardpit.envs.blackjack import text as blackjack
from cardpit.envs.macao import text as macao
from cardpit.support.records import Tables

TEXTS: dict[str, Callable[[Tables, int, int], str]] = {
    "blackjack": blackjack.table_text,
    "macao": macao.table_text,
}


def text_of(pit: Pit, index: int, seat: int) -> str:
    if text := TEXTS.get(pit.setup.game.name):
        return text(pit.tables, index, seat)
    form = pit.setup.form.without_history()
    fields = form.decode(pit.observe_seats(np.array([index]), np.array([seat]), form)[0])
    return "\n".join(f"{name}: {value}" for name, value in fields.items())
