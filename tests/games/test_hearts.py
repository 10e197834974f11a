"""The classic `hearts`: its rules against OpenSpiel's, its text, its heuristic, and search in it."""

import pickle

import cloudpickle
import gymnasium
import numpy as np
import pytest

import cardpit
from cardpit.core.cards import CARD_NAMES
from cardpit.evaluate import compare_game, evaluate_game
from cardpit.game import check_game, make_env

HANDS = (
    "2C 3C 4C 5C 2D 3D 4D 2H 3H 4H QS KS AS",
    "6C 7C 8C 5D 6D 7D 8D 5H 6H 7H 2S 3S 4S",
    "9C 10C JC 9D 10D JD 8H 9H 10H JH 5S 6S 7S",
    "QC KC AC QD KD AD QH KH AH 8S 9S 10S JS",
)
NO_PASS, LEFT = range(2)


def dealt(hands=HANDS, direction=LEFT, moves=""):
    """The direction is the place of the first seat's fourth card among its first four."""
    cards = [sorted(hand.split(), key=CARD_NAMES.index) for hand in hands]
    cards[0].insert(3, cards[0].pop(direction))
    env = make_env("hearts", render_mode="ansi")
    env.reset(options={"cards": [card for one_each in zip(*cards, strict=True) for card in one_each]})
    for move in moves.split():
        env.step(CARD_NAMES.index(move))
    return env


def chosen(agent, env, seed=0):
    seen = env.observe(env.agent_selection)
    return CARD_NAMES[cardpit.load_agent(agent, env, seed).act(seen["observation"], seen["action_mask"])]


def lopsided_deck(generator):
    """A suit for each seat, with a few cards swapped. Such deals meet the rules that are seldom needed."""
    deck = (13 * generator.permutation(4) + generator.permutation(13)[:, None]).ravel()
    for places in generator.integers(52, size=(generator.integers(6), 2)):
        deck[places] = deck[places[::-1]]
    return deck


def test_it_plays_move_for_move_as_open_spiel_does():
    game, env = pytest.importorskip("pyspiel").load_game("hearts"), make_env("hearts")
    generator, theirs = np.random.default_rng(0), np.arange(52) % 13 * 4 + np.arange(52) // 13
    directions, moons = set(), 0
    for number in range(300):
        deck = lopsided_deck(generator) if number % 2 else generator.permutation(52)
        env.reset(options={"cards": [CARD_NAMES[card] for card in deck]})
        direction, state = env.decode(env.observe("player_0"))["direction"].argmax(), game.new_initial_state()
        for action in (direction, *theirs[deck]):
            state.apply_action(action)
        while not state.is_terminal():
            assert env.agent_selection == f"player_{state.current_player()}"
            legal = np.flatnonzero(env.observe(env.agent_selection)["action_mask"])
            assert sorted(theirs[legal]) == state.legal_actions()
            env.step(action := generator.choice(legal))
            state.apply_action(theirs[action])
        assert all(env.terminations.values())
        assert list(env.rewards.values()) == state.returns()
        directions.add(direction)
        moons += sum(state.returns()) == 26
    assert len(directions) == 4
    assert moons > 10


@pytest.mark.slow
def test_it_keeps_the_contract():
    check_game("hearts")


def test_each_direction_is_as_likely_whatever_the_hand():
    games = cardpit.make_games("hearts", 20_000)
    seen = games.decode(games.reset(seed=0).observation)
    passes = seen["is_passing"].ravel() == 1  # the first seat is then the one to move
    assert seen["direction"].mean(axis=0) == pytest.approx([0.25] * 4, abs=0.01)
    for direction in seen["direction"][passes, 1:].T:
        assert seen["hand"][passes][direction == 1].mean(axis=0) == pytest.approx([0.25] * 52, abs=0.025)


def test_the_text_shows_the_pass_the_tricks_and_the_points():
    assert dealt(moves="QS").render() == (
        "Pass three cards to the left, to player_1.\n\nYou pass: QS __ __\n\n"
        "Your hand:\n2C 3C 4C 5C  2D 3D 4D  2H 3H 4H  KS AS"
    )
    passes = "QS KS AS 6C 7C 8C 8H 9H 10H QD KD AD"
    assert dealt(moves=f"{passes} 2C 5D JC QC KC 3C QS 6C AC 4C").render().splitlines() == [
        "Trick 3 of 13. Hearts are broken.",
        "",
        "              Points   Last trick   This trick",
        "You                0    QS",
        "player_2           0    6C",
        "player_3          13    KC won       AC led",
        "player_0           0    3C           4C",
        "",
        "You passed 6C 7C 8C and got QS KS AS.",
        "",
        "Your hand:",
        "6D 7D 8D  5H 6H 7H  2S 3S 4S KS AS",
    ]


@pytest.mark.parametrize(
    ("direction", "moves", "card"),
    [
        (LEFT, "", "QS"),  # it passes the queen
        (NO_PASS, "2C 6C 9C", "AC"),  # the first trick costs nothing
        (NO_PASS, "2C 6C 9C AC", "8S"),  # a low spade drives out the queen
        (LEFT, "QS KS AS 6C 7C 8C 8H 9H 10H QD KD AD 2C 5D JC QC KC 3C", "QS"),  # it sheds her when it can
    ],
)
def test_the_heuristic_knows_the_rules_of_thumb(direction, moves, card):
    assert chosen("heuristic", dealt(direction=direction, moves=moves)) == card


def test_the_heuristic_beats_random_play():
    assert evaluate_game("heuristic", ["random"] * 3, "hearts", games=4000).ci95[0] > 23  # 19.5 is even


def test_the_champion_beats_the_heuristic():
    assert compare_game("champion", "heuristic", ["heuristic"] * 3, "hearts", games=8000).ci95[0] > 0.7


@pytest.mark.parametrize("opponent", ["heuristic", "ismcts:10", "champion"])
def test_a_table_with_bots_is_pickled_in_mid_game(opponent):
    env = gymnasium.make("cardpit/hearts-v0", opponents=[opponent] * 3)
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    action = env.step(action)[4]["action_mask"].argmax()
    twin = pickle.loads(cloudpickle.dumps(env))
    for _ in range(5):
        seen, *_, info = env.step(action)
        assert np.array_equal(twin.step(action)[0], seen)
        action = info["action_mask"].argmax()


@pytest.mark.slow
def test_search_beats_the_heuristic():
    assert compare_game("ismcts", "heuristic", ["heuristic"] * 3, "hearts", games=1000, workers=2).ci95[0] > 0


@pytest.mark.parametrize("tricks", ["", "2C 6C 9C QC"])
def test_search_depends_on_no_hidden_card_and_no_secret_pass(tricks):
    """The last seat gets the same cards in both worlds, in which the first two hold and pass other ones."""
    swapped = [HANDS[0].replace("2D", "5D"), HANDS[1].replace("5D", "2D"), *HANDS[2:]]
    rest = f"8H 9H 10H QD KD AD {tricks}" if tricks else "8H 9H 10H"
    worlds = dealt(moves=f"QS KS AS 2S 3S 4S {rest}"), dealt(swapped, moves=f"2H 3H 4H 6D 7D 8D {rest}")
    first, second = ([chosen("ismcts:30", env, seed) for seed in range(12)] for env in worlds)
    assert first == second
    assert len(set(first)) > 1
