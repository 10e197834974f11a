"""The action scorer as a MaskablePPO policy, on the environment's own observations and 64 actions.

A plain perceptron has to learn each card apart, and in ten minutes gets no further than the heuristic.
The scorer shares its weights between all actions.
"""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from cardpit.agents.macao import features
from cardpit.agents.macao.recall import recall
from cardpit.core.macao.legal import legal_actions
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import ACTIONS, OVER
from cardpit.support.compiled.intrinsics import count_bits, lowest_bit
from cardpit.support.compiled.jit import entry_point
from cardpit.support.records import IntArray, Observations, Tables
from cardpit.train.methods.scorer_network import CRITIC_OUTPUTS, Scorer, critic_network


@entry_point
def _read_positions(scratch: Tables, rows: Observations, odds: Observations, positions: Observations) -> int:
    """Recall each row into a table of `scratch`. Returns how many legal actions there are in all."""
    choices = 0
    for row in range(len(rows)):
        recall(rows[row], scratch[row])
        if (
            scratch[row].phase == OVER
        ):  # it ended before the learner had a choice, and there is no rival to read
            continue
        features.estimate_hands(scratch[row], odds[row])
        features.position_features(scratch[row], odds[row], positions[row])
        choices += count_bits(legal_actions(scratch[row]))
    return choices


@entry_point
def _read_actions(scratch: Tables, odds: Observations, actions: Observations, slots: IntArray) -> None:
    """Every legal action's features, and its slot in the flattened logits. The last table is a spare."""
    choice = 0
    for row in range(len(odds)):
        legal = legal_actions(scratch[row])
        while legal:
            features.action_features(
                scratch[row], scratch[len(odds)], odds[row], lowest_bit(legal), actions[choice]
            )
            slots[choice] = row * ACTIONS + lowest_bit(legal)
            choice += 1
            legal &= legal - 1


class _Heads(torch.nn.Module):
    """In the place of SB3's `MlpExtractor`. The actor's output is the logits themselves."""

    latent_dim_pi, latent_dim_vf = ACTIONS, CRITIC_OUTPUTS

    def __init__(self, setup: MacaoSetup, position_width: int, action_width: int) -> None:
        super().__init__()
        self.setup = setup
        self.scorer = Scorer(position_width, action_width)
        self.critic = critic_network(features.POSITION_FEATURES)

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        rows = observations.contiguous().numpy()
        scratch, odds = (
            self.setup.new_tables(len(rows) + 1),
            np.empty((len(rows), *features.ODDS_SHAPE), np.float32),
        )
        positions = torch.zeros(len(rows), features.POSITION_FEATURES)
        choices = _read_positions(scratch, rows, odds, positions.numpy())
        actions, slots = (
            torch.empty(choices, features.ACTION_FEATURES),
            torch.empty(choices, dtype=torch.int64),
        )
        _read_actions(scratch, odds, actions.numpy(), slots.numpy())
        logits = torch.zeros(len(rows) * ACTIONS).index_put(
            (slots,), self.scorer(positions, actions, slots // ACTIONS)
        )
        return logits.view(len(rows), ACTIONS), self.critic(positions)

    def forward_actor(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[1]


class ScorerPolicy(MaskableActorCriticPolicy):
    def __init__(self, *arguments: Any, setup: MacaoSetup, net_arch: list[int], **keywords: Any) -> None:
        self._heads_arguments = (setup, *net_arch)
        super().__init__(*arguments, **keywords)

    def _build(self, lr_schedule: Any) -> None:
        self.mlp_extractor: Any = _Heads(*self._heads_arguments)  # type: ignore[arg-type]
        self.action_net = torch.nn.Identity()
        self.value_net = torch.nn.Linear(CRITIC_OUTPUTS, 1)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1))
