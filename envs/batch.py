"""Many tables played from one seat each: what the Gymnasium and SB3 adapters need of a game."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from cardpit.core.setup import MAX_TABLES, Setup
from cardpit.support.compiled.threads import MAX_THREADS, Threads
from cardpit.support.errors import whole_number
from cardpit.support.records import BoolArray, FloatArray, HoldsTables, IntArray, Masks, Observations

NO_CARDS: IntArray = np.empty(0, np.int64)


class Step(NamedTuple):
    observations: Observations
    masks: Masks
    rewards: FloatArray
    terminated: BoolArray
    truncated: BoolArray
    illegal: BoolArray


class Batch(HoldsTables, ABC):
    """Trusts its arguments. Every array that it returns is new."""

    def __init__(self, setup: Setup, size: int, threads: int = 1) -> None:
        self.setup = setup
        self.size = whole_number("num_envs", size, 1, MAX_TABLES)
        self.threads = Threads(self.size, whole_number("threads", threads, 1, MAX_THREADS))
        self.tables = setup.new_tables(self.size)
        self.every_table: IntArray = np.arange(self.size, dtype=np.int64)

    def seed(self, which: IntArray, keys: NDArray[np.uint64]) -> None:
        self.tables["key"][which] = keys
        self.tables["shoes"][which] = 0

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
    def text(self, index: int) -> str:
        """What the seat at one table sees."""


def observation_space(setup: Setup) -> spaces.Space[Any]:
    if setup.observation == "tuple":
        return spaces.Tuple(spaces.Discrete(int(most) + 1) for most in setup.layout.high())
    return spaces.Box(0, setup.layout.high(), dtype=np.float32)
