"""The probabilities and payoffs of every hand against one dealer's show, and the values that follow.

The hole card is counted as if drawn after the player's cards, which changes no probability. Where the
dealer peeks, a value is an expectation over the rounds with no dealer natural, not yet divided by
their share, `live`. That keeps values additive, which the split formula relies on.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from cardpit.core.blackjack.table import DOUBLE, HIT, STAND, SURRENDER, VALUES
from cardpit.solver.graphs import DEALER_NATURAL, NO_HAND, OUTCOMES, Draws, Hands
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.records import BoolArray, FloatArray

LEFT, REFILLED = 0, 1  # the rows of a shoe: the cards left, and those with the discards shuffled back in


class Terms(NamedTuple):
    """What the rules and the shoe fix. `removal` is 0 for an infinite deck and otherwise 1."""

    shoe: FloatArray
    removal: float
    payoffs: FloatArray  # of standing, by total and dealer's outcome; 0 where the peek ends the round
    peek: bool
    surrender: float


class Odds(NamedTuple):
    draws: FloatArray  # by hand, the probability of each next value
    live: FloatArray  # the probability that the peek, if any, finds no natural
    busts: FloatArray  # the part of drawing's value that comes from going bust
    stands: FloatArray  # the value of standing, or NaN until it is needed
    pool: FloatArray  # scratch: the shoe less one hand
    reach: FloatArray  # scratch: the probability of each dealer's hand

    @classmethod
    def sized_for(cls, hands: Hands, dealer: Draws) -> Self:
        count = len(hands.sizes)
        shapes = ((count, VALUES), count, count, count, (2, VALUES), len(dealer.sizes))
        return cls(*(np.zeros(shape) for shape in shapes))


@kernel
def _take_out(terms: Terms, counts: FloatArray, pool: FloatArray) -> tuple[float, float]:
    left = refilled = 0.0
    for index in range(VALUES):
        pool[LEFT, index] = terms.shoe[LEFT, index] - terms.removal * counts[index]
        pool[REFILLED, index] = terms.shoe[REFILLED, index] - terms.removal * counts[index]
        left += pool[LEFT, index]
        refilled += pool[REFILLED, index]
    return left, refilled


@kernel
def _source(left: float, refilled: float) -> tuple[int, float]:
    """The row that the next card comes from, and one over its size."""
    return (LEFT, 1 / left) if left > 0.5 else (REFILLED, 1 / max(refilled, 1.0))


@kernel
def _dealer_outcomes(terms: Terms, dealer: Draws, counts: FloatArray, odds: Odds) -> None:
    """Leaves the probability of each outcome at the front of `odds.reach`."""
    pool, reach = odds.pool, odds.reach
    left, refilled = _take_out(terms, counts, pool)
    for node in range(len(reach)):
        reach[node] = 0
    reach[dealer.start] = 1
    for node in range(OUTCOMES, len(reach)):
        gone = terms.removal * dealer.sizes[node]
        row, share = _source(left - gone, refilled - gone)
        share *= reach[node]
        if share:
            for index in range(VALUES):
                cards = max(pool[row, index] - terms.removal * dealer.counts[node, index], 0.0)
                reach[np.uint64(dealer.children[node, index])] += share * cards


@entry_point
def dealer_outcomes(terms: Terms, dealer: Draws, counts: FloatArray, odds: Odds) -> None:
    _dealer_outcomes(terms, dealer, counts, odds)


@entry_point
def work_out(terms: Terms, hands: Hands, dealer: Draws, odds: Odds) -> None:
    """Fill in `odds`, but for the values of standing."""
    natural = dealer.natural_value if terms.peek else NO_HAND
    pool = odds.pool
    for node in range(len(hands.sizes)):
        left, refilled = _take_out(terms, hands.counts[node], pool)
        row, share = _source(left, refilled)
        next_row, next_share = _source(left - terms.removal, refilled - terms.removal)
        odds.stands[node] = math.nan
        odds.live[node] = 1 if natural == NO_HAND else 1 - max(pool[row, natural], 0.0) * share
        odds.busts[node] = 0
        for index in range(VALUES):
            odds.draws[node, index] = max(pool[row, index], 0.0) * share
            if hands.children[node, index] == NO_HAND:
                naturals = (
                    0.0
                    if natural == NO_HAND
                    else pool[next_row, natural] - terms.removal * (index == natural)
                )
                odds.busts[node] -= odds.draws[node, index] * (1 - max(naturals, 0.0) * next_share)


@kernel
def _stand(terms: Terms, hands: Hands, dealer: Draws, odds: Odds, node: int) -> float:
    if math.isnan(odds.stands[node]):
        _dealer_outcomes(terms, dealer, hands.counts[node], odds)
        odds.stands[node] = 0
        for outcome in range(DEALER_NATURAL + 1):
            odds.stands[node] += odds.reach[outcome] * terms.payoffs[hands.totals[node], outcome]
    return float(odds.stands[node])


@entry_point
def work_out_stands(terms: Terms, hands: Hands, dealer: Draws, odds: Odds) -> None:
    for node in range(len(hands.sizes)):
        _stand(terms, hands, dealer, odds, node)


@entry_point
def back_up(
    terms: Terms,
    hands: Hands,
    odds: Odds,
    legal: BoolArray,
    policy: FloatArray,
    best: bool,
    moves: FloatArray,
    values: FloatArray,
) -> None:
    """The value of each hand and its moves, splitting aside, under `policy` or else the `best` play."""
    for node in range(len(hands.sizes) - 1, -1, -1):
        hit = double = odds.busts[node]
        for index in range(VALUES):
            child = hands.children[node, index]
            if child != NO_HAND:
                hit += odds.draws[node, index] * values[child]
                double += odds.draws[node, index] * odds.stands[child]
        moves[node, STAND] = odds.stands[node]
        moves[node, HIT] = hit
        moves[node, DOUBLE] = 2 * double
        moves[node, SURRENDER] = terms.surrender * odds.live[node]
        value = odds.stands[node] if best else 0.0
        for move in (STAND, HIT, DOUBLE, SURRENDER):
            if not best:
                value += policy[node, move] * moves[node, move]
            elif legal[node, move]:
                value = max(value, moves[node, move])
        values[node] = value


@entry_point
def spread(hands: Hands, odds: Odds, policy: FloatArray, reach: FloatArray) -> None:
    """Carry the probabilities in `reach` on to the hands that hitting makes of them."""
    for node in range(len(hands.sizes)):
        hits = reach[node] * policy[node, HIT]
        if hits:
            for index in range(VALUES):
                if hands.children[node, index] != NO_HAND:
                    reach[hands.children[node, index]] += hits * odds.draws[node, index]


@entry_point
def reached_value(
    terms: Terms, hands: Hands, dealer: Draws, odds: Odds, policy: FloatArray, reach: FloatArray
) -> float:
    """The value of split hands met with these probabilities. Only hands that stand cost a dealer's draw."""
    value = 0.0
    for node in range(len(hands.sizes)):
        if not reach[node]:
            continue
        value += reach[node] * (policy[node, HIT] + 2 * policy[node, DOUBLE]) * odds.busts[node]
        for index in range(VALUES + 1):  # each card that a double may draw, then standing as it is
            if index == VALUES:
                final, stake = node, policy[node, STAND]
            else:
                final, stake = hands.children[node, index], 2 * policy[node, DOUBLE] * odds.draws[node, index]
            if stake and final != NO_HAND:
                value += reach[node] * stake * _stand(terms, hands, dealer, odds, final)
    return value
