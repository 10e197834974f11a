"""What one seat sees, as a picture. A game without an entry here gets its text."""

from collections.abc import Callable

from cardpit.core.pit import Pit
from cardpit.envs.blackjack import picture as blackjack
from cardpit.envs.canvas import Canvas, Frame
from cardpit.envs.macao import picture as macao
from cardpit.envs.texts import text_of
from cardpit.support.records import Tables

_MARGIN = 12
PICTURES: dict[str, Callable[[Canvas, Tables, int, int], None]] = {
    "blackjack": blackjack.draw_table,
    "macao": macao.draw_table,
}


def picture_of(pit: Pit, index: int, seat: int) -> Frame:
    canvas = Canvas()
    if draw := PICTURES.get(pit.setup.game.name):
        draw(canvas, pit.tables, index, seat)
    else:
        canvas.write(text_of(pit, index, seat), _MARGIN, _MARGIN, anchor="la")
    return canvas.frame()
