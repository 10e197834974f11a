"""Q-tables and tabular policies, looked up by the tuple observation: arrays, `.npy` files and dicts."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardpit.agents.batch_agent import best_legal
from cardpit.agents.policies.answers import are_actions, are_probabilities, as_array, one_hot
from cardpit.core.blackjack.markov import NATURAL
from cardpit.core.forms import TupleForm
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, quoted
from cardpit.support.records import FloatArray, IntArray, Masks

MAX_FILE_BYTES = 1 << 28


def is_lookup(policy: Any) -> bool:
    return isinstance(policy, Mapping) or (hasattr(policy, "__array__") and not callable(policy))


def read_array(path: Path) -> NDArray[Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        # Mapped, so that a header which promises more than the file holds takes no memory.
        return np.array(np.lib.format.open_memmap(path, mode="r"))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error).rstrip(".")
    if "Python objects" in reason:
        reason = (
            "it holds pickled objects, which cardpit never runs. Save an array of numbers, or pass the dict"
        )
    raise InputError(f"Cannot read the table {path}: {reason}.")


class LookupPolicy:
    """An entry is an action, or a number for each action.

    If every entry's numbers are probabilities, it draws by them. Otherwise they are values, and it takes
    the best legal one.
    """

    is_batched = True

    def __init__(self, table: Any, setup: Setup) -> None:
        if not isinstance(setup.form, TupleForm):
            raise InputError(
                "A Q-table or tabular policy goes by the tuple, so it needs observation='tuple'."
            )
        self._fields, self._actions = list(setup.layout.fields), len(setup.action_names)
        factory, self._has_warned = getattr(table, "default_factory", None), False
        self._default = self._entry(factory(), "The dict's default") if factory else None
        if isinstance(table, Mapping):
            states, self._entries = self._listed(table)
        else:
            states, self._entries = self._spread(as_array(table))
        self._rows = {
            state: row for row, state in enumerate(states) if not np.isnan(self._entries[row]).all()
        }
        filled = self._entries[list(self._rows.values())]
        filled = filled[filled.any(axis=1)]  # an array has entries for states that never come
        self._draws = len(filled) > 0 and bool(are_probabilities(filled).all())

    def __call__(self, observations: IntArray, masks: Masks) -> FloatArray:
        probabilities = masks / masks.sum(axis=1, keepdims=True)
        choices = np.flatnonzero(masks.sum(axis=1) > 1)  # a forced move needs no entry
        states = list(map(tuple, observations[choices].tolist()))
        rows = np.array([self._rows.get(state, -1) for state in states], np.int64)
        entries = self._entries[rows] if len(self._entries) else np.zeros((len(rows), self._actions))
        missing = (rows < 0) | (self._draws and ~entries.any(axis=1))
        if missing.any():
            entries[missing] = self._stand_in(states[missing.argmax()])
        if (unknown := (np.isnan(entries) & (masks[choices] != 0)).any(axis=1)).any() and not self._draws:
            raise InputError(
                f"The table lacks the value of a legal action in {self._named(states[unknown.argmax()])}."
            )
        best = one_hot(best_legal(entries, masks[choices]), self._actions)
        probabilities[choices] = (
            np.where(are_probabilities(entries)[:, None], entries, best) if self._draws else best
        )
        return np.asarray(probabilities)

    def _named(self, state: tuple[int, ...]) -> str:
        return f"the state {state} ({', '.join(self._fields)})"

    def _stand_in(self, state: tuple[int, ...]) -> FloatArray:
        if self._default is None:
            raise InputError(f"The table has no entry for {self._named(state)}.")
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"The dict has no entry for {self._named(state)}. Its default plays wherever it has none.",
                stacklevel=2,
            )
        return self._default

    def _entry(self, value: Any, where: str) -> FloatArray:
        if isinstance(value, Mapping) and all(action in range(self._actions) for action in value):
            unlisted = getattr(value, "default_factory", None) or (lambda: np.nan)
            value = [value.get(action, unlisted()) for action in range(self._actions)]
        try:
            numbers = as_array(value).astype(np.float64)
        except (TypeError, ValueError):
            numbers = np.empty(0)
        if numbers.shape == () and are_actions(numbers, self._actions):
            return np.asarray(np.eye(self._actions)[int(numbers)])
        if numbers.shape != (self._actions,):
            raise InputError(f"{where} must be an action, or {self._actions} numbers, not {quoted(value)}.")
        return numbers

    def _listed(self, table: Mapping[Any, Any]) -> tuple[list[tuple[int, ...]], FloatArray]:
        by_state: dict[tuple[int, ...], Any] = {}
        for key, value in table.items():
            state = key[0] if isinstance(key, tuple) and key and isinstance(key[0], tuple) else key
            if isinstance(state, tuple) and state[-1:] == (NATURAL,):  # of `P`; no observation shows it
                continue
            if isinstance(key, tuple) and len(key) == 2 and isinstance(key[0], tuple):  # (state, action)
                by_state.setdefault(self._state(key[0]), {})[key[1]] = value
            else:
                by_state[self._state(key)] = value
        entries = [self._entry(value, f"The entry for {state}") for state, value in by_state.items()]
        return list(by_state), np.array(entries).reshape(len(entries), self._actions)

    def _state(self, key: Any) -> tuple[int, ...]:
        if not (isinstance(key, tuple) and len(key) == len(self._fields)):
            raise InputError(
                f"The dict's keys must be tuples of ({', '.join(self._fields)}), not {quoted(key)}."
            )
        return key

    def _spread(self, array: NDArray[Any]) -> tuple[list[tuple[int, ...]], FloatArray]:
        depth = len(self._fields)
        if (
            array.dtype.kind not in "biuf"
            or array.shape[depth:] not in ((), (self._actions,))
            or array.ndim < depth
        ):
            raise InputError(
                f"A table must be numbers indexed by ({', '.join(self._fields)}), and then by one of "
                f"{self._actions} actions if it holds values, not {array.dtype} of shape {array.shape}."
            )
        states, numbers = list(np.ndindex(array.shape[:depth])), array.astype(np.float64)
        if array.ndim > depth:
            return states, numbers.reshape(-1, self._actions)
        actions = numbers.ravel()
        if (actions != np.floor(actions))[np.isfinite(actions)].any():
            raise InputError(
                "A table of one number for each state must hold actions, and this one has fractions."
            )
        given = are_actions(actions, self._actions)  # any other number, such as -1, marks a state as missing
        chosen = one_hot(np.where(given, actions, 0).astype(np.int64), self._actions)
        return states, np.where(given[:, None], chosen, np.nan)
