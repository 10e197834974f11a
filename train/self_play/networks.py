"""The networks of the self-play learner: the critic, and a policy that suits any game."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch

from cardpit.agents.storage.network import ReluNetwork
from cardpit.agents.storage.stored import StoredAgent, Weights
from cardpit.core.setup import Setup
from cardpit.support.records import Masks, Observations
from cardpit.train.self_play.sparse_linear import SparseLinear

_ILLEGAL = -1e4  # a logit whose probability is exactly 0, and which is finite so that 0 times it is 0


class PolicyNetwork(torch.nn.Module, ABC):
    """A network from a batch of observations to a logit for each action."""

    @abstractmethod
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """Return the logits. Those of illegal actions may be any finite numbers."""

    @abstractmethod
    def agent(self, flags: frozenset[str]) -> StoredAgent:
        """Return a copy that plays without torch. With the flag "samples" it draws by the softmax."""

    @torch.no_grad()
    def log_policy(self, rows: Observations, masks: Masks) -> torch.Tensor:
        logits = self.forward(torch.from_numpy(rows))
        return logits.masked_fill(torch.from_numpy(masks == 0), _ILLEGAL).log_softmax(dim=1)


class Mlp(torch.nn.Module):
    """ReLU layers over some seats' observations, each entry of which is first divided by its bound."""

    def __init__(self, setup: Setup, seats: int, hidden: Sequence[int], outputs: int) -> None:
        super().__init__()
        bounds = np.maximum(np.abs(setup.layout.low), np.abs(setup.layout.bounds))
        self.scale = torch.tensor(np.tile(1 / np.where(bounds > 1, bounds, 1), seats), dtype=torch.float32)
        self._is_scaled = bool((self.scale != 1).any())
        first, *others = itertools.pairwise([len(self.scale), *hidden, outputs])
        self.linears = [SparseLinear(*first), *(torch.nn.Linear(*each) for each in others)]
        self.layers = torch.nn.ModuleList(self.linears)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        values: torch.Tensor = self.linears[0](rows * self.scale if self._is_scaled else rows)
        for layer in self.linears[1:]:
            values = layer(values.relu_())
        return values

    def weights(self) -> Weights:
        """Return the layers as they apply to observations that are not scaled."""
        weights = {name: tensor.numpy().copy() for name, tensor in self.layers.state_dict().items()}
        return weights | {"0.weight": np.ascontiguousarray(weights["0.weight"].T) * self.scale.numpy()}


class Critic(Mlp):
    """The value of each of a seat's actions, from every seat's observation."""

    def __init__(self, setup: Setup, hidden: Sequence[int]) -> None:
        super().__init__(setup, setup.num_players, hidden, 1 + len(setup.action_names))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        outputs = super().forward(rows)
        return outputs[:, :1] + outputs[:, 1:]  # the part that all actions share learns from every decision


class MlpPolicy(Mlp, PolicyNetwork):
    def __init__(self, setup: Setup, hidden: Sequence[int]) -> None:
        super().__init__(setup, 1, hidden, len(setup.action_names))
        self.setup = setup

    def agent(self, flags: frozenset[str]) -> StoredAgent:
        return ReluNetwork(self.setup, self.weights(), flags)
