"""A Stable-Baselines3 model as an agent that runs without torch."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import DQNPolicy

from cardpit.agents.adapters import check_model_fits
from cardpit.agents.files import save_agent
from cardpit.agents.loading import setup_of
from cardpit.agents.network import NetworkAgent, ReluNetwork, TanhNetwork
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, quoted


def export_model(model: Any, path: str | os.PathLike[str], env: Any = None) -> None:
    """Save a PPO, MaskablePPO, A2C or DQN model with an `MlpPolicy` as an agent file.

    `env` is the table that it plays at, if the model no longer holds its own.
    """
    if not hasattr(model, "policy"):
        raise InputError(f"{quoted(model)} is not a Stable-Baselines3 model.")
    if env is None and model.get_env() is None:
        raise InputError("This model holds no environment, so pass the one that it plays in as env.")
    if model.get_vec_normalize_env() is not None and model.get_vec_normalize_env().norm_obs:
        raise InputError(
            "This model sees observations through VecNormalize, which an agent file cannot hold."
        )
    save_agent(network_of(model, setup_of(model.get_env() if env is None else env)), Path(path))


def network_of(model: Any, setup: Setup) -> NetworkAgent:
    check_model_fits(model, setup)
    policy = model.policy
    if hasattr(policy, "q_net"):
        extractor, modules = policy.q_net.features_extractor, list(policy.q_net.q_net)
    elif hasattr(policy, "mlp_extractor") and not hasattr(policy, "lstm_actor"):
        extractor, modules = (
            policy.pi_features_extractor,
            [*policy.mlp_extractor.policy_net, policy.action_net],
        )
    else:
        raise InputError(
            f"A {type(policy).__name__} cannot be exported: only plain multilayer perceptrons can."
        )
    layers, activations = modules[::2], {type(module) for module in modules[1::2]}
    plain = type(extractor) is FlattenExtractor and all(type(layer) is torch.nn.Linear for layer in layers)
    if not plain or activations not in (set(), {torch.nn.Tanh}, {torch.nn.ReLU}):
        raise InputError(
            "Only an MlpPolicy with Tanh or ReLU and no features extractor of its own can be exported."
        )
    weights = {
        f"{number}.{name}": np.array(tensor.cpu().numpy())
        for number, layer in enumerate(layers)
        for name, tensor in layer.state_dict().items()
    }
    return (ReluNetwork if torch.nn.ReLU in activations else TanhNetwork)(setup, weights)


def load_zip(path: Path) -> Any:
    """A saved model of any algorithm that can be exported. This unpickles: the file must be trusted."""
    try:
        policy = load_from_zip_file(path, device="cpu")[0]["policy_class"]  # type: ignore[index]
        for base, algorithm in (
            (MaskableActorCriticPolicy, MaskablePPO),
            (DQNPolicy, DQN),
            (ActorCriticPolicy, PPO),
        ):
            if issubclass(policy, base):
                return algorithm.load(path, device="cpu")
    except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
        raise InputError(f"Cannot read {path} as a Stable-Baselines3 model: {error}") from None
    raise InputError(
        f"{path} holds a {policy.__name__}, and only plain multilayer perceptrons can be exported."
    )
