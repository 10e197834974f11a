"""The compiled calls under a `State`, which keeps its table as bytes: NumPy copies those far quicker."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cardpit.core.cards import NONE
from cardpit.core.contract import game
from cardpit.core.engine.history import History
from cardpit.core.engine.steps import make_move, observe
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.intrinsics import as_record
from cardpit.support.records import FloatArray, IntArray

Bytes: TypeAlias = NDArray[np.uint8]
REFUSED = -1


@generic
def try_move(raw: Bytes, history: History, constants: IntArray, action: int, legal: IntArray) -> int:
    """Lists the next mover's legal actions and returns how many, or REFUSED. The action NONE only asks."""
    table = as_record(raw, game.table)
    if action != NONE:
        if game.mover(table) == NONE or not game.is_legal(table, constants, action):
            return REFUSED
        make_move(table, history, constants, action)
    return 0 if game.mover(table) == NONE else game.list_legal(table, constants, legal)


@generic
def seat_to_move(raw: Bytes) -> int:
    return game.mover(as_record(raw, game.table))


@generic
def list_rewards(raw: Bytes, parts: int, rewards: FloatArray) -> None:
    for seat in range(len(rewards)):
        rewards[seat] = game.result(as_record(raw, game.table), seat) / parts


@generic
def observe_seat(
    raw: Bytes, history: History, constants: IntArray, seat: int, row: NDArray[np.float32]
) -> None:
    observe(as_record(raw, game.table), history, constants, seat, row)
