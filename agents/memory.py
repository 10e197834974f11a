"""What an agent with memory carries from move to move, kept for each seat of many tables."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardpit.agents.decisions import Decisions
from cardpit.support.records import IntArray


class Memories:
    """`blank` is one seat's memory at the start of an episode, or None for an agent that has none."""

    def __init__(self, blank: NDArray[Any] | None) -> None:
        self._blank = blank
        self._held: dict[int, tuple[NDArray[Any], IntArray]] = {}

    @contextlib.contextmanager
    def lent(self, decisions: Decisions, slots: IntArray, episodes: IntArray, room: int) -> Iterator[None]:
        """Put the memories of these slots into `decisions`, and keep what the agent leaves there.

        A slot whose episode has changed starts blank. `room` is the number of slots in all.
        """
        if self._blank is None:
            yield
            return
        if room not in self._held:  # `setdefault`, since threads may meet here
            self._held.setdefault(
                room, (np.repeat(self._blank[None], room, axis=0), np.zeros(room, np.int64))
            )
        held, last_episodes = self._held[room]
        begun = slots[last_episodes[slots] != episodes]
        if held.dtype == object:  # each holds a copy of a user's policy, which decides what it forgets
            for copy in filter(None, held[begun]):
                copy.reset()
        else:
            held[begun] = self._blank
        last_episodes[slots] = episodes
        decisions.memory = held[slots]
        yield
        held[slots] = decisions.memory
