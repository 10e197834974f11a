"""What a command asks of a run folder: a new run, or the one that is there."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cardpit import configs
from cardpit.support.errors import InputError, whole_number
from cardpit.support.files import user_path
from cardpit.support.settings import Source, as_choice, plain_keys
from cardpit.train.folder import RunFolder, Started
from cardpit.train.recipe import load_recipe, recipe_from

_DIFFERENCES_SHOWN = 5


class Plan(NamedTuple):
    run: Started
    resumes: bool


def planned(
    recipe: Source, folder: RunFolder, seed: int | None, changes: Mapping[str, Any] | None, resume: bool
) -> Plan:
    """Nothing is written yet."""
    changes = plain_keys(changes or {})
    if resume and not folder.is_free():
        run = folder.started()
        check_same_recipe(run, folder, recipe, changes)
        refuse_differences(folder, differences({"seed": run.seed}, {} if seed is None else {"seed": seed}))
        return Plan(run, resumes=True)
    folder.refuse_if_used()
    loaded = load_recipe(recipe, changes)
    number = whole_number("seed", 0 if seed is None else seed, 0)
    return Plan(Started(Path(recipe).stem, loaded, number, tuple(changes)), resumes=False)


def check_same_recipe(run: Started, folder: RunFolder, recipe: Source, changes: dict[str, Any]) -> None:
    """The changes that the run began with need not be given again."""
    stored, rule_options = run.recipe.resolved(), set(dict(run.recipe.setup.rules))
    if folder.recipe_is_whole():
        edited = load_recipe(folder.recipe).resolved()
        refuse_differences(folder, differences(stored, edited), f" as its {folder.recipe.name} says now")
    same_name = Path(recipe).stem == run.name
    # A bundled recipe may change from release to release, and a run outlives its recipe's file.
    is_stored = same_name and (as_choice(recipe) in configs.bundled("recipes") or not _exists(recipe))
    kept = set(stored) if is_stored or (same_name and run.changed is None) else set(run.changed or ())
    if "rules" in changes:
        kept -= rule_options - set(run.changed or ())
    elif "rules" in kept:
        kept |= rule_options
    earlier = {key: stored[key] for key in kept & stored.keys()}
    asked = recipe_from(earlier | changes) if is_stored else load_recipe(recipe, earlier | changes)
    refuse_differences(folder, differences(stored, asked.resolved()))
    if same_name and not is_stored and run.changed is None:
        _warn_if_edited(stored, recipe, changes)


def differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> list[str]:
    return [
        f"{key}={stored.get(key)}, not {value}" for key, value in asked.items() if stored.get(key) != value
    ]


def refuse_differences(folder: RunFolder, found: list[str], where: str = "") -> None:
    if found:
        raise InputError(f"Cannot resume: the run in {folder.path} has {_listed(found)}{where}.")


def _listed(found: Iterable[str]) -> str:
    return "; ".join(list(found)[:_DIFFERENCES_SHOWN])


def _exists(recipe: Source) -> bool:
    return user_path(recipe).exists()


def _warn_if_edited(stored: Mapping[str, Any], recipe: Source, changes: Mapping[str, Any]) -> None:
    """In a run of the first release, an edit cannot be told from what `--set` changed."""
    if found := differences(stored, load_recipe(recipe, changes).resolved()):
        warnings.warn(f"The run goes on as it began, with {_listed(found)} as {recipe} says.", stacklevel=5)
