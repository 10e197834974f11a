"""What the blackjack player knows, and the worlds that fit it. Suits decide nothing, so it goes by value."""

from cardpit.core.blackjack.dealing import HOLE_CARD, UP_CARD, add_card, burn, dealer_total_seen
from cardpit.core.blackjack.hands import CARD_OF_VALUE, DECK_BY_VALUE, VALUE_PLACES, value_at
from cardpit.core.blackjack.table import (
    ACE_VALUE,
    BETTING,
    DEALER,
    INSURING,
    TEN_VALUE,
    VALUES,
    Knowledge,
    Table,
)
from cardpit.core.shoe import random_below
from cardpit.support.compiled.intrinsics import copy_fields
from cardpit.support.compiled.jit import kernel


@kernel
def _has_hole_card(known: Knowledge) -> bool:
    return known.phase != BETTING and not known.hole_shown


@kernel
def know(table: Table, seat: int, known: Knowledge) -> None:
    copy_fields(table, known)
    if _has_hole_card(table):
        known.totals[DEALER], known.soft[DEALER] = dealer_total_seen(table)
        known.card_counts[DEALER], known.hand_cards[DEALER, HOLE_CARD] = 1, 0


@kernel
def hole_choices(known: Knowledge, value: int) -> int:
    """How many unseen cards of this value the hole card could be: after a peek, none that make a natural."""
    up_card = value_at(known, DEALER, UP_CARD)
    makes_natural = (min(value, up_card), max(value, up_card)) == (ACE_VALUE, TEN_VALUE)
    return 0 if makes_natural and known.peek and known.phase != INSURING else known.unseen[value - 1]


@kernel
def _draw_hole_value(known: Knowledge, table: Table) -> int:
    choices = 0
    for value in range(1, VALUES + 1):
        choices += hole_choices(known, value)
    value, left = 1, random_below(table, choices)
    while left >= hole_choices(known, value):
        left -= hole_choices(known, value)
        value += 1
    return value


@kernel
def _in_play(table: Table, place: int) -> int:
    """How many cards of one value lie in this round's hands."""
    count = 0
    for hand in range(DEALER + 1):
        if table.phase != BETTING and (hand < table.hands or hand == DEALER):
            for position in range(table.card_counts[hand]):
                count += VALUE_PLACES[table.hand_cards[hand, position]] == place
    return count


@kernel
def _lay(table: Table, place: int, count: int) -> None:
    for _ in range(count):
        table.cards[table.shoe_size] = CARD_OF_VALUE[place]
        table.shoe_size += 1


@kernel
def resample(known: Knowledge, table: Table, infer: bool) -> None:
    """Deal a hole card, and lay the shoe out: earlier rounds' cards, this round's, and the undealt."""
    copy_fields(known, table)
    hole = _draw_hole_value(known, table) if _has_hole_card(known) else 0
    if hole:
        add_card(table, DEALER, CARD_OF_VALUE[hole - 1])
    table.shoe_size = 0
    for stretch in range(3):
        table.round_start, table.dealt = table.dealt, table.shoe_size
        for place in range(VALUES):
            undealt = known.unseen[place] - (place == hole - 1)
            gone = known.decks * DECK_BY_VALUE[place] - undealt
            in_play = min(_in_play(table, place), gone)
            _lay(table, place, (gone - in_play, in_play, undealt)[stretch])
    table.stacked = 0
    burn(table)
