"""The yardstick for Macao bots."""

from cardpit.agents.agent import Agent, uniform_over
from cardpit.core.macao.table import DRAW
from cardpit.core.records import FloatArray, Masks, Observations


class GreedyAgent(Agent):
    """A uniform legal card or request. It draws only when it must."""

    def _chances(self, rows: Observations, masks: Masks) -> FloatArray:
        wanted = masks.copy()
        wanted[masks[:, :DRAW].any(axis=1), DRAW] = 0
        return uniform_over(wanted)
