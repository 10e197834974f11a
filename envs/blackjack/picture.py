"""A blackjack table as a picture."""

from cardpit.core.blackjack.view import view_table
from cardpit.core.engine.table_batch import TableBatch
from cardpit.envs.blackjack.text import notes_of, total_text
from cardpit.envs.rendering.canvas import CARD_HEIGHT, GOLD, HEIGHT, WHITE, WIDTH, Canvas

_DEALER_TOP, _NOTES_TOP, _PLAYER_TOP, _MARGIN = 44, 170, 230, 12


def draw_table(canvas: Canvas, batch: TableBatch, index: int, seat: int) -> None:
    view = view_table(batch.tables, index)
    if view.hands:
        canvas.write(f"Dealer: {total_text(view.dealer)}", WIDTH / 2, _MARGIN)
        canvas.lay(
            [*view.dealer.cards, *[None] * view.hole_hidden], WIDTH / 2, _DEALER_TOP, WIDTH - 2 * _MARGIN
        )
    canvas.write("    ".join(notes_of(view)), WIDTH / 2, _NOTES_TOP, GOLD, size=22)
    for number, hand in enumerate(view.hands):
        room = WIDTH / len(view.hands)
        x, playing = (
            room * (number + 0.5),
            len(view.hands) > 1 and number == view.active_hand and view.winnings is None,
        )
        canvas.lay(hand.cards, x, _PLAYER_TOP, room - _MARGIN)
        stake = f", stake {hand.stake}" if view.chips is not None or hand.stake > 1 else ""
        canvas.write(
            total_text(hand) + stake, x, _PLAYER_TOP + CARD_HEIGHT + _MARGIN, GOLD if playing else WHITE
        )
    if not batch.tables["infinite"][index]:
        canvas.write(f"{sum(view.unseen)} cards unseen", _MARGIN, HEIGHT - _MARGIN, size=14, anchor="ld")
