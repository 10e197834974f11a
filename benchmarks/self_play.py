"""Exact exploitability on Leduc poker at equal CPU time: `self-play`, MaskablePPO self-play and NFSP.

The recipe `self-play` runs with its own settings, on one thread, and the other two then get as much CPU time.
Only training is timed. NFSP is OpenSpiel's, with the settings of its example `nfsp_leduc_pytorch.py`.
"""

import argparse
import statistics
import time
from typing import Any, NamedTuple

import numpy as np
import torch
from timing import machine, print_header, print_row

from cardpit.evaluate import exploitability
from cardpit.train.recipe import load_recipe

TRIAL_STEPS = 100_000


class Outcome(NamedTuple):
    seconds: float
    decisions: int
    exploitability: float


def by_recipe(name: str, seed: int, steps: int | None) -> Outcome:
    recipe = load_recipe(name, {"game": "leduc"} | ({"steps": steps} if steps else {}))
    learner, decisions = recipe.learner(recipe.setup, recipe.settings, seed), []
    began = time.process_time()
    for stage in range(recipe.settings.stages):
        learner.train_stage(stage, decisions.append)
    return Outcome(time.process_time() - began, sum(decisions), exploitability(learner.agent()).mean)


def maskable_ppo(seed: int, seconds: float) -> Outcome:
    """Its schedules need the number of steps in advance, so a short trial finds its speed."""
    trial = by_recipe("self-play-ppo", seed, TRIAL_STEPS)
    return by_recipe("self-play-ppo", seed, round(seconds * trial.decisions / trial.seconds))


def nfsp(seed: int, seconds: float) -> Outcome:
    from open_spiel.python import policy, rl_environment
    from open_spiel.python.algorithms import exploitability as exact
    from open_spiel.python.pytorch.nfsp import MODE, NFSP

    env = rl_environment.Environment("leduc_poker")
    env.seed(seed)
    sizes = env.observation_spec()["info_state"][0], env.action_spec()["num_actions"], [128]
    settings: dict[str, Any] = {
        "reservoir_buffer_capacity": 2_000_000,
        "anticipatory_param": 0.1,
        "replay_buffer_capacity": 200_000,
        "update_target_network_every": 19_200,
        "epsilon_start": 0.06,
        "epsilon_end": 0.001,
        "epsilon_decay_duration": 20_000_000,
    }
    agents = [NFSP(seat, *sizes, seed=10 * seed + 5 * seat, **settings) for seat in range(2)]
    began, decisions = time.process_time(), 0
    while (spent := time.process_time() - began) < seconds:
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.observations["current_player"]].step(step).action])
            decisions += 1
        for agent in agents:
            agent.step(step)

    average = policy.TabularPolicy(env.game)
    for state, probabilities in zip(average.states, average.action_probability_array, strict=True):
        seen = {
            "info_state": [state.information_state_tensor()] * 2,
            "legal_actions": [state.legal_actions()] * 2,
        }
        with (agent := agents[state.current_player()]).temp_mode_as(MODE.AVERAGE_POLICY):
            probabilities[:] = agent.step(rl_environment.TimeStep(seen, None, None, None), True).probs
        probabilities /= probabilities.sum()
    return Outcome(spent, decisions, exact.exploitability(env.game, average))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, help="for `self-play`, in the place of its recipe's")
    given = parser.parse_args()
    torch.set_num_threads(1)
    by_recipe("self-play", 0, 100), by_recipe("self-play-ppo", 0, 100)  # compiles

    print(machine())
    print_header("learner", "CPU seconds", "decisions", "exploitability: median (range)")
    ours = [by_recipe("self-play", seed, given.steps) for seed in range(given.seeds)]
    report("`self-play`", ours)
    for name, learn in {"MaskablePPO (`self-play-ppo`)": maskable_ppo, "OpenSpiel's NFSP": nfsp}.items():
        report(name, [learn(seed, outcome.seconds) for seed, outcome in enumerate(ours)])
    print_row("uniform play", "", "", f"{exploitability('random', 'leduc').mean:.3f}")


def report(name: str, outcomes: list[Outcome]) -> None:
    seconds, decisions, found = np.transpose(outcomes)
    spread = f"{statistics.median(found):.3f} ({found.min():.3f} to {found.max():.3f})"
    print_row(name, f"{seconds.mean():.0f}", f"{decisions.mean():,.0f}", spread)


if __name__ == "__main__":
    main()
