"""Macao tables as a self-play learner meets them: a rival of their own each, and rewards against stalling."""

from collections.abc import Sequence

import numpy as np

from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.turns import Player
from cardpit.envs.batch import Step
from cardpit.envs.seat import SeatBatch
from cardpit.support.records import FloatArray, IntArray


class TrainingTables(SeatBatch):
    """The learner's seat is drawn for each game. All the other seats of a table go to that table's rival."""

    setup: MacaoSetup

    def __init__(
        self, setup: MacaoSetup, size: int, skip_forced_moves: bool, step_cost: float, shaping: float
    ) -> None:
        super().__init__(setup, size, [], seat=None)
        self.skips_forced_moves = skip_forced_moves
        self._step_cost, self._shaping = step_cost, shaping

    def seat_rivals(self, opponents: Sequence[Player], rivals: IntArray) -> None:
        """`rivals` gives each table's number in `opponents`."""
        self.opponents = list(opponents)
        self.seatings["players"][:, 1:] = rivals[:, None]

    def step(self, actions: IntArray) -> Step:
        lead = self._lead()
        step = super().step(actions)
        done = step.terminated | step.truncated
        # Potential-based shaping: over a game it adds up to a constant, so the best policy is the same.
        shaped = self._shaping * (np.where(done, 0, self._lead()) - lead)
        lost = -1 if self.setup.rules.play_for_places else -1 / (self.setup.num_players - 1)
        rewards = np.where(step.truncated, lost, step.rewards) + shaped - self._step_cost
        return step._replace(rewards=rewards, terminated=done, truncated=np.zeros_like(done))

    def _lead(self) -> FloatArray:
        """The rivals' mean number of cards, less the learner's."""
        cards = np.bitwise_count(self.tables["hands"]).astype(np.float64)
        own = cards[self.every_table, self.seatings["first"]]
        return np.asarray((cards.sum(axis=1) - own) / (self.setup.num_players - 1) - own)
