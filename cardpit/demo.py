"""`make demo`: train a blackjack agent, and set it beside random play and the best chart."""

import itertools
import sys
from pathlib import Path

from cardpit.cli.common import run_app
from cardpit.evaluate import evaluate_blackjack, grade
from cardpit.support.display import progress_bar
from cardpit.train.run_folders.run import train

RECIPE = "blackjack-ppo"
ROUNDS = 2_000_000


def main() -> None:
    out = next(path for number in itertools.count(1) if not (path := Path("runs", f"demo-{number}")).exists())
    print(f"Training PPO on SixDeckBlackjack-v0 into {out}", flush=True)
    with progress_bar("Starting", total=1) as update:
        run = train(
            RECIPE,
            out,
            progress=lambda share, rating: update(completed=share, description=f"Regret {rating.value:.5f}"),
        )
    print(f"Trained in {run.seconds:.0f} s. Bets won a round, over {ROUNDS:,} rounds and exactly:\n")
    print(f"{'':9}{'mean':>9}{'95% interval':>22}{'exact':>10}{'regret':>9}")
    for name, agent in (("random", "random"), ("trained", run.agent), ("basic", "basic")):
        played, graded = evaluate_blackjack(agent, rounds=ROUNDS), grade(agent)
        interval = f"{played.ci95[0]:+.4f} to {played.ci95[1]:+.4f}"
        print(f"{name:9}{played.mean:+9.4f}{interval:>22}{graded.ev:+10.5f}{graded.regret:9.5f}", flush=True)
    command = Path(sys.executable).with_name("cardpit")
    command = command.relative_to(Path.cwd()) if command.is_relative_to(Path.cwd()) else command
    print(f"\nbasic is the best chart; regret is the gap to best play, {graded.best_ev:+.5f}.")
    print(f"Play beside your agent:  {command} play blackjack --opponents {run.agent}")
    print(f"See its mistakes:        {command} evaluate blackjack --agent {run.agent}")
    print(f"Play Macao:              {command} play macao")


if __name__ == "__main__":
    run_app(main)
