"""Information-set Monte Carlo tree search for Macao: `python examples/ismcts.py`.

The bot gets only its own observation. Each iteration deals the hidden cards afresh, and walks one tree
whose nodes are the public moves. This is the single-observer form of Cowling, Powley and Whitehouse (2012).
"""

import argparse
import math
import random
from collections import defaultdict

import pettingzoo

import cardpit
from cardpit.evaluate import evaluate_macao

EXPLORATION, ROLLOUTS_A_LEAF, LEAVES_AT_ONCE = 0.3, 32, 4

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--iterations", type=int, default=100, help="for each move")
parser.add_argument("--games", type=int, default=200)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

rules = pettingzoo.make("aec", "cardpit/macao-v0")  # never dealt: it only tells a State which game this is
rollouts, chooser = cardpit.Rollouts("greedy", rules), random.Random(args.seed)


class Node:
    """A move, as the seat that makes it values it."""

    def __init__(self):
        self.children = defaultdict(Node)  # by the seat to move and its action
        self.visits = self.offers = 0  # a move is legal in some deals only, so count when it was
        self.reward = 0.0

    def promise(self):
        if not self.visits:
            return math.inf
        return self.reward / self.visits + EXPLORATION * math.sqrt(math.log(self.offers) / self.visits)


def descend(root, state):
    """Make moves in `state`, down to one not yet tried. Returns them, each with the seat that made it."""
    node, path, is_known = root, [], True
    while is_known and not state.is_over:
        seat = state.player
        moves = {action: node.children[seat, action] for action in state.legal_actions()}
        for move in moves.values():
            move.offers += 1
        action = max(moves, key=lambda action: moves[action].promise())
        node, is_known = moves[action], moves[action].visits > 0
        node.visits += 1  # before its reward is in, so that the next descent looks elsewhere
        path.append((node, seat))
        state.apply(action)
    return path


def search(observation, action_mask):
    if action_mask.sum() == 1:
        return action_mask.argmax()
    root, position = Node(), cardpit.State.from_observation(observation, rules, seed=0)
    for _ in range(0, args.iterations, LEAVES_AT_ONCE):
        leaves = [position.resample(position.player, chooser.getrandbits(64)) for _ in range(LEAVES_AT_ONCE)]
        paths = [descend(root, leaf) for leaf in leaves]
        for path, rewards in zip(
            paths, rollouts.play(leaves, ROLLOUTS_A_LEAF, chooser.getrandbits(64)), strict=True
        ):
            for node, seat in path:
                node.reward += rewards[seat]
    return max(position.legal_actions(), key=lambda action: root.children[position.player, action].visits)


match = evaluate_macao(search, ["greedy"], games=args.games, seed=args.seed)
print(f"Wins {match.mean:.1%} against greedy (95%: {match.ci95[0]:.1%} to {match.ci95[1]:.1%}).")
