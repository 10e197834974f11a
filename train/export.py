"""A Stable-Baselines3 model or a torch MLP as an agent that runs without torch."""

import os
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy

from cardpit.agents.blackjack.bettor import StoredBettor
from cardpit.agents.files import save_agent
from cardpit.agents.loading import hand_player
from cardpit.agents.network import STATISTICS, NetworkAgent, ReluNetwork, TanhNetwork
from cardpit.agents.policies.lens import Lens, Normalise, OneHot
from cardpit.agents.policies.models import is_model, model_lens, own_env, takes_masks
from cardpit.agents.policies.modules import ModulePolicy, module_lens
from cardpit.agents.stored import Weights
from cardpit.core.blackjack.betting import BettingSetup
from cardpit.core.setup import Setup
from cardpit.envs.unwrapping import setup_of
from cardpit.support.errors import InputError, quoted
from cardpit.support.files import user_path

_TRIAL_ROWS = 256
_LAST_STEPS: tuple[Callable[[torch.Tensor], torch.Tensor], ...] = (  # that keep the order of the outputs
    lambda outputs: outputs,
    lambda outputs: outputs.softmax(dim=1),
    lambda outputs: outputs.log_softmax(dim=1),
)


def export_model(model: Any, path: str | os.PathLike[str], env: Any = None) -> None:
    """Save a torch MLP, or a PPO, MaskablePPO, A2C or DQN model with an `MlpPolicy`, as an agent file.

    The file plays as `load_agent(model, env)` does. `env` is the environment that it was trained in,
    wrappers and all, if the model does not hold its own.
    """
    if not (hasattr(model, "policy") and is_model(model)) and not isinstance(model, torch.nn.Module):
        raise InputError(f"{quoted(model)} is not a Stable-Baselines3 model or a torch module.")
    if env is None and (env := own_env(model)) is None:
        raise InputError("This model holds no environment, so pass the one that it plays in as env.")
    network = exported(model, Lens.through(env, setup := setup_of(env)))
    agent = StoredBettor.of(network, hand_player(setup)) if isinstance(setup, BettingSetup) else network
    save_agent(agent, user_path(path))


def exported(model: Any, lens: Lens) -> NetworkAgent:
    if not is_model(model):
        return _module_network(model, module_lens(model, lens))
    statistics, flags = _inputs(model_lens(model, lens))
    if isinstance(model.observation_space, spaces.MultiDiscrete):  # Stable-Baselines3 flattens it itself
        flags.add("one_hot")
    kind, layers = _policy_layers(getattr(model, "policy", model))
    return kind(
        lens.setup,
        _weights(layers) | statistics,
        frozenset(flags if takes_masks(model) else {*flags, "ignores_mask"}),
    )


def network_of(model: Any, setup: Setup) -> NetworkAgent:
    """A recipe's own model, as an agent that keeps to the legal actions."""
    kind, layers = _policy_layers(model.policy)
    return kind(setup, _weights(layers))


def _inputs(lens: Lens) -> tuple[Weights, set[str]]:
    """The arrays and flags with which a file does the work of the wrappers."""
    flags = {"one_hot"} if lens.steps and isinstance(lens.steps[0], OneHot) else set()
    steps = lens.steps[len(flags) :]
    if lens.setup.form.moves or len(steps) > 1 or not all(isinstance(step, Normalise) for step in steps):
        raise InputError(
            "An agent file can flatten a tuple and normalise once. It holds no other wrapper or history."
        )
    arrays = [
        (step.mean, step.deviation, np.array([step.clip])) for step in steps if isinstance(step, Normalise)
    ]
    return dict(zip(STATISTICS, arrays[0], strict=True)) if arrays else {}, flags


def _weights(layers: Sequence[Any]) -> Weights:
    weights = {}
    for number, layer in enumerate(layers):
        bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias
        for name, tensor in (("weight", layer.weight), ("bias", bias)):
            weights[f"{number}.{name}"] = tensor.detach().cpu().float().numpy().copy()
    return weights


def _policy_layers(policy: Any) -> tuple[type[NetworkAgent], list[Any]]:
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
    return ReluNetwork if torch.nn.ReLU in activations else TanhNetwork, layers


def _module_network(module: torch.nn.Module, lens: Lens) -> NetworkAgent:
    """A `forward` can do anything, so its linear layers are tried against it on random observations."""
    setup, (statistics, flags) = lens.setup, _inputs(lens)
    generator, bounds = np.random.default_rng(0), setup.layout.bounds
    rows = (
        (generator.random((_TRIAL_ROWS, len(bounds))) * (bounds + 1) // 1).clip(max=bounds).astype(np.float32)
    )
    masks = np.ones((_TRIAL_ROWS, len(setup.action_names)), np.int8)
    wanted = ModulePolicy(module).outputs(lens.batch(rows), masks)
    weights = (
        _weights([layer for layer in module.modules() if isinstance(layer, torch.nn.Linear)]) | statistics
    )
    for kind in (ReluNetwork, TanhNetwork):
        try:
            network = kind(setup, weights, frozenset(flags))
        except InputError:
            break
        outputs, tolerance = torch.from_numpy(network.outputs(rows)), 1e-5 * np.abs(wanted).max()
        if wanted.shape == masks.shape and any(
            np.allclose(last(outputs), wanted, rtol=1e-4, atol=tolerance) for last in _LAST_STEPS
        ):
            return network
    raise InputError(
        "Only a plain MLP can be exported: linear layers in the order declared, from the observation to an "
        "output for each action, with ReLU or Tanh between all of them."
    )


def load_zip(path: Path) -> Any:
    """A saved model of any algorithm that can be exported. This unpickles: the file must be trusted."""
    try:
        policy = load_from_zip_file(path, device="cpu")[0]["policy_class"]  # type: ignore[index]
        for base, algorithm in (
            (MaskableActorCriticPolicy, MaskablePPO),
            (DQNPolicy, DQN),
            (ActorCriticPolicy, PPO),
        ):
            if issubclass(policy, base) and "Recurrent" not in policy.__name__:
                return algorithm.load(path, device="cpu")
    except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
        raise InputError(f"Cannot read {path} as a Stable-Baselines3 model: {error}") from None
    raise InputError(
        f"{path} holds a {policy.__name__}, and only plain multilayer perceptrons can be exported."
    )


def with_statistics(lens: Lens, path: Path) -> Lens:
    """Behind what `VecNormalize.save` wrote. This unpickles too."""
    try:
        statistics = pickle.loads(path.read_bytes())
    except (OSError, pickle.UnpicklingError, EOFError, AttributeError, ImportError, ValueError) as error:
        raise InputError(f"Cannot read {path} as VecNormalize's statistics: {error}") from None
    if not isinstance(statistics, VecNormalize):
        raise InputError(f"{path} holds a {type(statistics).__name__}, not VecNormalize's statistics.")
    if statistics.observation_space != (lens := lens.flattened()).space:
        raise InputError(f"The statistics in {path} are for other observations than this table's.")
    return lens.normalised(statistics)
