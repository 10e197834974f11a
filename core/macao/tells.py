"""Tells: what everyone at a Macao table can note of each seat's play. Nothing here reads a hidden card.

A seat's limit for a suit or rank is the most such cards that it holds, if it draws only when it
cannot play: 0 when it draws on that suit or rank, and one more for each card that it takes after.
"""

from cardpit.core.cards import CLUBS, NONE, RANKS, SUITS, suit_and_rank
from cardpit.core.macao.legal import of_suit, playable_cards
from cardpit.core.macao.table import JOKER_RANK, MAX_PLAYERS, Table
from cardpit.support.compiled.fields import add_to_row, cap_row
from cardpit.support.compiled.intrinsics import count_bits, lowest_bit
from cardpit.support.compiled.jit import kernel

MAX_HELD_BACK = 4


@kernel
def clear_tells(table: Table) -> None:
    table.known_held = 0
    for seat in range(MAX_PLAYERS):
        table.last_played[seat] = NONE
        table.last_request[seat] = NONE
        table.drew_on[seat] = NONE
        table.held_back[seat] = 0
        cap_row(table.suit_limits, seat, 0)
        cap_row(table.rank_limits, seat, 0)


@kernel
def note_cards_taken(table: Table, seat: int, count: int) -> None:
    add_to_row(table.suit_limits, seat, count)
    add_to_row(table.rank_limits, seat, count)


@kernel
def note_draw(table: Table, seat: int) -> None:
    """Record that the seat draws rather than plays. Call it before the seat takes its cards."""
    table.drew_on[seat] = table.top
    playable = playable_cards(table)
    if table.jokers and playable & table.deck:
        table.rank_limits[seat, JOKER_RANK] = 0
    declined = playable | ~table.deck
    ranks = of_suit(CLUBS)  # a bit for each rank that was declined in every suit
    for suit in range(SUITS):
        ranks &= declined >> (suit * RANKS)
        table.suit_limits[seat, suit] *= of_suit(suit) & ~declined != 0
    while ranks:
        table.rank_limits[seat, lowest_bit(ranks)] = 0
        ranks &= ranks - 1


@kernel
def note_card_played(table: Table, seat: int, card: int) -> None:
    suit, rank = suit_and_rank(card)
    suit_limit, rank_limit = table.suit_limits[seat, suit], table.rank_limits[seat, rank]
    held = _note_play(table, seat, card, suit_limit == 0 or rank_limit == 0)
    table.suit_limits[seat, suit] = _lowered(suit_limit, held)
    table.rank_limits[seat, rank] = _lowered(rank_limit, held)


@kernel
def note_joker_played(table: Table, seat: int) -> None:
    limit = table.rank_limits[seat, JOKER_RANK]
    held = _note_play(table, seat, table.top_joker, limit == 0)
    table.rank_limits[seat, JOKER_RANK] = _lowered(limit, held)


@kernel
def _note_play(table: Table, seat: int, card: int, is_past_limit: bool) -> int:
    """Note that this card is now on top of the pile. Returns how many cards the seat still holds."""
    table.last_played[seat] = table.top
    table.known_held &= ~(1 << card)
    if is_past_limit:
        table.held_back[seat] = min(table.held_back[seat] + 1, MAX_HELD_BACK)
    held = count_bits(table.hands[seat])
    cap_row(table.suit_limits, seat, held)
    cap_row(table.rank_limits, seat, held)
    return held


@kernel
def _lowered(limit: int, held: int) -> int:
    """A card past its limit shows that the limit was false, so nothing is known of that kind any more."""
    return min(limit - 1, held) if limit else held
