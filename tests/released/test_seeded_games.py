"""Digests of seeded games as release 65d043b played them, through public names alone.

A seed must deal the same cards and a versioned bot make the same moves, so never regenerate a digest.
A new id, preset or bot gets a new entry in digests.json.
"""

import functools
import hashlib
import json
import random
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest

from cardpit import load_agent
from cardpit.evaluate import evaluate_blackjack, evaluate_macao, tournament

DIGESTS = json.loads(Path(__file__).with_name("digests.json").read_text())
BLACKJACK_IDS = [
    "SixDeckBlackjack-v0",
    "SixDeckBlackjackBetting-v0",
    "SingleDeckBlackjack-v0",
    "CasinoBlackjack-v0",
]
BLACKJACK_PRESETS = ["six-deck", "single-deck", "casino", "sutton-barto"]
BLACKJACK_BOTS = ["random", "dealer", "basic", "optimal", "hi-lo", "counter-v0"]
MACAO_BOTS = ["random", "greedy", "heuristic", "search:12", "champion-v0"]
MACAO_RULES = {
    "basic": {"rules": "basic"},
    "polish": {"rules": "polish"},
    "places": {"rules": "polish", "play_for_places": True, "voluntary_draw": False},
}
SEED = 2024


def digest(played):
    total = hashlib.sha256()
    for values in played:
        for value in values:
            total.update(np.asarray(value, "<f8").tobytes())
    return total.hexdigest()[:16]


def careless(chooser, mask):
    """A legal action, but one time in ten any action at all."""
    choices = np.flatnonzero(mask) if chooser.random() > 0.1 else range(len(mask))
    return int(choices[int(chooser.random() * len(choices))])


def one_table(env_id, bot=None, steps=300, **options):
    env, chooser = gymnasium.make(env_id, **options), random.Random(SEED)
    act = load_agent(bot, env, SEED).act if bot else lambda _, mask: careless(chooser, mask)
    observation, info = env.reset(seed=SEED)
    for _ in range(steps):
        action = act(observation, info["action_mask"])
        yield observation, info["action_mask"], action
        observation, reward, terminated, truncated, info = env.step(action)
        yield observation, info["action_mask"], reward, terminated, truncated, info["illegal_action"]
        if terminated or truncated:
            observation, info = env.reset()


def many_tables(env_id, only_draws=False, **options):
    envs, chooser = gymnasium.make_vec(env_id, 8, **options), random.Random(SEED)
    observations, info = envs.reset(seed=SEED)
    yield (observations,)
    for _ in range(100):
        actions = [52 if only_draws else careless(chooser, mask) for mask in info["action_mask"]]
        *step, info = envs.step(np.array(actions))
        yield *step, info["action_mask"], info["illegal_action"]


def every_seat(bot=None, steps=400, **options):
    env = pettingzoo.make("aec", "cardpit/macao-v0", on_illegal="fallback", max_steps=220, **options)
    chooser = random.Random(SEED)
    act = load_agent(bot, env, SEED).act if bot else lambda _, mask: careless(chooser, mask)
    env.reset(seed=SEED)
    for _ in range(steps):
        seen, reward, terminated, truncated, _ = env.last()
        yield env.possible_agents.index(env.agent_selection), env.state(), seen["action_mask"]
        yield reward, terminated, truncated
        env.step(None if terminated or truncated else act(seen["observation"], seen["action_mask"]))
        if not env.agents:
            env.reset()


def simulated(bot):
    played = evaluate_blackjack(bot, "casino", betting=True, rounds=4000, seed=SEED)
    yield played.rounds, round(played.mean, 9), round(played.standard_deviation, 6)


def matched(bot, opponents, **options):
    match = evaluate_macao(bot, opponents, games=60, seed=SEED, max_steps=300, **options)
    yield match.mean, match.mean_steps, match.unfinished, match.illegal_moves


def round_robin():
    result = tournament(["greedy", "heuristic", "champion-v0"], num_players=3, games=30, seed=SEED)
    return (list(rates.values()) for rates in result.win_rates.values())


def cases():
    case = functools.partial
    for env_id in [*BLACKJACK_IDS, "Macao-v0"]:
        yield env_id, case(one_table, env_id)
        for mode in ("NextStep", "SameStep"):
            yield f"{env_id} batched {mode}", case(many_tables, env_id, autoreset_mode=mode)
    for rules in BLACKJACK_PRESETS:
        for form in ("features", "tuple"):
            for betting in ({}, {"betting": True, "max_rounds": 30}):
                options = {"rules": rules, "observation": form, **betting}
                name = f"{rules} {form}{' betting' * bool(betting)}"
                yield name, case(one_table, "SixDeckBlackjack-v0", **options)
                yield f"{name} batched", case(many_tables, "SixDeckBlackjack-v0", **options)
    for bot in BLACKJACK_BOTS:
        yield f"blackjack {bot}", case(one_table, "CasinoBlackjack-v0", bot, steps=600, betting=True)
        yield f"blackjack {bot} simulated", case(simulated, bot)
    for name, rules in MACAO_RULES.items():
        for players in (2, 3, 4):
            yield f"macao {name} {players}", case(every_seat, num_players=players, **rules)
        for bot, players in zip(MACAO_BOTS * 2, [2] * 5 + [3, 4, 3, 4, 4], strict=True):
            table = {"opponents": [bot] * (players - 1), **rules}
            yield f"macao {name} {players} {bot}", case(every_seat, bot, num_players=players, **rules)
            yield f"macao {name} {players} against {bot}", case(many_tables, "Macao-v0", **table)
            yield f"macao {name} {players} {bot} in a match", case(matched, "heuristic", **table)
    for bot in MACAO_BOTS:  # a hand of half the deck meets every cap in the observation
        yield f"macao hoarding against {bot}", case(many_tables, "Macao-v0", True, opponents=[bot])
    yield (
        "macao mixed seats",
        case(many_tables, "Macao-v0", opponents=["greedy", "champion-v0", "greedy"], seat=2),
    )
    yield "macao mixed match", case(matched, "champion-v0", ["greedy", "random", "search:12"])
    yield "macao tournament", round_robin


CASES = dict(cases())


@pytest.mark.parametrize("name", DIGESTS)
def test_a_seed_plays_the_same_games_as_in_the_release(name):
    assert digest(CASES[name]()) == DIGESTS[name]


def test_every_case_has_its_digest():
    assert CASES.keys() == DIGESTS.keys()
