"""Each blackjack rule, shown by a stacked deal: player, up card, player, hole card, then the draws."""

import gymnasium
import pytest
from tables import Blackjack

import cardpit

NO_PEEK = {"rules": "casino", "peek": False}
CASINO = {"rules": "casino"}

# The deal, the moves, the table, and the reward.
ROUNDS = {
    "higher total wins": ("10 9 10 9", "stand", {}, 1),
    "lower total loses": ("10 10 8 9", "stand", {}, -1),
    "court cards count ten": ("J Q K 10", "stand", {}, 0),
    "an ace drops to one": ("A 10 5 7 10 2", "hit hit stand", {}, 1),
    "21 stands by itself": ("10 10 5 10 6", "hit", {}, 1),
    "a bust loses though the dealer would bust": ("10 10 6 6 10 10", "hit", {}, -1),
    "dealer busts": ("10 10 2 6 10", "stand", {}, 1),
    "dealer stands on soft 17": ("10 A 8 6 4", "stand", {}, 1),
    "dealer hits soft 17": ("10 A 8 6 4", "stand", {"dealer_hits_soft_17": True}, -1),
    "dealer stands on hard 17 even so": ("10 10 8 7 4", "stand", {"dealer_hits_soft_17": True}, 1),
    "dealer stands on 16": ("10 10 7 6 5", "stand", {"dealer_stands_on": 16}, 1),
    "ties to the dealer": ("10 10 9 9", "stand", {"ties": "dealer"}, -1),
    "ties to the player": ("10 10 9 9", "stand", {"ties": "player"}, 1),
    "a plain natural ties a drawn 21": ("A 10 K 5 6", "stand", {}, 0),
    "a plain dealer natural ties a drawn 21": ("10 A 5 K 6", "hit", {}, 0),
    "a natural wins against a natural": ("A A K K", "stand", {"natural": "wins"}, 1),
    "under wins the dealer's is ordinary": ("10 A 5 K 6", "hit", {"natural": "wins"}, 0),
    "the player's natural beats a drawn 21": ("A 10 K 5 6", "stand", {"natural": "player"}, 1),
    "two naturals push, whatever ties says": ("A A K K", "stand", {"natural": "player", "ties": "dealer"}, 0),
    "under player the dealer's is ordinary": ("10 A 5 K 6", "hit", {"natural": "player"}, 0),
    "under both the dealer's beats a drawn 21": (
        "10 A 5 K 6",
        "hit",
        {"natural": "both", "ties": "player"},
        -1,
    ),
    "a natural pays 3:2": ("A 9 K 9", "stand", CASINO, 1.5),
    "a plain natural that wins gets its bonus": ("A 9 K 9", "stand", {"natural_pays": 1.5}, 1.5),
    "a plain natural with a bonus still ties": ("A 10 K 5 6", "stand", {"natural_pays": 1.5}, 0),
    "a 21 that waits may be hit": ("10 9 5 9 6 2", "hit hit", {"stands_at_21": False}, -1),
    "a natural that is hit is one no more": ("A 9 K 9 10", "hit stand", CASINO | {"stands_at_21": False}, 1),
    "a natural pays 6:5": ("A 9 K 9", "stand", CASINO | {"natural_pays": 1.2}, 1.2),
    "a hard ace busts the player": ("A 10 5 7 10", "hit", {"rules": "single-deck"}, -1),
    "dealt hard aces bust the player": ("A 10 A 7", "stand", {"rules": "single-deck"}, -1),
    "dealt hard aces bust the dealer": ("5 A 5 A", "stand", {"rules": "single-deck"}, 1),
    "the player still acts against a visible bust": ("10 A 5 A 10", "hit", {"rules": "single-deck"}, -1),
    "a double takes one card": ("6 10 5 7 9", "double", CASINO, 2),
    "the peek ends the round": ("6 10 5 A", "stand", CASINO, -1),
    "without it a natural takes the double": ("6 10 5 A 10", "double", NO_PEEK, -2),
    "and the split bets": ("8 10 8 A 10 10", "split stand stand", NO_PEEK, -2),
    "surrender loses half": ("10 10 6 10", "surrender", CASINO, -0.5),
    "insurance pays 2:1": ("10 A 9 K", "insure", CASINO, 0),
    "insurance is lost": ("10 A 10 7", "insure stand", CASINO, 0.5),
    "an insured natural wins even money": ("A A K K", "insure", CASINO, 1),
    "and does so without a dealer natural": ("A A K 5", "insure", CASINO, 1),
    "ten and king split": ("10 9 K 9 10 7", "split stand stand", CASINO, 0),
    "the first hand is played out first": ("8 10 8 8 3 10 2 9", "split hit hit stand", CASINO, 2),
    "a split 21 is no natural": ("A 10 A 9 K K", "split", CASINO, 2),
    "a split hand doubles": ("8 10 8 7 3 10 10", "split double stand", CASINO, 3),
    "split aces play on": ("A 10 A 9 5 4 9", "split hit stand stand", CASINO | {"hit_split_aces": True}, 2),
    "aces split again": ("A 10 A 9 A 9 9 9", "split split", CASINO | {"resplit_aces": True}, 3),
}

# The deal, the moves, the table, and what is legal then.
CHOICES = {
    "hit or stand": ("8 10 8 7", "", {}, "stand hit"),
    "everything": ("8 10 8 7", "", CASINO, "stand hit double split surrender"),
    "first two cards only": ("2 10 3 7 4", "hit", CASINO, "stand hit"),
    "a decided round takes one step": ("A 9 K 7", "", {}, "stand"),
    "insurance comes before the peek": ("8 A 8 K", "", CASINO, "stand insure"),
    "also to a natural": ("A A K 5", "", CASINO, "stand insure"),
    "no insurance against a ten": ("8 10 9 5", "", CASINO, "stand hit double surrender"),
    "9-11 doubles nine": ("4 9 5 7", "", {"double": "9-11"}, "stand hit double"),
    "9-11 does not double twelve": ("7 9 5 7", "", {"double": "9-11"}, "stand hit"),
    "9-11 means hard": ("A 9 8 7", "", {"double": "9-11"}, "stand hit"),
    "10-11 does not double nine": ("4 9 5 7", "", {"double": "10-11"}, "stand hit"),
    "no surrender after a split": ("8 10 8 7 3", "split", CASINO, "stand hit double"),
    "no double after a split": ("8 10 8 7 3", "split", CASINO | {"double_after_split": False}, "stand hit"),
    "a pair splits again": ("8 10 8 7 8", "split", CASINO, "stand hit double split"),
    "up to max_hands": ("8 10 8 7 8", "split", CASINO | {"max_hands": 2}, "stand hit double"),
    "a second ace offers split or stand": (
        "A 10 A 7 A",
        "split",
        CASINO | {"resplit_aces": True},
        "stand split",
    ),
    "hitting aces is not resplitting": (
        "A 10 A 7 A",
        "split",
        CASINO | {"hit_split_aces": True},
        "stand hit double",
    ),
}


@pytest.mark.parametrize("rule", ROUNDS)
def test_round(rule):
    cards, moves, table, reward = ROUNDS[rule]
    game = Blackjack(cards, **table).play(*moves.split())
    assert (game.reward, game.terminated) == (reward, True)


@pytest.mark.parametrize("rule", CHOICES)
def test_choices(rule):
    cards, moves, table, legal = CHOICES[rule]
    assert Blackjack(cards, **table).play(*moves.split()).legal == set(legal.split())


@pytest.mark.parametrize(
    ("cards", "moves", "table", "dealer_cards"),
    [
        ("10 2 6 3 10", "hit", {}, 2),
        ("10 2 6 3", "surrender", CASINO, 2),
        ("A 2 K 3", "stand", CASINO, 2),
        ("A 10 K 3 5", "stand", {}, 3),
    ],
)
def test_the_hole_card_is_shown_and_the_dealer_draws_only_in_a_contest(cards, moves, table, dealer_cards):
    game = Blackjack(cards, **table)
    assert game.seen["dealer_cards"].sum() == 1
    assert game.play(moves).seen["dealer_cards"].sum() == dealer_cards


def test_two_dealer_cards_are_shown_from_the_deal():
    assert Blackjack("10 9 6 5", dealer_cards_shown=2).seen["dealer_total"] == 14


def test_bets_run_between_both_limits_and_up_to_the_chips():
    assert Blackjack("", betting=True).legal == {f"bet {size}" for size in (2, 4, 10, 20, 50, 100, 200, 500)}
    assert Blackjack("", betting=True, chips=20, min_bet=4, max_bet=30).legal == {"bet 4", "bet 8", "bet 20"}


@pytest.mark.parametrize(
    ("chips", "legal"), [(19, "stand hit surrender"), (20, "stand hit surrender double split")]
)
def test_doubling_and_splitting_need_the_chips(chips, legal):
    assert Blackjack("8 10 8 7", "casino", betting=True, chips=chips).play("bet 10").legal == set(
        legal.split()
    )


@pytest.mark.parametrize(("chips", "offered"), [(14, False), (15, True)])
def test_insurance_needs_the_chips(chips, offered):
    assert (
        "insure" in Blackjack("8 A 9 7", "casino", betting=True, chips=chips).play("bet 10").legal
    ) == offered


def test_payouts_are_exact_so_that_tenths_add_up_to_a_whole_chip():
    game = Blackjack(
        "A 9 K 9 " * 10, "casino", betting=True, natural_pays=1.1, chips=1, min_bet=1, bet_sizes=[1, 12]
    )
    for _ in range(10):
        assert game.legal == {"bet 1"}
        assert game.play("bet 1", "stand").reward == 1.1
    assert game.legal == {"bet 1", "bet 12"}


def test_a_sitting_is_terminated_when_broke_and_truncated_after_max_rounds():
    broke = Blackjack("10 10 6 10", betting=True, chips=3).play("bet 2", "stand")
    assert (broke.reward, broke.terminated, broke.truncated) == (-2, True, False)
    tired = Blackjack("10 10 6 10", betting=True, max_rounds=1).play("bet 2", "stand")
    assert (tired.terminated, tired.truncated) == (False, True)


@pytest.mark.parametrize(("reshuffle_at", "unseen"), [(47, 45), (48, 49), (52, 49), (1000, 49)])
def test_the_shoe_lasts_until_at_most_reshuffle_at_cards_are_left(reshuffle_at, unseen):
    game = Blackjack("10 10 9 9", decks=1, reshuffle_at=reshuffle_at).play("stand")
    assert game.env.decode(game.env.reset()[0])["unseen_count"] == unseen


def test_a_bet_is_placed_on_the_reshuffled_shoe():
    game = Blackjack("10 10 9 9", decks=1, reshuffle_at=48, betting=True).play("bet 2", "stand")
    assert game.seen["unseen_count"] == 52


def test_a_reset_in_mid_round_discards_the_cards_face_up():
    game = Blackjack("2 3 4 5 10 10 10 10", decks=1, reshuffle_at=0)
    assert game.env.decode(game.env.reset()[0])["unseen"].tolist() == [4, 3, 3, 3, 3, 4, 4, 4, 4, 13]


def test_a_shoe_that_runs_out_takes_back_the_earlier_rounds_cards():
    env = gymnasium.make("SixDeckBlackjack-v0", decks=1, reshuffle_at=0)
    env.reset(seed=0)
    for _ in range(12):  # thirteen deals take all 52 cards
        env.reset()
    observation, *_ = env.step(1)
    seen = env.decode(observation)
    assert seen["unseen_count"] == 52 - seen["cards"].sum() - seen["dealer_cards"].sum()


def test_an_infinite_deck_draws_with_replacement():
    env = gymnasium.make("SixDeckBlackjack-v0", rules="sutton-barto")
    seen = env.decode(env.reset(options={"cards": ["AS"] * 30})[0])
    assert (seen["cards"][0], seen["unseen"].tolist()) == (2, [4] * 9 + [16])


def test_the_presets_are_as_specified():
    def row(option):
        presets = ("six-deck", "single-deck", "casino", "sutton-barto")
        return [getattr(cardpit.BlackjackRules.load(name), option) for name in presets]

    assert row("decks") == [6, 1, 6, "infinite"]
    assert row("reshuffle_at")[:3] == [75, 14, 78]
    assert row("natural") == ["plain", "wins", "both", "player"]
    assert list(zip(row("chips"), row("min_bet"), row("max_bet"), strict=True))[1:3] == [
        (1000, 2, 500),
        (10000, 10, 120),
    ]
    assert cardpit.BlackjackRules.load("six-deck") == cardpit.BlackjackRules()
