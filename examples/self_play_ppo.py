"""PPO in plain torch on every seat of Macao, with a central critic: `python examples/self_play_ppo.py`.

One actor plays all the seats, each from its own observation. The critic, which never plays, sees every
seat's at once and values the position for each of them.
"""

import argparse
import time

import torch
from torch import nn

import cardpit
from cardpit.evaluate import evaluate_macao

GAMES, HORIZON, BATCH = 512, 32, 2048
LEARNING_RATE, DISCOUNT, GAE_LAMBDA, CLIP, ENTROPY_BONUS = 2e-3, 0.995, 0.8, 0.2, 0.02
DRAW = 52

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--updates", type=int, default=300, help=f"each learns from {GAMES * HORIZON:,} moves")
parser.add_argument("--players", type=int, default=2)
parser.add_argument("--test-games", type=int, default=2000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
began = time.monotonic()

torch.manual_seed(args.seed)
games = cardpit.make_games("macao", GAMES, num_players=args.players, max_steps=300)


def network(inputs, outputs):
    return nn.Sequential(
        nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, outputs)
    )


actor = network(games.observation_space.shape[0], games.action_space.n)
critic = network(games.state_space.shape[0], games.num_players)
with torch.no_grad():
    actor[-1].bias[DRAW] = -3  # players who draw at random seldom finish a game, and so learn nothing
optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], LEARNING_RATE)


def policy(observations, masks):
    logits = actor(observations).masked_fill(masks == 0, -1e9)
    return torch.distributions.Categorical(logits=logits, validate_args=False)


turn = games.reset(seed=args.seed)
for update in range(args.updates):
    # Play: a move in every game, HORIZON times.
    played = []
    with torch.no_grad():
        for _ in range(HORIZON):
            seen = [
                torch.from_numpy(each)
                for each in (turn.observation, turn.action_mask, games.state(), turn.player)
            ]
            choices = policy(*seen[:2])
            actions = choices.sample()
            turn = games.step(actions.numpy())
            ended = torch.from_numpy(turn.terminated | turn.truncated)  # a game cut short counts as a tie
            played.append(
                (*seen, actions, choices.log_prob(actions), torch.from_numpy(turn.rewards).float(), ended)
            )
        observations, masks, states, movers, actions, log_probs, rewards, ended = map(
            torch.stack, zip(*played, strict=True)
        )

        # Generalised advantage estimates, for every seat along the same game.
        values = torch.cat([critic(states), critic(torch.from_numpy(games.state()))[None]])
        advantages, later = torch.zeros_like(rewards), 0
        for step in reversed(range(HORIZON)):
            goes_on = DISCOUNT * ~ended[step, :, None]
            later = rewards[step] + goes_on * (values[step + 1] + GAE_LAMBDA * later) - values[step]
            advantages[step] = later
        returns = advantages + values[:-1]
        advantages = advantages.gather(2, movers[..., None])[..., 0]  # a move is judged for its own seat
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

    # Learn: one pass over those moves.
    remaining = 1 - update / args.updates
    optimiser.param_groups[0]["lr"] = LEARNING_RATE * remaining
    for batch in torch.randperm(HORIZON * GAMES).split(BATCH):
        at = batch // GAMES, batch % GAMES
        choices = policy(observations[at], masks[at])
        ratio = (choices.log_prob(actions[at]) - log_probs[at]).exp()
        gain = torch.min(ratio * advantages[at], ratio.clamp(1 - CLIP, 1 + CLIP) * advantages[at]).mean()
        entropy, error = choices.entropy().mean(), (critic(states[at]) - returns[at]).square().mean()
        optimiser.zero_grad()
        (error - gain - ENTROPY_BONUS * remaining * entropy).backward()
        optimiser.step()
    if update % 20 == 0:
        print(f"update {update}: entropy {entropy.item():.2f}, critic's error {error.item():.3f}", flush=True)


@torch.no_grad()
def best_move(observation, action_mask):
    return int(policy(torch.from_numpy(observation), torch.from_numpy(action_mask)).mode)


opponents = ["greedy"] * (args.players - 1)
match = evaluate_macao(best_move, opponents, games=args.test_games, max_steps=300, seed=args.seed + 1)
print(f"Wins {match.mean:.1%} against greedy (95%: {match.ci95[0]:.1%} to {match.ci95[1]:.1%})", end=", ")
print(f"after {time.monotonic() - began:.0f} s.")
