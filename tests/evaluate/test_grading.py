import numpy as np
import pytest

import cardpit
from cardpit import InputError
from cardpit.evaluate import evaluate_blackjack, grade


def test_the_best_chart_is_graded_as_the_solver_values_it():
    for rules in ("six-deck", "single-deck", "casino"):
        graded, solution = grade("basic", rules), cardpit.solve(rules)
        assert graded.ev == pytest.approx(solution.chart_ev, abs=1e-12)
        assert graded.chart == graded.best_chart == solution.chart
        assert graded.splits_graded_independently == (rules == "casino")


@pytest.mark.parametrize("rules", ["six-deck", "single-deck", "casino"])
@pytest.mark.parametrize("agent", ["random", "dealer"])
def test_the_grade_agrees_with_play_and_the_mistakes_add_up_to_the_regret(agent, rules):
    graded, played = grade(agent, rules), evaluate_blackjack(agent, rules, reshuffle_at=416, rounds=400_000)
    assert played.mean == pytest.approx(graded.ev, abs=4 * played.standard_deviation / played.rounds**0.5)
    costs = [mistake.cost for mistake in graded.mistakes]
    assert sum(costs) == pytest.approx(graded.regret, abs=1e-10)
    assert costs == sorted(costs, reverse=True)


def test_a_function_of_blackjack_v1s_tuple_is_graded_and_its_one_mistake_found():
    chart = cardpit.solve("sutton-barto").chart

    def policy(observation):
        total, up_card, soft = observation
        cell = f"{'soft' if soft else 'hard'} {total}", "A" if up_card == 1 else str(up_card)
        return int((chart[cell] == "H") != (cell == ("hard 13", "6")))

    graded = grade(policy, "sutton-barto", observation="tuple")
    assert graded.mistakes == (("hard 13", "6", "hit", "stand", pytest.approx(graded.regret)),)
    assert (graded.chart["hard 13", "6"], graded.best_chart["hard 13", "6"]) == ("H", "S")


def test_a_stochastic_policy_is_graded_by_its_probabilities():
    assert grade(lambda _, mask: mask / mask.sum(), observation="tuple").ev == pytest.approx(
        grade("random").ev
    )


def test_an_illegal_choice_is_graded_and_counted_as_the_table_treats_it():
    table = {"rules": "six-deck", "double": "10-11", "observation": "tuple"}
    assert grade(lambda _: 2, **table).ev == pytest.approx(
        grade(lambda _, mask: 2 * int(mask[2]), **table).ev
    )
    assert evaluate_blackjack(lambda _: 5, rounds=100, **table).illegal_moves == 100


@pytest.mark.parametrize("answer", [1.5, 7, None, [0.5, 0.6], [np.nan, 1], [1, 0, 0]])
def test_a_policy_that_returns_nonsense_is_told_so(answer):
    with pytest.raises(InputError, match="policy"):
        grade(lambda _: answer)


def test_betting_has_no_exact_grade():
    with pytest.raises(InputError, match="without betting"):
        grade("basic", betting=True)
