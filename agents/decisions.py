"""What an agent is given: a batch of positions in which its seat is to move, and nothing hidden."""

import functools
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardpit.core.engine.rollouts import Keys, sampled_worlds, worlds
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.setup import Setup
from cardpit.support.records import IntArray, Masks, Observations, Tables


class Decisions:
    """Decisions that are given as observations."""

    memory: NDArray[Any] | None = None  # of an agent that has one: a row for each position, in and out
    chosen: IntArray | None = None  # set by a policy whose wrappers turn its actions into the moves

    def __init__(self, setup: Setup, rows: Observations, masks: Masks) -> None:
        self._setup, self._rows, self.masks = setup, rows, np.ascontiguousarray(masks)

    def __len__(self) -> int:
        return len(self.masks)

    @property
    def rows(self) -> Observations:
        return self._rows

    def knowledge(self) -> Tables:
        """The game's record of what the seat knows, for each position. It is the agent's to change."""
        assert self._setup.form.recall
        return self._setup.form.recall(self._setup, self._rows, 0)

    def worlds(self, row: int, keys: Keys, infer: bool = False, quick: bool = False) -> Tables:
        """For each key, a table that fits what the seat knows in one position. See `sampled_worlds`."""
        setup, rows = self._setup, self._rows[row : row + 1]
        assert setup.form.recall
        return worlds(setup, setup.form.recall(setup, rows, 0), keys[None], infer)


class DecisionsAtTables(Decisions):
    """Decisions that are read straight from a batch's tables. Only what the agent asks for is built."""

    def __init__(self, setup: Setup, batch: TableBatch, which: IntArray) -> None:
        self._setup, self._batch, self.which = setup, batch, which
        self.seats, self.masks = batch.movers(which)

    def only(self, rows: IntArray) -> Self:
        some = object.__new__(type(self))
        some._setup, some._batch, some.which = self._setup, self._batch, self.which[rows]
        some.seats, some.masks = self.seats[rows], self.masks[rows]
        return some

    @functools.cached_property
    def rows(self) -> Observations:
        return self._batch.observe_seats(self.which, self.seats, self._setup.form)

    def knowledge(self) -> Tables:
        return self._batch.know(self.which, self.seats)

    def worlds(self, row: int, keys: Keys, infer: bool = False, quick: bool = False) -> Tables:
        table = self._batch.tables[self.which[row] : self.which[row] + 1]
        return sampled_worlds(self._setup, table, self.seats[row : row + 1], keys[None], infer, quick)
