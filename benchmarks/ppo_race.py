"""Seconds for the recipe `blackjack-ppo` to reach a regret of 0.001, here and on `Blackjack-v1`."""

import math
import time
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.env_util import make_vec_env

import cardpit
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.evaluate import grade
from cardpit.train.recipe import load_recipe
from cardpit.train.sb3.ppo import PpoLearner

TARGET = 0.001


class OnBlackjackV1(PpoLearner):
    """The same settings and schedules.

    `Blackjack-v1` has the rules of `sutton-barto`, and is graded under them.
    """

    def make_model(self, **shared: Any) -> Any:
        wrapper = gymnasium.wrappers.FlattenObservation
        self.env = make_vec_env(lambda: wrapper(gymnasium.make("Blackjack-v1")), self.settings.num_envs)
        return super().make_model(**shared | {"env": self.env})

    def stage_seed(self, stage: int) -> int:
        return super().stage_seed(stage) % 2**32

    def agent(self) -> Any:
        return cardpit.load_agent(self.model.policy, BlackjackSetup("sutton-barto", observation="tuple"))


def seconds_to_target(on_peer: bool, seed: int) -> float:
    """Training time alone. The policy is graded after every update."""
    recipe = load_recipe("blackjack-ppo")
    learner = (OnBlackjackV1 if on_peer else PpoLearner)(recipe.setup, recipe.settings, seed)
    learner.env.reset(), learner.env.step(np.zeros(learner.env.num_envs, int))  # compiles
    schedule, began, grading = learner.before_rollout, time.perf_counter(), 0.0

    def check() -> None:
        nonlocal grading
        schedule()
        paused = time.perf_counter()
        if grade(learner.agent()).regret <= TARGET:
            raise StopIteration(paused - began - grading)
        grading += time.perf_counter() - paused

    learner.before_rollout = check
    try:
        for stage in range(recipe.settings.stages):
            learner.train_stage(stage, lambda _: None)
    except StopIteration as reached:
        return reached.value
    return math.inf
