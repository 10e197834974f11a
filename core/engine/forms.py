"""The forms that an observation takes. Inside cardpit each is a row of floats."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cardpit.core.cards import DECK_SIZE, NONE
from cardpit.core.engine.history import MAX_HISTORY, MOVE_ENTRIES
from cardpit.core.engine.layout import Layout
from cardpit.support.errors import InputError, whole_number
from cardpit.support.records import ROW_TYPE, IntArray, Observations, Tables

Writer: TypeAlias = Callable[..., None]
Recall: TypeAlias = Callable[[Any, Observations, int], Tables]


@dataclass(frozen=True)
class Form:
    """A flat array, as Gymnasium's `Box` holds it."""

    name: ClassVar[str] = "features"

    layout: Layout
    write: Writer
    """A kernel of (table, seat, row). The row may be longer than the layout."""
    recall: Recall | None = None
    """From (setup, rows, the observer's seat) back to what that seat knows, if the rows show all that."""
    longer: int = field(default=0, kw_only=True)
    """The size of the table's information states, if it gives those. They begin with these features."""
    constants: ClassVar[IntArray | None] = None  # for `write`, in the place of the setup's

    @property
    def write_features(self) -> Writer:
        return self.write

    @property
    def size(self) -> int:
        return self.layout.size

    @property
    def moves(self) -> int:
        """How many of the last moves it shows."""
        return 0

    def __str__(self) -> str:
        return self.name

    def empty_batch(self, count: int) -> Observations:
        """Room for rows that only `write` and this form's own methods will see."""
        return np.empty((count, self.size), ROW_TYPE)

    def one(self, row: Observations) -> Any:
        """Turn a row into one observation, as users get it."""
        return row

    def many(self, rows: Observations) -> Any:
        """Turn rows into a batch's observations, as users get them."""
        return rows

    def each(self, rows: Observations) -> list[Any]:
        """Turn rows into a list of single observations."""
        return list(rows)

    def stacked(self, rows: Observations) -> Any:
        """Turn rows into the input of a batched policy."""
        return self.many(rows)

    def rows(self, observation: Any) -> Observations:
        """Turn one observation or a batch into float32, with the entries along the last axis."""
        if type(observation) is not np.ndarray and isinstance(observation, Mapping):  # the quick test first
            if "history" not in observation or "observation" not in observation:
                raise InputError(
                    "Pass the two entries of the observed dict: 'observation' and 'action_mask'."
                )
            observation = observation["observation"]
        rows = _numbers(observation)
        if isinstance(observation, tuple):  # a batch of tuples is a tuple of arrays
            rows = rows.T
        if rows.shape[-1:] == (self.longer,):
            rows = rows[..., : self.layout.size]
        if rows.ndim not in (1, 2) or rows.shape[-1] != self.layout.size:
            raise InputError(
                f"An observation of this table has shape ({self.layout.size},), or (n, {self.layout.size}) "
                f"for a batch, not {rows.shape}."
            )
        return np.ascontiguousarray(rows)

    def decode(self, observation: Any) -> dict[str, NDArray[Any]]:
        """Every field in cards, chips and totals. A one-hot field gives its value, or -1 if blank."""
        if isinstance(observation, Mapping):
            observation = observation.get("observation", observation)
        rows = Form.rows(self, observation)
        return {name: self.layout.read(name, rows) for name in self.layout.fields}

    def options(self) -> dict[str, Any]:
        """The keywords that ask a game of several players for it."""
        return {"history": self.moves} if self.moves else {}

    def with_history(self, moves: object, players: int, actions: int) -> "Form":
        count = whole_number("history", moves, 0, MAX_HISTORY)
        most = (players - 1, actions - 1, DECK_SIZE)
        return HistoryForm(self.layout, self.write, self.recall, count, most) if count else self

    def without_history(self) -> "Form":
        return self


class TupleForm(Form):
    """A tuple of small whole numbers, for tabular methods."""

    name: ClassVar[str] = "tuple"

    def __str__(self) -> str:
        return f"the tuple ({', '.join(self.layout.fields)})"

    def empty_batch(self, count: int) -> Any:
        """Integers, column by column, so that `many` has nothing to copy."""
        return np.empty((self.size, count), np.int64).T

    def one(self, row: Observations) -> Any:
        return tuple(map(int, row.tolist()))

    def many(self, rows: Observations) -> Any:
        columns = np.ascontiguousarray(rows.T, np.int64)
        return tuple([columns[entry] for entry in range(len(columns))])  # quicker than iterating

    def each(self, rows: Observations) -> list[Any]:
        return list(map(tuple, self.stacked(rows).tolist()))

    def stacked(self, rows: Observations) -> Any:
        return rows.astype(np.int64)


@dataclass(frozen=True)
class HistoryForm(Form):
    """A dict of the flat "observation" and the last moves' "history", which follows it in a row."""

    length: int = 0
    most: tuple[int, ...] = ()  # of each entry of a move

    @property
    def size(self) -> int:
        return self.layout.size + self.length * MOVE_ENTRIES

    @property
    def moves(self) -> int:
        return self.length

    def __str__(self) -> str:
        return f"{self.name} with history={self.length}"

    def one(self, row: Observations) -> Any:
        flat, moves = row[..., : self.layout.size], row[..., self.layout.size :]
        shape = (*row.shape[:-1], self.length, MOVE_ENTRIES)
        return {"observation": np.ascontiguousarray(flat), "history": moves.astype(np.int64).reshape(shape)}

    def many(self, rows: Observations) -> Any:
        return self.one(rows)

    def each(self, rows: Observations) -> list[Any]:
        return list(map(self.one, rows))

    def rows(self, observation: Any) -> Observations:
        if not (isinstance(observation, Mapping) and {"observation", "history"} <= observation.keys()):
            raise InputError("An observation of this table is a dict of 'observation' and 'history'.")
        flat, moves = super().rows(observation), _numbers(observation["history"])
        shape = (*flat.shape[:-1], self.length, MOVE_ENTRIES)
        if moves.shape != shape or not ((moves >= NONE) & (moves <= self.most)).all():
            raise InputError(f"The history must have shape {shape}, and entries from -1 up to {self.most}.")
        return np.concatenate([flat, moves.reshape(*shape[:-2], math.prod(shape[-2:]))], axis=-1)

    def without_history(self) -> Form:
        return Form(self.layout, self.write, self.recall)


def _numbers(observation: Any) -> Observations:
    try:
        return np.asarray(observation, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"An observation must be an array of numbers: {error}") from None
