"""Many positions in one call give what each gives alone, in compiled code and out of it."""

import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest

from cardpit import InputError, Rollouts, State, load_agent


def positions(count, **options):
    env, states = pettingzoo.make("aec", "cardpit/macao-v0", **options), []
    for seed in range(count):
        env.reset(seed=seed)
        for _ in range(seed):
            env.step(52)
        states.append(State.of(env))
    return env, states


@pytest.mark.parametrize("agent", ["greedy", "champion-v1", ["random", "heuristic", "greedy"]])
@pytest.mark.parametrize(("games", "seat"), [(1, None), (7, 1), (400, None)])
def test_each_row_is_what_that_state_gives_alone(agent, games, seat):
    env, states = positions(4, num_players=3, history=2)
    rollouts, seeds = Rollouts(agent, env), [5, 6, 2**70, 8]
    alone = [state.rollouts(agent, games, seed, seat=seat) for state, seed in zip(states, seeds, strict=True)]
    assert rollouts.play(states, games, seeds, seat=seat).tolist() == np.array(alone).tolist()
    assert rollouts.play(states, games, 5, seat=seat)[0].tolist() == alone[0].tolist()


@pytest.mark.parametrize("bot", ["greedy", "heuristic", "random"])
@pytest.mark.parametrize(("seat", "infer"), [(None, False), (0, False), (1, True)])
def test_a_bot_in_every_seat_plays_as_it_does_in_the_turn_loop(bot, seat, infer):
    state = positions(4, rules="polish")[1][-1]
    compiled, looped = (state.rollouts(each, 1100, 3, seat=seat, infer=infer) for each in (bot, [bot, bot]))
    assert compiled.tolist() == looped.tolist()


def test_it_travels_to_a_worker_and_leaves_the_states_alone():
    env = gymnasium.make("CasinoBlackjack-v0")
    env.reset(options={"cards": ["10S", "6H", "10D", "10C"]})
    state, rollouts = State.of(env), Rollouts("basic", env)
    first = rollouts.play([state], 200, seed=0)
    assert 0 < first[0, 0] < 1
    assert pickle.loads(pickle.dumps(rollouts)).play([state], 200, seed=0).tolist() == first.tolist()
    assert (state.player, rollouts.play([]).shape) == (0, (0, 1))


def test_a_file_is_read_anew_at_each_call(tmp_path):
    from cardpit.agents.storage.files import save_agent

    (env, (state,)), path = positions(1), tmp_path / "agent.safetensors"
    for bot in ("champion-v0", "shedder-v0"):
        save_agent(load_agent(bot, env), path)
        assert state.rollouts(str(path), 50, 0).tolist() == state.rollouts(bot, 50, 0).tolist()


def test_bad_input_names_the_cause():
    env, states = positions(2)
    rollouts = Rollouts("greedy", env)
    for words, call in {
        "must be a list": lambda: rollouts.play(states[0]),
        "must each be a State": lambda: rollouts.play([env]),
        "other options": lambda: rollouts.play(positions(1, num_players=3)[1]),
        "2 states and 3 seeds": lambda: rollouts.play(states, seed=[1, 2, 3]),
        "seed": lambda: rollouts.play(states, seed=-1),
        "games": lambda: rollouts.play(states, 0),
        "seat": lambda: rollouts.play(states, seat=2),
    }.items():
        with pytest.raises(InputError, match=words):
            call()
