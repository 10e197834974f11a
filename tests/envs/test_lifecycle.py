"""Resets, endings, rewards and repeatability, for every Gymnasium id and the AEC environment."""

import copy
import pickle
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from tables import GYMNASIUM_IDS, Macao, eager_action, random_action

from cardpit import InputError
from cardpit.envs import macao_v0

every_id = pytest.mark.parametrize("env_id", GYMNASIUM_IDS)


def play_on(env, steps, seed=0):
    generator, trace = np.random.default_rng(seed), []
    for _ in range(steps):
        observation, reward, terminated, truncated, info = env.step(
            eager_action(generator, env.action_masks())
        )
        assert observation in env.observation_space
        trace.append((observation.tolist(), reward, terminated, truncated, info["action_mask"].tolist()))
        if terminated or truncated:
            env.reset()
    return trace


def started(env_id, seed=3, **options):
    env = gymnasium.make(env_id, **options)
    env.reset(seed=seed)
    return env


@every_id
def test_a_step_before_the_start_or_after_the_end_raises_and_changes_nothing(env_id):
    env, generator = gymnasium.make(env_id), np.random.default_rng(0)
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    while not any(env.step(eager_action(generator, env.action_masks()))[2:4]):
        pass
    before = env.batch.tables.tobytes()
    with pytest.raises(ResetNeeded, match="over"):
        env.step(0)
    assert env.batch.tables.tobytes() == before


@every_id
def test_returned_arrays_are_never_reused_or_read_back(env_id):
    env, twin, kept = started(env_id), started(env_id), []
    for step in range(20):
        action = int(np.flatnonzero(twin.action_masks())[0])
        observation, _, *ended, info = env.step(action)
        assert observation.tolist() == twin.step(action)[0].tolist()
        observation[:], info["action_mask"][:] = step, step
        kept += [(step, observation), (step, info["action_mask"])]
        if any(ended):
            env.reset(), twin.reset()
    assert all((array == step).all() for step, array in kept)


@every_id
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_plays_on_alike_and_apart(env_id, clone):
    env = started(env_id)
    play_on(env, 7)
    twin = clone(env)
    assert twin.batch.tables.dtype is env.batch.tables.dtype  # another would slow every step
    assert play_on(twin, 100) == play_on(env, 100)


@every_id
def test_a_game_depends_on_its_seed_and_on_nothing_global(env_id):
    expected = play_on(started(env_id), 60)
    env, neighbour = started(env_id, seed=9), started(env_id)
    play_on(env, 11)
    env.reset(seed=3)
    states = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    play_on(neighbour, 30)
    assert play_on(env, 60) == expected != play_on(started(env_id, seed=4), 60)
    assert states == (random.getstate(), np.random.get_state()[1].tolist())  # noqa: NPY002
    assert play_on(started(env_id, seed=None), 60) != play_on(started(env_id, seed=None), 60)


def test_a_new_process_plays_the_same_game():
    code = (
        "import gymnasium, cardpit\n"
        "for name in ('CasinoBlackjack-v0', 'Macao-v0'):\n"
        "    env = gymnasium.make(name); env.reset(seed=7); print(env.step(1)[0].tolist())"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == [
        str(started(name, 7).step(1)[0].tolist()) for name in ("CasinoBlackjack-v0", "Macao-v0")
    ]


@every_id
def test_rendering_changes_nothing(env_id, capsys):
    env = started(env_id, render_mode="ansi")
    before = env.batch.tables.tobytes()
    assert env.render() == env.render() != ""
    assert env.batch.tables.tobytes() == before
    assert play_on(started(env_id, render_mode="human"), 20) == play_on(env, 20)
    assert capsys.readouterr().out.count("\n\n") > 20


def test_the_text_of_each_game():
    env = gymnasium.make("CasinoBlackjack-v0", render_mode="ansi")
    env.reset(options={"cards": ["8S", "10H", "8C", "7D", "AS"]})
    env.step(3)
    assert env.render() == "Dealer: 10H ?? (10)\nHand 1: 8S AS (soft 19) <\nHand 2: 8C (8)"
    assert Macao("2S", "5C 6C 7C 8C 9C", top="9S").play("2S").env.render().splitlines() == [
        "Top card: 2S   Pending: war of 2   Stock: 41",
        "player_0: 4 cards",
        "player_1: 5 cards, to move",
        "Hand of player_1: 5C 6C 7C 8C 9C",
    ]


@pytest.mark.parametrize(
    "moves", [["KS", "draw"], ["4S", "draw"], ["JS", "draw", "request 5"], ["AS"], ["draw"]]
)
def test_nothing_pending_survives_a_macao_reset(moves):
    env, fresh = (
        Macao("KS 4S JS AS", "", top="9S", rules="polish").play(*moves).env,
        macao_v0.env(rules="polish"),
    )
    env.reset(seed=1), fresh.reset(seed=1)
    assert env.state().tolist() == fresh.state().tolist()


def test_an_aec_game_ends_with_a_last_turn_for_each_and_then_raises():
    env, generator = macao_v0.env(num_players=4, voluntary_draw=False), np.random.default_rng(0)
    with pytest.raises(ResetNeeded):
        env.step(52)
    env.reset(seed=0)
    while not any(env.terminations.values()):
        winner = env.agent_selection
        env.step(random_action(generator, env.observe(winner)["action_mask"]))
    with pytest.raises(InputError, match="must be None"):
        env.step(52)
    paid = {}
    for agent in env.agent_iter():
        paid[agent] = env.last()[1]
        env.step(None)
    assert paid == {agent: 1 if agent == winner else -1 / 3 for agent in env.possible_agents}
    with pytest.raises(ResetNeeded):
        env.step(None)


def test_an_aec_copy_plays_on_alike_and_state_holds_every_hand():
    env = Macao("2S", "3S", top="9S").play("2S").env
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    for twin in twins:
        twin.step(52)
    assert twins[0].state().tolist() == twins[1].state().tolist() == env.state().tolist()
    assert env.decode(env.state().reshape(2, -1))["hand"].sum(axis=1).tolist() == [4, 7]


# player_0 holds five spades to shed in a row; the others hold none, and draw none.
QUICK_WIN = [
    "5S",
    "5C",
    "5D",
    "6S",
    "6C",
    "6D",
    "7S",
    "7C",
    "7D",
    "8S",
    "8C",
    "8D",
    "10S",
    "10C",
    "10D",
    "9S",
]


@pytest.mark.parametrize(("seat", "reward"), [(0, 1), (1, -0.5), (2, -0.5)])
def test_the_seat_is_paid_also_when_it_loses_on_anothers_move(seat, reward):
    def spades_or_draw(observation, mask):
        return next((card for card in range(39, 52) if mask[card] and observation[:52].sum() <= 5), 52)

    env = gymnasium.make("Macao-v0", opponents=[spades_or_draw] * 2, seat=seat)
    observation, info = env.reset(seed=0, options={"cards": QUICK_WIN})
    rewards, terminated = [], False
    while not terminated:
        observation, paid, terminated, _, info = env.step(spades_or_draw(observation, info["action_mask"]))
        rewards.append(paid)
    assert rewards == [0] * (len(rewards) - 1) + [reward]


def test_a_game_that_ends_before_the_seats_first_move_still_takes_one_step():
    env = gymnasium.make("Macao-v0", seat=1, max_steps=1)
    _, info = env.reset(seed=0)
    assert np.flatnonzero(info["action_mask"]).tolist() == [52]
    assert env.step(52)[1:4] == (0, False, True)


def test_the_seat_is_drawn_afresh_at_each_reset():
    envs = gymnasium.make_vec("Macao-v0", num_envs=3000, opponents=["greedy"] * 2)
    envs.reset(seed=0)
    first = envs.batch.seatings["first"].copy()
    envs.reset()
    assert np.bincount(3 * first + envs.batch.seatings["first"]).min() > 3000 / 9 * 0.8
