"""A rollout against a rival that is asked from Python, such as a user's network, in few and large calls.

A shard usually begins its games a few at a time, so the rival would get thousands of small calls. Here every
shard begins at once all the games that it is likely to need, and the rival is asked about them together.
"""

from collections.abc import Sequence

import numpy as np

from cardpit.agents.macao.scorer_layers import GROUP
from cardpit.agents.players import SeatedAgent
from cardpit.core.engine.history import History
from cardpit.core.engine.steps import make_move
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.engine.turns import new_seatings, next_fraction, play_on_together, sort_turns
from cardpit.core.macao.legal import legal_actions
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.intrinsics import count_bits, lowest_bit
from cardpit.support.compiled.jit import shared_direct_call
from cardpit.support.records import IntArray, Tables
from cardpit.train.macao_learners.scorer_games import Cast, ShardGames, choose_moves, has_room

_ENOUGH = 0.75  # of the decisions that a shard wants; more games would cost another run of small calls
_CAST, _RIVAL = range(2)


def play_in_large_batches(
    batch: TableBatch, shards: Sequence[ShardGames], rival: SeatedAgent, likely_games: int
) -> None:
    """Fill the shards' logs. `likely_games` is how many games a shard should need, or 0 if unknown."""
    seatings = new_seatings(batch.size, [0])
    for games in shards:
        games.seat(seatings, _CAST, _RIVAL)
    play_on = shared_direct_call(batch.setup.compiled(_play_on, choose_together=choose_moves), False)
    given = batch.tables, batch.histories, batch.setup.constants, seatings, rival.agent._is_stateless
    room = np.empty((2, batch.size), np.int64), np.empty(2, np.int64), *np.empty((2, GROUP), np.int64)

    def until_asked(games: ShardGames, which: IntArray) -> IntArray:
        while True:
            playing, is_full = play_on.call(*given, which, games.cast, *room)
            which = which[:playing]
            if not is_full:
                return which
            games.make_room()

    while begun := {
        games: which.copy()
        for games in shards
        if games.cast.decisions[0] < _ENOUGH * games.wanted and len(which := games.next_tables(likely_games))
    }:
        batch.deal(np.concatenate(list(begun.values())))
        while begun := {games: left for games in begun if len(left := until_asked(games, begun[games]))}:
            rival.take_turns(batch, np.concatenate(list(begun.values())), seatings, _RIVAL)


@generic
def _play_on(
    tables: Tables,
    histories: History,
    constants: IntArray,
    seatings: Tables,
    skips_forced: bool,
    which: IntArray,
    cast: Cast,
    turns: IntArray,
    counts: IntArray,
    group: IntArray,
    actions: IntArray,
) -> tuple[int, bool]:
    """The loop of `play_turns`, until only the rival's choices are left or the log is full.

    Returns how many tables, first in `which`, play on, and whether the log is full.
    """
    playing, has_moved = len(which), True
    while has_moved and has_room(cast.log, cast.decisions[0]):
        playing = sort_turns(tables, seatings, which[:playing], turns, counts)
        own, has_moved = turns[_CAST, : counts[_CAST]], counts[_CAST] > 0
        play_on_together(tables, histories, constants, seatings, own, _CAST, cast, group, actions)
        for index in turns[_RIVAL, : counts[_RIVAL]]:
            legal = legal_actions(tables[index])
            if skips_forced and count_bits(legal) == 1:
                next_fraction(tables[index])  # as the rival's choice would
                make_move(tables[index], histories[index], constants, lowest_bit(legal))
                has_moved = True
    return playing, has_moved
