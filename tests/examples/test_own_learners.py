"""The self-play and search examples: briefly here, and in full under `make test-slow`."""

import ast
import re
import runpy
import sys
from pathlib import Path

import pytest

import cardpit
from cardpit import evaluate

EXAMPLES = Path(__file__).parents[2] / "examples"
BRIEF = {"self_play_ppo.py": "--updates 2 --test-games 40", "ismcts.py": "--iterations 12 --games 4"}


@pytest.fixture
def win_rate(monkeypatch, capsys):
    """Runs an example. Returns its win rate against greedy, and the low end of the interval."""

    def win_rate(name, arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments.split()])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return [
            float(share) / 100
            for share in re.search(r"Wins (.+?)% .*: (.+?)%", capsys.readouterr().out).groups()
        ]

    return win_rate


@pytest.mark.parametrize("name", BRIEF)
def test_it_runs_on_public_names_alone(name, win_rate):
    tree = ast.parse(source := (EXAMPLES / name).read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cardpit"):
            assert node.module == "cardpit.evaluate"
            assert {alias.name for alias in node.names} <= set(evaluate.__all__)
    assert set(re.findall(r"cardpit\.(\w+)", source)) <= {*cardpit.__all__, "evaluate"}
    assert not re.search(r"\._[a-z]|\.setup\b", source)
    assert win_rate(name, BRIEF[name])[0] > 0.2  # random play wins almost none


@pytest.mark.slow
@pytest.mark.parametrize(("name", "arguments"), [("self_play_ppo.py", ""), ("ismcts.py", "--games 40")])
def test_it_beats_greedy(name, arguments, win_rate):
    assert win_rate(name, arguments)[1] > 0.5
