"""A function as an agent: row by row, batched, or with a memory. Every other kind of policy becomes one."""

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from cardpit.agents.agent import Agent
from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.decisions import Decisions
from cardpit.agents.memory import Memories
from cardpit.agents.policies.answers import as_array, probabilities_of_batch, probabilities_of_each
from cardpit.agents.policies.lens import Lens
from cardpit.support.errors import InputError, quoted
from cardpit.support.records import FloatArray, IntArray, Observations

Policy = TypeVar("Policy", bound=Callable[..., Any])

_MASK_WORDS = ("mask", "legal", "valid", "allowed")
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def batched(policy: Policy) -> Policy:
    """Mark a function of `(observations, masks)` that takes many rows at once.

    It returns an action for each row, or a row of probabilities. The masks may be left out.
    """
    return _marked(policy, is_batched=True)


def recurrent(blank: ArrayLike) -> Callable[[Policy], Policy]:
    """Mark a batched function of `(observations, masks, memory)` that returns `(answers, memory)`.

    `blank` is one seat's memory as an episode begins. Each row gets back what it returned the last time.
    """
    if callable(blank):
        raise InputError("recurrent takes the blank memory first, as in @cardpit.recurrent(numpy.zeros(64)).")
    return lambda policy: _marked(policy, is_batched=True, blank_memory=as_array(blank).copy())


def _marked(policy: Policy, **marks: Any) -> Policy:
    if not callable(policy):
        raise InputError(f"{quoted(policy)} is not a function.")

    @functools.wraps(policy, updated=())
    def marked(*arguments: Any, **keywords: Any) -> Any:
        return policy(*arguments, **keywords)

    vars(marked).update(marks)
    return cast(Policy, marked)


class FunctionAgent(BatchAgent):
    """What it chooses is passed on even if it is illegal, so that the table can count or refuse it."""

    def __init__(self, policy: Callable[..., Any], lens: Lens) -> None:
        self._policy, self._lens = policy, lens
        super().__init__(lens.setup)
        self._blank_memory = getattr(policy, "blank_memory", None)
        self._mask_goes = _how_the_mask_goes(policy)

    @property
    def is_plain_function(self) -> bool:
        """Code of the user's, which shows nothing of the observation that it expects."""
        return not self._lens.steps and not type(self._policy).__module__.startswith("cardpit.")

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        if seed is not None and isinstance(owner := getattr(self._policy, "__self__", None), Agent):
            owner.seed(seed)

    def _probabilities(self, decisions: Decisions) -> FloatArray:
        masks = decisions.masks.copy()
        if self._blank_memory is not None:
            return probabilities_of_batch(self._ask_with_memory(decisions, masks), masks)
        if getattr(self._policy, "is_batched", False):
            return probabilities_of_batch(self._ask(self._lens.batch(decisions.rows), masks), masks)
        return probabilities_of_each(map(self._ask, self._lens.each(decisions.rows), masks), masks)

    def _check_space(self, rows: Observations) -> None:
        if self._lens.steps:  # else what the function makes of an observation is its own affair
            super()._check_space(rows)

    def _ask(self, seen: Any, mask: Any) -> Any:
        if isinstance(self._mask_goes, str):
            return self._policy(seen, **{self._mask_goes: mask})
        return self._policy(seen, mask) if self._mask_goes else self._policy(seen)

    def _ask_with_memory(self, decisions: Decisions, masks: Any) -> Any:
        memory = decisions.memory
        assert memory is not None
        returned = self._policy(self._lens.batch(decisions.rows), masks, memory)
        if not (isinstance(returned, tuple) and len(returned) == 2):
            raise InputError(f"A recurrent policy must return (answers, memory), not {quoted(returned)}.")
        kept = as_array(returned[1])
        if kept.shape != memory.shape or not np.can_cast(kept.dtype, memory.dtype, "same_kind"):
            raise InputError(
                f"A recurrent policy must return its memory as it got it, {memory.dtype} of shape "
                f"{memory.shape}, not {kept.dtype} of shape {kept.shape}."
            )
        decisions.memory = kept
        return returned[0]


class RecurrentAgent(FunctionAgent):
    """Tables keep its memory for it. Only for calls of `act` does it keep one itself, for each row."""

    def __init__(self, policy: Callable[..., Any], lens: Lens) -> None:
        super().__init__(policy, lens)
        self.reset()

    def reset(self, which: ArrayLike | None = None) -> None:
        if which is None:
            self._memories, self._episodes = Memories(self._blank_memory), np.zeros(0, np.int64)
        elif len(self._episodes):
            self._episodes[np.asarray(which)] += 1

    def act(self, observation: Any, action_mask: ArrayLike) -> Any:
        decisions, batched = self._checked(observation, action_mask)
        with self._memories.lent(decisions, *self._rows_of(decisions)):
            actions = self._actions(decisions)
        return actions if batched else int(actions[0])

    def action_probabilities(self, observation: Any, action_mask: ArrayLike) -> FloatArray:
        """This leaves the memory as it is."""
        decisions, batched = self._checked(observation, action_mask)
        with self._memories.lent(decisions, *self._rows_of(decisions)):
            memory = np.copy(cast(Any, decisions.memory))
            probabilities, decisions.memory = self._probabilities(decisions), memory
        return probabilities if batched else probabilities[0]

    def _rows_of(self, decisions: Decisions) -> tuple[IntArray, IntArray, int]:
        if not len(self._episodes):
            self._episodes = np.zeros(len(decisions), np.int64)
        if len(decisions) != len(self._episodes):
            raise InputError(
                f"This agent remembers {len(self._episodes)} rows, not {len(decisions)}: reset() it."
            )
        return np.arange(len(decisions)), self._episodes, len(decisions)


def function_agent(policy: Callable[..., Any], lens: Lens) -> FunctionAgent:
    return (RecurrentAgent if hasattr(policy, "blank_memory") else FunctionAgent)(policy, lens)


def _how_the_mask_goes(policy: Callable[..., Any]) -> bool | str:
    """True for the second argument, the name of a keyword, or False if the policy does not ask for it."""
    try:
        signature = inspect.signature(policy)
    except ValueError:  # a built-in with no signature
        return True
    if hasattr(policy, "blank_memory"):
        _check_binds(signature, "(observations, masks, memory)", 3)
        return True
    goes = mask_parameter(signature)
    keywords = {goes: None} if isinstance(goes, str) else {}
    _check_binds(
        signature, "(observation, action_mask), or the observation alone", 1 + (goes is True), **keywords
    )
    return goes


def mask_parameter(signature: inspect.Signature) -> bool | str:
    """A parameter with a default is the policy's own, unless its name asks for the mask."""
    parameters = list(signature.parameters.values())
    second = parameters[1] if len(parameters) > 1 and parameters[1].kind in _POSITIONAL else None
    if second and second.default is second.empty:
        return True
    for parameter in parameters[1:]:
        if parameter.name == "m" or any(word in parameter.name.lower() for word in _MASK_WORDS):
            return True if parameter is second else parameter.name
    if second and second.default is None:
        warnings.warn(
            f"The policy's parameter {second.name!r} keeps its default. "
            "To get the mask, name it action_mask.",
            stacklevel=2,
        )
    return any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters[:2])


def _check_binds(signature: inspect.Signature, wanted: str, count: int, /, **keywords: Any) -> None:
    try:
        signature.bind(*range(count), **keywords)
    except TypeError:
        raise InputError(f"A policy must take {wanted}, and this one takes {signature}.") from None
