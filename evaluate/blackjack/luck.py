"""Takes the luck of the opening deals out of a measured regret, by control variates.

Some deals invite costly mistakes and others none. The exact regret of a few simple policies is known for each
deal, and so is its mean. Regressing on those removes what a sample owes to its deals, and keeps its mean.
"""

import functools

import numpy as np

from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.blackjack.table import HIT, MOVES, STAND
from cardpit.solver.blackjack.cells import COLUMNS, column_of
from cardpit.solver.blackjack.game import UNSPLIT
from cardpit.solver.blackjack.situation import Situation
from cardpit.solver.blackjack.solution import situations, solve
from cardpit.support.records import FloatArray

_STANDS_FROM = (0, 12, 15, 17, 19, 22)
_FEWEST_GROUPS = 200  # for the fitted slopes to add no noise worth counting
POLICIES = len(_STANDS_FROM) + 1


@functools.lru_cache(maxsize=4)
def luck_by_deal(rules: BlackjackRules) -> FloatArray:
    """By the dealer's column and the hand: each simple policy's regret from there, less its mean."""
    every = situations(solve(rules))
    regrets = np.zeros((len(COLUMNS[rules.dealer_cards_shown]), len(every[0].dealt) + 1, POLICIES))
    mean = np.zeros(POLICIES)
    for each in every:  # the last hand stands for a dealt bust, and stays 0
        regrets[column_of(each.shown), :-1] = lost = _regrets(each)
        mean += each.probability * each.dealt @ lost
    return regrets - mean


def without_luck(sums: FloatArray, luck: FloatArray) -> FloatArray:
    """Each group's regret, less what the luck of its deals explains."""
    if len(sums) < _FEWEST_GROUPS:
        return sums
    slopes = np.linalg.lstsq(luck - luck.mean(axis=0), sums - sums.mean(), rcond=None)[0]
    return np.asarray(sums - luck @ slopes)


def _regrets(situation: Situation) -> FloatArray:
    legal, totals = situation.game.legal_moves(UNSPLIT, may_split=False), situation.game.hands.totals
    policies = [
        np.eye(MOVES)[np.where(legal[:, HIT] & (totals < least), HIT, STAND)] for least in _STANDS_FROM
    ]
    policies.append(legal / legal.sum(axis=1, keepdims=True))
    return np.stack([situation.best.hands - situation.backed_up(each).hands for each in policies], axis=1)
