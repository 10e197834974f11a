"""The bot `random`, which plays any game."""

import numpy as np

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.decisions import Decisions
from cardpit.core.bits import BITS, action_set, nth_bit
from cardpit.core.contract import AnyTable, game
from cardpit.core.engine.turns import CompiledPlayer, next_fraction
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.interpreter import starts_interpreted
from cardpit.support.compiled.intrinsics import count_bits
from cardpit.support.compiled.jit import entry_point
from cardpit.support.records import FloatArray, IntArray, Masks


@generic
def _choose(table: AnyTable, constants: IntArray, actions: int) -> int:
    return game.random_action(table, constants, actions, next_fraction(table))


@entry_point
@starts_interpreted("fractions")
def _draw(masks: Masks, width: int, fractions: FloatArray, actions: IntArray) -> None:
    """`masks` is flat, with `width` entries for each decision."""
    for row in range(len(actions)):
        count = 0
        for first in range(0, width, BITS):
            count += count_bits(action_set(masks[row * width + first :], width - first))
        place = int(fractions[row] * count)
        for first in range(0, width, BITS):
            legal = action_set(masks[row * width + first :], width - first)
            if 0 <= place < count_bits(legal):
                actions[row] = first + nth_bit(legal, place)
            place -= count_bits(legal)


class RandomAgent(BatchAgent):
    """Uniform over the legal actions."""

    def _probabilities(self, decisions: Decisions) -> FloatArray:
        return np.asarray(decisions.masks / decisions.masks.sum(axis=1, keepdims=True), np.float64)

    def _actions(self, decisions: Decisions) -> IntArray:
        masks, actions = decisions.masks, np.zeros(len(decisions), np.int64)
        _draw(masks.ravel(), masks.shape[1], self._generator.random(len(actions)), actions)
        return actions

    def _compiled_player(self) -> CompiledPlayer:
        return CompiledPlayer(settings=len(self.setup.action_names), choose=_choose)
