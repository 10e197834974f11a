"""The exact value of any blackjack policy, and where it loses against best play.

The policy is asked about every hand that it could hold off a full shoe. Its regret is then the sum,
over those hands, of the probability that it gets there times what its choice there gives away.
"""

import functools
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardpit.agents.agent import Agent
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.blackjack.table import INSURE, MOVE_NAMES, MOVES, SPLIT, STAND
from cardpit.solver.best_chart import hand_rows
from cardpit.solver.cells import cards_name, row_name, value_name
from cardpit.solver.game import UNSPLIT
from cardpit.solver.printed_chart import Chart, chart_of
from cardpit.solver.situation import Situation
from cardpit.solver.solution import situations, solve
from cardpit.solver.staging import staged
from cardpit.support.errors import InputError
from cardpit.support.records import BoolArray, FloatArray

_ROUNDING = 1e-13  # costs below this are float error


class Mistake(NamedTuple):
    hand: str
    dealer: str
    played: str
    best: str
    cost: float  # in opening bets a round


@dataclass(frozen=True)
class Grade:
    ev: float
    """The policy's exact value off a full shoe, in opening bets a round."""
    best_ev: float
    """That of best play for the cards in hand."""
    chart: Chart
    best_chart: Chart
    mistakes: tuple[Mistake, ...]
    """Costliest first. The costs add up to the regret."""
    splits_graded_independently: bool
    """The policy splits, and each split hand was shown to it as the first of two, without the others'
    cards.
    """

    @property
    def regret(self) -> float:
        return self.best_ev - self.ev


def grade_agent(agent: Agent, setup: BlackjackSetup) -> Grade:
    if setup.betting:
        raise InputError(
            "Exact grading is for tables without betting. evaluate_blackjack simulates those with it."
        )
    solution = solve(setup.rules)
    marked = [
        _Marking(agent, setup, situation, shown)
        for situation in situations(solution)
        for shown in sorted({situation.shown, situation.shown[::-1]})  # a tuple shows which card is up
    ]
    costs: dict[tuple[str, str, str, str], float] = defaultdict(float)
    for marking in marked:
        for (hand, played, best), cost in marking.costs.items():
            costs[hand, cards_name(marking.situation.shown), played, best] += marking.probability * cost
    mistakes = [Mistake(*where, cost) for where, cost in costs.items() if abs(cost) > _ROUNDING]
    return Grade(
        ev=sum(marking.probability * marking.value for marking in marked),
        best_ev=solution.ev,
        chart=chart_of(
            [(marking.situation, marking.policy(UNSPLIT, True, insured=False)) for marking in marked]
        ),
        best_chart=solution.chart,
        mistakes=tuple(sorted(mistakes, key=lambda mistake: -mistake.cost)),
        splits_graded_independently=any(marking.splits for marking in marked),
    )


class _Marking:
    """One policy against one dealer's show."""

    def __init__(
        self, agent: Agent, setup: BlackjackSetup, situation: Situation, shown: tuple[int, ...]
    ) -> None:
        self.agent, self.setup, self.situation, self.shown = agent, setup, situation, shown
        self.probability = situation.probability / len(set(shown))
        self.game = situation.game
        self.policy = functools.cache(self._policy)
        self.costs: dict[tuple[str, str, str], float] = defaultdict(float)
        self.splits = False

        insures = np.zeros(len(situation.dealt))
        if situation.offers_insurance:
            insures = self._ask(situation.dealt > 0, UNSPLIT, insuring=True)[:, INSURE]
            gains = situation.dealt * situation.insurance
            self.costs["insurance", "insure", "decline"] -= float(insures @ gains.clip(max=0))
            self.costs["insurance", "decline", "insure"] += float((1 - insures) @ gains.clip(min=0))
        hand_values = insures * situation.insurance
        for insured, share in ((False, 1 - insures), (True, insures)):
            if share @ situation.dealt:  # a policy may play on differently once insured
                hand_values += share * self._mark_play(insured, share * situation.dealt)
        self.value = situation.round_value(hand_values)

    def _mark_play(self, insured: bool, dealt: FloatArray) -> FloatArray:
        situation, best = self.situation, self.situation.best
        policy = self.policy(UNSPLIT, True, insured=insured)
        values = situation.values_of(functools.partial(self.policy, insured=insured))
        chosen = situation.reach(policy, dealt)[:, None] * policy
        costs = chosen * (best.hands[:, None] - best.moves)
        best_moves = np.where(self.game.legal[UNSPLIT], best.moves, -np.inf).argmax(axis=1)
        rows = hand_rows(self.game)
        for node, move in zip(*np.nonzero(costs), strict=True):
            self.costs[row_name(rows[node]), MOVE_NAMES[move], MOVE_NAMES[best_moves[node]]] += float(
                costs[node, move]
            )
        for value in self.game.split_values:
            if splits := chosen[pair := self.game.pair(value), SPLIT]:
                self.splits = True
                lost = splits * (best.moves[pair, SPLIT] - values.moves[pair, SPLIT])
                self.costs[f"split {value_name(value)}s", "its play", "best play"] += float(lost)
        return values.hands

    def _policy(self, split_value: int, may_split: bool, *, insured: bool) -> FloatArray:
        legal = self.game.legal_moves(split_value, may_split)
        asked = (legal.sum(axis=1) > 1) & self.game.possible(self.situation.shown, split_value)
        if may_split:
            return self._ask(asked, split_value, insured=insured)
        # Only the pair itself is shown at a table where it cannot be split again.
        pair = np.arange(len(asked)) == self.game.pair(split_value)
        unsplittable = self._ask(asked & pair, split_value, may_split=False, insured=insured)
        return np.where(pair[:, None], unsplittable, self.policy(split_value, True, insured=insured))

    def _ask(self, hands: BoolArray, split_value: int, **staging: bool) -> FloatArray:
        """The agent's probabilities for these hands.

        The rest stand, as does an illegal choice, like at the table.
        """
        policy = np.zeros((len(hands), MOVES))
        if hands.any():
            rows, masks = staged(
                self.setup, self.shown, self.game.hands.counts[hands], split_value, **staging
            )
            policy[hands, : self.setup.moves] = self.agent.action_probabilities(rows, masks) * masks
        policy[:, STAND] = 1 - policy[:, STAND + 1 :].sum(axis=1)
        return policy
