"""A move that is made face down stays hidden wherever a seat looks."""

import numpy as np
import pytest
from kit_games import always, pennies, tricks

import cardpit
from cardpit import InputError, State
from cardpit.game import check_game, make_env

RED, BLACK = range(2)


def after(move, **options):
    env = make_env("pennies", **options)
    env.reset(seed=0)
    env.step(move)
    return env


@pytest.mark.parametrize(
    "ask",
    [
        check_game,
        cardpit.solve_game,
        lambda name: State.of(after(RED)).resample(1),
        lambda name: cardpit.evaluate.evaluate_game("ismcts:10", ["random"], name, games=10),
    ],
)
def test_moves_that_look_alike_are_asked_about(ask):
    with pytest.raises(InputError, match=r"red and black .* laid .* seat 1.*is_secret=False"):
        ask(pennies())


@pytest.mark.parametrize(("is_secret", "value"), [(always, 0), (False, -1)])
def test_matching_pennies_has_its_value(is_secret, value):
    check_game(name := pennies(is_secret=is_secret))
    assert cardpit.solve_game(name).value == pytest.approx(value, abs=1e-3)


def test_histories_and_information_states_hide_it_from_the_other_seat():
    pennies(is_secret=always)
    for move in (RED, BLACK):
        state = State.of(after(move, history=2))
        assert state.observe(0)["history"].tolist() == [[-1, -1, -1], [0, move, 0]]
        assert state.observe(1)["history"].tolist() == [[-1, -1, -1], [1, -1, 0]]
        assert state.information_state(1) == "deal (seat); next seat: a secret move"
    envs = [after(move, observation="information_state") for move in (RED, BLACK)]
    assert np.array_equal(*(env.observe("player_1")["observation"] for env in envs))
    assert not np.array_equal(*(env.observe("player_0")["observation"] for env in envs))
    assert envs[0].observation_space("player_1").contains(envs[0].observe("player_1"))


def test_a_worlds_history_has_its_own_secret_moves():
    pennies(is_secret=always)
    state, laid = State.of(after(RED, history=2)), set()
    for seed in range(20):
        world = state.resample(1, seed)
        laid.add(move := world.observe(0)["history"][1, 1])
        world.apply(move)
        assert world.rewards[1] == 1
    assert laid == {RED, BLACK}


def test_a_text_cannot_show_it_until_the_end_and_check_game_names_one_that_tries():
    pennies(is_secret=always, text=lambda table, seat: f"laid {table.laid[0]}")
    envs = [after(move) for move in (RED, BLACK)]
    assert envs[0].view("player_1") == envs[1].view("player_1")
    assert [env.view("player_0") for env in envs] == ["laid 0", "laid 1"]
    for env in envs:
        env.step(RED)
    assert [env.view("player_1") for env in envs] == ["laid 0", "laid 1"]
    with pytest.raises(InputError, match="text shows what its observations have not"):
        check_game("pennies")


def test_open_spiel_gets_the_same_information_states_and_worlds():
    pyspiel = pytest.importorskip("pyspiel")
    game = cardpit.make_open_spiel(tricks(3, 2, 3, 1))
    state, generator, differing = game.new_initial_state(), np.random.default_rng(0), 0
    while not state.is_terminal():
        for seed in range(5):
            worlds = [state]
            for _ in range(2):
                worlds.append(
                    worlds[-1].resample_from_infostate(0, pyspiel.UniformProbabilitySampler(seed, 0, 1))
                )
            assert worlds[1].history() == worlds[2].history()
            assert worlds[1].information_state_string(0) == state.information_state_string(0)
            differing += worlds[1].history() != state.history()
        state.apply_action(generator.choice(state.legal_actions()))
    assert differing > 20
    assert state.information_state_string(0).count("a secret move") == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parts", "most"), [({"is_secret": False}, 0.5), ({"is_secret": always}, 0), ({}, 0)]
)
def test_the_response_of_exploit_remembers_only_moves_that_are_known_to_be_public(parts, most):
    found = cardpit.train.exploit("random", pennies(**parts), steps=20_000, games=4000)
    assert found.trained_mean == pytest.approx(most, abs=0.06)
