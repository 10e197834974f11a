"""Agents as players in the turn loop. The table made their observations, so those are not checked again."""

from dataclasses import dataclass

import numpy as np

from cardpit.agents.agent import Agent
from cardpit.agents.decisions import DecisionsAtTables
from cardpit.core.pit import Pit
from cardpit.core.turns import Player, next_fraction
from cardpit.support.compiled.jit import entry_point
from cardpit.support.errors import InputError
from cardpit.support.records import FloatArray, IntArray, Tables


def seated(agent: Agent) -> Player:
    """An opponent whose random choices come from each table's own stream, and not from the agent's."""
    return agent._compiled_player() or _Seated(agent)


@dataclass(frozen=True)
class _Seated:
    agent: Agent

    def take_turns(self, pit: Pit, which: IntArray, seatings: Tables, number: int) -> None:
        decisions = DecisionsAtTables(self.agent.setup, pit, which)
        probabilities = np.ascontiguousarray(self.agent._probabilities(decisions), np.float64)
        if probabilities.shape != decisions.masks.shape:
            raise InputError(
                f"An opponent gave probabilities of shape {probabilities.shape}, not {decisions.masks.shape}."
            )
        actions = np.full_like(which, pit.setup.game.idle_action)
        _draw_actions(pit.tables, which, probabilities, actions)
        pit.move(which, actions)


@entry_point
def _draw_actions(tables: Tables, which: IntArray, probabilities: FloatArray, actions: IntArray) -> None:
    for row, index in enumerate(which):
        left = next_fraction(tables[index])
        for action in range(probabilities.shape[1]):
            if probabilities[row, action] > 0 and left >= 0:
                actions[row] = action
                left -= probabilities[row, action]


class Contestant:
    """An agent in a match. It makes one move at a time, as its own `act` would, and its moves are counted."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.moves = self.illegal_moves = 0

    def take_turns(self, pit: Pit, which: IntArray, seatings: Tables, number: int) -> None:
        actions = self.agent._actions(DecisionsAtTables(self.agent.setup, pit, which))
        self.illegal_moves += int(np.count_nonzero(pit.move(which, actions)))
        self.moves += len(which)
