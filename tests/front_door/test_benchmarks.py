"""The benchmarks' own work still runs. Nothing is timed here, and the peers are left out."""

import importlib
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module


def test_the_work_that_is_compared_with_the_release_runs(script):
    compared = script("against_release")
    jobs = {name: make for name, make in compared.jobs().items() if not name.startswith(compared.SLOW_JOBS)}
    assert [name for name, make in jobs.items() if not make()() > 0] == []


def test_the_work_that_times_the_parts_of_a_step_runs(script):
    assert all(work() > 0 for works in script("limits").rows().values() for work in works)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize("function", ["step_plainly", "step_in_stages"])
def test_the_blackjack_in_c_plays_as_cardpit_does(script, function):
    assert script("limits").blackjack_in_c(function)() > 0  # making it compares the two
