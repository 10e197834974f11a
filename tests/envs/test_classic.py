"""`ClassicBlackjack-v0` against Gymnasium's own `Blackjack-v1`, and its model `P` against both."""

import itertools
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import blackjack as gymnasiums

import cardpit
from cardpit import InputError
from cardpit.evaluate import grade

KEYWORDS = [
    {},
    *({"sab": sab, "natural": natural} for sab, natural in itertools.product([True, False], repeat=2)),
]
every_game = pytest.mark.parametrize("keywords", KEYWORDS, ids=str)
RANKS = ["A", *map(str, range(2, 11))]


@every_game
def test_on_the_same_cards_it_plays_as_blackjack_v1_does(keywords, monkeypatch):
    ours, theirs = (gymnasium.make(name, **keywords) for name in ("ClassicBlackjack-v0", "Blackjack-v1"))
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    generator, rewards = np.random.default_rng(0), set()
    for _ in range(2000):
        values = generator.choice([1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10], 40).tolist()
        first, up_card, second, hole, *draws = values
        cards = iter([up_card, hole, first, second, *draws])  # it deals to the dealer first
        monkeypatch.setattr(gymnasiums, "draw_card", lambda _, cards=cards: next(cards))
        stacked = {"cards": [f"{RANKS[value - 1]}S" for value in values]}
        assert ours.reset(options=stacked)[0] == theirs.reset()[0]
        done = False
        while not done:
            step = ours.step(action := int(generator.integers(2)))
            assert step[:4] == theirs.step(action)[:4]
            done = step[2]
        rewards.add(step[1])
    assert rewards == {-1, 0, 1} | ({1.5} if keywords == {"sab": False, "natural": True} else set())


@pytest.mark.parametrize("keyword", [{"sab": True}, {"natural": False}])
def test_its_keywords_on_another_id_point_to_it(keyword):
    with pytest.raises(InputError, match="ClassicBlackjack-v0"):
        gymnasium.make("SixDeckBlackjack-v0", **keyword)
    with pytest.raises(InputError, match="SixDeckBlackjack-v0"):
        gymnasium.make_vec("ClassicBlackjack-v0", 2, decks=6)


def iterated(model, heeds_the_end):
    values = dict.fromkeys(model, 0.0)
    for _ in range(22):
        q = {
            state: [
                sum(
                    share * (reward + values[after] * (not (over and heeds_the_end)))
                    for share, after, reward, over in each
                )
                for each in actions.values()
            ]
            for state, actions in model.items()
        }
        values = {state: max(each) for state, each in q.items()}
    return q


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        *(("ClassicBlackjack-v0", keywords) for keywords in KEYWORDS[1:]),
        ("SixDeckBlackjack-v0", {"rules": "sutton-barto", "observation": "tuple"}),
        (
            "SixDeckBlackjack-v0",
            {"decks": "infinite", "observation": "tuple", "soft_aces": False, "ties": "dealer"},
        ),
    ],
)
def test_value_iteration_on_the_model_gives_the_solvers_values(name, keywords):
    env = gymnasium.make(name, **keywords)
    model, start, solution = env.unwrapped.P, env.unwrapped.initial_state_distrib, cardpit.solve(env)
    for heeds_the_end in (True, False):
        q = iterated(model, heeds_the_end)
        np.testing.assert_allclose(
            [q[state] for state in model], [solution.Q[state] for state in model], atol=1e-12
        )
    assert sum(share * solution.V[state] for state, share in start.items()) == pytest.approx(
        solution.ev, abs=1e-12
    )
    assert grade(q, env).regret == pytest.approx(0, abs=1e-12)
    assert model == pickle.loads(pickle.dumps(env)).unwrapped.P


def test_a_dealt_natural_is_a_state_of_its_own_and_a_hard_21_has_its_value():
    values = cardpit.solve(gymnasium.make("Blackjack-v1")).V
    assert values[21, 10, 1, "natural"] == pytest.approx(12 / 13)
    assert values[21, 10, 1] == values[21, 10, 0] == pytest.approx(0.8886, abs=1e-4)


def test_the_start_distribution_is_that_of_blackjack_v1():
    theirs, rounds = gymnasium.make("Blackjack-v1"), 10_000
    theirs.reset(seed=0)
    dealt = Counter(theirs.reset()[0] for _ in range(rounds))
    start = {
        state[:3]: share
        for state, share in gymnasium.make("ClassicBlackjack-v0").unwrapped.initial_state_distrib.items()
    }
    assert dealt.keys() <= start.keys()
    misfit = sum((dealt[state] - rounds * share) ** 2 / (rounds * share) for state, share in start.items())
    assert misfit < len(start) + 4 * (2 * len(start)) ** 0.5  # chi-squared


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"observation": "tuple"}, "finite shoe the tuple is not a Markov state"),
        ({"decks": "infinite"}, "observation='tuple'"),
        ({"decks": "infinite", "observation": "tuple", "charlie": 5}, "not a Markov state.*card_count"),
    ],
)
def test_where_there_is_no_model_the_error_says_why(options, reason):
    env = gymnasium.make("SixDeckBlackjack-v0", **options).unwrapped
    assert not hasattr(env, "P")
    with pytest.raises(InputError, match=reason):
        _ = env.P
