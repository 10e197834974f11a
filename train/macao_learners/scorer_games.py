"""Macao games between the learner and its rivals, recorded for it to learn from."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from cardpit.agents.macao.features import (
    ACTION_FEATURES,
    POSITION_FEATURES,
    RIVALS,
    few,
    put,
    put_kinds,
    rival_seat,
)
from cardpit.agents.macao.heuristic import ScoreWeights, heuristic_action
from cardpit.agents.macao.kinds import KINDS, kinds_of
from cardpit.agents.macao.scorer import Scoring, chosen_by, drawn_choice, put_mover
from cardpit.agents.macao.scorer_layers import GROUP, Layers, Workspace, score_group
from cardpit.core.bits import nth_bit
from cardpit.core.cards import DECK_SIZE, NONE, SUITS
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.engine.turns import GroupPlayer, Player, new_seatings, next_fraction, play_turns
from cardpit.core.macao.game import has_result, reward
from cardpit.core.macao.knowledge import know
from cardpit.core.macao.legal import legal_actions, of_suit, playable_cards
from cardpit.core.macao.table import ACTIONS, DRAW, FOLLOWING, KNOWLEDGE, STANDARD_SEATS, Table
from cardpit.support.compiled.intrinsics import count_bits, local_record, lowest_bit
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.compiled.layers import copy_row
from cardpit.support.compiled.vectors import aligned_zeros, padded
from cardpit.support.records import BoolArray, IntArray, Observations, Tables

LEARNER, RIVAL, HEURISTIC = range(3)  # who plays a seat
# The critic, which never plays, also sees the rivals' hands and who plays them.
CRITIC_FEATURES = POSITION_FEATURES + RIVALS * (KINDS + 5)
_ROOM_PER_DECISION = 8  # rows of action features
_FIRST_GAMES, _GROWTH = 8, 8  # how many games begin a rollout, and by what factor that can grow at once


class Log(NamedTuple):
    """The learner's decisions, in the order made. Forced moves are left out."""

    positions: Observations  # the critic's features, which begin with the position's
    actions: Observations  # features of every legal action
    first_action: IntArray  # each decision's first row in `actions`; one more entry closes the last
    choices: IntArray  # the row that was chosen
    log_probabilities: Observations
    following: IntArray  # the same seat's next decision, or NONE
    outcomes: Observations  # where no decision follows
    needless_draws: BoolArray  # it drew, and could have played

    @classmethod
    def with_room(cls, decisions: int) -> Self:
        return cls(
            aligned_zeros(decisions, padded(CRITIC_FEATURES)),
            aligned_zeros(decisions * _ROOM_PER_DECISION, padded(ACTION_FEATURES)),
            np.zeros(decisions + 1, np.int64),
            np.zeros(decisions, np.int64),
            np.zeros(decisions, np.float32),
            np.zeros(decisions, np.int64),
            np.zeros(decisions, np.float32),
            np.zeros(decisions, np.bool_),
        )

    def doubled(self) -> Self:
        larger = self.with_room(2 * len(self.choices))
        for name in self._fields:
            old = getattr(self, name)
            getattr(larger, name)[: len(old)] = old
        return larger


@kernel
def has_room(log: Log, decisions: int) -> bool:
    """Whether the log can take another group of decisions."""
    return decisions + GROUP <= len(log.choices) and log.first_action[decisions] + GROUP * ACTIONS <= len(
        log.actions
    )


@kernel
def _put_hidden(table: Table, roles: IntArray, features: Observations) -> None:
    at, kinds = POSITION_FEATURES, kinds_of(table)
    for rival in range(RIVALS):
        seat = rival_seat(table, table.turn, rival)
        hand = 0 if seat == NONE else table.hands[seat]
        at = put_kinds(features, at, kinds, hand)
        longest = suits = 0
        for suit in range(SUITS):
            longest = max(longest, count_bits(hand & of_suit(suit)))
            suits += hand & of_suit(suit) != 0
        for count in (longest, suits, count_bits(hand & playable_cards(table))):
            at = put(features, at, few(count))
        for role in (RIVAL, HEURISTIC):
            at = put(features, at, 1.0 * (seat != NONE and roles[seat] == role))


@kernel
def _record(log: Log, decision: int, work: Workspace, slot: int, choice: int) -> None:
    first, count = log.first_action[decision], count_bits(work.legal[slot])
    copy_row(work.positions[slot], log.positions[decision])
    for row in range(count):
        copy_row(work.actions[work.first_action[slot] + row], log.actions[first + row])
    log.first_action[decision + 1] = first + count
    log.choices[decision] = first + choice
    log.following[decision] = NONE


@kernel
def _outcome(table: Table, seat: int) -> float:
    """The reward on a scale from 0 to 1.

    An unfinished game is worse than a lost one, and the more so the more cards a seat holds. Were it merely
    lost for everyone, players that all stall would have nothing left to learn from.
    """
    if not has_result(table, seat):
        return -count_bits(table.hands[seat]) / DECK_SIZE
    if table.play_for_places:
        return (reward(table, seat) + 1) / 2
    if reward(table, seat) == 0:  # all are level
        return 1 / table.players
    return max(reward(table, seat), 0.0)


class Opponents(NamedTuple):
    """Who plays the roles RIVAL and HEURISTIC."""

    rival: Scoring | Player
    style: ScoreWeights


class Cast(NamedTuple):
    """Who plays the games, and where the learner's decisions go."""

    roles: IntArray  # by table and seat
    learner: Layers
    rival: Scoring
    style: ScoreWeights  # of the heuristic
    work: Workspace
    log: Log
    latest: IntArray  # by table and seat: its last decision, or NONE
    decisions: IntArray  # its one entry is how many the log holds


@kernel
def choose_moves(tables: Tables, which: IntArray, cast: Cast, actions: IntArray) -> bool:
    if not has_room(cast.log, cast.decisions[0]):
        return False
    known, work = local_record(KNOWLEDGE), cast.work
    for role in range(HEURISTIC + 1):
        count = 0
        for row, index in enumerate(which):
            table: Table = tables[index]
            if cast.roles[index, table.turn] == role:
                legal = legal_actions(table)
                if count_bits(legal) == 1:
                    actions[row] = lowest_bit(legal)
                elif role == HEURISTIC:
                    know(table, table.turn, known)
                    actions[row] = heuristic_action(known, cast.style, legal)
                else:
                    put_mover(work, count, row, table, legal)
                    count += 1
        score_group(cast.learner if role == LEARNER else cast.rival.layers, work, count, False)
        for slot in range(count):
            index = which[work.owners[slot]]
            scores = work.scores[work.first_action[slot] : work.first_action[slot + 1]]
            if role == LEARNER:
                choice, probability = drawn_choice(scores, next_fraction(tables[index]))
                _note_decision(tables[index], index, cast, slot, choice, probability)
            else:
                choice = chosen_by(cast.rival, scores, tables[index].steps, next_fraction(tables[index]))
            actions[work.owners[slot]] = nth_bit(work.legal[slot], choice)
    return True


@kernel
def _note_decision(table: Table, index: int, cast: Cast, slot: int, choice: int, probability: float) -> None:
    log, decision, seat = cast.log, cast.decisions[0], table.turn
    _record(log, decision, cast.work, slot, choice)
    _put_hidden(table, cast.roles[index], log.positions[decision])
    log.log_probabilities[decision] = math.log(probability)
    log.needless_draws[decision] = nth_bit(cast.work.legal[slot], choice) == DRAW and table.phase != FOLLOWING
    if cast.latest[index, seat] != NONE:
        log.following[cast.latest[index, seat]] = decision
    cast.latest[index, seat], cast.decisions[0] = decision, decision + 1


@entry_point
def note_outcomes(tables: Tables, which: IntArray, latest: IntArray, outcomes: Observations) -> None:
    for index in which:
        for seat in range(STANDARD_SEATS):
            if latest[index, seat] != NONE:
                outcomes[latest[index, seat]] = _outcome(tables[index], seat)


class ShardGames:
    """One shard's whole games in a rollout, until the learner has made about `wanted` decisions.

    `rival` plays the role RIVAL, in the place of the cast's scorer.
    """

    def __init__(self, which: IntArray, wanted: int, cast: Cast, rival: Player | None = None) -> None:
        self.which, self.wanted, self.cast, self.rival, self.played = which, wanted, cast, rival, 0
        self._play_on: Callable[[IntArray], None] | None = None

    def next_tables(self, first: int = 0) -> IntArray:
        """Take as many more tables as should fill the log, going by the games so far, or else `first`."""
        made, more = self.cast.decisions[0], first or _FIRST_GAMES
        if self.played:
            more = min(
                max(round((self.wanted - made) * self.played / max(made, 1)), 0), _GROWTH * self.played
            )
        which = self.which[self.played : self.played + more]
        self.played += len(which)
        return which

    def make_room(self) -> None:
        while not has_room(self.cast.log, self.cast.decisions[0]):
            self.cast, self._play_on = self.cast._replace(log=self.cast.log.doubled()), None

    def take_turns(self, batch: TableBatch, which: IntArray, seatings: Tables, number: int) -> None:
        """Make the moves of every seat that compiled code plays."""
        self.make_room()
        self._play_on = self._play_on or GroupPlayer(choose_moves, self.cast, GROUP).seated(
            batch, seatings, number
        )
        self._play_on(which)

    def seat(self, seatings: Tables, number: int, rival: int) -> None:
        """Give the role RIVAL to player number `rival`, and the others to `number`."""
        roles = self.cast.roles[self.which]
        seatings["players"][self.which, :STANDARD_SEATS] = np.where(roles == RIVAL, rival, number)

    def play(self, batch: TableBatch) -> None:
        """Play games until the log is full."""
        seatings = new_seatings(batch.size, [0])
        self.seat(seatings, 0, 1 if self.rival else 0)
        while len(which := self.next_tables()):
            batch.deal(which)
            play_turns(batch, which, seatings, [self, self.rival] if self.rival else [self])


@entry_point
def estimate_advantages(
    log: Log,
    values: Observations,
    decision_cost: float,
    draw_cost: float,
    gae_lambda: float,
    out: Observations,
) -> None:
    """Generalised advantage estimates, along each seat's own chain of decisions."""
    for decision in range(len(values) - 1, -1, -1):
        after = log.following[decision]
        target = log.outcomes[decision] if after == NONE else values[after] + gae_lambda * out[after]
        out[decision] = target - decision_cost - draw_cost * log.needless_draws[decision] - values[decision]
