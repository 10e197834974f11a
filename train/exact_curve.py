"""Exact exploitability as a metric of each stage, in a game that is small enough for that to cost little."""

import contextlib

from cardpit.agents.batch_agent import BatchAgent
from cardpit.evaluate.exact.functions import exploitability_of
from cardpit.solver.tree.size import TooLarge, estimated_nodes

EXPLOITABILITY = "exploitability"
_MOST_NODES = 10**7


def exact_metrics(agent: BatchAgent) -> dict[str, float]:
    setup = agent.setup
    if setup.recollection and setup.is_zero_sum and setup.num_players == 2:
        with contextlib.suppress(TooLarge):
            if estimated_nodes(setup) <= _MOST_NODES:
                return {EXPLOITABILITY: exploitability_of(agent)}
    return {}
