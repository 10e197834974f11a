"""A rollout against a rival that is asked from Python, such as a user's network, in few and large calls.

A shard begins its games a few at a time, and logs its decisions in the order of play. Played that way, the
rival would get thousands of small calls. So the games that the shards are likely to need are first played all
at once, on copies of their tables, and the rival's moves are recorded. Each shard then replays its games in
its own order, in compiled code. A game depends on its table alone, so the log is the same either way.
"""

import math
from collections.abc import Sequence

import numpy as np

from cardpit.agents.macao.scorer_layers import GROUP
from cardpit.agents.players import SeatedAgent
from cardpit.core.engine.history import History
from cardpit.core.engine.steps import allowed, make_move
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.engine.turns import new_seatings, next_fraction, play_on_together, sort_turns
from cardpit.core.macao.legal import legal_actions
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.intrinsics import count_bits, lowest_bit
from cardpit.support.compiled.jit import shared_direct_call
from cardpit.support.records import IntArray, Tables
from cardpit.train.macao_learners.scorer_games import Cast, ShardGames, choose_moves, has_room

_SPARE = 1.1  # a tenth more games than are likely costs less than another run of small calls
_CAST, _RIVAL = range(2)


def play_in_large_batches(
    batch: TableBatch, shards: Sequence[ShardGames], rival: SeatedAgent, likely_games: float
) -> None:
    """Fill the shards' logs. `likely_games` is how many a shard has needed lately, or 0."""
    recording, replayed = _RivalMoves(batch, shards, rival), 0
    waiting = {games: games.next_tables() for games in shards}
    while waiting:
        recording.extend(
            [games.which[: math.ceil(_SPARE * max(games.played, likely_games))] for games in waiting]
        )
        for games in waiting:
            while len(which := waiting[games]) and recording.holds(which):
                recording.replay(which, games)
                waiting[games], replayed = games.next_tables(), replayed + len(which)
        waiting = {games: which for games, which in waiting.items() if len(which)}
        likely_games = shards[0].wanted * replayed / max(sum(games.cast.decisions[0] for games in shards), 1)


class _RivalMoves:
    """The rival's moves at some of a rollout's tables."""

    def __init__(self, batch: TableBatch, shards: Sequence[ShardGames], rival: SeatedAgent) -> None:
        self._batch, self._copies = batch, TableBatch(batch.setup, batch.tables.take(batch.every_table))
        self._rival, self._seatings = rival, new_seatings(batch.size, [0])
        # Shards differ only in the heuristic's style, so those of one style are played by the same calls.
        styles = {games.cast.style: games.cast for games in shards}
        self._casts = [
            cast._replace(decisions=np.zeros(1, np.int64), is_logged=False) for cast in styles.values()
        ]
        self._cast_at = np.zeros(batch.size, np.int64)
        for games in shards:
            games.seat(self._seatings, _CAST, _RIVAL)
            self._cast_at[games.which] = list(styles).index(games.cast.style)
        self._is_held = np.zeros(batch.size, bool)
        self._moves = np.zeros(0, np.int64)  # each table's, one after another
        self._next_move = np.zeros(batch.size, np.int64)  # by table: its place in `_moves`
        self._play_on = shared_direct_call(
            batch.setup.compiled(_play_on, choose_together=choose_moves), False
        )
        self._room = (
            np.empty((2, batch.size), np.int64),
            np.empty(2, np.int64),
            *np.empty((2, GROUP), np.int64),
        )

    def holds(self, which: IntArray) -> bool:
        return bool(self._is_held[which].all())

    def extend(self, tables: Sequence[IntArray]) -> None:
        """Play a game at each of these tables that has had none."""
        which = np.concatenate(tables)
        which = which[~self._is_held[which]]
        self._is_held[which], turns = True, [(which[:0], which[:0])]
        self._copies.deal(which)
        playing = [which[self._cast_at[which] == number] for number in range(len(self._casts))]
        while True:
            playing = [self._played(self._copies, *each) for each in zip(playing, self._casts, strict=True)]
            if not len(asked := np.concatenate(playing)):
                break
            turns.append((asked, actions := self._rival.choose(self._copies, asked)))
            self._copies.move(asked, actions)
        where, moves = map(np.concatenate, zip(*turns, strict=True))
        order = where.argsort(kind="stable")
        self._next_move[which] = len(self._moves) + where[order].searchsorted(which)
        self._moves = np.concatenate([self._moves, moves[order]])

    def replay(self, which: IntArray, games: ShardGames) -> None:
        """Play the recorded games again at the rollout's own tables, into this shard's log."""
        self._batch.deal(which := which.copy())
        while len(which := self._played(self._batch, which, games.cast)):
            games.make_room()

    def _played(self, batch: TableBatch, which: IntArray, cast: Cast) -> IntArray:
        given = batch.tables, batch.histories, batch.setup.constants, self._seatings, which, cast
        known = self._rival.agent._answers_each_alone, self._moves, self._next_move
        return which[: self._play_on.call(*given, *known, *self._room)]


@generic
def _play_on(
    tables: Tables,
    histories: History,
    constants: IntArray,
    seatings: Tables,
    which: IntArray,
    cast: Cast,
    skips_forced: bool,
    moves: IntArray,
    next_move: IntArray,
    turns: IntArray,
    counts: IntArray,
    group: IntArray,
    actions: IntArray,
) -> int:
    """The loop of `play_turns`. Returns how many tables, first in `which`, play on.

    A cast that logs replays the rival's moves until its log is full. Any other stops to have the rival asked.
    """
    playing, has_moved = len(which), True
    while has_moved:
        playing = sort_turns(tables, seatings, which[:playing], turns, counts)
        if counts[_CAST] and not has_room(cast.log, cast.decisions[0]):
            break
        own, has_moved = turns[_CAST, : counts[_CAST]], counts[_CAST] > 0
        play_on_together(tables, histories, constants, seatings, own, _CAST, cast, group, actions)
        for index in turns[_RIVAL, : counts[_RIVAL]]:
            legal = legal_actions(tables[index])
            if skips_forced and count_bits(legal) == 1:
                action = lowest_bit(legal)
            elif cast.is_logged:
                action = allowed(tables[index], constants, moves[next_move[index]])
                next_move[index] += 1
            else:
                continue
            next_fraction(tables[index])  # as the rival's choice does
            make_move(tables[index], histories[index], constants, action)
            has_moved = True
    return playing
