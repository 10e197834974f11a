"""The two Stable-Baselines3 scripts, copied out of the checkout as a student would copy them."""

import ast
import importlib
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import torch

from cardpit import load_agent

SCRIPTS = Path(__file__).parents[2] / "train"
each_game = pytest.mark.parametrize("game", ["blackjack", "macao"])


@pytest.fixture
def script(monkeypatch, tmp_path, capsys):
    def script(game, *arguments):
        monkeypatch.setattr(sys, "argv", ["mine.py", *arguments])
        runpy.run_path(shutil.copy(SCRIPTS / f"{game}.py", "mine.py"), run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    threads = torch.get_num_threads()
    yield script
    torch.set_num_threads(threads)


@each_game
def test_it_uses_public_names_alone(game):
    for node in ast.walk(ast.parse((SCRIPTS / f"{game}.py").read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cardpit"):
            assert node.module in ("cardpit.evaluate", "cardpit.train")
            assert {alias.name for alias in node.names} <= set(importlib.import_module(node.module).__all__)


@each_game
def test_it_overwrites_nothing(game, script, capsys):
    Path("used").mkdir()
    Path("used/model.zip").write_text("mine")
    with pytest.raises(SystemExit):
        script(game, "--out", "used")
    assert "is in use" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "arguments", "figure", "low", "high"),
    [("blackjack", [], r"Regret: (\S+)", 0, 0.001), ("macao", ["--steps=2000000"], r"wins (\S+)%", 65, 100)],
)
def test_it_learns_and_names_an_agent_to_play_against(game, arguments, figure, low, high, script):
    printed = script(game, *arguments, "--out", "my run")
    assert low <= float(re.search(figure, printed)[1]) <= high
    *command, agent = shlex.split(re.search(r"cardpit play .*", printed)[0])
    assert command == ["cardpit", "play", game, "--opponents"]
    assert load_agent(agent).setup.game.name == game
