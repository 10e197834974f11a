"""What the Makefile installs, and from where. A small project and an index on loopback stand in."""

import http.server
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import shutil

def build_wheel(folder, *_, **__):
    shutil.copy(name := "cardpit-1-py3-none-any.whl", folder)
    return name

build_editable = build_wheel
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux" or not shutil.which("make"), reason="runs make on Linux"),
]


def write_wheel(folder, name, version, *metadata, module="", code=""):
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *metadata]
        wheel.writestr(f"{info}/METADATA", "\n".join(lines))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any")
        wheel.writestr(f"{info}/RECORD", "")
        wheel.writestr(module or f"{name}.py", code)


@pytest.fixture
def index(tmp_path):
    """Serves /cpu as PyTorch does, and /own as a user's mirror. As pip's proxy, it refuses other hosts."""
    folder, asked = tmp_path / "index", []
    for version in ("2.0+cpu", "3.0+cpu"):
        write_wheel(folder / "cpu/torch", "torch", version)
    write_wheel(folder / "own/torch", "torch", "2.0")
    write_wheel(folder / "own/linter", "linter", "1")
    write_wheel(folder / "own/linter", "linter", "2", "Requires-Python: >=3.11.1")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def log_message(self, *_):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture
def make(tmp_path, index):
    (tmp_path / "requirements").mkdir()
    (tmp_path / "requirements/main.txt").write_text("torch==2.0\nlinter==1")
    (tmp_path / "pyproject.toml").write_text(PYPROJECT)
    (tmp_path / "backend.py").write_text(BACKEND)
    shutil.copy(ROOT / "Makefile", tmp_path)
    extras = ["Provides-Extra: train", 'Requires-Dist: torch; extra == "train"']
    extras += ["Provides-Extra: dev", 'Requires-Dist: linter; extra == "dev"']
    write_wheel(tmp_path, "cardpit", "1", *extras, module="cardpit/demo.py", code="print('The demo ran.')")
    stock = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PIP_CONFIG_FILE": os.devnull}
    stock |= {"https_proxy": index[0], "PIP_RETRIES": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}

    def make(*arguments, **variables):
        command = ["make", f"PYTHON={sys.executable}", f"TORCH_INDEX={index[0]}/cpu", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=stock | variables, capture_output=True, text=True)

    return make


def installed(folder):
    found = {path.stem for path in folder.glob(".venv/lib/*/site-packages/*.dist-info")}
    return {name for name in found if not name.startswith(("pip-", "setuptools-"))}


def test_the_demo_takes_the_pinned_cpu_torch_and_no_development_tool(make, tmp_path):
    done = make("demo")
    assert "The demo ran." in done.stdout, done.stderr
    assert installed(tmp_path) == {"cardpit-1", "torch-2.0+cpu"}


def test_an_index_of_the_users_own_is_the_only_one_asked(make, index, tmp_path):
    address, asked = index
    done = make("install", PIP_INDEX_URL=f"{address}/own")
    assert installed(tmp_path) == {"cardpit-1", "torch-2.0", "linter-1"}, done.stderr
    assert all(path.startswith("/own/") for path in asked)


def test_without_a_cpu_build_it_says_so_and_goes_on_to_the_default_index(make, index):
    address, asked = index
    assert "CUDA build" in make("demo", f"TORCH_INDEX={address}/missing").stderr
    assert (asked[0], asked[-1]) == ("/missing/torch/", "pypi.org:443")


def test_a_pin_that_the_oldest_python_cannot_install_fails_the_check(make, index, tmp_path):
    own = {"PIP_INDEX_URL": f"{index[0]}/own"}
    assert make("check-pins", **own).returncode == 0
    (tmp_path / "requirements/main.txt").write_text("linter==2")
    done = make("check-pins", "--old-file=.venv/installed", **own)
    assert (done.returncode, "requires a different Python" in done.stderr) == (2, True), done.stderr
