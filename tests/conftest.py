import os

# Set before Numba loads. The kernel cache keeps checked and unchecked code apart.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test workers already fill the cores

import io
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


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
