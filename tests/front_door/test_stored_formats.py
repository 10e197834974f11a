"""Files as each format version wrote them. Every later release must open them, so never regenerate them."""

import csv
import shutil
from pathlib import Path

import pytest

from cardpit import BlackjackRules, MacaoRules, load_agent
from cardpit.evaluate import evaluate_blackjack, evaluate_macao, grade
from cardpit.train import train, train_seeds
from cardpit.train.recipe import load_recipe

V1, V2, V3 = (Path(__file__).parents[1] / "stored" / version for version in ("v1", "v2", "v3"))


def test_rule_files_and_recipes():
    assert BlackjackRules.load(V1 / "blackjack-rules.toml") == BlackjackRules.load(
        "casino", decks=2, natural_pays=1.2, double="10-11"
    )
    assert MacaoRules.load(V1 / "macao-rules.toml") == MacaoRules.load("polish", wild_queens=False)
    recipe = load_recipe(V1 / "recipe.toml")
    assert (recipe.method, recipe.settings.net_arch, recipe.setup.rules.decks) == ("ppo", [4], 2)


@pytest.mark.parametrize(
    ("name", "ev"),
    [("tanh-network.safetensors", -0.0791139), ("relu-network.safetensors", -0.0682007), ("run", -0.0494037)],
)
def test_blackjack_agents_play_as_they_did(name, ev):
    assert grade(V1 / name).ev == pytest.approx(ev, abs=1e-6)


@pytest.mark.filterwarnings("ignore:.*other rules")
def test_a_macao_scorer_plays_as_it_did():
    assert evaluate_macao(V1 / "macao-scorer.safetensors", games=40, max_steps=140).mean_steps == 58.05


def test_a_run_that_was_stopped_goes_on(tmp_path):
    shutil.copytree(V1 / "run", tmp_path / "run")
    assert train("blackjack-q-learning", tmp_path / "run", resume=True).rating.value == pytest.approx(
        0.0016110433, abs=1e-9
    )


def test_a_run_and_its_study_keep_the_cut_card_that_they_began_with(tmp_path):
    shutil.copytree(V2 / "two-deck-run", tmp_path / "seed-0")
    assert load_recipe(V2 / "mine.toml").setup.rules.reshuffle_at == 26
    for _ in range(2):
        runs = train_seeds(V2 / "mine.toml", tmp_path, [0, 1], resume=True).runs
        assert runs[0].rating.value == pytest.approx(0.1451106278, abs=1e-9)
        assert [load_agent(run.agent).setup.rules.reshuffle_at for run in runs.values()] == [78, 78]


@pytest.mark.filterwarnings("ignore:.*degenerating")
@pytest.mark.parametrize(
    ("stored", "recipe", "stages_left"),
    [
        (V1 / "scorer-run", "champion", 1),
        (V2 / "scorer-run", V2 / "scorer-run/recipe.toml", 2),
        (V3 / "leduc-run", "self-play", 1),
    ],
    ids=["v1", "v2", "v3"],
)
def test_a_self_play_run_goes_on_with_its_optimiser_pool_and_history(stored, recipe, stages_left, tmp_path):
    shutil.copytree(stored, tmp_path / "run")
    train(recipe, tmp_path / "run", resume=True)
    before, after = (
        list(csv.DictReader((folder / "metrics.csv").read_text().splitlines()))
        for folder in (stored, tmp_path / "run")
    )
    assert [{column: row[column] for column in before[0]} for row in after[:-stages_left]] == before


@pytest.mark.parametrize(
    ("path", "ending"),
    [
        (V2 / "blackjack-game.json", "You leave with 9,975 chips (-25 in all)."),
        (V2 / "two-deck-game.json", "You leave with 9,995 chips (-5 in all)."),
        (V2 / "macao-game.json", "Final score after 1 game. shedder-v0: 0, heuristic: 1."),
        (V1 / "blackjack-game.json", "You leave with 9,962.5 chips (-37.5 in all)."),
        (V1 / "macao-game.json", "Final score after 2 games. greedy 1: 1, heuristic: 1, greedy 2: 0."),
    ],
)
def test_recorded_games_replay_to_the_same_end(run, path, ending):
    assert run("replay", path)[1].splitlines()[-1] == ending


def test_a_bettor_bets_as_it_did():
    assert evaluate_blackjack(V2 / "bettor.safetensors", rounds=20_000).mean == pytest.approx(0.423, abs=1e-4)


def test_a_counting_system_and_drill_progress(run):
    assert "Insure from +5." in run("counts", V2 / "system.toml")[1]
    assert "3 weak cells of the 4 asked" in run("drill", "progress", "--file", V2 / "drills.json")[1]
