"""A game of one seat, at one table or many. A reset or a step is a single compiled call."""

import numpy as np

from cardpit.core.cards import NONE
from cardpit.core.contract import AnyTable, game
from cardpit.core.engine.steps import NO_CARDS, allow_only, allowed, with_rules, write_row
from cardpit.core.setup import DirectStep, Setup
from cardpit.envs.checks import OnIllegal
from cardpit.envs.gym.learner_batch import LearnerBatch, Step
from cardpit.envs.gym.single_env import Outcome, SingleEnv
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.interpreter import starts_interpreted
from cardpit.support.compiled.intrinsics import lowest_bit, prefetch
from cardpit.support.records import (
    MASK_TYPE,
    ROW_TYPE,
    BoolArray,
    FloatArray,
    IntArray,
    Masks,
    Observations,
    Tables,
)

_BLOCK = 48  # tables
_CACHE_LINE = 64


class OnePlayerBatch(LearnerBatch):
    def reset(self, which: IntArray, cards: IntArray | None = None) -> None:
        self.deal(which, cards)

    def step(self, actions: IntArray) -> Step:
        step, setup = self.empty_step(), self.setup
        step_many = setup.compiled_for_batch(_step_many, self.size)
        self.threads.call(step_many, (setup.constants, setup.reward_parts), (self.tables, actions, *step))
        return step

    def observe(self) -> tuple[Observations, Masks]:
        seen = self.empty_observations()
        self.threads.call(self.setup.compiled(_observe_many), [self.setup.constants], (self.tables, *seen))
        return seen

    def learner(self, index: int) -> int:
        return 0


class OnePlayerEnv(SingleEnv):
    """Calls the kernels directly, for speed: the batch's methods would cost more than the rules do."""

    def __init__(self, setup: Setup, on_illegal: OnIllegal, render_mode: str | None) -> None:
        super().__init__(OnePlayerBatch(setup, 1), on_illegal, render_mode)
        self._reset_one, self._step_one = DirectStep(setup, _reset_one), DirectStep(setup, _step_one)

    def _reset_table(self, cards: IntArray | None) -> tuple[Observations, Masks]:
        row, mask = np.empty(self._row_size, ROW_TYPE), np.empty(self._action_count, MASK_TYPE)
        stacked = NO_CARDS if cards is None else cards
        self._reset_one.call(self.batch.tables, self.setup.constants, stacked, cards is not None, row, mask)
        return row, mask

    def _step_table(self, action: int) -> tuple[Observations, Masks, Outcome]:
        row, mask = np.empty(self._row_size, ROW_TYPE), np.empty(self._action_count, MASK_TYPE)
        setup = self.setup
        return (
            row,
            mask,
            self._step_one.call(self.batch.tables, setup.constants, setup.reward_parts, action, row, mask),
        )


@generic
def _observe(table: AnyTable, constants: IntArray, row: Observations, mask: Masks) -> None:
    write_row(table, 0, constants, row)
    if game.mover(table) == NONE:
        allow_only(game.idle_action, mask)
    else:
        game.write_mask(table, constants, mask)


@generic
def _act(table: AnyTable, constants: IntArray, parts: int, action: int) -> Outcome:
    before, made = game.result(table, 0), allowed(table, constants, action)
    game.apply(table, constants, made)
    reward = (game.result(table, 0) - before) / parts
    return reward, game.has_result(table, 0), game.is_truncated(table), made != action


@generic
@starts_interpreted()
def _reset_one(
    tables: Tables, constants: IntArray, cards: IntArray, fresh: bool, row: Observations, mask: Masks
) -> None:
    game.deal(tables[0], cards, fresh)
    _observe(tables[0], constants, row, mask)


@generic
@starts_interpreted()
def _step_one(
    tables: Tables, constants: IntArray, parts: int, action: int, row: Observations, mask: Masks
) -> Outcome:
    outcome = _act(tables[0], constants, parts, action)
    _observe(tables[0], constants, row, mask)
    return outcome


@generic
@starts_interpreted()
def _observe_many(constants: IntArray, tables: Tables, rows: Observations, masks: Masks) -> None:
    for index in range(len(tables)):
        _observe(tables[index], constants, rows[index], masks[index])


@generic
def _sort_block(tables: Tables, actions: IntArray) -> tuple[int, int, int]:
    """The sets of the tables that are to be dealt, those that take the idle action, and the others.

    Tables that take the same branches are stepped in a row, since the processor then predicts them.
    """
    over = idle = 0
    for place in range(len(tables)):
        over |= (game.mover(tables[place]) == NONE) << place
        idle |= (actions[place] == game.idle_action) << place
        prefetch(tables[place], game.cards_offset + tables[place].dealt)
    return over, idle & ~over, ((1 << len(tables)) - 1) & ~(idle | over)


@generic
def _step_many(
    constants: IntArray,
    parts: int,
    tables: Tables,
    actions: IntArray,
    rows: Observations,
    masks: Masks,
    rewards: FloatArray,
    terminated: BoolArray,
    truncated: BoolArray,
    illegal: BoolArray,
) -> None:
    for first in range(0, len(tables), _BLOCK):
        for alike in _sort_block(tables[first : first + _BLOCK], actions[first:]):
            while alike:
                index, alike = np.uint32(first + lowest_bit(alike)), alike & (alike - 1)
                table, outcome = with_rules(tables[index]), (0.0, False, False, False)
                for offset in range(0, game.cards_offset, _CACHE_LINE):  # a large batch outgrows the cache
                    prefetch(table, _BLOCK * game.table_bytes + offset)
                if game.mover(table) == NONE:
                    game.deal(table, constants[:0], False)
                else:
                    outcome = _act(table, constants, parts, actions[index])
                rewards[index], terminated[index], truncated[index], illegal[index] = outcome
                _observe(table, constants, rows[index], masks[index])
