"""A little of everything, for an environment that has no test tools. Run it in an empty folder."""

import json
import subprocess
import sys

import gymnasium
import pettingzoo

import cardpit


def command(line, typed="", code=0):
    done = subprocess.run(
        [sys.executable, "-m", "cardpit", *line.split()], input=typed, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
    return done.stderr if code else done.stdout


def base_install():
    assert cardpit.__version__ in command("--version")
    assert "--opponents" in command("play macao --help")
    for mistake in ("evaluate macao", "evaluate macao --agent greedy --games many", "solve --set decks=9"):
        assert "Error" in command(mistake, code=2)
    assert "Final score" in command("play blackjack --seed 3", "1\n10\n2\n")
    command("train blackjack-q-learning --out seeds --seeds 2 --workers 2 --set steps=50000")
    assert json.loads(command("evaluate blackjack --agent seeds/seed-1 --rounds 999 --json"))["regret"] < 0.05
    assert "Win rate" in command("evaluate macao --agent champion --games 20")
    assert gymnasium.make_vec("CasinoBlackjack-v0", 4).reset(seed=0)[0].shape == (4, 97)
    pettingzoo.make("aec", "cardpit/macao-v0").reset(seed=0)


def train_extra():
    from cardpit.evaluate import grade
    from cardpit.train import train

    short = {"steps": 2048, "stages": 1}
    for recipe in ("blackjack-ppo", "blackjack-dqn", "casino-ppo"):
        run = train(recipe, recipe, changes=short | {"num_envs": 32})
        assert run.rating.value == grade(run.agent).regret
    run = train("champion", "champion", changes=short | {"rollout": 1024, "rating_games": 8})
    assert run.agent.with_name("curve.png").exists()


if __name__ == "__main__":
    base_install()
    if "train" in sys.argv:
        train_extra()
    print("It all runs.")
