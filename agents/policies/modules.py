"""A torch module as a batched function. Only the module's own methods are used, so torch is not imported."""

import inspect
import sys
from typing import Any

import numpy as np

from cardpit.agents.batch_agent import best_legal
from cardpit.agents.policies.answers import as_array
from cardpit.agents.policies.functions import mask_parameter
from cardpit.agents.policies.lens import Lens
from cardpit.support.errors import InputError, quoted
from cardpit.support.records import Masks


def is_module(policy: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(policy, torch.nn.Module)


def input_width(module: Any) -> int | None:
    """That of its first linear layer."""
    return next((layer.in_features for layer in module.modules() if hasattr(layer, "in_features")), None)


def module_lens(module: Any, lens: Lens) -> Lens:
    """A tuple is flattened for a module whose first layer is that wide."""
    flat = lens.flattened()
    return flat if flat.space.shape == (input_width(module),) else lens


class ModulePolicy:
    """Takes the legal action with the highest output, as an agent file does."""

    is_batched = True

    def __init__(self, module: Any) -> None:
        nn = sys.modules["torch"].nn
        if any(isinstance(layer, nn.RNNBase | nn.RNNCellBase) for layer in module.modules()):
            raise InputError("This module has a memory. Call it from a function marked cardpit.recurrent.")
        self._module, self._mask_goes = module, mask_parameter(inspect.signature(module.forward))

    def __call__(self, observations: Any, masks: Masks) -> Any:
        outputs = self.outputs(observations, masks)
        if outputs.shape == (len(masks),) and outputs.dtype.kind in "biu":
            return outputs
        if outputs.shape != masks.shape or np.isnan(outputs).any():
            given = "NaN" if outputs.shape == masks.shape else f"shape {outputs.shape}"
            raise InputError(
                f"The module must give a number for each row and action, {masks.shape}, not {given}."
            )
        return best_legal(outputs, masks)

    def outputs(self, observations: Any, masks: Masks) -> Any:
        torch, module = sys.modules["torch"], self._module
        if isinstance(observations, dict):
            raise InputError(
                "A module takes one array. For a history, call it from a cardpit.batched function."
            )
        like = next(module.parameters(), torch.zeros(0))
        rows = torch.as_tensor(observations, dtype=like.dtype, device=like.device)
        mask = torch.as_tensor(masks != 0, device=like.device)
        keywords = {self._mask_goes: mask} if isinstance(self._mask_goes, str) else {}
        modes = [(layer, layer.training) for layer in module.modules()]
        module.eval()  # no dropout, and no row's output depends on the others
        try:
            with torch.no_grad():
                outputs = module(rows, *[mask] * (self._mask_goes is True), **keywords)
        except RuntimeError as error:
            raise InputError(
                f"The module cannot take observations of shape {observations.shape}: {error}"
            ) from error
        finally:
            for layer, training in modes:
                layer.training = training
        if not torch.is_tensor(outputs):
            raise InputError(
                f"The module returns {quoted(outputs)}, not a tensor. Wrap it in a cardpit.batched function."
            )
        return as_array(outputs.float() if outputs.is_floating_point() else outputs)
