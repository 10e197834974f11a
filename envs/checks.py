"""The boundary: what users pass is checked here, since compiled code checks nothing."""

import contextlib
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from cardpit.core.rng import table_keys
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, a_list, one_of, quoted, whole_number
from cardpit.support.records import BoolArray, IntArray, Masks

OnIllegal = Literal["raise", "fallback"]
_ON_ILLEGAL: tuple[OnIllegal, ...] = ("raise", "fallback")
_USUAL_ACTIONS = (int, np.int64)  # types that skip the slower, general check


def raises_on_illegal(on_illegal: object) -> bool:
    return one_of("on_illegal", on_illegal, _ON_ILLEGAL) == "raise"


def setup_with_cycles(kind: type[Setup], max_cycles: object, options: Mapping[str, Any]) -> Setup:
    """PettingZoo's `max_cycles` is a limit of so many steps for each player."""
    setup = kind(**options)
    if max_cycles is None:
        return setup
    if "max_steps" in options:
        raise InputError("max_cycles and max_steps both set the step limit; give only one.")
    return kind(**options, max_steps=whole_number("max_cycles", max_cycles, 1) * setup.num_players)


def stacked_cards(setup: Setup, options: object, also_known: Sequence[str] = ()) -> IntArray | None:
    """The cards that reset options ask for. Unknown options only warn: PettingZoo's tests pass one."""
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict such as {{'cards': ['AS', '10H']}}, not {quoted(options)}.")
    for name in options:
        if name != "cards" and name not in also_known:
            warnings.warn(f"The reset option {name!r} is ignored. Did you mean 'cards'?", stacklevel=3)
    return None if options.get("cards") is None else setup.parse_stack(options["cards"])


def keys_for(
    seed: object, count: int, generator: np.random.Generator
) -> tuple[NDArray[np.uint64], BoolArray]:
    """A key for each table, and whether `seed` gave it; the others are drawn from `generator`.

    One seed keys a whole batch. A list has a single environment's seed, or None, for each table.
    """
    if seed is not None and not isinstance(seed, list | tuple | range | np.ndarray):
        return table_keys(seed, count), np.ones(count, np.bool_)
    seeds = [None] * count if seed is None else a_list("seed", seed, "[0, 1, 2]")
    if len(seeds) != count:
        raise InputError(f"A list of seeds needs one for each of the {count} tables, not {len(seeds)}.")
    given = np.array([each is not None for each in seeds])
    keys = table_keys(fresh_seed(generator), count)
    keys[given] = [table_keys(each, 1)[0] for each in seeds if each is not None]
    return keys, given


def checked_action(action: Any, count: int) -> int:
    if type(action) in _USUAL_ACTIONS and 0 <= (number := int(action)) < count:
        return number
    with contextlib.suppress(TypeError, ValueError, RuntimeError):
        if (given := np.asarray(action)).shape == () and given.dtype.kind in "biu":  # bools and tensors too
            action = int(given)
    return whole_number("An action", action, 0, count - 1)


def checked_actions(actions: Any, tables: int, count: int) -> IntArray:
    try:
        given = np.asarray(actions)
    except ValueError:
        given = np.asarray(actions, dtype=object)
    if given.shape != (tables,):
        raise InputError(f"Actions must have shape ({tables},), one for each table, not {given.shape}.")
    if given.dtype.kind not in "biu":
        raise InputError(f"Actions must be whole numbers, not {given.dtype}.")
    checked = given.astype(np.int64)
    unsigned = checked.view(np.uint64)  # a negative action reads as a huge one
    if unsigned[unsigned.argmax()] >= count:  # `max` takes longer to call
        table = int(np.argmax(unsigned >= count))
        raise InputError(f"Table {table}'s action must be from 0 to {count - 1}, not {given[table]}.")
    return checked


def illegal_action(setup: Setup, action: int, mask: Masks, where: str = "") -> InputError:
    legal = ", ".join(f"{each} ({setup.action_names[each]})" for each in np.flatnonzero(mask))
    return InputError(f"Action {action} ({setup.action_names[action]}) is illegal{where}. Legal: {legal}.")


def refuse_illegal(setup: Setup, actions: IntArray, masks: Masks, playing: BoolArray | bool = True) -> None:
    illegal = (masks[np.arange(len(masks)), actions] == 0) & playing
    if illegal.any():
        table = illegal.argmax()
        raise illegal_action(setup, actions[table], masks[table], f" at table {table}")


def reset_needed(started: bool, where: str = "") -> ResetNeeded:
    return ResetNeeded(
        f"The episode is over{where}: call reset() first." if started else "Call reset() first."
    )


def fresh_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(np.iinfo(np.int64).max))
