"""Macao self-play in RLlib: one masked PPO policy plays every seat.

RLlib pins its own Gymnasium, so run this in an environment of its own: `make rllib`.
"""

import argparse
import os
from typing import Any

# Ray reads this on import. Without it, Ray on Linux listens on the machine's network address.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

import gymnasium
import numpy as np
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.multi_agent_env import MultiAgentEnv

from cardpit.envs import macao_v0

HIDDEN = 128
MASKED_LOGIT = -1e9


class Macao(MultiAgentEnv):
    """The AEC environment under RLlib's interface and its keys, `observations` and `action_mask`."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        super().__init__()
        self.table = macao_v0.env(**(config or {}))
        self.agents = self.possible_agents = list(self.table.possible_agents)
        seen = self.table.observation_space(self.agents[0])
        space = gymnasium.spaces.Dict(observations=seen["observation"], action_mask=seen["action_mask"])
        self.observation_spaces = dict.fromkeys(self.agents, space)
        self.action_spaces = {agent: self.table.action_space(agent) for agent in self.agents}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        self.table.reset(seed=seed)
        return self._observed([self.table.agent_selection]), {}

    def step(self, actions: dict[str, int]) -> tuple[Any, ...]:
        table = self.table
        table.step(actions[table.agent_selection])
        terminated, truncated = all(table.terminations.values()), all(table.truncations.values())
        seats = self.agents if terminated or truncated else [table.agent_selection]
        rewards = {seat: table.rewards[seat] for seat in seats}
        return self._observed(seats), rewards, {"__all__": terminated}, {"__all__": truncated}, {}

    def _observed(self, seats: list[str]) -> dict[str, dict[str, np.ndarray]]:
        seen = {seat: self.table.observe(seat) for seat in seats}
        return {
            seat: {"observations": each["observation"], "action_mask": each["action_mask"]}
            for seat, each in seen.items()
        }


class MaskedPolicy(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        inputs = self.observation_space["observations"].shape[0]
        self.body = torch.nn.Sequential(torch.nn.Linear(inputs, HIDDEN), torch.nn.ReLU())
        self.actor, self.critic = torch.nn.Linear(HIDDEN, self.action_space.n), torch.nn.Linear(HIDDEN, 1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        logits = self.actor(self.body(seen["observations"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, MASKED_LOGIT)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.critic(self.body(batch[Columns.OBS]["observations"])).squeeze(-1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=10)
    iterations = parser.parse_args().iterations
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray.init("local", include_dashboard=False)
    config = (
        PPOConfig()
        # Without voluntary draws even an untrained policy finishes its games. RLlib's own check ignores
        # masks.
        .environment(Macao, env_config={"voluntary_draw": False}, disable_env_checking=True)
        .env_runners(num_env_runners=1)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedPolicy))
        .training(train_batch_size_per_learner=2000, minibatch_size=250, num_epochs=2, lr=1e-3, gamma=1.0)
    )
    algorithm = config.build_algo()
    for iteration in range(1, iterations + 1):
        games = algorithm.train()["env_runners"]
        print(f"iteration {iteration}: {games['episode_len_mean']:.0f} steps a game", flush=True)
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    main()
