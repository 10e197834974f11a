"""The compiled calls under a `State`, which keeps its table as bytes: NumPy copies those far quicker."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cardpit.core.cards import NONE
from cardpit.core.contract import game
from cardpit.core.moves import History
from cardpit.core.steps import make_move, observe, rekey
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.intrinsics import as_record
from cardpit.support.compiled.jit import entry_point
from cardpit.support.records import FloatArray, IntArray, Tables

Bytes: TypeAlias = NDArray[np.uint8]


@entry_point
def rekey_all(tables: Tables, keys: NDArray[np.uint64]) -> None:
    for index in range(len(tables)):
        rekey(tables[index], keys[index])


@generic
def try_move(raw: Bytes, history: History, bets: IntArray, action: int) -> tuple[bool, int]:
    """Whether the move was made, and the seat to move. The action NONE only asks."""
    table = as_record(raw, game.table)
    legal = action != NONE and game.mover(table) != NONE and game.is_legal(table, bets, action)
    if legal:
        make_move(table, history, bets, action)
    return legal, game.mover(table)


@generic
def list_legal(raw: Bytes, bets: IntArray, actions: IntArray) -> int:
    table, count = as_record(raw, game.table), 0
    for action in range(0 if game.mover(table) == NONE else len(actions)):
        if game.is_legal(table, bets, action):
            actions[count] = action
            count += 1
    return count


@generic
def list_rewards(raw: Bytes, parts: int, rewards: FloatArray) -> None:
    for seat in range(len(rewards)):
        rewards[seat] = game.result(as_record(raw, game.table), seat) / parts


@generic
def observe_seat(raw: Bytes, history: History, bets: IntArray, seat: int, row: NDArray[np.float32]) -> None:
    observe(as_record(raw, game.table), history, bets, seat, row)
