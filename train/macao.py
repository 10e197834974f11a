"""Train a Macao agent with Stable-Baselines3's MaskablePPO, and measure how often it beats the bot `greedy`.

Copy this file anywhere and change it. It needs only cardpit with its `train` extra.
"""

import argparse
import shlex
import time
from pathlib import Path

import gymnasium
import torch
from sb3_contrib import MaskablePPO

from cardpit.evaluate import evaluate_game
from cardpit.train import SB3VecEnv, export_model, scorer_policy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=3_000_000, help="how many moves to learn from")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same agent")
    parser.add_argument("--out", type=Path, help="a new folder for the agent")
    options = parser.parse_args()
    out = options.out or Path("runs", time.strftime("macao-%Y%m%d-%H%M%S"))
    if options.steps < 1 or options.seed < 0:
        parser.error("--steps must be 1 or more, and --seed 0 or more.")
    if out.is_file() or any(out.glob("*")):
        parser.error(f"{out} is in use. Name another folder with --out.")
    out.mkdir(parents=True, exist_ok=True)

    # An untrained agent almost never wins, so it learns nothing from the game's own reward alone.
    tables = gymnasium.make_vec(
        "Macao-v0",
        num_envs=1024,
        opponents=["greedy"],
        shaping=0.03,  # a reward for each card that the agent sheds or makes its opponent take
        step_cost=0.001,  # so that a long game is worse than a short one
        unfinished_loses=True,  # or the agent learns to stall until the step limit
        skip_forced_moves=True,
    )

    torch.set_num_threads(1)  # a network this small is no faster on more
    model = MaskablePPO(
        # One small network scores each legal card. "MlpPolicy" works too, but must learn every card apart.
        scorer_policy(tables),
        SB3VecEnv(tables),
        n_steps=32,
        batch_size=1024,
        n_epochs=1,
        gamma=1,
        gae_lambda=0.8,
        learning_rate=lambda remaining: 0.003 * max(remaining, 0),
        ent_coef=0.03,
        policy_kwargs={"net_arch": [96, 48]},
        seed=options.seed,
        device="cpu",
    )
    model.learn(options.steps, progress_bar=True)

    # An evaluation goes by the game's real result, and leaves the training aids out.
    result = evaluate_game(model, ["greedy"], games=4000)
    print(f"It wins {result.mean:.1%} of its games against greedy.")

    model.save(out / "model.zip")  # for MaskablePPO.load, to train it further
    export_model(model, agent := out / "agent.safetensors")  # for cardpit's commands
    print(f"Play against it:  cardpit play macao --opponents {shlex.quote(str(agent))}")


if __name__ == "__main__":
    main()
