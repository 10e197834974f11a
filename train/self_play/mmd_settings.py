"""The settings of the method `self-play-mmd`."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from cardpit.support.compiled.threads import MAX_THREADS
from cardpit.support.settings import AS_LIST, Real, Whole
from cardpit.train.learner import MAX_DEPTH, MatchSettings, Share, Width

_Widths = Annotated[list[Width], AS_LIST, Field(min_length=1, max_length=MAX_DEPTH)]


class MmdSettings(MatchSettings):
    names_agents: ClassVar[tuple[str, ...]] = ("rated_against", "bots")

    rated_against: str = "random"
    """The bot that the agent meets after each stage, for the learning curve. It learns nothing from that."""
    net_arch: _Widths = [128, 128]  # noqa: RUF012
    """The widths of the hidden layers, of the policy and of the critic. Macao's scorer has two."""
    rollout: Annotated[Whole, Field(ge=64, le=1 << 20)] = 8192
    """About how many decisions are gathered for an update. A short run takes fewer, to make 200 updates."""
    minibatches: Annotated[Whole, Field(ge=1, le=1024)] = 4
    """The number of the policy's gradient steps in an update."""
    learning_rate: Share = 0.002
    """The policy's learning rate. It falls to a twentieth, and so do `step_size` and `magnet_rate`."""
    step_size: Annotated[Real, Field(gt=0, le=100)] = 1
    """The step of mirror descent: how far a logit moves for an advantage of one standard deviation."""
    kl_coef: Share = 0.2
    """The strength of the magnet's pull, in standard deviations of the advantages."""
    magnet_rate: Annotated[Real, Field(gt=0, le=1)] = 0.03
    """The share of the way to the policy that the magnet moves in an update."""
    ent_coef: Share = 0.03
    """The entropy bonus at the start, in standard deviations of the advantages."""
    final_ent_coef: Share = 0.005
    """The entropy bonus at the end of training. It moves there from `ent_coef` in a straight line."""
    floor: Annotated[Real, Field(gt=0, le=1)] = 0.1
    """At the start, an action is pulled up if its probability is below this share of uniform play's."""
    final_floor: Annotated[Real, Field(gt=0, le=1)] = 0.004
    """The value of `floor` at the end of training. It moves there by a constant factor."""
    explore: Annotated[Real, Field(gt=0, le=100)] = 1
    """The mean number of random moves that the learning seat makes in a game, up to half of its moves."""
    gae_lambda: Share = 0.7
    """The lambda of generalised advantage estimation. At 0 only the critic's next value counts."""
    samples: bool = True
    """The agent draws every move from its probabilities. Otherwise it takes its most likely one."""
    bots: Annotated[list[str], AS_LIST] = []  # noqa: RUF012
    """Sparring partners: bots' names, agent files, or functions."""
    bot_share: Share = 0.5
    """The share of the tables at which one of `bots`, if there are any, has all the other seats."""
    threads: Annotated[Whole, Field(ge=1, le=MAX_THREADS)] = 1
    """The number of torch's threads."""

    @model_validator(mode="after")
    def _is_stable(self) -> Self:
        if self.step_size * (self.kl_coef + max(self.ent_coef, self.final_ent_coef)) > 1:
            raise ValueError("step_size times the sum of kl_coef and the entropy bonus must be at most 1.")
        return self
