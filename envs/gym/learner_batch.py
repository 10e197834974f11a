"""Many tables played from one seat each, the learner's: what the Gymnasium and SB3 adapters drive."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.setup import Setup
from cardpit.support.compiled.threads import MAX_THREADS, Threads
from cardpit.support.errors import whole_number
from cardpit.support.records import MASK_TYPE, BoolArray, FloatArray, IntArray, Masks, Observations


class Step(NamedTuple):
    observations: Observations
    masks: Masks
    rewards: FloatArray
    terminated: BoolArray
    truncated: BoolArray
    illegal: BoolArray


class LearnerBatch(TableBatch, ABC):
    """Every array that it returns is new."""

    def __init__(self, setup: Setup, size: int, threads: int = 1) -> None:
        super().__init__(setup, setup.batch_tables("num_envs", size))
        self.threads = Threads(self.size, whole_number("threads", threads, 1, MAX_THREADS))

    @abstractmethod
    def reset(self, which: IntArray, cards: IntArray | None = None) -> None:
        """Begin an episode at these tables: with `cards`, even none, from a fresh shoe or deck."""

    @abstractmethod
    def step(self, actions: IntArray) -> Step:
        """Act at every table. One whose episode is over ignores its action and begins the next."""

    @abstractmethod
    def observe(self) -> tuple[Observations, Masks]:
        """A finished table's mask allows one action, so that a policy can run over a whole batch."""

    @abstractmethod
    def learner(self, index: int) -> int:
        """The learner's seat at one table."""

    def empty_observations(self) -> tuple[Observations, Masks]:
        return self.setup.form.empty_batch(self.size), np.empty(
            (self.size, len(self.setup.action_names)), MASK_TYPE
        )

    def empty_step(self) -> Step:
        flags = np.empty((3, self.size), np.bool_)
        return Step(*self.empty_observations(), np.empty(self.size), flags[0], flags[1], flags[2])
