"""Information states: all that a seat has seen since the deal, with perfect recall.

A table lists its moves and the cards that it has drawn. So the game can be played again from the deal, and
the seat's observation read after each move.
"""

import functools
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np

from cardpit.core.contract import game, reads_constants
from cardpit.core.engine.forms import Form
from cardpit.core.engine.layout import Feature, Layout
from cardpit.core.engine.steps import write_features
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.intrinsics import copy_fields, local_record
from cardpit.support.compiled.jit import kernel
from cardpit.support.errors import InputError
from cardpit.support.records import IntArray, Ints, Observations

MAX_MOVES = 208
MAX_ACTIONS = 256  # of a game that has exact values
_MOST_ENTRIES = 1 << 16
_HEADER = (
    3  # of the constants: the numbers of features, moves and actions, before the entries that are recalled
)
# The fields of a table that only record its past.
PAST_FIELDS = ("_draws", "_scripted", "_log_chance", "_drawn", "move_list")
NOT_LISTED = -1  # on a table that was not dealt, but laid out to fit what a seat knows
_NO_PAST = (
    "This position has no information state: its hidden cards were dealt again, or its game is too long."
)


# A table lists its moves in the fields `moves_listed` and `move_list`, if its game never reshuffles.
MoveList: TypeAlias = Annotated[Ints, np.uint8, MAX_MOVES]


@kernel
def list_move(table: Any, action: int) -> None:
    if 0 <= table.moves_listed < len(table.move_list):
        table.move_list[table.moves_listed] = action
    table.moves_listed += 1


@dataclass(frozen=True)
class Recollection:
    """What a seat must keep from each of its observations, for the rest to follow from that and the moves."""

    entries: tuple[int, ...]
    labels: tuple[str, ...]
    longest_game: int
    """In moves."""
    has_secrets: bool = False


@generic
@reads_constants
def write_information_state(table: Any, seat: int, constants: IntArray, row: Observations) -> None:
    features, longest, secret, entries = constants[0], constants[1], constants[2], constants[_HEADER:]
    for entry in range(features, len(row)):
        row[entry] = 0
    row[len(row) - 1] = seat
    again: Any = local_record(game.table)
    copy_fields(table, again)
    if table.moves_listed != table.steps or table.steps > longest:
        raise InputError(_NO_PAST)
    game.start_over(table, again)
    for step in range(table.moves_listed + 1):
        if step:
            action = table.move_list[step - 1]
            is_hidden = game.mover(again) != seat and game.is_secret(again, action)
            row[features + step - 1] = 1 + (secret if is_hidden else action)
            row[features + longest + step - 1] = (game.mover(again) - seat) % table.players
            game.apply(again, constants, action)
        write_features(again, seat, constants, row[:features])
        for place in range(len(entries)):
            row[features + 2 * longest + step * len(entries) + place] = row[entries[place]]


@dataclass(frozen=True)
class InformationForm(Form):
    """A flat array: the features, every move with its maker, and what the seat saw after each.

    Another seat's secret move is the action whose number is that of all the actions.
    """

    name: ClassVar[str] = "information_state"

    features: Form = field(kw_only=True)
    recollection: Recollection = field(kw_only=True)
    actions: int = field(kw_only=True)

    @classmethod
    def of(cls, features: Form, recollection: Recollection, actions: int, players: int) -> "InformationForm":
        moves, entries, plain = recollection.longest_game, list(recollection.entries), features.layout
        if (moves + 1) * len(entries) > _MOST_ENTRIES:
            raise InputError(
                f"This game's information state would have over {_MOST_ENTRIES:,} entries. Lower max_steps."
            )
        low, high = float(min(plain.low[entries].min(), 0)), float(plain.bounds[entries].max())
        more = {
            "moves_made": Feature(
                "1 + each action so far, and then 0", (moves,), actions + recollection.has_secrets
            ),
            "made_by": Feature(
                "the seat that made each, counted from the observer", (moves,), max(players - 1, 1)
            ),
            "seen_then": Feature(
                "what was seen at the deal and after each",
                (moves + 1, len(entries)),
                high,
                whole=False,
                least=low,
            ),
            "observer": Feature("the observer's seat", (), max(players - 1, 1)),
        }
        return cls(
            Layout(plain.fields | more),
            write_information_state,
            features=features,
            recollection=recollection,
            actions=actions,
        )

    @functools.cached_property
    def constants(self) -> IntArray:  # type: ignore[override]
        return np.array(
            [self.features.size, self.recollection.longest_game, self.actions, *self.recollection.entries],
            np.int64,
        )

    @property
    def write_features(self) -> Any:
        return self.features.write

    def without_history(self) -> Form:
        return Form(self.features.layout, self.features.write, self.features.recall, longer=self.size)

    def options(self) -> dict[str, Any]:
        return {"observation": self.name}

    def with_history(self, moves: object, players: int, actions: int) -> Form:
        if moves:
            raise InputError("An information state already holds every move, so leave out history.")
        return self

    def past(self, rows: Observations) -> tuple[IntArray, IntArray, Observations]:
        """Split rows into their actions (-1 after the last), their makers, and what was seen after each."""
        moves, makers, seen = (
            rows[:, self.layout.slices[name]] for name in ("moves_made", "made_by", "seen_then")
        )
        return (
            moves.astype(np.int64) - 1,
            makers.astype(np.int64),
            seen.reshape(len(rows), moves.shape[1] + 1, -1),
        )

    def text(self, row: Observations, action_names: tuple[str, ...], only_moves: bool = False) -> str:
        """Describe a row. Whole texts are equal exactly if their information states are."""
        (moves,), (makers,), (seen,) = self.past(row[None])
        parts, before, names = [], np.zeros(seen.shape[1]), (*action_names, "a secret move")
        for step, now in enumerate(seen[: 1 + np.count_nonzero(moves >= 0)]):
            changes = ", ".join(self._change(at, now[at]) for at in np.flatnonzero(now != before).tolist())
            maker = (
                ("you", "next seat")[makers[step - 1]]
                if makers[step - 1] < 2
                else f"seat +{makers[step - 1]}"
            )
            made = f"{maker}: {names[moves[step - 1]]}" if step else "deal"
            parts.append(f"{made} ({changes})" if changes and not only_moves else made)
            before = now
        return "; ".join(parts)

    def _change(self, entry: int, value: float) -> str:
        label = self.recollection.labels[entry]
        return label if value == 1 else f"{label}={value:.9g}" if value else f"not {label}"
