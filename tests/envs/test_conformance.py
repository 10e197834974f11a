"""The checkers of Gymnasium and PettingZoo, and their stock wrappers."""

import functools
import itertools

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.utils import wrappers
from tables import BLACKJACK_IDS, GYMNASIUM_IDS

from cardpit import configs
from cardpit.envs import macao_v0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        *((env_id, {}) for env_id in GYMNASIUM_IDS),
        *((env_id, {"observation": "tuple"}) for env_id in BLACKJACK_IDS),
        ("SixDeckBlackjack-v0", {"rules": "sutton-barto"}),
        ("CasinoBlackjack-v0", {"betting": True, "observation": "tuple", "resplit_aces": True}),
        ("Macao-v0", {"opponents": ["random", "greedy", "greedy"], "rules": "polish"}),
        ("Macao-v0", {"opponents": ["heuristic"] * 2, "rules": "mau-mau"}),
        ("Macao-v0", {"rules": "tiny"}),
    ],
)
def test_gymnasium_checker(env_id, options):
    env = gymnasium.make(env_id, **options)
    check_env(env)
    assert env is env.unwrapped


@pytest.mark.filterwarnings("ignore::UserWarning")  # of dict observations, and of its own made-up option
@pytest.mark.parametrize(
    ("players", "rules"),
    [
        *itertools.product([2, 3, 4], [{"rules": "basic"}, {"rules": "polish", "play_for_places": True}]),
        *((2, {"rules": name}) for name in configs.bundled("macao") if name != "basic"),
        *((4, {"rules": name}) for name in ("mau-mau", "prsi", "crazy-eights")),
        (3, {"rules": "mini", "play_for_places": True}),
    ],
)
def test_pettingzoo_checkers(players, rules, capsys):
    make = functools.partial(macao_v0.env, num_players=players, **rules)
    api_test(make(voluntary_draw=False), num_cycles=300)
    api_test(make(max_cycles=20), num_cycles=100)
    seed_test(make, num_cycles=50)
    render_test(make)
    check_state(make(on_illegal="fallback"), 20)  # it ignores masks
    assert capsys.readouterr().out.count("Passed API test") == 2


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_stock_wrappers(capsys):
    env = wrappers.TerminateIllegalWrapper(macao_v0.raw_env(num_players=3), illegal_reward=-1)
    api_test(wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env)), num_cycles=100)
    assert "Passed API test" in capsys.readouterr().out


@pytest.mark.parametrize("env_id", GYMNASIUM_IDS)
def test_gymnasiums_stock_wrappers(env_id):
    env = gymnasium.make(f"cardpit:{env_id}", disable_env_checker=False, max_episode_steps=5)
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.wrappers.OrderEnforcing(env))
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(env_id, num_envs=3))
    env.reset(seed=0), envs.reset(seed=0)
    while not any((step := env.step(0))[2:4]):
        assert envs.step(np.zeros(3, int))[0] in envs.observation_space
    assert step[4]["episode"]["l"] <= 5


def test_the_tuple_is_blackjack_v1s():
    ours, theirs = gymnasium.make("SixDeckBlackjack-v0", observation="tuple"), gymnasium.make("Blackjack-v1")
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.reset(options={"cards": ["AS", "AH", "6C", "9D"]})[0] == (17, 1, 1)


def test_max_cycles_is_that_many_steps_for_each_player():
    env = pettingzoo.make("aec", "cardpit/macao-v0", num_players=3, max_cycles=4)
    env.reset(seed=0)
    for _ in range(12):
        assert not any(env.truncations.values())
        env.step(52)
    assert all(env.truncations.values())
    assert set(env.rewards.values()) == {0}
