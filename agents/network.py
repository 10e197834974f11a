"""A trained multilayer perceptron, run by NumPy."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from cardpit.agents.agent import DeterministicAgent, best_legal
from cardpit.agents.decisions import Decisions
from cardpit.agents.stored import StoredAgent, Weights, check_shapes
from cardpit.core.setup import Setup
from cardpit.support.records import IntArray, Observations


class NetworkAgent(StoredAgent, DeterministicAgent):
    """Takes the legal action with the highest output. Layer n is `n.weight`, (out, in), and `n.bias`."""

    def __init__(self, setup: Setup, weights: Weights) -> None:
        super().__init__(setup, {name: array.astype(np.float32) for name, array in weights.items()})
        self._depth = max(len(weights) // 2, 1)
        hidden = [np.size(weights.get(f"{layer}.bias", ())) for layer in range(self._depth - 1)]
        widths = [setup.layout.size, *hidden, len(setup.action_names)]
        shapes: dict[str, tuple[int, ...]] = {}
        for layer in range(self._depth):
            shapes |= {
                f"{layer}.weight": (widths[layer + 1], widths[layer]),
                f"{layer}.bias": (widths[layer + 1],),
            }
        check_shapes(weights, shapes)

    @staticmethod
    @abstractmethod
    def activation(values: Observations) -> Observations: ...

    def outputs(self, rows: Observations) -> Observations:
        for layer in range(self._depth):
            rows = self.activation(rows) if layer else rows
            rows = rows @ self.weights[f"{layer}.weight"].T + self.weights[f"{layer}.bias"]
        return rows

    def _actions(self, decisions: Decisions) -> IntArray:
        return best_legal(self.outputs(decisions.rows), decisions.masks)


class TanhNetwork(NetworkAgent):
    kind: ClassVar[str] = "tanh-network"

    @staticmethod
    def activation(values: Observations) -> Observations:
        return np.tanh(values)


class ReluNetwork(NetworkAgent):
    kind: ClassVar[str] = "relu-network"

    @staticmethod
    def activation(values: Observations) -> Observations:
        return np.maximum(values, 0)
