"""Blackjack under the game contract. The player is seat 0. A game is a round or, with betting, a sitting."""

from cardpit.core.blackjack.dealing import open_shoe
from cardpit.core.blackjack.game import (
    begin_episode,
    covers_bet,
    deal_round,
    is_broke,
    legal_moves,
    make_move,
)
from cardpit.core.blackjack.knowledge import know, resample
from cardpit.core.blackjack.table import BETTING, KNOWLEDGE, MOVES, OVER, STAND, TABLE, Table
from cardpit.core.cards import NONE
from cardpit.core.contract import GameKernels, reads_constants
from cardpit.support.compiled.jit import kernel
from cardpit.support.records import IntArray, Masks


@kernel
def deal(table: Table, cards: IntArray, fresh: bool) -> None:
    if fresh:
        open_shoe(table, cards)
    begin_episode(table)


@kernel
def mover(table: Table) -> int:
    return NONE if table.phase == OVER else 0


@kernel
@reads_constants
def is_legal(table: Table, bets: IntArray, action: int) -> bool:
    if action < table.moves:
        return (legal_moves(table) >> action) & 1 != 0
    return table.phase == BETTING and covers_bet(table, bets[action - table.moves])


@kernel
@reads_constants
def write_mask(table: Table, bets: IntArray, mask: Masks) -> None:
    moves = legal_moves(table)
    for move in range(MOVES):  # a fixed count, so that the loop is unrolled
        if move < table.moves:
            mask[move] = (moves >> move) & 1
    for size in range(len(bets) if table.betting else 0):
        mask[table.moves + size] = table.phase == BETTING and covers_bet(table, bets[size])


@kernel
@reads_constants
def fallback(table: Table, bets: IntArray) -> int:
    """Stand, which also declines insurance, or bet the least."""
    if table.phase != BETTING:
        return STAND
    size = 0
    while bets[size] != table.smallest_bet:
        size += 1
    return table.moves + size


@kernel
@reads_constants
def apply(table: Table, bets: IntArray, action: int) -> None:
    if table.phase == BETTING:
        deal_round(table, bets[action - table.moves])
    else:
        make_move(table, action)


@kernel
def result(table: Table, seat: int) -> float:
    return table.purse - table.starting_chips * table.chip_parts if table.betting else table.winnings


@kernel
def is_truncated(table: Table) -> bool:
    return table.phase == OVER and table.betting and not is_broke(table)


BLACKJACK = GameKernels(
    name="blackjack",
    table=TABLE,
    knowledge=KNOWLEDGE,
    deal=deal,
    mover=mover,
    is_legal=is_legal,
    apply=apply,
    result=result,
    know=know,
    resample=resample,
    write_mask=write_mask,
    fallback=fallback,
    is_truncated=is_truncated,
    idle_action=STAND,
)
