"""The self-play learner that serves any game."""

import json

import kuhn_poker
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis.extra.numpy import arrays

import cardpit
from cardpit.core.registry import GAMES
from cardpit.evaluate import evaluate_game, exploitability
from cardpit.game import NONE, Field, Game, draw, register, reward
from cardpit.train import exploit, train, train_seeds
from cardpit.train.recipe import load_recipe
from cardpit.train.self_play.distinct_rows import distinct_rows
from cardpit.train.self_play.rollout import play_rollout
from cardpit.train.self_play.sparse_linear import SparseLinear

BRIEF = {"game": "kuhn", "steps": 1200, "stages": 3, "rating_games": 20, "net_arch": [16, 16]}


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr("cardpit.train.run_folders.run._write_pictures", lambda *_: None)


def trained(**changes):
    recipe = load_recipe("self-play", {"stages": 1} | changes)
    learner = recipe.learner(recipe.setup, recipe.settings, 0)
    learner.train_stage(0, lambda steps: None)
    return learner


def always_bets(observation, mask):
    return kuhn_poker.BET


class Table:
    card: int
    has_waited: bool


def deal(table):
    table.card = draw(table)


def mover(table):
    return 0 if table.steps < 2 else NONE


def is_legal(table, action):
    return True


def apply(table, action):
    if table.steps == 0:
        table.has_waited = action == 1
        reward(table, 0, 0 if table.has_waited else 1000)


def payoff(table, seat):
    return (3000 if table.card else 500) if table.has_waited else 0


def observe(table, seat, seen):
    seen.card = 100 * table.card
    seen.step = table.steps


@pytest.fixture
def patience():
    """One player takes 1,000 at once, or waits for 500 or 3,000, as the card says."""
    functions = {each.__name__: each for each in (deal, mover, is_legal, apply, payoff, observe)}
    fields = {"card": Field(high=100), "step": Field(high=2)}
    game = Game(
        name="patience",
        players=1,
        deck=("low", "high"),
        actions=("take", "wait"),
        table=Table,
        observation=fields,
        max_payoff=3000,
        max_steps=2,
        **functions,
    )
    yield register(game)
    del GAMES["patience"]


@given(arrays(np.bool_, (40, 5)))
def test_rows_are_the_same_exactly_if_their_observations_and_masks_are(bits):
    first, inverse = distinct_rows(bits[:, :3].astype(np.float32) - 0.5, bits[:, 3:].astype(np.int8))
    np.testing.assert_array_equal(bits[first][inverse], bits)
    assert len(first) == len(np.unique(bits, axis=0))


@pytest.mark.parametrize("outputs", [3, 64, 130])
def test_the_sparse_layer_has_the_outputs_and_gradients_of_a_dense_one(outputs):
    layer, rows = SparseLinear(20, outputs), torch.randn(9, 20) * (torch.rand(9, 20) < 0.3)
    rows[0], rows[1] = 0, -2
    results = layer(rows), rows @ layer.weight + layer.bias
    torch.testing.assert_close(*results)
    gradients = [torch.autograd.grad(each.square().sum(), [layer.weight, layer.bias]) for each in results]
    torch.testing.assert_close(*gradients)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "steps", "most"),
    [({"game": "leduc"}, 6_000_000, 0.3), ({"game": "kuhn", "num_players": 3}, 3_000_000, 0.06)],
)
def test_it_comes_close_to_an_equilibrium(table, steps, most):
    assert exploitability(trained(steps=steps, **table).agent()).nash_conv < most


@pytest.mark.slow
def test_it_weighs_early_rewards_against_late_ones_at_any_scale(patience):
    agent = trained(game="patience", steps=13_000).agent()
    waits = agent.action_probabilities([[0, 0], [100, 0]], np.ones((2, 2)))[:, 1]
    assert waits[0] < 0.2 < 0.8 < waits[1]


@pytest.mark.parametrize(
    "table",
    [
        {"game": "hearts"},
        {"rules": "mini"},
        {"jokers": 1, "max_steps": 30},
        {"game": "kuhn", "observation": "information_state"},
    ],
)
def test_the_agent_plays_as_its_network_does(table):
    learner = trained(steps=1, **table)
    setup = learner.agent().setup
    assert setup.options() == learner.setup.options()
    steps = play_rollout(setup, setup.form, learner.magnet, 8, 0.5, [], 0, np.random.default_rng(0)).steps
    rows = steps.views[:, : setup.form.size]
    played = learner.agent().action_probabilities(rows, steps.masks)
    np.testing.assert_allclose(played, np.exp(steps.log_policy), atol=1e-5)
    assert steps.masks[np.arange(len(rows)), steps.actions].all()
    assert steps.masks.sum(axis=1).min() > 1


@pytest.mark.parametrize("table", [{}, {"game": "macao", "rules": "tiny", "bots": ["greedy"]}])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, table):
    def interrupt(share, _):
        if share > 0.5:
            raise KeyboardInterrupt

    whole = train("self-play", tmp_path / "whole", changes=BRIEF | table)
    with pytest.raises(KeyboardInterrupt):
        train("self-play", tmp_path / "broken", changes=BRIEF | table, progress=interrupt)
    assert train("self-play", tmp_path / "broken", resume=True).agent.read_bytes() == whole.agent.read_bytes()


@pytest.mark.slow
def test_it_learns_to_beat_a_function_that_it_spars_with(tmp_path):
    changes = {"game": "kuhn", "steps": 10_000, "stages": 3, "rating_games": 20}
    changes |= {"bots": [always_bets], "bot_share": 1, "samples": False}
    run = train("self-play", tmp_path, changes=changes)
    assert evaluate_game(run.agent, [always_bets], games=20_000).mean == pytest.approx(1 / 3, abs=0.04)


@pytest.mark.slow
def test_a_run_stores_only_its_partners_name_and_needs_the_code_again(tmp_path):
    (code := tmp_path / "mine.py").write_text("def always_bets(observation, mask):\n    return 1\n")
    study = tmp_path / "study"
    train_seeds("self-play", study, [0, 1], changes=BRIEF | {"bots": f"random,{code}:always_bets"})
    stored = json.loads((study / "seed-1/run.json").read_text())["recipe"]["bots"]
    assert stored == ["random", "function:1:always_bets"]
    with pytest.raises(cardpit.InputError, match="spars with the code always_bets"):
        train("self-play", study / "seed-1", resume=True)
    train("self-play", study / "seed-1", changes={"bots": ["random", always_bets]}, resume=True)


def test_a_study_has_its_curves_beside_uniform_play_and_search(tmp_path):
    study = train_seeds("self-play", tmp_path, [0, 1, 2], changes=BRIEF | {"steps": 3, "rating_games": 400})
    exact = [exploitability(run.agent).mean for run in study.runs.values()]
    assert [run.exploitability for run in study.runs.values()] == pytest.approx(exact)
    curve = study.curves["exploitability"]
    assert (len(curve.steps), curve.mean[-1]) == (3, pytest.approx(np.mean(exact)))
    assert np.log(curve.ci95[-1][1] / curve.mean[-1]) == pytest.approx(
        4.3027 * np.std(exact, ddof=1) / 3**0.5 / np.mean(exact)
    )
    assert study.baselines["exploitability"]["random"].mean == pytest.approx(11 / 24)
    assert (
        study.baselines["payoff"]["random"].mean
        == evaluate_game("random", ["random"], "kuhn", games=400, seed=2**64 - 1).mean
    )
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["curves"]["payoff"]["mean"][-1] == summary["mean"] == study.mean
    assert list(summary["baselines"]["payoff"]) == ["random", "ismcts"]
    assert {path.name for path in tmp_path.glob("*.png")} == {"curve.png", "exploitability.png"}


def test_exploit_leaves_out_a_bot_that_cannot_play_at_the_table():
    assert "nash" not in exploit("random", "kuhn", num_players=3, steps=8, games=30).means


def test_a_recipe_file_cannot_make_a_partners_code_run(tmp_path):
    (code := tmp_path / "mine.py").write_text("raise SystemExit")
    (recipe := tmp_path / "mine.toml").write_text(
        f'version = 1\nmethod = "self-play-mmd"\ngame = "kuhn"\nbots = ["{code.as_posix()}"]\n'
    )
    with pytest.raises(cardpit.InputError, match="is code, which is not run"):
        train(recipe, tmp_path / "run")


@pytest.mark.slow
def test_exploit_finds_nearly_all_that_a_weak_agent_gives_away():
    weak = trained(game="leduc", steps=50_000).agent()
    found = exploit(weak, steps=1_000_000, games=200_000)
    assert found.trained_mean > 0.9 * exploitability(weak).mean


@pytest.mark.parametrize("table", [{"rules": "kuhn"}, {"rules": "tiny"}])
@pytest.mark.parametrize("form", [{"history": 2}, {"observation": "information_state"}])
def test_a_response_to_a_rival_that_observes_more_can_be_kept(tmp_path, table, form):
    def first_legal(observation, mask):
        return mask.argmax()

    found = exploit(first_legal, steps=64, games=20, out=tmp_path / "response", **table, **form)
    again = evaluate_game(tmp_path / "response", [first_legal], games=20, **table, **form)
    assert again.mean == found.trained_mean


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"step_size": 10}, "must be at most 1"), ({"game": "macao", "net_arch": [8]}, "two widths")],
)
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, changes, message):
    with pytest.raises(cardpit.InputError, match=message):
        train("self-play", tmp_path / "run", changes=BRIEF | changes)
    assert not (tmp_path / "run").exists()
