"""Effects of removal: what taking one card out of the full shoe does to the round, and to each move."""

import functools
from typing import NamedTuple

import numpy as np

from cardpit.core.blackjack.hands import DECK_BY_VALUE
from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.blackjack.table import DOUBLE, HIT, INSURE, MOVES, SPLIT, STAND, SURRENDER, VALUES
from cardpit.core.cards import DECK_SIZE
from cardpit.solver.best_chart import always_hitting, hand_rows
from cardpit.solver.cells import INSURANCE_ROW, PAIR_ROWS, ROWS
from cardpit.solver.game import UNSPLIT
from cardpit.solver.situation import Situation, best_of
from cardpit.solver.solution import Solution, situations, solve
from cardpit.support.errors import InputError
from cardpit.support.records import BoolArray, FloatArray

FIRST, LATER = range(2)  # a cell's hands that may double, split or surrender; and those left to hit or stand
_UNREACHED = 1e-6  # the weight of hands that best play never has to decide, so that every cell has some


class Removal(NamedTuple):
    """The arrays by cell go by column, row, and FIRST or LATER."""

    effects: FloatArray  # on the round's value, by the card's value, scaled to a single deck as published
    values: FloatArray  # by cell and move, off the full shoe
    move_effects: FloatArray  # by cell, move, and the removed card's value
    legal: BoolArray  # by cell and move
    seen: FloatArray  # by cell and value, the mean number of such cards on the table


@functools.lru_cache(maxsize=4)
def removal(rules: BlackjackRules) -> Removal:
    if rules.decks == "infinite":
        raise InputError("With decks='infinite' no card is ever gone, so there is nothing to count.")
    full, shoe = solve(rules), rules.decks * DECK_BY_VALUE
    shares = [_shares(each) for each in situations(full)]

    def by_cell(solution: Solution) -> FloatArray:
        return np.array(
            [share @ _moves(each) for share, each in zip(shares, situations(solution), strict=True)]
        )

    values, effects, move_effects = by_cell(full), [], []
    for removed in np.eye(VALUES):
        solution = Solution(rules, shoe - removed)
        effects.append((solution.ev - full.ev) * (shoe.sum() - 1) / (DECK_SIZE - 1))
        move_effects.append(by_cell(solution) - values)
    legal, seen = (
        np.array([share @ of_hands(each) for share, each in zip(shares, situations(full), strict=True)])
        for of_hands in (_legal, _seen)
    )
    legal[:, :PAIR_ROWS, :, SPLIT] = 0
    return Removal(np.array(effects), values, np.stack(move_effects, axis=-1), legal > 0, seen)


def _legal(situation: Situation) -> BoolArray:
    return situation.game.legal[UNSPLIT] | situation.opening


def _seen(situation: Situation) -> FloatArray:
    return situation.game.hands.counts + np.bincount(np.subtract(situation.shown, 1), minlength=VALUES)


def _moves(situation: Situation) -> FloatArray:
    """Each hand's values. Surrender is the early one where that is offered, and insurance is what it adds."""
    moves, early = situation.best.moves.copy(), situation.opening[:, SURRENDER]
    moves[early, SURRENDER] = situation.opening_values(situation.best.hands)[early, SURRENDER]
    moves[:, INSURE] = situation.insurance
    return moves


def _shares(situation: Situation) -> FloatArray:
    """By row and FIRST or LATER, each hand's share of that cell under best play."""
    game, legal = situation.game, _legal(situation)
    policy = best_of(_moves(situation), legal & (np.arange(MOVES) != INSURE))
    floor = _UNREACHED * always_hitting(situation) * legal[:, HIT]
    first = situation.dealt * legal[:, [DOUBLE, SPLIT, SURRENDER]].any(axis=1)
    later = (
        situation.reach(policy, situation.dealt) * policy[:, [STAND, HIT]].sum(axis=1) * legal[:, HIT] + floor
    )
    shares, hands = np.zeros((ROWS, 2, len(legal))), np.arange(len(legal))
    # Some totals are made only by a pair, which is played by its total once it can be split no more.
    shares[hand_rows(game, may_split=False), :, hands] = _UNREACHED * np.transpose([first, later])
    shares[hand_rows(game), :, hands] = np.transpose([first, later])
    shares[INSURANCE_ROW] = situation.dealt * legal[:, INSURE]
    return np.asarray(shares / shares.sum(axis=2, keepdims=True).clip(min=np.finfo(float).tiny))
