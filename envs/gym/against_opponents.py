"""A batch of tables, each played from one seat against opponents."""

from collections.abc import Sequence

import numpy as np

from cardpit.core.cards import NONE
from cardpit.core.contract import AnyTable, game
from cardpit.core.engine.history import History
from cardpit.core.engine.steps import NO_CARDS, allow_only, allowed, make_move, new_game, observe
from cardpit.core.engine.turns import CALLER, Player, Seating, has_stopped, new_seatings, play_turns
from cardpit.core.rng import below
from cardpit.core.setup import Setup
from cardpit.envs.gym.learner_batch import LearnerBatch, Step
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.interpreter import starts_interpreted
from cardpit.support.errors import whole_number
from cardpit.support.records import BoolArray, FloatArray, IntArray, Masks, Observations, Tables


class OpponentsBatch(LearnerBatch):
    """`opponents[0]` sits after the learner, and so on round the table."""

    skips_forced_moves = False  # of every seat, the learner's too

    def __init__(
        self, setup: Setup, size: int, opponents: Sequence[Player], seat: int | None, threads: int = 1
    ) -> None:
        super().__init__(setup, size, threads)
        self.opponents = list(opponents)
        # Equal players share a number, so that one plays on through all their turns.
        self.seatings = new_seatings(self.size, [CALLER, *map(self.opponents.index, opponents)])
        self._seat = NONE if seat is None else whole_number("seat", seat, 0, setup.num_players - 1)
        self._over: BoolArray = np.zeros(self.size, np.bool_)
        self._paid: FloatArray = np.zeros(self.size)

    def reset(self, which: IntArray, cards: IntArray | None = None) -> None:
        self._deal(which, cards)
        self._over[which] = False
        self._play_opponents(which)

    def step(self, actions: IntArray) -> Step:
        step = self.empty_step()
        self.threads.run(lambda part: self._step_part(self.every_table[part], actions, step))
        self._over = step.terminated | step.truncated
        return step

    def observe(self) -> tuple[Observations, Masks]:
        rows, masks = self.empty_observations()
        self.threads.run(lambda part: self._observe_part(self.every_table[part], rows, masks))
        return rows, masks

    def learner(self, index: int) -> int:
        return int(self.seatings["first"][index])

    def _deal(self, which: IntArray, cards: IntArray | None) -> None:
        stacked, fresh = NO_CARDS if cards is None else cards, cards is not None
        deal = self.setup.compiled(_deal_seats)
        deal(self.tables, self.histories, self.seatings, self._paid, which, stacked, fresh, self._seat)

    def _step_part(self, which: IntArray, actions: IntArray, step: Step) -> None:
        setup, tables, seatings = self.setup, self.tables, self.seatings
        setup.compiled(_move_learners)(
            tables, self.histories, setup.constants, seatings, which, actions, step.illegal
        )
        self._deal(which[self._over[which]], None)
        self._play_opponents(which)
        outcomes = step.rewards, step.terminated, step.truncated
        setup.compiled(_pay_learners)(
            tables, seatings, self._paid, setup.reward_parts, which, self._over, *outcomes
        )
        self._observe_part(which, step.observations, step.masks)

    def _observe_part(self, which: IntArray, rows: Observations, masks: Masks) -> None:
        observe_learners = self.setup.compiled(_observe_learners)
        observe_learners(self.tables, self.histories, self.setup.constants, self.seatings, which, rows, masks)

    def _play_opponents(self, which: IntArray) -> None:
        play_turns(self, which, self.seatings, self.opponents, skip_forced=self.skips_forced_moves)


@generic
@starts_interpreted()
def _deal_seats(
    tables: Tables,
    histories: History,
    seatings: Tables,
    paid: FloatArray,
    which: IntArray,
    cards: IntArray,
    fresh: bool,
    seat: int,
) -> None:
    """Deal, and put the learner in `seat`, or in a drawn one if that is NONE."""
    for index in which:
        table: AnyTable = tables[index]
        new_game(table, histories[index], cards, fresh)
        seatings[index].first = below(table.choices, table.players) if seat == NONE else seat
        paid[index] = 0


@generic
@starts_interpreted()
def _move_learners(
    tables: Tables,
    histories: History,
    constants: IntArray,
    seatings: Tables,
    which: IntArray,
    actions: IntArray,
    illegal: BoolArray,
) -> None:
    for index in which:
        illegal[index] = False
        # A game that ended before the learner's first move takes its one step without a move.
        if not has_stopped(tables[index], seatings[index]):
            action = allowed(tables[index], constants, actions[index])
            illegal[index] = action != actions[index]
            make_move(tables[index], histories[index], constants, action)


@generic
@starts_interpreted()
def _pay_learners(
    tables: Tables,
    seatings: Tables,
    paid: FloatArray,
    parts: int,
    which: IntArray,
    just_dealt: BoolArray,
    rewards: FloatArray,
    terminated: BoolArray,
    truncated: BoolArray,
) -> None:
    for index in which:
        table, seat = tables[index], seatings[index].first
        rewards[index], terminated[index], truncated[index] = 0.0, False, False
        if not just_dealt[index]:
            result = game.result(table, seat)
            rewards[index], paid[index] = (result - paid[index]) / parts, result
            terminated[index] = game.has_result(table, seat)
            truncated[index] = game.is_truncated(table) and not terminated[index]


@generic
@starts_interpreted()
def _observe_learners(
    tables: Tables,
    histories: History,
    constants: IntArray,
    seatings: Tables,
    which: IntArray,
    rows: Observations,
    masks: Masks,
) -> None:
    for index in which:
        seating: Seating = seatings[index]
        observe(tables[index], histories[index], constants, seating.first, rows[index])
        if has_stopped(tables[index], seating):
            allow_only(game.idle_action, masks[index])
        else:
            game.write_mask(tables[index], constants, masks[index])
