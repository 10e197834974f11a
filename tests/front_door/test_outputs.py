"""One policy for every output: an existing file needs --force, an input is kept, and streams work."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from stable_baselines3 import PPO

from cardpit.agents.bots import BUNDLED

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and /dev/stdout")

# Each command ends with its flag for an output. Beside it is the ending of that file's name.
COMMANDS = {
    "solve --csv": "csv",
    "solve --picture": "svg",
    "tournament macao greedy heuristic --games 4 --picture": "svg",
    "exploit --agent greedy --steps 1 --games 2 --set max_steps=20 --out": "safetensors",
    "export model.zip --game blackjack --trust --out": "safetensors",
    "play blackjack --watch --opponents basic --games 2 --record": "json",
    "play macao --watch --opponents greedy,greedy --games 2 --record": "json",
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_an_existing_file_needs_force(run, command):
    if "model.zip" in command:
        PPO("MlpPolicy", "SixDeckBlackjack-v0").save("model.zip")
    (out := Path(f"mine.{COMMANDS[command]}")).write_bytes(b"mine")
    code, _, error = run(*command.split(), out)
    assert (code, "--force" in error, out.read_bytes()) == (2, True, b"mine")
    assert run(*command.split(), out, "--force")[0] == 0
    assert out.stat().st_size > 100


@pytest.mark.parametrize("command", COMMANDS)
def test_the_rule_file_is_kept_under_any_name_and_with_force(run, command):
    Path("house.toml").write_bytes(b"version = 1")
    (out := Path(f"same.{COMMANDS[command]}")).hardlink_to("house.toml")
    code, _, error = run(*command.split(), out, "--force", "--rules", "house.toml")
    assert (code, "also an input" in error, out.read_bytes()) == (2, True, b"version = 1")


@pytest.mark.parametrize(
    "command",
    [
        "exploit --agent run --out run/agent.safetensors",
        "exploit --agent greedy --start run/agent.safetensors --out run/../run/agent.safetensors",
        "exploit --agent mine.py:act --out mine.py",
        "export mine.py --game macao --trust --out mine.py",
        "play macao --opponents run --record run/agent.safetensors",
    ],
)
def test_an_agents_file_is_kept_with_force(run, command):
    Path("run").mkdir()
    shutil.copy(BUNDLED / "champion-v0.safetensors", "run/agent.safetensors")
    Path("mine.py").write_text("def act(observation, mask):\n    return mask.argmax()\n")
    before = (out := Path(command.split()[-1])).read_bytes()
    code, _, error = run(*command.split(), "--force")
    assert (code, "also an input" in error, out.read_bytes()) == (2, True, before)


def test_nothing_is_written_if_one_output_is_refused(run):
    Path("chart.csv").touch()
    assert run("solve", "--picture", "chart.svg", "--csv", "chart.csv")[0] == 2
    assert "Two outputs" in run("solve", "--picture", "chart.svg", "--csv", "chart.svg")[2]
    assert not Path("chart.svg").exists()


def logged(command):
    """What the command adds to a log to which its standard output is redirected."""
    with Path("log").open("wb") as log:
        log.write(b"earlier\n")
        log.flush()
        subprocess.run([sys.executable, "-m", "cardpit", *command.split()], stdout=log, check=True)
    first, _, added = Path("log").read_bytes().partition(b"\n")
    assert first == b"earlier"
    return added


@posix_only
def test_standard_output_gets_the_file_alone_after_what_it_holds(run):
    run("solve", "--csv", "chart.csv")
    assert logged("solve --csv /dev/stdout") == Path("chart.csv").read_bytes()


@posix_only
def test_a_stream_gets_a_recording_once(run):
    command = "play blackjack --watch --opponents basic --games 3 --seed 1 --record"
    run(*command.split(), "game.json")
    assert json.loads(logged(f"{command} /dev/stdout")) == json.loads(Path("game.json").read_bytes())


@posix_only
def test_a_descriptor_gets_a_png_and_the_null_device_needs_no_force(run):
    with Path("picture").open("wb") as file:
        assert run("solve", "--picture", f"/dev/fd/{file.fileno()}", "--csv", os.devnull)[0] == 0
    assert Path("picture").read_bytes().startswith(b"\x89PNG")
