"""Macao's self-play with MaskablePPO: the action scorer as its policy, and rewards against stalling."""

from typing import Annotated, Any, ClassVar, Literal, cast

from pydantic import Field

from cardpit.agents.macao.scorer import ScorerAgent
from cardpit.support.settings import ANY_CASE, AS_LIST
from cardpit.train.learner import MethodSettings, Share, Width
from cardpit.train.macao_learners.scorer_policy import scorer_policy
from cardpit.train.self_play.ppo_learner import SelfPlayPpoLearner, SelfPlayPpoSettings


class MacaoPpoSettings(SelfPlayPpoSettings):
    rated_against: str = "heuristic"
    """The bot that the agent meets after each stage, for the learning curve. It learns nothing from that."""
    bots: Annotated[list[str], AS_LIST] = ["heuristic"]  # noqa: RUF012
    """Fixed opponents: bots' names or agent files."""
    step_cost: Share = 0.001
    """A cost that is taken from the reward at each step, so that a long game is worse than a short one."""
    shaping: Share = 0.03
    """The weight of potential-based shaping. In Macao it is the reward for each card shed or given."""
    unfinished_loses: bool = True
    """A game that reaches the step limit ends as a loss, so that stalling never pays."""
    net_arch: Annotated[list[Width], AS_LIST, Field(min_length=2, max_length=2)] = [128, 64]  # noqa: RUF012
    """The scorer's hidden units: for the position, and for each action."""
    activation: Annotated[Literal["relu"], ANY_CASE] = "relu"
    """The scorer always uses "relu"."""


class MacaoPpoLearner(SelfPlayPpoLearner):
    settings_class: ClassVar[type[MethodSettings]] = MacaoPpoSettings

    def make_model(self, **shared: Any) -> Any:
        own = {"policy": scorer_policy(self.setup), "policy_kwargs": {"net_arch": self.settings.net_arch}}
        return super().make_model(**shared | own)

    def agent(self) -> ScorerAgent:
        return cast(ScorerAgent, self.model.policy.agent())
