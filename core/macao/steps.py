"""The compiled calls through which environments play Macao with every seat in their hands."""

from cardpit.core.bits import holds
from cardpit.core.cards import NONE
from cardpit.core.macao.game import begin_game, take_action
from cardpit.core.macao.legal import legal_actions
from cardpit.core.macao.observation import observe, write_mask
from cardpit.core.macao.table import DRAW, OVER, Table
from cardpit.core.rng import derive
from cardpit.core.shoe import fresh_shoe, stack
from cardpit.support.compiled.intrinsics import lowest_bit
from cardpit.support.compiled.jit import DirectCall, entry_point, kernel
from cardpit.support.records import BoolArray, IntArray, Masks, Observations, Tables


@kernel
def new_game(table: Table, cards: IntArray) -> None:
    fresh_shoe(table, 1)
    table.choices = derive(table.stream, 0)
    stack(table, cards)
    begin_game(table)


@kernel
def safe_action(legal: int) -> int:
    """What stands in for an illegal action: the draw or, where that is barred, the lowest legal one."""
    return DRAW if holds(legal, DRAW) else lowest_bit(legal)


@entry_point
def deal_games(tables: Tables, which: IntArray, cards: IntArray) -> None:
    for index in which:
        new_game(tables[index], cards)


@DirectCall
@entry_point
def observe_seat(tables: Tables, index: int, seat: int, row: Observations, mask: Masks) -> None:
    table = tables[index]
    observe(table, seat, row)
    write_mask(legal_actions(table) if seat == table.turn else 0, mask)


@DirectCall
@entry_point
def step_one(tables: Tables, action: int, fall_back: bool) -> tuple[bool, int, int]:
    """Whether the action was illegal, the seat to move (NONE at the end), and how many are out."""
    table = tables[0]
    legal = legal_actions(table)
    illegal = not holds(legal, action)
    if fall_back or not illegal:
        take_action(table, safe_action(legal) if illegal else action)
    return illegal, NONE if table.phase == OVER else table.turn, table.players_out


@entry_point
def observe_movers(tables: Tables, which: IntArray, rows: Observations, masks: Masks) -> None:
    """What the seat to move sees at each of these tables."""
    for row, index in enumerate(which):
        table = tables[index]
        observe(table, table.turn, rows[row])
        write_mask(legal_actions(table), masks[row])


@entry_point
def move_many(tables: Tables, which: IntArray, actions: IntArray, illegal: BoolArray) -> None:
    """One move at each of these tables, whose games must be in play."""
    for row, index in enumerate(which):
        table = tables[index]
        legal = legal_actions(table)
        illegal[row] = not holds(legal, actions[row])
        take_action(table, safe_action(legal) if illegal[row] else actions[row])
