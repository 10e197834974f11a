"""A user's policy as an agent at cardpit's tables, behind its wrappers and with its memory."""

import functools
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardpit.adapters.policies.policy import Policy
from cardpit.adapters.policies.randomness import Generators
from cardpit.adapters.wrappers.view import View
from cardpit.agents.answers import drawn_actions
from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.decisions import Decisions
from cardpit.agents.memory import Memories
from cardpit.support.copying import Snapshot
from cardpit.support.errors import InputError
from cardpit.support.records import FloatArray, IntArray, Observations


class PolicyAgent(BatchAgent):
    """What it chooses is passed on even if it is illegal, so that the table can count or refuse it."""

    def __init__(self, policy: Policy, view: View) -> None:
        self.policy, self.view = policy, view
        super().__init__(view.setup)
        self._is_masked, self._samples = policy.is_masked, False
        self.draws_unseen = False  # it draws its own random numbers, so its probabilities are unknown

    @property
    def _is_stateless(self) -> bool:  # type: ignore[override]
        is_plain = not (self.view.changes_moves or self.draws_unseen or self._remembers)
        return is_plain and self._blank_memory is None

    @property
    def _answers_each_alone(self) -> bool:  # type: ignore[override]
        return self._is_stateless and self.policy.is_batched

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        if seed is not None:
            self.policy.seed(seed)

    @contextmanager
    def _seeded(self, seed: int) -> Iterator[None]:
        with Generators(self.policy).borrowed(seed), super()._seeded(seed):
            yield

    def choices(self, decisions: Decisions) -> FloatArray:
        """The probabilities of the policy's own actions, which its wrappers turn into moves."""
        seen, masks = self.view.show(decisions, self.policy.is_batched and not self._asks_copies(decisions))
        return self._ask(seen, masks, decisions)

    def _probabilities(self, decisions: Decisions) -> FloatArray:
        return self.view.pass_on(decisions, self.choices(decisions))

    def _actions(self, decisions: Decisions) -> IntArray:
        decisions.chosen = drawn_actions(self.choices(decisions), self._generator)
        return self.view.moves(decisions, decisions.chosen)

    def _asks_copies(self, decisions: Decisions) -> bool:
        return decisions.memory is not None and decisions.memory.dtype == object

    def _ask(self, seen: Any, masks: Any, decisions: Decisions) -> FloatArray:
        return self.policy.probabilities(seen, masks, decisions.memory)

    def _check_space(self, rows: Observations) -> None:
        if self.view.changes_observations:  # else what the function makes of one is its own affair
            super()._check_space(rows)


class RecurrentAgent(PolicyAgent):
    """Tables keep its memory for it. Only for calls of `act` does it keep one itself, for each row.

    A policy that declares no memory keeps its state inside, so its memory is a whole copy of it.
    """

    def __init__(self, policy: Policy, view: View) -> None:
        super().__init__(policy, view)
        self._blank_memory = np.array(None) if policy.blank_memory is None else policy.blank_memory
        self._memories, self._episodes = Memories(self._blank_memory), np.zeros(0, np.int64)
        self._rows_are_fixed = False

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_snapshot"}

    def reset(self, which: ArrayLike | None = None) -> None:
        if which is None:
            self._episodes += 1
            self._rows_are_fixed = False
        elif len(self._episodes):
            self._episodes[np.asarray(which)] += 1

    def act(self, observation: Any, action_mask: ArrayLike) -> Any:
        decisions, batched = self._checked(observation, action_mask)
        with self._own_memories(decisions):
            actions = self._actions(decisions)
        return actions if batched else int(actions[0])

    def action_probabilities(self, observation: Any, action_mask: ArrayLike) -> FloatArray:
        """This leaves the memory as it is."""
        decisions, batched = self._checked(observation, action_mask)
        with self._own_memories(decisions):
            memory = np.copy(decisions.memory)  # type: ignore[arg-type]
            if self._asks_copies(decisions):
                decisions.memory = np.array([each and each.snapshot().copy() for each in memory], object)
            probabilities, decisions.memory = self._probabilities(decisions), memory
        return probabilities if batched else probabilities[0]

    @functools.cached_property
    def _snapshot(self) -> Snapshot:
        return self.policy.snapshot()

    def _ask(self, seen: Any, masks: Any, decisions: Decisions) -> FloatArray:
        if (copies := decisions.memory) is None or not self._asks_copies(decisions):
            return super()._ask(seen, masks, decisions)
        for row in range(len(copies)):
            if copies[row] is None:
                copies[row] = self._snapshot.copy()
                copies[row].reset()
        return np.vstack(
            [copy.probabilities([seen[row]], masks[row, None]) for row, copy in enumerate(copies)]
        )

    def _own_memories(self, decisions: Decisions) -> AbstractContextManager[None]:
        if len(decisions) != len(self._episodes):
            if self._rows_are_fixed:
                raise InputError(
                    f"This agent remembers {len(self._episodes)} rows, not {len(decisions)}: reset() it."
                )
            self._memories, self._episodes = Memories(self._blank_memory), np.zeros(len(decisions), np.int64)
        self._rows_are_fixed = True
        return self._memories.lent(decisions, np.arange(len(decisions)), self._episodes, len(decisions))
