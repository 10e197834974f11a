"""The action scorer as a MaskablePPO policy, on the environment's own observations and 64 actions."""

from typing import Any, ClassVar

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from cardpit.agents.macao import features
from cardpit.agents.macao.fit import check_within_features
from cardpit.agents.macao.scorer import ScorerAgent
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import ACTIONS
from cardpit.envs.unwrapping import setup_of
from cardpit.support.errors import InputError
from cardpit.train.macao_learners.observed_scorer import score_observations
from cardpit.train.macao_learners.scorer_network import CRITIC_OUTPUTS, Scorer, critic_network
from cardpit.train.sb3.export import KnowsItsAgent


def scorer_policy(env: Any) -> type[MaskableActorCriticPolicy]:
    """Make the network of Macao's bundled bots a policy class for MaskablePPO.

    An `MlpPolicy` must learn each card apart. This policy scores every legal action with the same small
    network, so what it learns of one card holds for all like it. Its `net_arch` is two widths, for the
    position and for each action. It reads the plain observations, so they must not be normalised or stacked.

    Args:
        env: The Macao environment to train in, with up to four players and no jokers.

    Returns:
        The class to give MaskablePPO in the place of "MlpPolicy".

    Raises:
        InputError: The environment is not such a table of Macao.

    Examples:
        >>> from sb3_contrib import MaskablePPO
        >>> env = gymnasium.make("Macao-v0")
        >>> model = MaskablePPO(cardpit.train.scorer_policy(env), env)
    """
    if not isinstance(setup := setup_of(env), MacaoSetup):
        raise InputError(f'A scorer plays only Macao. For {setup.game.name}, use "MlpPolicy".')
    check_within_features("A scorer network", setup)
    return type("ScorerPolicy", (_ScorerPolicy,), {"options": setup.options()})


class _Heads(torch.nn.Module):
    """The actor and the critic, in the place of SB3's `MlpExtractor`. The actor outputs the logits."""

    latent_dim_pi, latent_dim_vf = ACTIONS, CRITIC_OUTPUTS

    def __init__(self, setup: MacaoSetup, position_width: int, action_width: int) -> None:
        super().__init__()
        self.setup = setup
        self.scorer = Scorer(position_width, action_width)
        self.critic = critic_network(features.POSITION_FEATURES)

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        logits, positions = score_observations(self.scorer, self.setup, observations)
        return logits, self.critic(positions)

    def forward_actor(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: torch.Tensor) -> torch.Tensor:
        return self.forward(observations)[1]


class _ScorerPolicy(MaskableActorCriticPolicy, KnowsItsAgent):
    options: ClassVar[dict[str, Any]]  # of the table; they are plain values, since a saved model holds them

    def __init__(self, space: Any, *arguments: Any, net_arch: Any = (96, 48), **keywords: Any) -> None:
        setup = MacaoSetup(**self.options)
        if space.shape != (setup.form.size,):
            raise InputError(
                "A scorer reads Macao's plain features, with no history and no wrapper's changes."
            )
        if not isinstance(net_arch, list | tuple) or len(net_arch) != 2:
            raise InputError("A scorer's net_arch is two widths: for the position and for each action.")
        self._heads_arguments = setup, net_arch[0], net_arch[1]
        keywords.setdefault("optimizer_kwargs", {})  # torch's own epsilon for Adam, and not SB3's
        super().__init__(space, *arguments, **keywords)

    def agent(self, flags: frozenset[str] = frozenset()) -> ScorerAgent:
        return ScorerAgent(self.mlp_extractor.setup, self.mlp_extractor.scorer.weights(), flags)

    def _build(self, lr_schedule: Any) -> None:
        self.mlp_extractor: Any = _Heads(*self._heads_arguments)
        self.action_net = torch.nn.Identity()
        self.value_net = torch.nn.Linear(CRITIC_OUTPUTS, 1)
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)  # type: ignore[call-arg]
