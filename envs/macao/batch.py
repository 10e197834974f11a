"""A batch of Macao tables, each played from one seat against opponents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from cardpit.core.cards import NONE
from cardpit.core.macao import seat_steps, steps
from cardpit.core.macao.seat_steps import CompiledTurns
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import TABLE
from cardpit.core.macao.view import view_table
from cardpit.envs.batch import NO_CARDS, Batch, Step
from cardpit.envs.macao.text import table_text
from cardpit.support.errors import InputError, whole_number
from cardpit.support.records import BoolArray, FloatArray, IntArray, Masks, Observations

_LEARNER = 1 << 0  # as a set of places


class Opponent(Protocol):
    @property
    def compiled_turns(self) -> CompiledTurns | None:
        """A call that makes the same moves with no observations built, if it has one."""
        ...

    def action_probabilities(self, observation: Observations, action_mask: Masks) -> FloatArray:
        """A row of probabilities for each row of a batch. The table draws the action from its own stream."""
        ...


class SeatBatch(Batch):
    """`opponents[0]` sits after the learner, and so on round the table."""

    table_dtype = TABLE
    skips_forced_moves = False  # of every seat, the learner's too

    def __init__(
        self, setup: MacaoSetup, size: int, opponents: Sequence[Opponent], seat: int | None, threads: int = 1
    ) -> None:
        super().__init__(setup, size, threads)
        self.opponents = list(opponents)
        self._seat = NONE if seat is None else whole_number("seat", seat, 0, setup.num_players - 1)
        self._over: BoolArray = np.zeros(self.size, np.bool_)

    def reset(self, which: IntArray, cards: IntArray | None = None) -> None:
        seat_steps.deal_seats(self.tables, which, NO_CARDS if cards is None else cards, self._seat)
        self._over[which] = False
        self._play_opponents(which)

    def step(self, actions: IntArray) -> Step:
        rows, masks = self.setup.empty_observations(self.size)
        step = Step(rows, masks, np.zeros(self.size), *np.zeros((3, self.size), np.bool_))
        self.threads.run(lambda part: self._step_part(part, actions, step))
        self._over = step.terminated | step.truncated
        return step

    def observe(self) -> tuple[Observations, Masks]:
        rows, masks = self.setup.empty_observations(self.size)
        self.threads.run(lambda part: seat_steps.observe_learners(self.tables[part], rows[part], masks[part]))
        return rows, masks

    def _step_part(self, part: slice, actions: IntArray, step: Step) -> None:
        which, over = self.every_table[part], self._over[part]
        playing = which[~over]
        # A game that ended before the learner's first move takes this step without a move.
        moving = self._to_move(playing, _LEARNER)
        step.illegal[moving] = self._move(moving, actions[moving])
        seat_steps.deal_seats(self.tables, which[over], NO_CARDS, self._seat)
        self._play_opponents(which)
        seat_steps.learner_results(self.tables, playing, step.rewards, step.terminated, step.truncated)
        seat_steps.observe_learners(self.tables[part], step.observations[part], step.masks[part])

    def text(self, index: int) -> str:
        return table_text(view_table(self.tables, index, int(self.tables["learner"][index])))

    def _to_move(self, which: IntArray, places: int) -> IntArray:
        """Those of these tables where the seat to move is in a set of places after the learner."""
        found = np.empty_like(which)
        return found[: seat_steps.find_movers(self.tables, which, places, found)]

    def _move(self, which: IntArray, actions: IntArray) -> BoolArray:
        illegal = np.empty(len(which), np.bool_)
        steps.move_many(self.tables, which, actions, illegal)
        return illegal

    def opponents_turns(self, which: IntArray) -> Iterator[tuple[Opponent, IntArray]]:
        """Each opponent that needs observations, with those of these tables where it is to move just then."""
        for place, opponent in enumerate(self.opponents, start=1):
            if not opponent.compiled_turns:
                yield opponent, self._to_move(which, 1 << place)

    def compiled_opponents(self) -> dict[CompiledTurns, int]:
        """The other opponents' compiled calls, each with the set of places that it plays."""
        places: dict[CompiledTurns, int] = defaultdict(int)
        for place, opponent in enumerate(self.opponents, start=1):
            if opponent.compiled_turns:
                places[opponent.compiled_turns] |= 1 << place
        return places

    def _play_opponents(self, which: IntArray) -> None:
        compiled = self.compiled_opponents()
        while len(which):
            if self.skips_forced_moves:
                seat_steps.make_forced_moves(self.tables, which)
            for play_turns, places in compiled.items():
                play_turns(self.tables, which, places)
            which = self._to_move(which, ~_LEARNER)
            for opponent, tables in self.opponents_turns(which) if len(which) else ():
                if len(tables):
                    self._move(tables, self._choose(opponent, tables))

    def _choose(self, opponent: Opponent, which: IntArray) -> IntArray:
        rows, masks = self.setup.empty_observations(len(which))
        steps.observe_movers(self.tables, which, rows, masks)
        probabilities = np.ascontiguousarray(opponent.action_probabilities(rows, masks), np.float64)
        if probabilities.shape != masks.shape:
            raise InputError(
                f"An opponent gave probabilities of shape {probabilities.shape}, not {masks.shape}."
            )
        actions = np.empty_like(which)
        seat_steps.draw_actions(self.tables, which, probabilities, actions)
        return actions
