"""The network of `agents.macao.scorer`, for torch to differentiate."""

import numpy as np
import torch

from cardpit.agents.macao.scorer import layer_shapes
from cardpit.agents.stored import Weights

CRITIC_WIDTH, CRITIC_OUTPUTS = 128, 64


def critic_network(features: int) -> torch.nn.Sequential:
    """All of a critic but its last, linear layer."""
    first, second = torch.nn.Linear(features, CRITIC_WIDTH), torch.nn.Linear(CRITIC_WIDTH, CRITIC_OUTPUTS)
    return torch.nn.Sequential(first, torch.nn.ReLU(inplace=True), second, torch.nn.ReLU(inplace=True))


class Scorer(torch.nn.Module):
    def __init__(self, position_width: int, action_width: int) -> None:
        super().__init__()
        shapes = layer_shapes(position_width, action_width)
        self.layers = torch.nn.ModuleDict(
            {name: torch.nn.Linear(inputs - 1, outputs) for name, (inputs, outputs) in shapes.items()}
        )

    def forward(self, positions: torch.Tensor, actions: torch.Tensor, owners: torch.Tensor) -> torch.Tensor:
        """A score for each row of `actions`; `owners` gives the position that each belongs to."""
        context = self.layers["context"](self.layers["position"](positions).relu_())
        shift, weighting = (half.index_select(0, owners) for half in context.chunk(2, dim=1))
        hidden = self.layers["hidden"](self.layers["action"](actions).add_(shift).relu_()).relu_()
        return torch.linalg.vecdot(hidden, weighting)  # type: ignore[no-any-return]

    def weights(self) -> Weights:
        state = {name: tensor.numpy() for name, tensor in self.layers.state_dict().items()}
        return {
            name: np.ascontiguousarray(np.vstack([state[f"{name}.weight"].T, state[f"{name}.bias"]]))
            for name in self.layers
        }
