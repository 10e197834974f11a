import pytest
import reference
from brute_force import enumerated
from cases import first_quick
from tables import random_blackjack_rules

import cardpit
from cardpit import InputError, solve
from cardpit.evaluate import evaluate_blackjack, grade
from cardpit.solver.blackjack.graphs import DEALER_NATURAL, EMPTY_HAND
from cardpit.solver.blackjack.solution import favours_player, situations


@pytest.mark.parametrize("preset", reference.BEST_PLAY)
def test_hit_and_stand_presets(preset):
    assert solve(preset).ev == pytest.approx(reference.BEST_PLAY[preset], abs=1e-9)
    assert solve(preset).chart_ev == pytest.approx(reference.BEST_CHART[preset], abs=1e-9)


@pytest.mark.parametrize(("options", "ev"), reference.CASINO_BEST_PLAY)
def test_casino_rules(options, ev):
    assert solve("casino", **{"late_surrender": False} | options).ev == pytest.approx(ev, abs=1e-9)


def test_the_dealers_final_totals():
    against = {each.shown[0]: each.dealer_outcomes(EMPTY_HAND) for each in situations(solve("six-deck"))}
    for up_card, probabilities in reference.DEALER_TOTALS.items():
        assert against[up_card][17 : DEALER_NATURAL + 1] == pytest.approx(probabilities, abs=1e-11)


def test_the_six_deck_chart():
    chart = solve("six-deck").chart
    stands_from = {"hard": [13, 13, 12, 12, 12, 17, 17, 17, 17, 17], "soft": [18] * 7 + [19] * 3}
    for name, cells in chart.rows.items():
        kind, total = name.split()
        assert cells == tuple("S" if int(total) >= least else "H" for least in stands_from[kind])


def test_the_casino_chart():
    chart = solve("casino").chart
    for name, moves in reference.CASINO_CHART.items():
        assert "".join(cell[0] for cell in chart.rows[name]) == moves, name
    # With two-card sixteens surrendered, those that are left have more cards and do better to stand.
    assert [chart[cell] for cell in [("hard 16", "10"), ("hard 16", "9"), ("soft 18", "3")]] == [
        "Us",
        "Uh",
        "Ds",
    ]


@pytest.mark.parametrize(
    ("shoe", "options"),
    [
        ({8: 9, 10: 12}, {}),
        ({9: 10, 10: 10}, {"max_hands": 3, "dealer_stands_on": 19}),
        ({1: 5, 10: 11}, {"resplit_aces": True}),
        ({1: 5, 10: 14}, {"resplit_aces": True, "peek": False, "natural_pays": 1.2}),
    ],
)
def test_splits_are_exact_against_brute_force_on_a_small_shoe(shoe, options):
    rules, counts = (
        cardpit.BlackjackRules.load("casino", **options),
        [shoe.get(value, 0) for value in range(1, 11)],
    )
    solution = solve(rules, shoe=counts)

    def best(plain, legal):
        hand, dealer = ([card[:-1] for card in cards] for cards in (plain.hand.cards, plain.dealer[:1]))
        if "insure" in legal:
            return "insure" if solution.insurance_value(hand) > 0 else "stand"
        if len(plain.hands) > 1 and "split" in legal and resplits[hand[0], dealer[0]]:
            return "split"
        values = solution.action_values(hand, dealer) if len(legal) > 1 else {"stand": 0}
        return max(sorted(legal - {"split"} if len(plain.hands) > 1 else legal, reverse=True), key=values.get)

    name = {1: "A"} | {value: str(value) for value in range(2, 11)}
    resplits = {
        (name[value], name[each.shown[0]]): each.best_split(value)[1]
        for each in situations(solution)
        for value in shoe
    }
    assert solution.ev == pytest.approx(float(enumerated(rules, counts, best)), abs=1e-12)


@pytest.mark.parametrize("seed", first_quick(3, [0, 2, 6, 1, 3, 4, 5, 7]))
def test_solver_and_simulation_agree_on_any_rules(seed):
    rules = cardpit.BlackjackRules.load(random_blackjack_rules(seed), reshuffle_at=416)
    solution = solve(rules)
    for agent, rounds, ev in (("basic", 1_000_000, solution.chart_ev), ("optimal", 100_000, solution.ev)):
        played = evaluate_blackjack(agent, rules, rounds=rounds, seed=seed)
        assert played.mean == pytest.approx(ev, abs=4 * played.standard_deviation / rounds**0.5)
    assert grade("optimal", rules).regret == pytest.approx(0, abs=1e-12)


OTHER_VALUES = {
    "decks": 2,
    "dealer_stands_on": 16,
    "dealer_hits_soft_17": True,
    "soft_aces": False,
    "natural_pays": 1.2,
    "ties": "dealer",
    "peek": False,
    "double": "10-11",
    "double_after_split": False,
    "max_hands": 2,
    "resplit_aces": True,
    "hit_split_aces": True,
    "late_surrender": False,
    "insurance": False,
    "stands_at_21": False,
    "reshuffle_at": 10,
    "dealer_cards_shown": 2,
    "natural": "player",
    "charlie": 5,
    "early_surrender": "any",
    "original_bets_only": True,
    "burn_cards": 1,
    "chips": 10,
    "min_bet": 11,
    "max_bet": 100,
}


@pytest.mark.parametrize("option", cardpit.BlackjackRules.model_fields)
def test_each_option_changes_some_outcome(option):
    base = {"peek": False, "decks": 1, "max_hands": 1} if option in ("dealer_cards_shown", "natural") else {}
    base |= {"peek": False} if option == "original_bets_only" else {}
    agent = "optimal" if option == "dealer_cards_shown" else "random"  # seeing more must be put to use
    results = [
        evaluate_blackjack(agent, "casino", betting=True, rounds=20_000, **base | changed).mean
        for changed in ({}, {option: OTHER_VALUES[option]})
    ]
    assert results[0] != results[1]


def test_values_follow_the_shoe():
    values = solve("casino", shoe=[0, 0, 0, 0, 5, 0, 0, 0, 0, 30]).action_values(["10H", "5"], "K")
    fives, tens = 4 / 32, 28 / 32
    assert list(values) == ["stand", "hit", "double", "surrender"]
    assert values["stand"] == pytest.approx(-1 + 2 * fives * 28 / 31)
    assert values["hit"] == pytest.approx(-tens + fives * 3 / 31 * 28 / 30)
    assert solve("casino").insurance_value([10, 9]) == pytest.approx(1.5 * 95 / 309 - 0.5)


def test_a_shoe_that_runs_out_goes_on_with_the_discards():
    # The last four cards are 10, 10 and 10, 6. The dealer's 16 then draws from the other 48.
    values = solve("six-deck", decks=1, shoe=[0, 0, 0, 0, 0, 1, 0, 0, 0, 3]).action_values([10, 10], 6)
    assert values["stand"] == pytest.approx((40 - 4) / 48)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve(shoe=[1] * 9), "10 counts"),
        (lambda: solve(shoe=[25] + [24] * 9), "from 0 to 24"),
        (lambda: solve(shoe=[0] * 10), "number of cards"),
        (lambda: solve("sutton-barto", shoe=[4] * 10), "infinite"),
        (lambda: solve().action_values([10, 10, 10], 5), "at most 21"),
        (lambda: solve().action_values([10], 5), "two cards or more"),
        (lambda: solve().action_values([10, 11], 5), "from 1 to 10"),
        (lambda: solve().action_values([10, 5], [5, 5]), "shows 1"),
        (lambda: solve().action_values([8, 8], 5, after_split=True), "split"),
        (lambda: solve(decks=1).action_values(["A"] * 4, "A"), "does not hold"),
        (lambda: solve().insurance_value([10, 9]), "no insurance"),
    ],
)
def test_bad_questions(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("rules", ["casino", "european"])
def test_the_quick_test_of_a_shoe_agrees_with_its_value_on_both_sides_of_even(rules):
    shoes = ([24, 24, 24, 24, 24 - fives_gone, 24, 24, 24, 24, 96] for fives_gone in (0, 2, 3, 4, 5, 6, 12))
    solutions = [cardpit.solve(rules, shoe=shoe) for shoe in shoes]
    favoured = [favours_player(each) for each in solutions]
    assert favoured == [each.ev > 0 for each in solutions]
    assert set(favoured) == {False, True}
