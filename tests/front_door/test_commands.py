import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import reference
from typer.main import get_command

from cardpit.cli import app

ROOT = Path(__file__).parents[2]


def as_json(run, *arguments):
    code, out, error = run(*arguments, "--json")
    assert code == 0, error
    return json.loads(out)


def test_solve(run, tmp_path):
    assert as_json(run, "solve")["ev"] == pytest.approx(reference.BEST_PLAY["six-deck"], abs=1e-9)
    code, out, _ = run(
        "solve", "--rules", "casino", "--picture", tmp_path / "chart.png", "--csv", tmp_path / "chart.csv"
    )
    assert (code, "House edge: 0.3303%" in out, "8,8     P  P" in out) == (0, True, True)
    assert ["8,8", *"P" * 10] in csv.reader((tmp_path / "chart.csv").read_text().splitlines())
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert max(map(len, run("solve", "--rules", "single-deck")[1].splitlines())) <= 80


def test_evaluate_blackjack(run):
    result = as_json(run, "evaluate", "blackjack", "--agent", "basic", "--rounds", 5000)
    assert result["ci95"][0] < result["mean"] < result["ci95"][1]
    assert result["exact_ev"] + result["regret"] == pytest.approx(reference.BEST_PLAY["six-deck"], abs=1e-9)
    out = run("evaluate", "blackjack", "--agent", "dealer", "--rules", "casino", "--rounds", 5000)[1]
    assert all(part in out for part in ("Regret", "The best chart", "H*", "Costliest mistakes"))
    assert max(map(len, out.splitlines())) <= 80
    betting = (
        "evaluate",
        "blackjack",
        "--agent",
        "hi-lo",
        "--rules",
        "casino",
        "--rounds",
        20000,
        "--bankroll",
        300,
        "--sitting",
        100,
    )
    result = as_json(run, *betting)
    assert "regret" not in result
    assert (result["ruin"]["bankroll"], result["ruin"]["rounds"], result["ruin"]["risk"] > 0.1) == (
        300,
        100,
        True,
    )
    assert all(part in run(*betting)[1] for part in ("Risk of ruin", "Hi-Lo true count"))


def test_a_users_own_function_is_evaluated(run, tmp_path):
    (tmp_path / "mine.py").write_text("def policy(observation):\n    return int(observation[0] < 17)\n")
    ours = as_json(
        run,
        "evaluate",
        "blackjack",
        "--agent",
        tmp_path / "mine.py:policy",
        "--set",
        "observation=tuple",
        "--rounds",
        100,
    )
    assert ours["exact_ev"] == pytest.approx(
        as_json(run, "evaluate", "blackjack", "--agent", "dealer", "--rounds", 100)["exact_ev"]
    )


def test_evaluate_and_compare_macao(run):
    result = as_json(
        run, "evaluate", "macao", "--agent", "greedy", "--opponents", "random, random", "--games", 60
    )
    assert (result["mean"] > 0.8, result["games"], result["even_share"]) == (True, 60, 1 / 3)
    assert (
        "no yardstick"
        in run("evaluate", "macao", "--agent", "random", "--opponents", "random", "--games", 4)[1]
    )
    assert "heuristic is better" in run("compare", "macao", "random", "heuristic", "--games", 60)[1]
    assert as_json(run, "compare", "blackjack", "basic", "random", "--rounds", 5000)["ci95"][0] > 0.2


def test_a_tournament_as_a_table_a_picture_and_csv_whose_names_stay_text(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("=bot$.py").write_text("def act(observation, mask):\n    return mask.argmax()\n")
    arguments = ("tournament", "macao", "heuristic", "=bot$.py:act", "--games", 12, "--players", 3)
    assert "rating" in run(*arguments, "--picture", "ratings.png")[1]
    assert Path("ratings.png").stat().st_size > 1000
    assert {row["name"] for row in csv.DictReader(io.StringIO(run(*arguments, "--csv")[1]))} == {
        "heuristic",
        "'=bot$.py:act",
    }
    assert len(as_json(run, *arguments)["standings"]) == 2


def test_train_then_evaluate_at_the_agents_own_table(run, tmp_path):
    quick = ("--set", "steps=1e4", "--set", "Stages=1", "--set", "decks=2", "--set", "double=9-11")
    code, out, _ = run("train", "blackjack-q-learning", "--out", tmp_path, "--seeds", 2, "--seed", 5, *quick)
    assert (code, "Seed 6: regret" in out, "Mean: " in out) == (0, True, True)
    result = as_json(run, "evaluate", "blackjack", "--agent", tmp_path / "seed-6", "--rounds", 100)
    assert result["regret"] == json.loads((tmp_path / "summary.json").read_text())["by_seed"]["6"]
    assert (result["table"]["decks"], result["table"]["double"]) == (2, "9-11")


def test_the_help_lists_every_command_whole_with_play_and_train_first(run):
    lines = run("--help")[1].splitlines()
    listed = [line.split()[0] for line in lines if re.match("  [a-z]", line)]
    assert sorted(listed) == sorted(get_command(app).commands)
    assert (listed[0], listed[3]) == ("play", "train")
    assert [line for line in lines[1:] if line.endswith("...") or len(line) > 80] == []


def test_list(run):
    assert all(
        f"  {name} " in run("list")[1]
        for name in ("casino", "polish", "blackjack-ppo", "hi-lo", "champion-v0")
    )


def test_list_describes_a_games_bot_by_its_docstring(run):
    assert re.search(r"heuristic +Leads low", run("list", "hearts")[1])


@pytest.mark.slow
def test_results_fills_every_table(run):
    code, out, _ = run("results", "--scale", 1e-6)
    assert (code, out.count("## "), out.count("±") > 20) == (0, 8, True)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve --set decks", "KEY=VALUE"),
        ("solve --set dekcs=2", "Did you mean 'decks'"),
        ("solve --set peek=yes", "peek needs"),
        ("solve --picture chart.gif", ".png"),
        ("solve --csv missing/chart.csv", "Cannot write"),
        ("solve --rules .", "Cannot read"),
        ("evaluate blackjack --agent [bold]x", "[bold]x"),
        ("evaluate blackjack --agent basic --rounds 0", "rounds"),
        ("evaluate blackjack --agent basic --seed -1", "seed"),
        ("evaluate blackjack --agent basic --json --csv", "cannot go together"),
        ("evaluate blackjack --agent basic --workers 0", "workers"),
        ("evaluate blackjack --agent missing.py:policy", "no file"),
        ("evaluate macao --agent greedy --opponents greedy,,greedy", "commas"),
        ("evaluate macao --agent greedy --set seed=3", "Unknown macao option 'seed'"),
        ("tournament macao greedy", "entrants"),
        ("tournament macao greedy greedy", "twice"),
        ("train nothing", "Unknown recipe"),
        ("train blackjack-ppo --workers 2", "--seeds"),
        ("train blackjack-q-learning --seeds 99999999999999999999999", "seeds"),
        ("play macao --opponents easy,easy,easy,easy,easy,easy", "from 2 to 6"),
        ("play macao --watch --opponents human,greedy", "bots only"),
        ("play macao --names a,b", "2 names"),
        ("play blackjack --cards tarot", "french, german"),
        ("play blackjack --set max_bet=1000000", "apart"),
        ("replay missing.json", "No such file"),
        ("export model.zip --game blackjack --out x --trust", "Cannot read"),
    ],
)
def test_a_users_error_is_one_line_and_no_traceback(run, command, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, _, error = run(*command.split())
    assert (code, error.splitlines()[-1].startswith("Error: "), message in error) == (2, True, True), error


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("train blackjack-ppo", "train"),
        ("solve --picture chart.png", "train"),
        ("evaluate macao --agent greedy --ray local", "ray"),
    ],
)
def test_a_missing_extra_says_what_to_install(command, extra, tmp_path):
    absent = ["torch", "stable_baselines3", "sb3_contrib", "matplotlib", "ray"]
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); from cardpit.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, *command.split()], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, f"pip install '.[{extra}]'" in done.stderr) == (2, True), done.stderr
