"""What everyone at a Macao table can note of each seat's play. Nothing here reads a hidden card.

A seat's limit for a suit or rank is the most such cards that it holds, if it draws only when it
cannot play: 0 when it draws on that suit or rank, and one more for each card that it takes after.
"""

from cardpit.core.cards import NONE, RANKS, SUITS, rank_of, suit_of
from cardpit.core.intrinsics import count_bits
from cardpit.core.jit import kernel
from cardpit.core.macao.legal import of_rank, of_suit, playable_cards
from cardpit.core.macao.table import MAX_PLAYERS, Table

MAX_HELD_BACK = 4


@kernel
def clear_history(table: Table) -> None:
    table.known_held = 0
    for seat in range(MAX_PLAYERS):
        table.last_played[seat] = NONE
        table.last_request[seat] = NONE
        table.drew_on[seat] = NONE
        table.held_back[seat] = 0
        for suit in range(SUITS):
            table.suit_limits[seat, suit] = 0
        for rank in range(RANKS):
            table.rank_limits[seat, rank] = 0


@kernel
def note_cards_taken(table: Table, seat: int, count: int) -> None:
    for suit in range(SUITS):
        table.suit_limits[seat, suit] += count
    for rank in range(RANKS):
        table.rank_limits[seat, rank] += count


@kernel
def note_draw(table: Table, seat: int) -> None:
    """The seat draws rather than play, and has not taken its cards yet."""
    table.drew_on[seat] = table.top
    declined = playable_cards(table)
    for suit in range(SUITS):
        if of_suit(suit) & ~declined == 0:
            table.suit_limits[seat, suit] = 0
    for rank in range(RANKS):
        if of_rank(rank) & ~declined == 0:
            table.rank_limits[seat, rank] = 0


@kernel
def note_card_played(table: Table, seat: int, card: int) -> None:
    table.last_played[seat] = card
    table.known_held &= ~(1 << card)
    held = count_bits(table.hands[seat])
    suit, rank = suit_of(card), rank_of(card)
    held_back = table.suit_limits[seat, suit] == 0 or table.rank_limits[seat, rank] == 0
    if held_back:
        table.held_back[seat] = min(table.held_back[seat] + 1, MAX_HELD_BACK)
    # A card past its limit shows that the limit was false, so nothing is known of that kind any more.
    table.suit_limits[seat, suit] = (
        table.suit_limits[seat, suit] - 1 if table.suit_limits[seat, suit] else held
    )
    table.rank_limits[seat, rank] = (
        table.rank_limits[seat, rank] - 1 if table.rank_limits[seat, rank] else held
    )
    for other in range(SUITS):
        table.suit_limits[seat, other] = min(table.suit_limits[seat, other], held)
    for other in range(RANKS):
        table.rank_limits[seat, other] = min(table.rank_limits[seat, other], held)
