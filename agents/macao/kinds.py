"""The kinds of card that a scorer tells apart. They go by effect, so that they fit any rules."""

from typing import NamedTuple

import numpy as np

from cardpit.core.macao.legal import FIVE_TO_TEN, KING_OF_SPADES, QUEENS, pending_makers
from cardpit.core.macao.table import Public
from cardpit.support.compiled.intrinsics import lowest_bit
from cardpit.support.compiled.jit import kernel

_MEDIUM_WAR = 3  # cards


class Kinds(NamedTuple):
    """Sets of cards, each with what it holds under `basic`. Stored scorers depend on their order."""

    small_war: int  # twos
    medium_war: int  # threes
    skip: int  # fours
    plain: int  # 5 to 10
    rank_request: int  # jacks
    wild: int  # the other queens, which a house rule makes wild; a wild card may be of another kind too
    cancel: int  # the queen of hearts
    never_requested: int  # the kings of clubs and diamonds
    large_war: int  # the king of hearts
    backward_war: int  # the king of spades, which a house rule makes a war card
    suit_request: int  # aces


KINDS = len(Kinds._fields)


@kernel
def kinds_of(table: Public) -> Kinds:
    idle = table.deck & ~(pending_makers(table) | table.cancel_cards | table.wild_cards)
    # Where no rank is ever requested, one card without an effect is as good as another.
    plain = idle & FIVE_TO_TEN if table.rank_request_cards else idle & ~(QUEENS if table.wild_queens else 0)
    others = idle & ~plain
    backward = KING_OF_SPADES & (table.war_cards if table.king_of_spades_attacks else others)
    small = medium = large = 0
    cards = table.war_cards & ~backward
    while cards:
        card, strength = cards & -cards, table.war_strengths[np.uint8(lowest_bit(cards))]
        small |= card if strength < _MEDIUM_WAR else 0
        medium |= card if strength == _MEDIUM_WAR else 0
        large |= card if strength > _MEDIUM_WAR else 0
        cards ^= card
    return Kinds(
        small,
        medium,
        table.skip_cards,
        plain,
        table.rank_request_cards,
        table.wild_cards | others & QUEENS,
        table.cancel_cards,
        others & ~(QUEENS | backward),
        large,
        backward,
        table.suit_request_cards,
    )
