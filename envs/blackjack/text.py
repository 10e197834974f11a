"""A blackjack table in plain text."""

from cardpit.core.blackjack.table import INSURE, TWENTY_ONE
from cardpit.core.blackjack.view import BlackjackView, Hand, view_table
from cardpit.core.cards import names_of
from cardpit.core.engine.table_batch import TableBatch


def table_text(batch: TableBatch, index: int, seat: int) -> str:
    view = view_table(batch.tables, index)
    lines = []
    if view.hands:
        hole = " ??" if view.hole_hidden else ""
        lines.append(f"Dealer: {names_of(view.dealer.cards)}{hole} ({total_text(view.dealer)})")
    for number, hand in enumerate(view.hands):
        split = len(view.hands) > 1
        name = f"Hand {number + 1}" if split else "Player"
        stake = f", stake {hand.stake}" if view.chips is not None or hand.stake > 1 else ""
        playing = " <" if split and number == view.active_hand and view.winnings is None else ""
        lines.append(f"{name}: {names_of(hand.cards)} ({total_text(hand)}){stake}{playing}")
    return "\n".join(lines + notes_of(view))


def notes_of(view: BlackjackView) -> list[str]:
    lines = []
    if view.insured:
        lines.append("Insured")
    if view.surrendered:
        lines.append("Surrendered")
    if view.winnings is not None:
        lines.append(f"Result: {view.winnings:+.15g}")
    if view.chips is not None:
        lines.append(f"Chips: {view.chips:.15g}")
    if view.phase == "bet" or not view.hands:
        lines.append("Place a bet")
    if view.phase == "insurance":
        lines.append("Insurance?" if INSURE in view.moves else "Surrender?")
    return lines


def total_text(hand: Hand) -> str:
    if hand.total > TWENTY_ONE:
        return f"{hand.total}, bust"
    return f"soft {hand.total}" if hand.soft else str(hand.total)
