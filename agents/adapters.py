"""A user's own policy as an agent: a function, an object with `act`, or a Stable-Baselines3 model."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from cardpit.agents.agent import Agent, DeterministicAgent
from cardpit.agents.decisions import Decisions
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, quoted, whole_number
from cardpit.support.records import FloatArray, IntArray

_SUM_TOLERANCE = 1e-4


class FunctionAgent(Agent):
    """Calls `policy(observation, action_mask)` row by row, for an action or each action's probability.

    What it chooses is passed on even if it is illegal, so that the table can count or refuse it.
    """

    def __init__(self, setup: Setup, policy: Callable[..., Any]) -> None:
        super().__init__(setup)
        self._policy = policy
        self._takes_mask = _accepts(policy, 2)
        if not self._takes_mask and not _accepts(policy, 1):
            raise InputError("A policy must take (observation, action_mask), or the observation alone.")

    def _probabilities(self, decisions: Decisions) -> FloatArray:
        observations, masks = self.setup.form.each(decisions.rows), decisions.masks
        probabilities = np.zeros(masks.shape)
        for observation, mask, row in zip(observations, masks.copy(), probabilities, strict=True):
            answer = self._policy(observation, mask) if self._takes_mask else self._policy(observation)
            if isinstance(answer, list | tuple) or np.ndim(answer):
                row[:] = _checked_probabilities(answer, len(mask))
            else:
                row[whole_number("The policy's action", answer, 0, len(mask) - 1)] = 1
        return probabilities


class ModelAgent(DeterministicAgent):
    """A Stable-Baselines3 model, as `predict(deterministic=True)` plays it."""

    def __init__(self, setup: Setup, model: Any) -> None:
        super().__init__(setup)
        check_model_fits(model, setup)
        self._model = model
        self._takes_masks = "action_masks" in inspect.signature(model.predict).parameters

    def _actions(self, decisions: Decisions) -> IntArray:
        extras = {"action_masks": decisions.masks.astype(np.bool_)} if self._takes_masks else {}
        return np.asarray(self._model.predict(decisions.rows, deterministic=True, **extras)[0], np.int64)


def check_model_fits(model: Any, setup: Setup) -> None:
    shape, actions = model.observation_space.shape, getattr(model.action_space, "n", None)
    if shape != (setup.layout.size,):
        raise InputError(
            f"The model takes observations of shape {shape}; this table's are ({setup.layout.size},)."
        )
    if actions != len(setup.action_names):
        raise InputError(f"The model has {actions} actions; this table has {len(setup.action_names)}.")


def adapted(policy: Any, setup: Setup) -> Agent:
    if hasattr(policy, "predict") and hasattr(policy, "observation_space"):
        return ModelAgent(setup, policy)
    function = getattr(policy, "action_probabilities", None) or getattr(policy, "act", policy)
    if not callable(function):
        raise InputError(
            f"{quoted(policy)} is not an agent. Give a bot's name, an agent file, a function "
            "of (observation, action_mask), or a Stable-Baselines3 model."
        )
    return FunctionAgent(setup, function)


def _accepts(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    except ValueError:  # a built-in with no signature
        pass
    return True


def _checked_probabilities(answer: Any, actions: int) -> FloatArray:
    try:
        probabilities = np.asarray(answer, np.float64)
    except (TypeError, ValueError):
        probabilities = np.empty(0)
    if probabilities.shape != (actions,) or not (
        probabilities.min() >= 0 and abs(probabilities.sum() - 1) < _SUM_TOLERANCE
    ):
        raise InputError(
            f"A policy must return an action, or {actions} probabilities that add up to 1, "
            f"not {quoted(answer)}."
        )
    return np.asarray(probabilities / probabilities.sum())
