"""Which Macao actions are legal, as sets of bits."""

from typing import cast

import numpy as np

from cardpit.core.bits import holds
from cardpit.core.cards import (
    ACE,
    DECK_SIZE,
    FIVE,
    FOUR,
    HEARTS,
    JACK,
    KING,
    NONE,
    QUEEN,
    RANKS,
    SPADES,
    SUITS,
    TEN,
    THREE,
    TWO,
    rank_of,
    suit_of,
)
from cardpit.core.macao.table import (
    DRAW,
    FOLLOWING,
    OVER,
    PLAIN_RANKS,
    REQUEST_NOTHING,
    REQUEST_RANK,
    REQUEST_SUIT,
    REQUESTING_RANK,
    REQUESTING_SUIT,
    SAVING,
    Public,
    Table,
)
from cardpit.support.compiled.jit import kernel

ALL_CARDS = (1 << DECK_SIZE) - 1
_CLUBS = (1 << RANKS) - 1
_TWOS = sum(1 << (suit * RANKS) for suit in range(SUITS))


@kernel
def of_rank(rank: int) -> int:
    return _TWOS << rank


@kernel
def of_suit(suit: int) -> int:
    return _CLUBS << (suit * RANKS)


FOURS, JACKS, QUEENS, ACES = of_rank(FOUR), of_rank(JACK), of_rank(QUEEN), of_rank(ACE)
PLAIN_CARDS = sum(of_rank(rank) for rank in range(FIVE, TEN + 1))
QUEEN_OF_HEARTS = QUEENS & of_suit(HEARTS)
KING_OF_HEARTS, KING_OF_SPADES = of_rank(KING) & of_suit(HEARTS), of_rank(KING) & of_suit(SPADES)
WAR_CARDS = of_rank(TWO) | of_rank(THREE) | KING_OF_HEARTS

_SUIT_REQUESTS = ((1 << SUITS) - 1) << REQUEST_SUIT
_RANK_REQUESTS = ((1 << PLAIN_RANKS) - 1) << REQUEST_RANK
_NO_REQUEST = cast(int, np.int64(1) << REQUEST_NOTHING)  # the sign bit, which plain Python must wrap too


@kernel
def matching(card: int) -> int:
    return of_rank(rank_of(card)) | of_suit(suit_of(card))


@kernel
def war_cards(table: Public) -> int:
    return WAR_CARDS | KING_OF_SPADES if table.king_of_spades_attacks else WAR_CARDS


@kernel
def playable_cards(table: Public) -> int:
    """The set of cards that answer whatever is pending."""
    if table.war:
        return (war_cards(table) & matching(table.top)) | QUEEN_OF_HEARTS
    if table.fours:
        return FOURS | QUEEN_OF_HEARTS
    if table.requested_rank != NONE:
        return of_rank(table.requested_rank) | JACKS | QUEEN_OF_HEARTS
    if table.requested_suit != NONE:
        return of_suit(table.requested_suit) | ACES | QUEEN_OF_HEARTS
    if table.wild_queens:
        return ALL_CARDS if holds(QUEENS, table.top) else matching(table.top) | QUEENS
    return matching(table.top)


@kernel
def legal_actions(table: Table) -> int:
    """The set of actions open to the seat to move."""
    return actions_with(table, table.hands[table.turn], table.drawn)


@kernel
def actions_with(table: Public, hand: int, drawn: int) -> int:
    """The same for a mover with this hand, who has just drawn that card or NONE."""
    if table.phase == OVER:
        return 0
    if table.phase == REQUESTING_RANK or table.phase == REQUESTING_SUIT:
        requests = _RANK_REQUESTS if table.phase == REQUESTING_RANK else _SUIT_REQUESTS
        return requests | _NO_REQUEST if table.optional_request else requests
    if table.phase == FOLLOWING:
        return hand & of_rank(rank_of(table.top)) | 1 << DRAW
    cards = playable_cards(table) & (1 << drawn if table.phase == SAVING else hand)
    return cards | 1 << DRAW if table.voluntary_draw or not cards else cards
