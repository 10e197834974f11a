"""A run folder: what is in it, and how each file is written and read back."""

import importlib.metadata
import json
import platform
from dataclasses import dataclass
from pathlib import Path

from cardpit.agents.files import read_arrays, write_arrays
from cardpit.agents.loading import AGENT_FILE_NAME
from cardpit.agents.stored import Weights
from cardpit.support.errors import InputError
from cardpit.support.files import DRAFT_PATTERN, write_whole
from cardpit.support.versions import check_version
from cardpit.train.history import History
from cardpit.train.recipe import Recipe, recipe_from

FORMAT_VERSION = 1
_CHECKPOINT_VERSION = 2  # its history is an array, where version 1 has it in the description
_HISTORY = "run/history"
_PACKAGES = {"cardpit", "numpy", "numba", "gymnasium", "torch", "stable-baselines3", "sb3-contrib"}


@dataclass(frozen=True)
class Started:
    """What a run was started with."""

    name: str
    recipe: Recipe
    seed: int


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.agent = path / AGENT_FILE_NAME
        self.best_agent = path / "best.safetensors"
        self._description = path / "run.json"
        self._checkpoint = path / "checkpoint.safetensors"

    def is_free(self) -> bool:
        """Whether a run can start here without touching anything."""
        try:
            return all(each.match(DRAFT_PATTERN) for each in self.path.iterdir())
        except FileNotFoundError:
            return True
        except OSError as error:
            raise InputError(f"Cannot use {self.path} as a run folder: {error.strerror}.") from None

    def refuse_if_used(self) -> None:
        if not self.is_free():
            raise InputError(
                f"{self.path} is not empty. Choose another --out, or add --resume to go on with its run."
            )

    def receive(self, files: dict[str, bytes]) -> None:
        """Take the files of a run that went on elsewhere. A kill part-way leaves one that can be resumed."""
        self._make()
        for name in sorted(
            files, key=lambda name: (name != self._description.name, name == self._checkpoint.name)
        ):
            write_whole(self.path / name, files[name])

    def _make(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the run folder {self.path}: {error.strerror}.") from None

    def start(self, run: Started) -> None:
        self._make()
        installed = {
            each.name.lower().replace("_", "-"): each.version for each in importlib.metadata.distributions()
        }
        description = {
            "format_version": FORMAT_VERSION,
            "name": run.name,
            "seed": run.seed,
            "recipe": run.recipe.resolved(),
            "versions": {"python": platform.python_version()}
            | {name: installed[name] for name in sorted(_PACKAGES & installed.keys())},
        }
        write_whole(self._description, json.dumps(description, indent=2).encode())
        write_whole(self.path / "recipe.toml", run.recipe.as_toml().encode())

    def started(self) -> Started:
        try:
            description = json.loads(self._description.read_bytes())
            check_version(description["format_version"], FORMAT_VERSION)
            return Started(description["name"], recipe_from(description["recipe"]), description["seed"])
        except FileNotFoundError:
            raise InputError(f"{self.path} holds no run to resume: it has no run.json.") from None
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"Cannot resume from {self._description}: {str(error).rstrip('.')}.") from None

    def save_checkpoint(self, state: Weights, history: History) -> None:
        description = {"format_version": _CHECKPOINT_VERSION, "columns": history.columns}
        write_arrays(self._checkpoint, state | {_HISTORY: history.values}, description)

    def checkpoint(self) -> tuple[Weights, History] | None:
        if not self._checkpoint.exists():
            return None
        state, description = read_arrays(self._checkpoint, "checkpoint", _CHECKPOINT_VERSION)
        if "columns" in description and _HISTORY in state:
            return state, History(description["columns"], state.pop(_HISTORY))
        if "history" not in description:
            raise InputError(f"{self._checkpoint} is not a checkpoint.")
        history = History()
        for row in description["history"]:  # version 1
            history.add(row)
        return state, history
