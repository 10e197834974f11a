"""Networks and optimisers as plain arrays, so that a checkpoint needs no pickle."""

from collections.abc import Mapping

import torch

from cardpit.agents.storage.stored import Weights

Part = torch.nn.Module | torch.optim.Optimizer


def arrays_of(parts: Mapping[str, Part]) -> Weights:
    arrays: Weights = {}
    for name, part in parts.items():
        tensors = part.state_dict()
        if isinstance(part, torch.optim.Optimizer):
            tensors = {
                f"{index}/{key}": value
                for index, moments in tensors["state"].items()
                for key, value in moments.items()
            }
        arrays |= {f"{name}/{key}": tensor.detach().numpy().copy() for key, tensor in tensors.items()}
    return arrays


def restore_parts(parts: Mapping[str, Part], arrays: Weights) -> None:
    for name, part in parts.items():
        tensors = {key: torch.tensor(array) for key, array in under(name, arrays).items()}
        if isinstance(part, torch.optim.Optimizer):
            moments: dict[int, dict[str, torch.Tensor]] = {}
            for key, tensor in tensors.items():
                index, _, moment = key.partition("/")
                moments.setdefault(int(index), {})[moment] = tensor
            part.load_state_dict(part.state_dict() | {"state": moments})
        else:
            part.load_state_dict(tensors)


def under(prefix: str, arrays: Weights) -> Weights:
    return {
        key.removeprefix(f"{prefix}/"): array for key, array in arrays.items() if key.startswith(f"{prefix}/")
    }
