"""The yardstick for Macao bots."""

import numpy as np

from cardpit.agents.agent import Agent
from cardpit.agents.macao.recall import action_set
from cardpit.core.bits import holds, nth_bit
from cardpit.core.macao.game import take_action
from cardpit.core.macao.legal import ALL_CARDS, legal_actions
from cardpit.core.macao.seat_steps import is_turn_of, next_choice
from cardpit.core.macao.table import ACTIONS
from cardpit.core.rng import below
from cardpit.support.compiled.intrinsics import count_bits
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.records import FloatArray, IntArray, Masks, Observations, Tables


@kernel
def _wanted(legal: int) -> int:
    return legal & ALL_CARDS or legal


@entry_point
def _choose(masks: Masks, fractions: FloatArray, actions: IntArray) -> None:
    for row in range(len(masks)):
        wanted = _wanted(action_set(masks[row]))
        actions[row] = nth_bit(wanted, int(fractions[row] * count_bits(wanted)))


@entry_point
def _play_turns(tables: Tables, which: IntArray, places: int) -> None:
    for index in which:
        table = tables[index]
        while is_turn_of(table, places):
            wanted = _wanted(legal_actions(table))
            take_action(table, nth_bit(wanted, below(next_choice(table), count_bits(wanted))))


@entry_point
def _fill_probabilities(masks: Masks, probabilities: FloatArray) -> None:
    for row in range(len(masks)):
        wanted = _wanted(action_set(masks[row]))
        share = 1 / count_bits(wanted)
        for action in range(ACTIONS):
            probabilities[row, action] = share if holds(wanted, action) else 0.0


class GreedyAgent(Agent):
    """A uniform legal card or request. It draws only when it must."""

    _compiled_turns = staticmethod(_play_turns)

    def _actions(self, rows: Observations, masks: Masks) -> IntArray:
        actions = np.empty(len(masks), np.int64)
        _choose(masks, self._generator.random(len(masks)), actions)
        return actions

    def _probabilities(self, rows: Observations, masks: Masks) -> FloatArray:
        probabilities = np.empty(masks.shape)
        _fill_probabilities(masks, probabilities)
        return probabilities
