"""What a hand is worth, and how it fares against the dealer's."""

import numpy as np

from cardpit.core.blackjack.table import (
    ACE_VALUE,
    DEALER,
    LOSS,
    NATURAL_BOTH,
    NATURAL_PLAIN,
    NATURAL_WIN,
    NATURAL_WINS,
    PUSH,
    TWENTY_ONE,
    WIN,
    Knowledge,
)
from cardpit.core.cards import DECK_SIZE, SUITS
from cardpit.support.compiled.jit import kernel

CARD_VALUES = np.array([2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, ACE_VALUE] * SUITS, np.uint8)
VALUE_PLACES = CARD_VALUES - ACE_VALUE  # of each card, in arrays by value
CARD_OF_VALUE = np.unique(CARD_VALUES, return_index=True)[1]  # one card of each, in arrays by value
DECK_BY_VALUE = np.bincount(VALUE_PLACES)
DECK_SHARES = DECK_BY_VALUE / DECK_SIZE
ACE_BONUS = 10  # an ace counts 1 + 10 where it can
SOFT_17 = 17


@kernel
def value_at(table: Knowledge, hand: int, position: int) -> int:
    return int(np.int64(CARD_VALUES[table.hand_cards[hand, position]]))


@kernel
def with_card(table: Knowledge, total: int, soft: bool, value: int) -> tuple[int, bool]:
    """A hand's total and softness after one more card."""
    # Written without branches, which random cards would send the wrong way half of the time.
    total += value
    counts_eleven = (value == ACE_VALUE) & ((total + ACE_BONUS <= TWENTY_ONE) | (not table.soft_aces))
    drops_to_one = soft & (total > TWENTY_ONE)
    total += ACE_BONUS * counts_eleven - ACE_BONUS * drops_to_one
    return total, (soft ^ drops_to_one) | (counts_eleven & table.soft_aces)


@kernel
def is_natural(table: Knowledge, hand: int) -> bool:
    unsplit = hand == DEALER or table.hands == 1
    return unsplit & (table.card_counts[hand] == 2) & (table.totals[hand] == TWENTY_ONE)


@kernel
def is_pair(table: Knowledge, hand: int) -> bool:
    return table.card_counts[hand] == 2 and value_at(table, hand, 0) == value_at(table, hand, 1)


@kernel
def is_charlie(table: Knowledge, hand: int) -> bool:
    return table.card_counts[hand] >= table.most_cards and table.totals[hand] <= TWENTY_ONE


@kernel
def dealer_draws(table: Knowledge, total: int, soft: bool) -> bool:
    return (total < table.dealer_stands_on) | (table.dealer_hits_soft_17 & soft & (total == SOFT_17))


@kernel
def showdown(table: Knowledge, total: int, natural: bool, dealer_total: int, dealer_natural: bool) -> int:
    """The result of a hand that was not surrendered."""
    if natural and table.natural != NATURAL_PLAIN:
        return PUSH if dealer_natural and table.natural != NATURAL_WINS else NATURAL_WIN
    loses_outright = (total > TWENTY_ONE) | (dealer_natural & (table.natural == NATURAL_BOTH))
    to_beat = dealer_total * (dealer_total <= TWENTY_ONE)
    result = WIN * (total > to_beat) + LOSS * (total < to_beat) + table.tie_result * (total == to_beat)
    return LOSS if loses_outright else NATURAL_WIN if natural and result == WIN else result


@kernel
def charlie_showdown(table: Knowledge, dealer_natural: bool) -> int:
    return LOSS if dealer_natural and table.natural == NATURAL_BOTH else WIN


@kernel
def payout(table: Knowledge, result: int) -> int:
    """The parts that a result wins on one chip."""
    return table.natural_parts if result == NATURAL_WIN else result * table.chip_parts


@kernel
def surrender_payout(table: Knowledge, early: bool, dealer_natural: bool) -> int:
    return -table.chip_parts if dealer_natural and not early else -table.chip_parts // 2


@kernel
def insurance_payout(table: Knowledge, dealer_natural: bool) -> int:
    """The parts that insurance wins on each chip of the bet: half of it, at 2:1."""
    return table.chip_parts if dealer_natural else -table.chip_parts // 2


@kernel
def hand_winnings(table: Knowledge, hand: int) -> int:
    """The parts that a finished hand wins."""
    natural, dealer_natural = is_natural(table, hand), is_natural(table, DEALER)
    if table.surrendered:
        return table.bet * surrender_payout(table, table.surrendered_early, dealer_natural)
    if table.original_bets_only and dealer_natural and not natural:
        return table.bet * payout(table, LOSS) if hand == 0 else 0
    if is_charlie(table, hand):
        return table.bet * payout(table, charlie_showdown(table, dealer_natural))
    result = showdown(table, table.totals[hand], natural, table.totals[DEALER], dealer_natural)
    return table.bet * table.stakes[hand] * payout(table, result)
