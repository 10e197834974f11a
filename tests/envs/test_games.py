"""`make_games` against the AEC environment, and the history of moves in all three interfaces."""

import copy
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import api_test
from tables import Macao, eager_action, random_action, random_blackjack_rules, random_macao_rules, seeds

from cardpit import InputError, load_agent, make_games
from cardpit.evaluate import evaluate_macao

NO_MOVE = [-1, -1, -1]


def lowest(turn):
    return turn.action_mask.argmax(axis=1)


def arrays(turn):
    return [
        turn.player,
        turn.observation,
        turn.rewards,
        turn.terminated,
        turn.final_observation,
        turn.history,
    ]


@settings(max_examples=25)
@given(seeds, st.integers(2, 4), st.sampled_from([25, 2000]))
def test_it_agrees_with_the_aec_environment_move_by_move(seed, players, max_steps):
    options = {
        "rules": random_macao_rules(seed),
        "num_players": players,
        "max_steps": max_steps,
        "history": 3,
    }
    games, generator = make_games("macao", 2, **options), np.random.default_rng(seed)
    envs = [pettingzoo.make("aec", "cardpit/macao-v0", **options) for _ in range(2)]
    turn = games.reset(seed=[seed, 7])
    envs[0].reset(seed=seed), envs[1].reset(seed=7)
    for _ in range(100):
        for game, env in enumerate(envs):
            seen = env.observe(env.agent_selection)
            assert env.agent_selection == f"player_{turn.player[game]}"
            assert all((seen[key] == getattr(turn, key)[game]).all() for key in seen)
            assert (env.state() == games.state()[game]).all()
        actions = [eager_action(generator, mask) for mask in turn.action_mask]
        turn = games.step(actions)
        for game, env in enumerate(envs):
            env.step(actions[game])
            assert [env.rewards.get(name, 0) for name in env.possible_agents] == turn.rewards[game].tolist()
            truncated = any(env.truncations.values())
            while env.agents and any(env.last(observe=False)[2:4]):
                env.step(None)
            assert (turn.terminated[game], turn.truncated[game]) == (
                not env.agents and not truncated,
                truncated,
            )
            if env.agents:
                assert not turn.final_observation[game].any()
                continue
            assert (turn.final_observation[game].ravel() == env.state()).all()
            assert (turn.final_history[game, 1] == env.observe("player_1")["history"]).all()
            env.reset()


@settings(max_examples=15)
@given(seeds, st.booleans())
def test_it_plays_blackjack_as_the_gymnasium_environment_does(seed, betting):
    options = {"rules": random_blackjack_rules(seed), "betting": betting} | (
        {"max_rounds": 5} if betting else {}
    )
    games, env = make_games("blackjack", 1, **options), gymnasium.make("SixDeckBlackjack-v0", **options)
    turn, (seen, _), generator = games.reset(seed=seed), env.reset(seed=seed), np.random.default_rng(seed)
    for _ in range(60):
        assert (turn.observation[0].tolist(), turn.player[0]) == (seen.tolist(), 0)
        turn = games.step([action := random_action(generator, turn.action_mask[0])])
        seen, *outcome, _ = env.step(action)
        assert [turn.rewards[0, 0], turn.terminated[0], turn.truncated[0]] == outcome
        if any(outcome[1:]):
            assert (turn.final_observation[0, 0] == seen).all()
            seen, _ = env.reset()


def test_threads_pickles_and_copies_change_nothing():
    games, threaded = (make_games("macao", 50, rules="polish", history=2, threads=count) for count in (1, 3))
    turn = games.reset(seed=4)
    threaded.reset(seed=4)
    twins, ended = [threaded], 0
    for step in range(80):
        twins += [pickle.loads(pickle.dumps(threaded)), copy.deepcopy(games)] if step == 9 else []
        actions = lowest(turn)
        turn = games.step(actions)
        ended += turn.terminated.sum()
        for twin in twins:
            np.testing.assert_equal(arrays(twin.step(actions)), arrays(turn))
    assert ended > 10
    np.testing.assert_equal(arrays(pickle.loads(pickle.dumps(turn))), arrays(turn))


def test_a_turn_is_not_changed_by_later_steps():
    games = make_games("macao", 4, max_cycles=1)
    turn = games.step(lowest(games.step(lowest(games.reset(seed=0)))))
    twin = copy.deepcopy(turn)
    games.step(lowest(games.step(lowest(turn))))
    assert turn.truncated.any()
    np.testing.assert_equal(arrays(turn), arrays(twin))


def test_one_seed_keys_every_game_and_the_first_is_that_seeds_aec_game():
    env, games = pettingzoo.make("aec", "cardpit/macao-v0"), make_games("macao", 3, render_mode="ansi")
    env.reset(seed=5)
    turn = games.reset(seed=5)
    assert (turn.observation[0] == env.observe("player_0")["observation"]).all()
    assert len({row.tobytes() for row in turn.observation}) == 3
    assert games.render()[0] == env.view("player_0")
    assert games.decode(games.reset(options={"cards": ["AS"]}).observation)["hand"][:, 51].all()
    assert turn.observation[0] in games.observation_space
    assert games.state()[0] in games.state_space


def test_an_illegal_action_raises_and_moves_no_game_or_else_falls_back():
    games, lenient = make_games("macao", 3), make_games("macao", 3, on_illegal="fallback")
    games.reset(seed=0), lenient.reset(seed=0)
    before = games.state()
    with pytest.raises(InputError, match=r"Action 63 .* illegal at table 2"):
        games.step([52, 52, 63])
    assert (games.state() == before).all()
    turn = lenient.step([52, 52, 63])
    assert turn.illegal_action.tolist() == [False, False, True]
    assert (turn.observation == games.step([52] * 3).observation).all()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["makao"], {}, "Did you mean 'macao'"),
        (["macao", 0], {}, "num_games"),
        (["macao"], {"threads": 0}, "threads"),
        (["macao"], {"history": -1}, "history"),
        (["macao"], {"wild_queen": True}, "Did you mean 'wild_queens'"),
        (["macao"], {"max_cycles": 3, "max_steps": 3}, "only one"),
        (["blackjack"], {"history": 3}, "Unknown blackjack rule option 'history'"),
    ],
)
def test_bad_keywords(arguments, options, message):
    with pytest.raises(InputError, match=message):
        make_games(*arguments, **options)


def test_bad_steps():
    games = make_games("macao", 2)
    with pytest.raises(ResetNeeded):
        games.step([52, 52])
    games.reset()
    for actions, message in (([52], "shape"), ([52, 64], "0 to 63"), ([52, -1], "0 to 63")):
        with pytest.raises(InputError, match=message):
            games.step(actions)


def test_the_history_says_who_moved_what_and_how_many_cards_were_taken():
    game = Macao("4S 2S", "4H JS", "3S", top="9S", history=5)

    def history(seat):
        return game.env.observe(f"player_{seat}")["history"].tolist()

    assert history(0) == [NO_MOVE] * 5
    game.play("2S", "draw")
    assert history(0) == [NO_MOVE] * 3 + [[0, 39, 0], [1, 52, 2]]
    assert history(2)[3:] == [[1, 39, 0], [2, 52, 2]]
    game.play("draw", "draw", "JS", "request 7")
    assert history(1) == [[0, 52, 2], [1, 52, 1], [2, 52, 1], [0, 48, 0], [0, 59, 0]]
    game.env.reset()
    assert history(0) == [NO_MOVE] * 5


def test_cards_that_a_waiting_player_takes_count_for_the_move_that_brought_them():
    game = Macao("4S 4H 2H", "4D", top="9S", history=1).play("4S", "4D", "4H", "draw", "2H")
    assert game.env.observe("player_0")["history"].tolist() == [[0, 26, 2]]


@pytest.mark.parametrize("opponents", [["greedy", "heuristic"], ["champion-v0", "random"]])
def test_a_seats_history_holds_its_opponents_moves_and_changes_nothing_else(opponents):
    plain, envs = (gymnasium.make_vec("Macao-v0", 6, opponents=opponents, history=count) for count in (0, 40))
    (rows, info), (seen, _) = plain.reset(seed=1), envs.reset(seed=1)
    for _ in range(8):
        assert seen in envs.observation_space
        assert (seen["observation"] == rows).all()
        who, what, taken = seen["history"].transpose(2, 0, 1)
        fields = envs.decode(seen)
        assert ((who >= 0).sum(axis=1) == 2000 - fields["steps_left"]).all()
        held = 15 + taken.clip(0).sum(axis=1) - ((what >= 0) & (what < 52)).sum(axis=1)
        assert (held == fields["cards"].sum(axis=1)).all()
        actions = info["action_mask"].argmax(axis=1)
        (rows, *_, info), seen = plain.step(actions), envs.step(actions)[0]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_checkers_accept_a_history(capsys):
    check_env(gymnasium.make("Macao-v0", history=4))
    api_test(pettingzoo.make("aec", "cardpit/macao-v0", history=4, max_cycles=20), num_cycles=50)
    assert "Passed API test" in capsys.readouterr().out


def test_a_users_policy_gets_the_history_and_a_bundled_bot_does_without():
    env, lengths = gymnasium.make("Macao-v0", history=6, max_steps=100), set()
    champion, (seen, info) = load_agent("champion-v0", env), env.reset(seed=0)
    assert champion.act(seen, info["action_mask"]) == champion.act(seen["observation"], info["action_mask"])

    def policy(seen, mask):
        lengths.add(int((seen["history"][:, 0] >= 0).sum()))
        return champion.act(seen["observation"], mask)

    plain = evaluate_macao("champion-v0", games=4, max_steps=100)
    assert evaluate_macao(policy, games=4, max_steps=100, history=6).mean_steps == plain.mean_steps
    assert lengths == set(range(7))
