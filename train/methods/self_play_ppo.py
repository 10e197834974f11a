"""Macao self-play with Stable-Baselines3's MaskablePPO, against past snapshots and fixed bots."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.loading import load_for_setup
from cardpit.agents.macao.scorer import ScorerAgent
from cardpit.agents.players import seated
from cardpit.agents.stored import Weights
from cardpit.core.macao.setup import MacaoSetup
from cardpit.envs.batch import Batch
from cardpit.support.settings import ANY_CASE, AS_LIST, Whole
from cardpit.train.learner import MacaoSettings, MethodSettings, Report, Share, Width
from cardpit.train.methods.ppo import MaskablePpoLearner, PpoSettings
from cardpit.train.methods.scorer_policy import ScorerPolicy
from cardpit.train.methods.training_tables import TrainingTables
from cardpit.train.torch_state import under


class SelfPlayPpoSettings(PpoSettings, MacaoSettings):
    names_agents: ClassVar[tuple[str, ...]] = ("rated_against", "bots")

    bots: Annotated[list[str], AS_LIST] = ["heuristic"]  # noqa: RUF012
    """Fixed opponents: bots' names or agent files."""
    bot_share: Share = 0.5
    """The share of the tables at which they play. Snapshots of the learner have the rest."""
    pool_size: Annotated[Whole, Field(ge=1, le=64)] = 3
    """How many of the latest snapshots play. One is taken after each stage."""
    skip_forced_moves: bool = True
    """Make the learner's only legal move for it, so that every step that it learns from is a choice."""
    step_cost: Share = 0.001
    """Taken from the reward at each step. With a truncated game worse than lost, stalling never pays."""
    shaping: Share = 0.03
    """Potential-based shaping: a reward for each card that the learner sheds or a rival takes."""
    net_arch: Annotated[list[Width], AS_LIST, Field(min_length=2, max_length=2)] = [128, 64]  # noqa: RUF012
    """The scorer's hidden units: for the position, and for each action."""
    activation: Annotated[Literal["relu"], ANY_CASE] = "relu"
    """The scorer always uses "relu"."""


class SelfPlayPpoLearner(MaskablePpoLearner):
    games: ClassVar[tuple[str, ...]] = ("macao",)
    settings_class: ClassVar[type[MethodSettings]] = SelfPlayPpoSettings
    setup: MacaoSetup

    def __init__(self, setup: MacaoSetup, settings: SelfPlayPpoSettings, seed: int) -> None:
        self.bots = [load_for_setup(name, setup) for name in settings.bots]
        self.tables = TrainingTables(
            setup, settings.num_envs, settings.skip_forced_moves, settings.step_cost, settings.shaping
        )
        super().__init__(setup, settings, seed)
        self.pool: list[ScorerAgent] = []

    def make_batch(self) -> Batch:
        return self.tables

    def make_model(self, **shared: Any) -> Any:
        policy_kwargs = {"net_arch": self.settings.net_arch, "setup": self.setup}
        return super().make_model(**shared | {"policy": ScorerPolicy, "policy_kwargs": policy_kwargs})

    def agent(self) -> ScorerAgent:
        return ScorerAgent(self.setup, self.model.policy.mlp_extractor.scorer.weights())

    def train_stage(self, stage: int, report: Report) -> dict[str, float]:
        # An untrained network draws all the time, so the bots have every table in the first stage.
        snapshots: list[BatchAgent] = [*self.pool] or self.bots or [self.agent()]
        at_bots = round(self.settings.bot_share * self.settings.num_envs) if self.bots else 0
        numbers = np.arange(self.settings.num_envs)
        rivals = np.where(
            numbers < at_bots, numbers % max(len(self.bots), 1), len(self.bots) + numbers % len(snapshots)
        )
        self.tables.seat_rivals([seated(agent) for agent in (*self.bots, *snapshots)], rivals)
        self.tables.games = self.tables.truncated_games = 0
        metrics = super().train_stage(stage, report)
        metrics["truncated_share"] = self.tables.truncated_games / max(self.tables.games, 1)
        self.pool = [*self.pool, self.agent()][-self.settings.pool_size :]
        return metrics

    def state(self) -> Weights:
        pool = {
            f"pool/{number}/{name}": array
            for number, agent in enumerate(self.pool)
            for name, array in agent.weights.items()
        }
        return super().state() | pool

    def restore(self, state: Weights) -> None:
        super().restore(state)
        snapshots = (under(f"pool/{number}", state) for number in range(self.settings.pool_size))
        self.pool = [ScorerAgent(self.setup, weights) for weights in snapshots if weights]
