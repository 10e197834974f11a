"""The package as users install it, and the layers inside it."""

import ast
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAYERS = [
    "configs",
    "support",
    "core",
    "envs",
    "solver",
    "readers",
    "agents",
    "adapters",
    "search",
    "evaluate",
    "language",
    "train",
    "play",
]
FOLDERS = [*LAYERS, "games"]  # the classics come after the front door, and import only its kit
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def python(*arguments, **keywords):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stderr
    return done.stdout


def imports(source):
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_above_it(layer):
    names = {name for source in (ROOT / layer).rglob("*.py") for name in imports(source)}
    assert {name.split(".")[1] for name in names if name.startswith("cardpit.")} <= set(
        LAYERS[: LAYERS.index(layer) + 1]
    )
    packages = {name.split(".")[0] for name in names}
    assert layer == "train" or not packages & {"torch", "stable_baselines3", "sb3_contrib"}
    assert layer != "core" or not packages & {"gymnasium", "pettingzoo"}
    assert layer != "solver" or not any(name.startswith("cardpit.envs") for name in names)


def test_numba_and_threads_are_kept_to_one_folder_and_numbas_internals_to_one_module():
    def users(*prefixes):
        return {
            source.relative_to(ROOT).as_posix()
            for layer in FOLDERS
            for source in (ROOT / layer).rglob("*.py")
            if any(name.startswith(prefixes) and name != "numba.core.event" for name in imports(source))
        }

    touching = users("numba", "llvmlite", "threading", "concurrent.futures.ThreadPoolExecutor")
    assert {Path(name).parent.as_posix() for name in touching} == {"support/compiled"}
    assert users("numba.core", "numba.np", "numba.cpython") == {"support/compiled/internals.py"}


def test_importing_cardpit_loads_neither_numba_nor_torch():
    assert (
        python("-c", "import sys, cardpit, cardpit.cli; print({'numba', 'torch'} & set(sys.modules))")
        == "set()\n"
    )


@pytest.fixture
def checkout(tmp_path):
    """The tree as git would give it, uncommitted changes included."""
    listed = subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in listed.splitlines():
        if os.path.lexists(ROOT / name):
            (tmp_path / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "checkout" / name, follow_symlinks=False)
    return tmp_path / "checkout"


def built_wheel(checkout):
    python(
        "-m", "build", "--no-isolation", "--outdir", checkout.parent / "dist", checkout
    )  # by way of the sdist
    return next((checkout.parent / "dist").glob("*.whl"))


def git_url(checkout):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"]):
        subprocess.run(["git", *command], cwd=checkout, check=True)
    return f"git+{checkout.as_uri()}"


def test_the_wheel_holds_the_whole_tree_and_nothing_but_cardpit(checkout):
    packed = {name for name in zipfile.ZipFile(built_wheel(checkout)).namelist() if ".dist-info/" not in name}
    sources = [
        path.relative_to(checkout)
        for layer in [*FOLDERS, "cardpit"]
        for path in (checkout / layer).rglob("*")
        if path.is_file() and path.name not in FOLDERS  # git may check a link out as a text file
    ]
    assert packed == {f"cardpit/{path.as_posix().removeprefix('cardpit/')}" for path in sources}


@pytest.mark.slow
@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_installed_outside_the_checkout_it_runs_the_main_job(source, checkout, tmp_path):
    subprocess.run([*PIP, "install", *OFFLINE, "--target", tmp_path / "site", source(checkout)], check=True)
    checkout.rename(tmp_path / "gone")  # Windows cannot delete git's read-only files
    where = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": str(tmp_path / "site"), "NUMBA_BOUNDSCHECK": "0"},
    }
    assert str(tmp_path / "site") in python(
        "-c", "import cardpit.core.cards as cards; print(cards.__file__)", **where
    )
    (command,) = (tmp_path / "site").glob("bin/cardpit*")  # on Windows an .exe, which Python runs as a zip
    python(
        command,
        "train",
        "blackjack-ppo",
        "--out",
        "run",
        "--set",
        "steps=500000",
        "--set",
        "stages=1",
        **where,
    )
    assert (
        json.loads(python(command, "evaluate", "blackjack", "--agent", "run", "--json", **where))["regret"]
        < 0.02
    )
    assert "You now have" in python(
        command, "play", "blackjack", "--opponents", "run", "--seed", 3, input="1\n2\n2\n", **where
    )


@pytest.mark.slow
def test_the_lowest_declared_versions_work(checkout, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["train"]
    floors = dict(requirement.split(">=") for requirement in declared)
    for name in os.environ.get("CARDPIT_KEEP_PINNED", "").split():
        floors[name] = importlib.metadata.version(name).partition("+")[0]
    venv.create(tmp_path / "lowest")
    lowest = shutil.which("python", path=tmp_path / "lowest" / Path(sys.executable).parent.name)
    pins = [f"{name}=={version}" for name, version in floors.items()]
    subprocess.run(
        [*PIP, "--python", lowest, "install", "--no-compile", f"{checkout}[train]", *pins], check=True
    )
    smoke = [lowest, ROOT / "tests/support/smoke.py", "train"]
    subprocess.run(smoke, cwd=tmp_path, env=os.environ | {"NUMBA_BOUNDSCHECK": "0"}, check=True)


def test_a_checkout_without_symbolic_links_works_from_its_root(checkout):
    for layer in FOLDERS:
        (checkout / "cardpit" / layer).unlink()
        (checkout / "cardpit" / layer).write_text(f"../{layer}")  # as git writes it
    code = "from cardpit import configs, core; print(core.__file__, configs.bundled('macao'))"
    printed = python("-c", code, cwd=checkout)
    assert str(checkout / "core") in printed
    assert str(ROOT) not in printed


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix" or not shutil.which("make"), reason="runs make and a POSIX shell")
def test_make_says_that_a_python_is_too_old_and_replaces_its_venv_with_a_good_one(checkout):
    old = checkout / ".venv/bin/python"
    old.parent.mkdir(parents=True)
    for program in (old, old.with_name("pip")):
        program.write_text("#!/bin/sh\nexit 1")
        program.chmod(0o755)

    def make(python):
        dry = os.environ | {"PIP_NO_INDEX": "1"}  # so that it stops before it fetches anything
        arguments = ["make", "install", f"PYTHON={python}"]
        return subprocess.run(arguments, cwd=checkout, env=dry, capture_output=True, text=True).stderr

    assert "needs Python 3.11 or newer" in make(old)
    assert "needs Python" not in make(sys.executable)
    assert subprocess.check_output([old, "-c", "print(6 * 7)"], text=True) == "42\n"


def test_the_version_and_the_public_names_show(run):
    import cardpit

    assert run("--version")[:2] == (0, f"cardpit {cardpit.__version__}\n")
    assert [name for name in dir(cardpit) if not name.startswith("_")] == sorted(cardpit.__all__)


def test_the_public_modules_need_no_import_of_their_own():
    code = "import cardpit; print(cardpit.evaluate.__name__, cardpit.game.__name__, cardpit.train.__name__)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["cardpit.evaluate", "cardpit.game", "cardpit.train"]
