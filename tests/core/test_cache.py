"""The kernel cache, on a copy of the package that a test may change."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KEY = "from cardpit.core import rng; print(rng.table_keys(0, 99)[0], len(rng._derive_all.stats.cache_hits))"


@pytest.fixture
def copy(tmp_path):
    """Laid out as an installed package. Git may have checked the links in `cardpit/` out as text."""
    layers = [
        path.name for path in (ROOT / "cardpit").iterdir() if (ROOT / path.name / "__init__.py").is_file()
    ]
    shutil.copytree(
        ROOT / "cardpit", tmp_path / "cardpit", ignore=shutil.ignore_patterns("__pycache__", *layers)
    )
    for layer in layers:
        shutil.copytree(
            ROOT / layer, tmp_path / "cardpit" / layer, ignore=shutil.ignore_patterns("__pycache__")
        )
    return tmp_path


def python(folder, code, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | variables
    done = subprocess.run(
        [sys.executable, "-B", "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_change_in_any_source_file_is_never_hidden_by_the_cache(copy):
    probe = "from cardpit.support.compiled.jit import entry_point\nfrom cardpit.core.cards import rank_of\n"
    (copy / "cardpit/core/probe.py").write_text(probe + "@entry_point\ndef probe(): return rank_of(14)\n")
    code = "from cardpit.core.probe import probe; print(probe(), len(probe.stats.cache_hits))"
    assert [python(copy, code) for _ in range(2)] == [["1", "0"], ["1", "1"]]
    callee = copy / "cardpit/core/cards.py"
    callee.write_bytes(callee.read_bytes().replace(b"card % RANKS", b"card % RANKS + 1"))
    assert python(copy, code) == ["2", "0"]
    assert len(list(copy.rglob("*probe*.nbi"))) == 1


@pytest.mark.skipif(os.name != "posix", reason="moves the user's cache folder by way of HOME")
def test_it_runs_where_no_cache_can_be_written(copy):
    (copy / "cardpit/core/__pycache__").write_text("a file in the way, which stops root too")
    blocked = str(copy / "cardpit/core/__pycache__/home")
    assert python(copy, KEY, HOME=blocked, XDG_CACHE_HOME=blocked)[1] == "0"
    assert not list(copy.rglob("*.nbi"))


def test_the_tests_run_with_bounds_checks():
    from cardpit.core.engine.table_batch import TableBatch
    from cardpit.core.macao.setup import MacaoSetup

    batch = TableBatch(setup := MacaoSetup(), setup.new_tables(1))
    batch.tables["players"] = 9  # a fault that only a kernel's own indexing meets
    with pytest.raises(IndexError):
        batch.deal(batch.every_table)


@pytest.mark.parametrize("version", ["numba.__version__", "'99.0.0'"], ids=["internals", "public"])
def test_an_empty_or_cut_cache_file_is_compiled_again(version, tmp_path):
    code, where = f"import numba; numba.__version__ = {version}; {KEY}", {"NUMBA_CACHE_DIR": str(tmp_path)}
    key = python(tmp_path, code, **where)[0]
    for pattern, share in (("*.nbi", 0), ("*.nbc", 0.5)):
        (path,) = tmp_path.rglob(pattern)
        path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
        assert python(tmp_path, code, **where) == [key, "0"]
    assert python(tmp_path, code, **where) == [key, "1"]
