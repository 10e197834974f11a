"""The compiled calls through which environments play blackjack: one for each reset or step."""

import numpy as np

from cardpit.core.blackjack.dealing import reshuffle, stack_shoe
from cardpit.core.blackjack.game import (
    begin_episode,
    covers_bet,
    deal_round,
    is_broke,
    legal_moves,
    make_move,
)
from cardpit.core.blackjack.observation import observe
from cardpit.core.blackjack.table import BETTING, MAX_SHOE_SIZE, OVER, STAND, TABLE, Table
from cardpit.core.rng import table_keys
from cardpit.support.compiled.intrinsics import prefetch
from cardpit.support.compiled.jit import DirectCall, entry_point, kernel
from cardpit.support.records import BoolArray, FloatArray, IntArray, Masks, Observations, Tables

_AHEAD = 4  # tables
_CACHE_LINE = 64
_CARDS_OFFSET = TABLE.itemsize - MAX_SHOE_SIZE


@kernel
def take_action(table: Table, bet_sizes: IntArray, action: int) -> tuple[float, bool]:
    """The reward, and whether the action was illegal. If so, the player stands or bets the least."""
    if table.phase == BETTING:
        size = action - table.moves
        legal = size >= 0 and covers_bet(table, bet_sizes[size])
        deal_round(table, bet_sizes[size] if legal else table.smallest_bet)
        return 0.0, not legal
    legal = action < table.moves and (legal_moves(table) >> action) & 1 != 0
    settled = make_move(table, action if legal else STAND)
    return table.winnings / table.chip_parts if settled else 0.0, not legal


@kernel
def ending(table: Table) -> tuple[bool, bool]:
    """Whether the episode is terminated, and whether it is truncated."""
    over = table.phase == OVER
    truncated = over and table.betting and not is_broke(table)
    return over and not truncated, truncated


@entry_point
def open_shoes(tables: Tables, which: IntArray, cards: IntArray) -> None:
    """Give these tables a fresh shoe with `cards` at its front, and leave them to be reset."""
    for index in which:
        table = tables[index]
        table.phase = OVER
        reshuffle(table)
        stack_shoe(table, cards)


def seeded_tables(tables: Tables, seed: int, first: int = 0) -> Tables:
    """New tables, given the keys from number `first` on, and their first shoes."""
    tables["key"] = table_keys(seed, len(tables), first)
    open_shoes(tables, np.arange(len(tables)), np.empty(0, np.int64))
    return tables


@DirectCall
@entry_point
def reset_one(tables: Tables, bet_sizes: IntArray, row: Observations, mask: Masks) -> None:
    begin_episode(tables[0])
    observe(tables[0], bet_sizes, row, mask)


@DirectCall
@entry_point
def step_one(
    tables: Tables, bet_sizes: IntArray, action: int, row: Observations, mask: Masks
) -> tuple[float, bool, bool, bool]:
    """The reward, terminated, truncated, and whether the action was illegal."""
    reward, illegal = take_action(tables[0], bet_sizes, action)
    observe(tables[0], bet_sizes, row, mask)
    terminated, truncated = ending(tables[0])
    return reward, terminated, truncated, illegal


@entry_point
def reset_many(tables: Tables, which: IntArray) -> None:
    for index in which:
        begin_episode(tables[index])


@entry_point
def observe_many(tables: Tables, bet_sizes: IntArray, rows: Observations, masks: Masks) -> None:
    for index in range(len(tables)):
        observe(tables[index], bet_sizes, rows[index], masks[index])


@kernel
def _fetch_ahead(tables: Tables, index: int) -> None:
    """A large batch outgrows the cache. Where a table's next cards lie is known once its head is in."""
    far, near = tables[min(index + 2 * _AHEAD, len(tables) - 1)], tables[min(index + _AHEAD, len(tables) - 1)]
    for offset in range(0, _CARDS_OFFSET, _CACHE_LINE):
        prefetch(far, offset)
    prefetch(near, _CARDS_OFFSET + near.dealt)


@entry_point
def step_many(
    tables: Tables,
    bet_sizes: IntArray,
    actions: IntArray,
    rows: Observations,
    masks: Masks,
    rewards: FloatArray,
    terminated: BoolArray,
    truncated: BoolArray,
    illegal: BoolArray,
) -> None:
    """Step every table. One whose episode is over ignores its action and begins the next."""
    for index in range(len(tables)):
        _fetch_ahead(tables, index)
        table = tables[index]
        if table.phase == OVER:
            begin_episode(table)
            rewards[index], illegal[index] = 0.0, False
        else:
            rewards[index], illegal[index] = take_action(table, bet_sizes, actions[index])
        terminated[index], truncated[index] = ending(table)
        observe(table, bet_sizes, rows[index], masks[index])
