"""The agent interface: an observation and a mask go in, an action comes out."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardpit.agents.decisions import Decisions
from cardpit.core.setup import Setup
from cardpit.core.turns import Player
from cardpit.support.errors import InputError, whole_number
from cardpit.support.records import FloatArray, IntArray, Masks


class Agent(ABC):
    """A policy for one kind of table. Get one from `cardpit.load_agent`."""

    def __init_subclass__(cls) -> None:
        if "_chances" in vars(cls):  # the method that subclasses written for the first release override
            cls._probabilities = _by_chances  # type: ignore[method-assign, assignment]

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.seed(None)

    def seed(self, seed: int | None) -> None:
        """Restart the agent's own random stream, which no deal draws on."""
        self._generator = np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))

    def act(self, observation: Any, action_mask: ArrayLike) -> Any:
        """A legal action, or an array of them for a batch."""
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
        totals = self._probabilities(decisions).cumsum(axis=1)
        drawn = self._generator.random((len(decisions), 1)) * totals[:, -1:]
        return np.asarray((totals > drawn).argmax(axis=1), np.int64)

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
        masks = np.ascontiguousarray(np.atleast_2d(given) != 0)
        if not masks.any(axis=1).all():
            row = f" in row {masks.any(axis=1).argmin()}" if rows.ndim == 2 else ""
            raise InputError(f"The action mask{row} allows no action: that seat is not to move.")
        if not np.isfinite(rows).all():
            raise InputError("The observation holds a NaN or an infinity.")
        return Decisions(self.setup, np.atleast_2d(rows), masks.view(np.int8)), rows.ndim == 2


def _by_chances(agent: Any, decisions: Decisions) -> Any:
    return agent._chances(decisions.rows, decisions.masks)


class DeterministicAgent(Agent):
    """An agent whose action follows from the observation and the mask."""

    @abstractmethod
    def _actions(self, decisions: Decisions) -> IntArray: ...

    def _probabilities(self, decisions: Decisions) -> FloatArray:
        probabilities = np.zeros(decisions.masks.shape)
        probabilities[np.arange(len(decisions)), self._actions(decisions)] = 1
        return probabilities


def best_legal(scores: ArrayLike, masks: Masks) -> IntArray:
    """The legal action with the highest score, in each row."""
    finite = np.nan_to_num(np.asarray(scores))
    return np.asarray(np.where(masks, finite, -np.inf).argmax(axis=1), np.int64)
