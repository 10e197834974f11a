"""A batch of Macao tables, each played from one seat against opponents."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from cardpit.core.cards import NONE
from cardpit.core.errors import InputError, whole_number
from cardpit.core.macao import seat_steps, steps
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import TABLE
from cardpit.core.macao.view import view_table
from cardpit.core.records import BoolArray, FloatArray, IntArray, Masks, Observations
from cardpit.envs.batch import NO_CARDS, Batch, Step
from cardpit.envs.macao.text import table_text


class Opponent(Protocol):
    def action_probabilities(self, observation: Observations, action_mask: Masks) -> FloatArray:
        """A row of chances for each row of a batch. The table draws the action from its own stream."""
        ...


class SeatBatch(Batch):
    """`opponents[0]` sits after the learner, and so on round the table."""

    table_dtype = TABLE
    skips_forced_moves = False  # of every seat, the learner's too

    def __init__(self, setup: MacaoSetup, size: int, opponents: Sequence[Opponent], seat: int | None) -> None:
        super().__init__(setup, size)
        self.opponents = list(opponents)
        self._seat = NONE if seat is None else whole_number("seat", seat, 0, setup.num_players - 1)
        self._over: BoolArray = np.zeros(self.size, np.bool_)

    def reset(self, which: IntArray, cards: IntArray | None = None) -> None:
        seat_steps.deal_seats(self.tables, which, NO_CARDS if cards is None else cards, self._seat)
        self._over[which] = False
        self._play_opponents(which)

    def step(self, actions: IntArray) -> Step:
        playing = np.flatnonzero(~self._over)
        # A game that ended before the learner's first move takes this step without a move.
        moving = playing[self._movers(playing) == 0]
        illegal = np.zeros(self.size, np.bool_)
        illegal[moving] = self._move(moving, actions[moving])
        seat_steps.deal_seats(self.tables, np.flatnonzero(self._over), NO_CARDS, self._seat)
        self._play_opponents(self.every_table)
        rewards, (terminated, truncated) = np.zeros(self.size), np.zeros((2, self.size), np.bool_)
        seat_steps.learner_results(self.tables, playing, rewards, terminated, truncated)
        self._over = terminated | truncated
        return Step(*self.observe(), rewards, terminated, truncated, illegal)

    def observe(self) -> tuple[Observations, Masks]:
        rows, masks = self.setup.empty_observations(self.size)
        seat_steps.observe_learners(self.tables, rows, masks)
        return rows, masks

    def text(self, index: int) -> str:
        return table_text(view_table(self.tables, index, int(self.tables["learner"][index])))

    def _movers(self, which: IntArray) -> IntArray:
        movers = np.empty_like(which)
        seat_steps.find_movers(self.tables, which, movers)
        return movers

    def _move(self, which: IntArray, actions: IntArray) -> BoolArray:
        illegal = np.empty(len(which), np.bool_)
        steps.move_many(self.tables, which, actions, illegal)
        return illegal

    def opponents_at(self, which: IntArray, movers: IntArray) -> IntArray:
        """The place in `opponents` of whoever moves at these tables, `movers` seats after the learner."""
        return movers - 1

    def _play_opponents(self, which: IntArray) -> None:
        while len(which):
            if self.skips_forced_moves:
                seat_steps.make_forced_moves(self.tables, which)
            movers = self._movers(which)
            which = which[movers > 0]
            places = self.opponents_at(which, movers[movers > 0])
            for place, opponent in enumerate(self.opponents):
                if len(tables := which[places == place]):
                    self._move(tables, self._choose(opponent, tables))

    def _choose(self, opponent: Opponent, which: IntArray) -> IntArray:
        rows, masks = self.setup.empty_observations(len(which))
        steps.observe_movers(self.tables, which, rows, masks)
        chances = np.ascontiguousarray(opponent.action_probabilities(rows, masks), np.float64)
        if chances.shape != masks.shape:
            raise InputError(f"An opponent gave probabilities of shape {chances.shape}, not {masks.shape}.")
        actions = np.empty_like(which)
        seat_steps.draw_actions(self.tables, which, chances, actions)
        return actions
