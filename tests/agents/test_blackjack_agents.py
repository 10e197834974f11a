import gymnasium
import numpy as np
import pytest
import reference
from tables import Blackjack, random_blackjack_rules

import cardpit
from cardpit import InputError, load_agent
from cardpit.agents.blackjack.counting.hi_lo import best_threshold
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.evaluate import evaluate_blackjack


@pytest.mark.parametrize(
    ("table", "ev"),
    [
        ({"rules": "six-deck"}, reference.SIX_DECK_CHART_ON_A_LASTING_SHOE),
        (
            {"rules": "casino", "late_surrender": False},
            reference.CASINO_CHART_WITHOUT_SURRENDER_ON_A_LASTING_SHOE,
        ),
    ],
)
def test_the_best_chart_on_a_lasting_shoe(table, ev):
    played = evaluate_blackjack("basic", rounds=10_000_000, **table)
    assert played.mean == pytest.approx(ev, abs=4 * played.standard_deviation / played.rounds**0.5)


@pytest.mark.filterwarnings("ignore:.*other rules")
@pytest.mark.parametrize("name", ["dealer", "basic", "hi-lo", "counter"])
@pytest.mark.parametrize(
    "table",
    [
        {"rules": "casino", "betting": True, "chips": 300},
        {"rules": "casino"},
        {"rules": random_blackjack_rules(1), "dealer_cards_shown": 1},
    ],
)
def test_compiled_simulation_plays_exactly_as_the_agent_does(name, table):
    agent = load_agent(name, BlackjackSetup(**table))

    class FromObservations(cardpit.Agent):
        @cardpit.batched
        def act(self, observations, masks):
            return agent.act(observations, masks)

    compiled, observed = (
        evaluate_blackjack(each, rounds=8000) for each in (agent, FromObservations(agent.setup))
    )
    assert compiled == observed
    assert compiled.illegal_moves == 0


@pytest.mark.parametrize("rules", ["single-deck", "casino"])
def test_a_chart_reads_tuples_as_it_reads_features(rules):
    traces = []
    for observation in ("features", "tuple"):
        envs = gymnasium.make_vec(
            "CasinoBlackjack-v0", 64, rules=rules, observation=observation, betting=True, on_illegal="raise"
        )
        agent, (seen, info), actions = load_agent("basic", envs), envs.reset(seed=0), []
        for _ in range(50):
            actions.append(agent.act(seen, info["action_mask"]).tolist())
            seen, *_, info = envs.step(actions[-1])
        traces.append(actions)
    assert traces[0] == traces[1]


def move_of(name, game):
    return game.env.setup.action_names[
        load_agent(name, game.env).act(game.observation, game.info["action_mask"])
    ]


def test_dealer_draws_as_the_dealer_does_and_takes_no_option():
    hands = {
        "10 5 6 5": "hit",
        "10 5 7 5": "stand",
        "8 5 8 5": "hit",
        "6 5 5 5": "hit",
        "A 5 6 5": "stand",
        "9 A 9 5": "stand",
    }
    assert {cards: move_of("dealer", Blackjack(cards, "casino")) for cards in hands} == hands
    assert move_of("dealer", Blackjack("A 5 6 5", dealer_hits_soft_17=True)) == "hit"


def test_optimal_goes_by_the_cards_where_basic_goes_by_the_total():
    game = Blackjack("10 4 2 5")
    assert (move_of("basic", game), move_of("optimal", game)) == ("stand", "hit")


def at_true_count(game, count):
    """The game with 208 unseen cards, at a true count of exactly `count` quarters."""
    layout, unseen = game.env.setup.layout, np.array([16] * 9 + [64])
    tens, twos = divmod(count, 2)
    unseen += np.array([0, -twos - tens // 2, -(tens - tens // 2), 0, 0, 0, twos, 0, 0, tens])
    game.observation[layout.slices["unseen"]], game.observation[layout.slices["unseen_count"]] = (
        unseen / 208,
        208 / 416,
    )
    return game


@pytest.mark.parametrize(
    ("cards", "index", "above", "below"),
    [
        ("10 10 6 7", 0, "stand", "hit"),
        ("10 9 6 7", 5, "stand", "hit"),
        ("10 3 3 7", -2, "stand", "hit"),
        ("10 2 2 7", 4, "stand", "hit"),
        ("5 10 5 7", 4, "double", "hit"),
        ("5 2 4 7", 1, "double", "hit"),
        ("10 6 K 7", 5, "split", "stand"),
        ("10 A 9 7", 3, "insure", "stand"),
    ],
)
def test_hi_lo_deviates_from_its_index_on(cards, index, above, below):
    game = Blackjack(cards, "casino", late_surrender=False)
    assert [move_of("hi-lo", at_true_count(game, 4 * index + shift)) for shift in (0, -1)] == [above, below]


def test_hi_lo_surrenders_and_splits_first_and_bets_all_or_nothing():
    assert move_of("hi-lo", at_true_count(Blackjack("10 10 6 7", "casino"), 20)) == "surrender"
    assert move_of("hi-lo", at_true_count(Blackjack("8 10 8 7", "casino"), 20)) == "split"
    game = Blackjack("", "casino", betting=True)
    assert [move_of("hi-lo", at_true_count(game, count)) for count in (3, 4)] == ["bet 10", "bet 120"]


def test_hi_los_threshold_follows_the_rules():
    assert best_threshold(BlackjackSetup("six-deck").rules) > 10
    assert best_threshold(BlackjackSetup("single-deck").rules) < 0


def test_the_counter_wins_money_and_has_learned_that_low_cards_gone_are_good():
    played = evaluate_blackjack("counter-v0", "casino", betting=True, rounds=5_000_000)
    assert played.ci95[0] > 0.3
    weights = load_agent("counter", BlackjackSetup("casino")).edge[1:11]
    assert (weights.argmin() + 1, set(np.argsort(weights)[-2:] + 1)) == (5, {1, 10})


@pytest.mark.parametrize("name", ["optimal", "hi-lo", "counter"])
def test_agents_that_need_the_cards_refuse_tuples(name):
    with pytest.raises(InputError, match="tuple"):
        load_agent(name, gymnasium.make("CasinoBlackjack-v0", observation="tuple"))


def test_the_counter_warns_away_from_its_own_rules():
    with pytest.warns(UserWarning, match=r"decks=6 \(here 2\)"):
        load_agent("counter", BlackjackSetup("casino", decks=2))
