import os

# Set before Numba loads. The kernel cache keeps checked and unchecked code apart.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test workers already fill the cores

import io
import random
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from cardpit.support.compiled import interpreter

interpreter.ALLOWANCE.seconds = 0  # so that what a test runs does not depend on the cache

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """What a test leaves unseeded follows from its name, so that no test passes or fails by luck."""
    entropy = random.Random(item.nodeid + os.environ.get("CARDPIT_TEST_SEED", ""))
    random._urandom = entropy.randbytes  # where `secrets` and NumPy get their fresh seeds
    for module, name in (("random", "seed"), ("numpy.random", "seed"), ("torch", "manual_seed")):
        if module in sys.modules:
            getattr(sys.modules[module], name)(entropy.getrandbits(32))


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """Each test and the commands that it starts get an empty one, in the place of the real user's."""
    home = Path(tempfile.mkdtemp(prefix="user-", dir=tmp_path_factory.getbasetemp()))
    for variable in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, str(home))
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: home / "cardpit")
    return home / "cardpit"


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs the command in this process. Returns its exit code, standard output and standard error."""
    from cardpit.cli import main

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["cardpit", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
