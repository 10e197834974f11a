"""How a counting system plays under given rules: its indices, its ramp, and the bot that follows them."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardpit.agents.blackjack.charts.agent import COUNTING_TERMS, ChartAgent
from cardpit.agents.blackjack.counting.ramps import best_ramp, ramp_weights, tally_rounds
from cardpit.agents.blackjack.counting.systems import System
from cardpit.core.blackjack.dealing import seeded_tables
from cardpit.core.blackjack.hands import DECK_BY_VALUE
from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.blackjack.table import DOUBLE, HIT, INSURE, SPLIT, STAND, SURRENDER
from cardpit.core.cards import DECK_SIZE
from cardpit.solver.blackjack.cell_values import FIRST, LATER, CellValues
from cardpit.solver.blackjack.cells import INSURANCE_ROW
from cardpit.solver.blackjack.removal import removal
from cardpit.support.records import BoolArray, FloatArray

RAMP_ROUNDS, _ROUNDS_A_CALL = 20_000_000, 1_000_000
_RAMP_SEED = 2**64 - 2  # whose shoes no evaluation is likely to deal
_ASKED = (STAND, DOUBLE, SPLIT, SURRENDER)  # each is weighed against hitting and those before it
_PRECEDENCE = 1e9  # lets the sign of each move's score overrule all those before it
_DEPTH = 2 / 3  # of the cards that are dealt: about where the counts come that decide


class Index(NamedTuple):
    """Make the move from the count `at` on or, if not `rises`, below it. With no count: always, or never."""

    column: int
    row: int
    move: int
    at: int | None
    rises: bool


class Counting:
    def __init__(self, system: System, rules: BlackjackRules) -> None:
        self.system, self.rules, self._removal = system, rules, removal(rules)
        self._decks = BlackjackSetup(rules).decks
        size = self._decks * DECK_SIZE
        unseen = size - _DEPTH * max(size - rules.reshuffle_at - rules.burn_cards, 0)
        self.count = system.count(self._decks, unseen)
        self._true_counts = system.true_counts(self.count, unseen)

    @property
    def correlation(self) -> float:
        """The betting correlation."""
        return self.system.correlation(self._removal.effects)

    @property
    def cells(self) -> CellValues:
        return self._removal.cells

    def values_at(self, true_counts: FloatArray) -> FloatArray:
        """The cells' values, with a last axis for these counts. Linear, by the effects of removal."""
        tags, cells = self.system.centred, self.cells
        slopes = self._removal.move_effects @ (DECK_BY_VALUE * tags) / (DECK_BY_VALUE @ tags**2)
        decks_unseen = self._decks - cells.seen.sum(axis=-1, keepdims=True) / DECK_SIZE
        # The values off a full shoe are at the running count of the cards on the table already.
        shifts = true_counts * decks_unseen - (cells.seen @ tags)[..., None]
        return np.asarray(cells.values[..., None] + slopes[..., None] * shifts[..., None, :])

    @functools.cached_property
    def indices(self) -> list[Index]:
        values = self.values_at(self._true_counts)
        return [
            self._index(column, row, move, gains > 0)
            for column, row in np.ndindex(values.shape[:2])
            for move, gains in _gains(row, values[column, row], self.cells.legal[column, row])
        ]

    @functools.cached_property
    def plays(self) -> FloatArray:
        plays = np.zeros((*self.cells.values[:, :, FIRST].shape, COUNTING_TERMS))
        for column, row, move, count, rises in self.indices:
            weights = np.eye(COUNTING_TERMS)[0] if count is None else self.count.reaches(count)
            precedence = _PRECEDENCE ** _ASKED.index(move) if move in _ASKED else 1
            plays[column, row, move] = weights * precedence * (1 if rises else -1)
        return plays

    def ramp(self, setup: BlackjackSetup) -> dict[int, int]:
        """The bet from each count on, among the setup's sizes."""
        return best_ramp(self._tally, self.count, setup)

    def agent(self, setup: BlackjackSetup) -> ChartAgent:
        ramp = ramp_weights(self.ramp(setup), self.count, setup) if setup.betting else {}
        return ChartAgent(
            setup, {"plays": self.plays, "edge": self.count.reaches(self.count.highest), **ramp}
        )

    @functools.cached_property
    def _tally(self) -> FloatArray:
        tables, tally = (
            seeded_tables(BlackjackSetup(self.rules).new_tables(1), _RAMP_SEED),
            self.count.blank_tally(),
        )
        for _ in range(RAMP_ROUNDS // _ROUNDS_A_CALL):
            tally_rounds(tables, _ROUNDS_A_CALL, self.plays, self.count, tally)
        return tally

    def _index(self, column: int, row: int, move: int, pays: BoolArray) -> Index:
        """Where a move pays only between two counts, the one nearer to an even shoe."""
        changes = np.flatnonzero(pays[1:] != pays[:-1]) + 1
        if not len(changes):
            return Index(column, row, move, None, bool(pays[0]))
        first = changes[np.abs(self._true_counts[changes]).argmin()]
        return Index(column, row, move, int(self.count.values[first]), bool(pays[first]))


@functools.lru_cache(maxsize=16)
def counting(system: System, rules: BlackjackRules) -> Counting:
    return Counting(system, rules)


def _gains(row: int, values: FloatArray, legal: BoolArray) -> Iterator[tuple[int, FloatArray]]:
    """What each of a cell's moves gains over its rivals, by count."""
    if row == INSURANCE_ROW:
        if legal[FIRST, INSURE]:
            yield INSURE, values[FIRST, INSURE]
    elif legal[LATER, HIT]:
        yield STAND, values[LATER, STAND] - values[LATER, HIT]
        rivals = [HIT, STAND]
        for move in _ASKED[1:]:
            if legal[FIRST, move]:
                yield move, values[FIRST, move] - values[FIRST, rivals].max(axis=0)
                rivals.append(move)
