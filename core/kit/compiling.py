"""Compiles a user's functions one at a time, so that an error can be reported in the user's terms."""

import contextlib
import dis
import linecache
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from cardpit.core.kit.definition import BrokenGame, Game, fills_mask, hooks_of
from cardpit.support.compiled.generics import generic, specialised, specialised_kernel
from cardpit.support.compiled.intrinsics import local_record

_ADVICE = (
    "A game's functions may use numbers, tuples of numbers, the table's fields, loops and other plain "
    "functions. They cannot make lists, dicts, strings or arrays."
)
_RETURNS = {
    "mover": "a seat or NONE",
    "is_legal": "True or False",
    "legal_actions": "a set",
    "is_secret": "True or False",
    "payoff": "a number",
}
_NOISE = re.compile(r"Failed in \w+ mode|During:|Pass \w+$|File \"|raised from|<source")


# In generic code: the user's function that is tried, the call to try, and the types of its records.
hook: Any = None
call: Any = None
table_type: Any = None
seen_type: Any = None


def compile_hooks(
    game: Game, functions: list[FunctionType], table_type: np.dtype[np.void], seen_type: np.dtype[np.void]
) -> None:
    """Compile a call of each function with the types that the engine passes, unless the cache has it.

    An error is traced to a line of `functions`, which are the game's and all that they call.
    """
    types = {"table_type": table_type, "seen_type": seen_type}
    for name, function in hooks_of(game).items():
        call = _try_mask if fills_mask(function, name) else _TRIALS.get(name, _try_answer)
        with explaining(game, functions, "function", name):
            specialised(_try, call=specialised_kernel(call, hook=function), **types)()


@contextlib.contextmanager
def explaining(game: Game, functions: list[FunctionType], kind: str, name: str) -> Iterator[None]:
    """Put an error in compiling one of the game's functions or bots in the user's terms."""
    try:
        yield
    except Exception as error:
        raise BrokenGame(
            f"The {kind} {name} of the game {game.name!r} cannot be compiled. "
            f"{_explained(error, name, functions)}"
        ) from None


@generic
def _try() -> None:
    for _ in range(0):  # Numba checks the call, and LLVM then drops it without optimising it
        call(local_record(table_type), local_record(seen_type))


@generic
def _try_deal(table: Any, seen: Any) -> None:
    hook(table)


@generic
def _try_mover(table: Any, seen: Any) -> None:
    table.steps = hook(table) + 0


@generic
def _try_apply(table: Any, seen: Any) -> None:
    hook(table, 0)


@generic
def _try_answer(table: Any, seen: Any) -> None:
    table._log_chance = 1.0 * hook(table, 0)


@generic
def _try_observe(table: Any, seen: Any) -> None:
    hook(table, 0, seen)


@generic
def _try_mask(table: Any, seen: Any) -> None:
    hook(table, table._legal)


_TRIALS = {
    "legal_actions": _try_mover,
    "deal": _try_deal,
    "mover": _try_mover,
    "apply": _try_apply,
    "observe": _try_observe,
}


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
