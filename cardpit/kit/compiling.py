"""Compiles a user's functions one at a time, so that an error can be reported in the user's terms."""

import dis
import functools
import linecache
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from cardpit.kit.definition import HOOKS, Game
from cardpit.kit.kernels import BrokenGame
from cardpit.support.compiled.jit import entry_point, users_kernel

_ADVICE = (
    "A game's functions may use numbers, tuples of numbers, the table's fields, loops and other plain "
    "functions. They cannot make lists, dicts, strings or arrays."
)
_RETURNS = {"mover": "a seat or NONE", "is_legal": "True or False", "payoff": "a number"}
_NOISE = re.compile(r"Failed in \w+ mode|During:|Pass \w+$|File \"|raised from|<source")


@functools.cache
def compile_hooks(game: Game, table_type: np.dtype[np.void], seen_type: np.dtype[np.void]) -> None:
    functions = list(_called_by([getattr(game, name) for name in HOOKS]))
    for function in functions:
        users_kernel(function)
    for name in HOOKS:
        hook = getattr(game, name)
        try:
            entry_point(_caller(name, hook))(np.zeros(0, table_type), np.zeros(0, seen_type), np.zeros(0))
        except Exception as error:
            raise BrokenGame(
                f"The function {name} of the game {game.name!r} cannot be compiled. "
                f"{_explained(error, name, functions)}"
            ) from None


def _called_by(functions: list[FunctionType]) -> Iterator[FunctionType]:
    """These, and all of the user's own that they call by name."""
    for function in (found := list(dict.fromkeys(functions))):
        named: list[Any] = [function.__globals__.get(name) for name in function.__code__.co_names]
        for each in (*named, *(cell.cell_contents for cell in function.__closure__ or ())):
            is_users = isinstance(each, FunctionType) and str(each.__module__).partition(".")[0] not in (
                "cardpit",
                "numpy",
            )
            if is_users and each not in found:
                found.append(each)
        yield function


def _caller(name: str, hook: Any) -> Any:
    """A function that calls the hook with the types that the engine does, at each of no tables."""

    def deal(tables: Any, seen: Any, answers: Any) -> None:
        for index in range(len(tables)):
            hook(tables[index])

    def mover(tables: Any, seen: Any, answers: Any) -> None:
        for index in range(len(tables)):
            answers[index] = hook(tables[index]) + 0

    def apply(tables: Any, seen: Any, answers: Any) -> None:
        for index in range(len(tables)):
            hook(tables[index], index)

    def answer(tables: Any, seen: Any, answers: Any) -> None:
        for index in range(len(tables)):
            answers[index] = 1.0 * hook(tables[index], index)

    def observe(tables: Any, seen: Any, answers: Any) -> None:
        for index in range(len(tables)):
            hook(tables[index], index, seen[index])

    caller = {"deal": deal, "mover": mover, "apply": apply, "observe": observe}.get(name, answer)
    caller.__module__ = "__main__"  # it takes in the user's code, so it must not be cached
    return caller


def _explained(error: Exception, name: str, functions: list[FunctionType]) -> str:
    if isinstance(error, KeyError):  # as Numba reports a record's missing field, with no place
        uses = (
            (function.__code__.co_filename, step.positions.lineno)
            for function in functions
            for step in dis.get_instructions(function)
            if step.opname.endswith("_ATTR") and step.argval == error.args[0] and step.positions
        )
        return f"{_quoted_line(uses)}No field named {error.args[0]} is declared."
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    sources = {function.__code__.co_filename for function in functions}
    places = [
        (source, int(line))
        for file, line in re.findall(r'File "([^"]+)", line (\d+)', text)
        for source in sources
        if source.endswith(file.lstrip("./\\"))
    ]
    if not places and name in _RETURNS and Path(__file__).name in text:
        return f"It must return {_RETURNS[name]}."
    reason = next((line for line in map(str.strip, text.split("\n")) if line and not _NOISE.match(line)), "")
    return f"{_quoted_line(places)}{re.sub('Record[(].*', 'the table', reason).rstrip('.:')}. {_ADVICE}"


def _quoted_line(places: Iterable[tuple[str, int | None]]) -> str:
    for file, line in places:
        return f"In line {line} of {file}, `{linecache.getline(file, line or 0).strip()}`: "
    return ""
