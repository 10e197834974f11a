"""A Stable-Baselines3 model or a torch MLP as an agent that runs without torch."""

import itertools
import os
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy

from cardpit.adapters.adapting import adapted
from cardpit.adapters.policies.agent import PolicyAgent
from cardpit.adapters.policies.kinds import network_in
from cardpit.adapters.policies.models import ModelPolicy, env_of, is_model
from cardpit.adapters.policies.modules import ModulePolicy
from cardpit.adapters.wrappers.view import View
from cardpit.agents.decisions import Decisions
from cardpit.agents.input_steps import Normalise
from cardpit.agents.storage.files import save_agent
from cardpit.agents.storage.network import STATISTICS, NetworkAgent, ReluNetwork, TanhNetwork
from cardpit.agents.storage.stored import StoredAgent, Weights
from cardpit.core.setup import Setup
from cardpit.envs.unwrapping import setup_of
from cardpit.support.errors import InputError, quoted
from cardpit.support.files import user_path
from cardpit.support.records import FloatArray

_TRIAL_DECISIONS = 1000
_TOLERANCE = 1e-4  # the most that a score may differ, as a share of the largest
_LAST_STEPS: tuple[Callable[[torch.Tensor], torch.Tensor], ...] = (  # that keep the order of the outputs
    lambda outputs: outputs,
    lambda outputs: outputs.softmax(dim=1),
    lambda outputs: outputs.log_softmax(dim=1),
)
_ONLY_MLPS = (
    "Only a plain MLP can be exported: linear layers from the observation to an output for each action, with "
    "Tanh or ReLU between all of them. An agent file can flatten a tuple and normalise once, and holds no "
    "other wrapper, history or memory."
)


class KnowsItsAgent(ABC):
    """A policy that is not an MLP, but has a kind of agent file of its own."""

    @abstractmethod
    def agent(self, flags: frozenset[str]) -> StoredAgent:
        """Return a copy that plays without torch. With the flag "samples" it draws by the softmax."""


def export_model(model: Any, path: str | os.PathLike[str], env: Any = None) -> None:
    """Save a network as an agent file, which plays as `load_agent(model, env)` does and needs no torch.

    The file is written only if its scores and moves agree with the model's over seeded episodes.

    Args:
        model: A torch MLP, or a PPO, MaskablePPO, A2C or DQN model with an `MlpPolicy` or `scorer_policy`,
            or `sampled` of one.
        path: The agent file to write.
        env: The environment that it was trained in, wrappers and all, if the model does not hold its own.

    Raises:
        InputError: If the model or a wrapper does anything that an agent file cannot.

    Examples:
        >>> module = torch.nn.Linear(97, 6)
        >>> cardpit.train.export_model(module, "linear.safetensors", gymnasium.make("CasinoBlackjack-v0"))
        >>> cardpit.evaluate.grade("linear.safetensors").rules.brief()
        'casino'
    """
    inner = network_in(model)
    if not (hasattr(inner, "policy") and is_model(inner)) and not isinstance(inner, torch.nn.Module):
        raise InputError(f"{quoted(model)} is not a Stable-Baselines3 model or a torch module.")
    if env is None and (env := env_of(inner)) is None:
        raise InputError("This model holds no environment, so pass the one that it plays in as env.")
    network = exported(adapted(model, setup := setup_of(env), env))
    complete = setup.part("exported")
    save_agent(complete(network, setup) if complete else network, user_path(path))


def exported(agent: PolicyAgent) -> StoredAgent:
    """Find the network that plays as `agent` does. A `forward` can do anything, so candidates are tested."""
    view, function = agent.view, agent.policy.function
    if not isinstance(function, ModelPolicy | ModulePolicy) or agent._remembers or agent.draws_unseen:
        raise InputError(f"This model remembers, samples, or moves by a method of its own. {_ONLY_MLPS}")
    if view.changes_moves or view.setup.form.moves:
        raise InputError(f"This environment has a history, or changes masks or moves. {_ONLY_MLPS}")
    decisions = view.played_at_random(_TRIAL_DECISIONS).decisions(view.setup)
    layers, scores = _layers_and_scores(function, *view.show(decisions, batched=True))
    shares = agent._probabilities(decisions)
    flags = {*["ignores_mask"] * (not agent._is_masked), *["samples"] * agent._samples}
    own = function.network if isinstance(function, ModelPolicy) else None
    if isinstance(own, KnowsItsAgent) and _own_agent_agrees(own, agent, decisions, scores, shares):
        return own.agent(frozenset(flags)).at(view.setup)
    for network in _candidates(_weights(layers), view, flags):
        if _agrees(network, decisions, scores, shares):
            return network
    raise InputError(f"The model's linear layers alone do not give its scores and moves. {_ONLY_MLPS}")


def network_of(model: Any, setup: Setup, flags: frozenset[str] = frozenset()) -> NetworkAgent:
    """Turn a model that a recipe trained into an agent that keeps to the legal actions."""
    policy = model.policy
    is_dqn = isinstance(policy, DQNPolicy)
    modules = list(policy.q_net.q_net) if is_dqn else [*policy.mlp_extractor.policy_net, policy.action_net]
    kind = ReluNetwork if any(isinstance(each, torch.nn.ReLU) for each in modules) else TanhNetwork
    return kind(setup, _weights(modules[::2]), flags)


def _layers_and_scores(function: ModelPolicy | ModulePolicy, seen: Any, masks: Any) -> tuple[list[Any], Any]:
    """Return the linear layers in the order in which they run, and the network's score of each action."""
    module = function.module if isinstance(function, ModulePolicy) else function.network
    if isinstance(module, torch.jit.ScriptModule) and isinstance(function, ModulePolicy):  # it takes no hooks
        layers = [each for each in module.modules() if each.original_name == "Linear"]
        return layers, function.outputs(seen, masks)
    layers, linear = [], [each for each in module.modules() if isinstance(each, torch.nn.Linear)]
    hooks = [each.register_forward_hook(lambda layer, *_: layers.append(layer)) for each in linear]
    try:
        if isinstance(function, ModulePolicy):
            return layers, function.outputs(seen, masks)
        with torch.no_grad():
            inputs = module.obs_to_tensor(function.flatten(seen) if function.flatten else seen)[0]
            is_dqn = hasattr(module, "q_net")
            scores = module.q_net(inputs) if is_dqn else module.get_distribution(inputs).distribution.logits
        return layers, scores.cpu().numpy()
    except (AttributeError, TypeError) as error:
        raise InputError(f"A {type(module).__name__} gives no score for each action. {_ONLY_MLPS}") from error
    finally:
        for hook in hooks:
            hook.remove()


def _weights(layers: Sequence[Any]) -> Weights:
    weights = {}
    for number, layer in enumerate(layers):
        bias = torch.zeros(len(layer.weight)) if layer.bias is None else layer.bias
        for name, tensor in (("weight", layer.weight), ("bias", bias)):
            weights[f"{number}.{name}"] = tensor.detach().cpu().float().numpy().copy()
    return weights


def _candidates(weights: Weights, view: View, flags: set[str]) -> Iterator[NetworkAgent]:
    for step in view.steps:
        if isinstance(step, Normalise):
            weights |= dict(zip(STATISTICS, (step.mean, step.deviation, np.array([step.clip])), strict=True))
    for kind, more in itertools.product((TanhNetwork, ReluNetwork), (set(), {"one_hot"})):
        try:
            yield kind(view.setup, weights, frozenset(flags | more))
        except InputError:
            continue


def _agrees(network: NetworkAgent, decisions: Decisions, scores: FloatArray, shares: FloatArray) -> bool:
    outputs = network.outputs(decisions.rows)
    if scores.shape != outputs.shape:
        return False
    if network._samples:
        return np.allclose(network._probabilities(decisions), shares, rtol=0, atol=_TOLERANCE)
    moves = shares.argmax(axis=1)
    rows, own = np.arange(len(moves)), network._actions(decisions)
    is_tie = np.abs(outputs[rows, own] - outputs[rows, moves]) <= _TOLERANCE * np.abs(outputs).max()
    tolerance = _TOLERANCE * np.abs(scores).max()
    return bool(is_tie.all()) and any(
        np.allclose(last(torch.from_numpy(outputs)), scores, rtol=0, atol=tolerance) for last in _LAST_STEPS
    )


def _own_agent_agrees(
    own: KnowsItsAgent, agent: PolicyAgent, decisions: Decisions, scores: FloatArray, shares: FloatArray
) -> bool:
    """Compare the copy that samples, since a scorer's other copy samples too once a game is long."""
    odds = own.agent(frozenset(["samples"])).at(agent.view.setup)._probabilities(decisions)
    softmax = torch.from_numpy(np.where(decisions.masks, scores, -np.inf)).softmax(dim=1).numpy()
    move_errors = shares - odds if agent._samples else odds.max(axis=1) - (shares * odds).sum(axis=1)
    return agent._is_masked and all(
        np.abs(each).max() <= _TOLERANCE for each in (odds - softmax, move_errors)
    )


def load_zip(path: Path) -> Any:
    """Load a saved model of any algorithm that can be exported. This unpickles the file."""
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


def with_statistics(view: View, path: Path) -> View:
    """Add the statistics that `VecNormalize.save` wrote. This unpickles too."""
    try:
        statistics = pickle.loads(path.read_bytes())
    except (OSError, pickle.UnpicklingError, EOFError, AttributeError, ImportError, ValueError) as error:
        raise InputError(f"Cannot read {path} as VecNormalize's statistics: {error}") from None
    if not isinstance(statistics, VecNormalize):
        raise InputError(f"{path} holds a {type(statistics).__name__}, not VecNormalize's statistics.")
    if statistics.observation_space != (view := view.flattened()).observation_space:
        raise InputError(f"The statistics in {path} are for other observations than this table's.")
    return view.normalised(statistics)
