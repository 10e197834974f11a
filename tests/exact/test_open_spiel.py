"""OpenSpiel's own tests and algorithms, on cardpit's games."""

import kuhn_poker  # noqa: F401
import numpy as np
import pytest

import cardpit
from cardpit.evaluate import exploitability

pyspiel = pytest.importorskip("pyspiel")
from open_spiel.python.algorithms import ismcts, mcts  # noqa: E402

FAMILY = {"rules": "tiny", "first_card_saves": True, "plain_start_card": True, "several_of_a_rank": True}


@pytest.mark.parametrize(
    ("game", "options"),
    [("kuhn", {}), ("macao", {"rules": "mini"}), ("macao", {"reshuffle": False, "num_players": 3})],
)
def test_it_passes_the_random_simulation_test(game, options):
    pyspiel.random_sim_test(cardpit.make_open_spiel(game, **options), 2, serialize=True, verbose=False)


@pytest.mark.parametrize("options", [{"rules": "tiny"}, pytest.param(FAMILY, marks=pytest.mark.slow)])
def test_open_spiels_exploitability_is_ours(options):
    game = cardpit.make_open_spiel("macao", **options)
    theirs = pyspiel.exploitability(game, pyspiel.UniformRandomPolicy(game))
    assert exploitability("random", **options).mean == pytest.approx(theirs, abs=1e-9)


def test_its_cfr_finds_the_value_of_kuhn_poker():
    solver = pyspiel.CFRPlusSolver(game := cardpit.make_open_spiel("kuhn"))
    for _ in range(60):
        solver.evaluate_and_update_policy()
    value = pyspiel.expected_returns(game.new_initial_state(), solver.average_policy(), -1, True)[0]
    assert value == pytest.approx(-1 / 18, abs=0.002)


def test_hidden_cards_are_dealt_again_evenly_and_ismcts_plays():
    game, generator = cardpit.make_open_spiel("macao", rules="tiny"), np.random.RandomState(0)
    state = game.new_initial_state()
    for card in game.new_initial_state().legal_actions()[:5]:
        state.apply_action(card)
    worlds = [state.resample_from_infostate(0, generator.random) for _ in range(300)]
    assert {each.information_state_string(0) for each in worlds} == {state.information_state_string(0)}
    counts = np.unique([each.information_state_string(1) for each in worlds], return_counts=True)[1]
    assert counts == pytest.approx([100] * 3, abs=30)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, generator), 2, 20, random_state=generator)
    assert bot.step(state) in state.legal_actions()
