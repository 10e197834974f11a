"""Macao tables as a self-play learner meets them: a rival of their own each, and rewards against stalling."""

from collections.abc import Sequence

import numpy as np

from cardpit.core.cards import DECK_SIZE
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
        self.games = self.truncated_games = 0

    def seat_rivals(self, opponents: Sequence[Player], rivals: IntArray) -> None:
        """`rivals` gives each table's number in `opponents`."""
        self.opponents = list(opponents)
        self.seatings["players"][:, 1:] = rivals[:, None]

    def step(self, actions: IntArray) -> Step:
        lead = self._lead()
        step = super().step(actions)
        done = step.terminated | step.truncated
        self.games += int(done.sum())
        self.truncated_games += int(step.truncated.sum())
        # Potential-based shaping: over a game it adds up to a constant, so the best policy is the same.
        shaped = self._shaping * (np.where(done, 0, self._lead()) - lead)
        lost = -1 if self.setup.rules.play_for_places else -1 / (self.setup.num_players - 1)
        # Worse than lost, and the more so the more cards it holds: players that all stall can still learn.
        unfinished = lost - (1 - lost) * self._cards()[1] / DECK_SIZE
        rewards = np.where(step.truncated, unfinished, step.rewards) + shaped - self._step_cost
        return step._replace(rewards=rewards, terminated=done, truncated=np.zeros_like(done))

    def _lead(self) -> FloatArray:
        """The rivals' mean number of cards, less the learner's."""
        held, own = self._cards()
        return (held - own) / (self.setup.num_players - 1) - own

    def _cards(self) -> tuple[FloatArray, FloatArray]:
        """In all hands, and in the learner's."""
        cards = np.bitwise_count(self.tables["hands"]).astype(np.float64)
        return cards.sum(axis=1), cards[self.every_table, self.seatings["first"]]
