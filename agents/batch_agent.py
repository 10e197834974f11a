"""Agents as cardpit runs them: fitted to one setup, and asked about a batch of decisions at a time."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cardpit.agents.agent import Agent
from cardpit.agents.answers import drawn_actions, one_hot
from cardpit.agents.decisions import Decisions
from cardpit.core.bits import BITS, action_set
from cardpit.core.cards import NONE
from cardpit.core.engine.turns import MovesOnce, Player
from cardpit.core.setup import Setup
from cardpit.support.compiled.interpreter import starts_interpreted
from cardpit.support.compiled.jit import entry_point
from cardpit.support.errors import InputError
from cardpit.support.records import BoolArray, FloatArray, IntArray, Masks, Observations

METHODS = ("action_probabilities", "act")  # the first tells more, so it goes first


class BatchAgent(Agent, ABC):
    """Its public methods check their input, and take one observation or a batch."""

    _is_masked = True  # it is given the mask, or otherwise keeps to the legal actions
    _samples = True  # it may choose at random
    _remembers = False  # its move may depend on earlier ones
    _answers_each_alone = False  # it is costly to ask, and no answer depends on having given another
    _is_stateless = False  # no answer depends on having given another, whatever it costs to ask
    _may_name_no_move = False  # its probabilities are then all 0, and a grade charges for that
    _stood_in: BoolArray | bool = False  # which of its last `_actions` were fallbacks for such answers
    _blank_memory: NDArray[Any] | None = None  # of one seat, for an agent that has one
    _replays: tuple[Any, ...] = ()  # of a user's wrappers, through which its episodes must be played
    _compiled_act: MovesOnce | None = None  # moves as `_actions` does, given its generator's fractions

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.seed(None)

    def act(self, observation: Any, action_mask: ArrayLike) -> Any:
        """An action, or an array of them for a batch."""
        decisions, batched = self._checked(observation, action_mask)
        actions = self._actions(decisions)
        return actions if batched else int(actions[0])

    def action_probabilities(self, observation: Any, action_mask: ArrayLike) -> FloatArray:
        """The probability with which `act` takes each action."""
        decisions, batched = self._checked(observation, action_mask)
        probabilities = self._probabilities(decisions)
        return probabilities if batched else probabilities[0]

    @abstractmethod
    def _probabilities(self, decisions: Decisions) -> FloatArray: ...

    def _actions(self, decisions: Decisions) -> IntArray:
        return drawn_actions(self._probabilities(decisions), self._generator)

    @contextlib.contextmanager
    def _seeded(self, seed: int) -> Iterator[None]:
        """Seed all that it draws from for the length of a block, and then put that back as it was."""
        before = self._generator
        self.seed(seed)
        try:
            yield
        finally:
            self._generator = before

    def _refuse_own_steps(self, reason: str) -> None:
        """Call this for a figure whose episodes cannot be played through a user's wrappers."""
        for replay in self._replays:
            replay.refuse_own_step(reason)

    def _compiled_player(self) -> Player | None:
        """A player that makes the same moves without leaving compiled code, if there is one."""
        return None

    def _checked(self, observation: Any, action_mask: ArrayLike) -> tuple[Decisions, bool]:
        rows = self.setup.form.rows(observation)
        given = np.asarray(action_mask)
        expected = (*rows.shape[:-1], len(self.setup.action_names))
        if given.shape != expected or given.dtype.kind not in "biuf":
            raise InputError(
                f"The action mask must be 0s and 1s of shape {expected}, "
                f"not {given.dtype} of shape {given.shape}."
            )
        is_batch = rows.ndim == 2
        if not is_batch:
            rows, given = rows[None], given[None]
        masks = np.not_equal(given, 0, order="C").view(np.int8)
        if (row := _first_blank(masks, masks.ravel())) != NONE:
            where = f" in row {row}" if is_batch else ""
            raise InputError(f"The action mask{where} allows no action: that seat is not to move.")
        self._check_space(rows)
        return Decisions(self.setup, rows, masks), is_batch

    def _check_space(self, rows: Observations) -> None:
        layout = self.setup.layout
        if _are_inside(rows, rows.ravel(), *layout.repeated_bounds(rows.shape[1])):
            return
        features = rows[:, : layout.size]
        seen = features[((features >= layout.low) & (features <= layout.bounds)).all(axis=1).argmin()]
        if not np.isfinite(seen).all():
            raise InputError("The observation holds a NaN or an infinity.")
        entry = int(np.argmax((seen < layout.low) | (seen > layout.bounds)))
        field = next(name for name, entries in layout.slices.items() if entry < entries.stop)
        raise InputError(
            f"The observation is outside this table's space: entry {entry} ({field}) is {seen[entry]:g}, not "
            f"from {layout.low[entry]:g} to {layout.bounds[entry]:g}. Give the agent the observations of the "
            "environment itself, before any wrapper normalises them."
        )


class DeterministicAgent(BatchAgent):
    """An agent whose action follows from the observation and the mask."""

    _samples = False

    @abstractmethod
    def _actions(self, decisions: Decisions) -> IntArray: ...

    def _probabilities(self, decisions: Decisions) -> FloatArray:
        return one_hot(self._actions(decisions), decisions.masks.shape[1])


def is_built_in(agent: Any) -> TypeGuard[BatchAgent]:
    """Whether it is one of cardpit's own agents, with nothing of a user's laid over it."""
    is_own_class = isinstance(agent, BatchAgent) and type(agent).__module__.startswith("cardpit.")
    return is_own_class and not vars(agent).keys() & set(METHODS)


def best_legal(scores: ArrayLike, masks: Masks) -> IntArray:
    """The legal action with the highest score, in each row."""
    given = np.asarray(scores)
    finite = given if np.isfinite(given).all() else np.nan_to_num(given)
    return np.asarray(np.where(masks, finite, -np.inf).argmax(axis=1), np.int64)


@entry_point
@starts_interpreted("masks")
def _first_blank(masks: Masks, entries: Masks) -> int:
    """`entries` is `masks`, flat."""
    width = masks.shape[1]
    for row in range(len(masks)):
        allowed = 0
        for first in range(0, width, BITS):
            allowed |= action_set(entries[row * width + first :], width - first)
        if not allowed:
            return row
    return NONE


@entry_point
@starts_interpreted("rows")
def _are_inside(rows: Observations, entries: Observations, low: Observations, high: Observations) -> bool:
    """`entries` is `rows`, flat."""
    inside = True
    for first in range(0, len(entries), len(low)):
        some = entries[first : first + len(low)]
        for entry in range(len(some)):
            inside &= min(high[entry], max(low[entry], some[entry])) == some[entry]  # false for NaN
    return inside
