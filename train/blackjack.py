"""Train a blackjack agent with Stable-Baselines3's PPO, and grade it against the best possible play.

Copy this file anywhere and change it. It needs only cardpit with its `train` extra.
"""

import argparse
import shlex
import time
from pathlib import Path

import gymnasium
import torch
from stable_baselines3 import PPO

from cardpit.evaluate import grade
from cardpit.train import SB3VecEnv, export_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2_500_000, help="how many moves to learn from")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same agent")
    parser.add_argument("--out", type=Path, help="a new folder for the agent")
    options = parser.parse_args()
    out = options.out or Path("runs", time.strftime("blackjack-%Y%m%d-%H%M%S"))
    if options.steps < 1 or options.seed < 0:
        parser.error("--steps must be 1 or more, and --seed 0 or more.")
    if out.is_file() or any(out.glob("*")):
        parser.error(f"{out} is in use. Name another folder with --out.")
    out.mkdir(parents=True, exist_ok=True)

    # The result of one round is mostly luck, so PPO needs many rounds for each update.
    envs = SB3VecEnv(gymnasium.make_vec("SixDeckBlackjack-v0", num_envs=1024))

    torch.set_num_threads(1)  # a network this small is no faster on more
    model = PPO(
        "MlpPolicy",
        envs,
        n_steps=32,
        batch_size=2048,
        n_epochs=1,
        gamma=1,  # a round's result counts the same however many moves it took
        learning_rate=lambda remaining: 0.003 * max(remaining, 0),  # small last steps settle the close calls
        ent_coef=0.03,
        policy_kwargs={"net_arch": [64, 32], "activation_fn": torch.nn.ReLU},
        seed=options.seed,
        device="cpu",
    )
    model.learn(options.steps, progress_bar=True)

    # Regret is what the agent loses to the best possible play. It is computed exactly, and not sampled.
    print(f"Regret: {grade(model).regret:.5f} bets a round.")

    model.save(out / "model.zip")  # for PPO.load, to train it further
    export_model(model, agent := out / "agent.safetensors")  # for cardpit's commands
    print(f"See its chart:  cardpit evaluate blackjack --agent {shlex.quote(str(agent))}")
    print(f"Play with it:   cardpit play blackjack --opponents {shlex.quote(str(agent))}")


if __name__ == "__main__":
    main()
