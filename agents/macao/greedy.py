"""The yardstick for Macao bots."""

import numpy as np

from cardpit.agents.agent import Agent
from cardpit.agents.macao.recall import action_set
from cardpit.core.bits import holds
from cardpit.core.intrinsics import count_bits
from cardpit.core.jit import entry_point
from cardpit.core.macao.legal import ALL_CARDS
from cardpit.core.macao.table import ACTIONS
from cardpit.core.records import FloatArray, Masks, Observations


@entry_point
def _fill_chances(masks: Masks, chances: FloatArray) -> None:
    for row in range(len(masks)):
        legal = action_set(masks[row])
        wanted = legal & ALL_CARDS or legal
        share = 1 / count_bits(wanted)
        for action in range(ACTIONS):
            chances[row, action] = share if holds(wanted, action) else 0.0


class GreedyAgent(Agent):
    """A uniform legal card or request. It draws only when it must."""

    def _chances(self, rows: Observations, masks: Masks) -> FloatArray:
        chances = np.empty(masks.shape)
        _fill_chances(masks, chances)
        return chances
