"""Compiled Macao games between scorers and the heuristic, recorded for the scorer's learner."""

import math
from typing import NamedTuple, Self

import numpy as np

from cardpit.agents.macao.features import (
    ACTION_FEATURES,
    KINDS,
    POSITION_FEATURES,
    RIVALS,
    few,
    put,
    put_kinds,
    rival_seat,
)
from cardpit.agents.macao.heuristic import SPARRING, heuristic_action
from cardpit.agents.macao.scorer import Layers, Workspace, drawn_choice, score_actions
from cardpit.core.bits import nth_bit
from cardpit.core.cards import NONE, SUITS
from cardpit.core.macao.game import reward
from cardpit.core.macao.knowledge import know
from cardpit.core.macao.legal import legal_actions, of_suit, playable_cards
from cardpit.core.macao.observation import as_observed
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import ACTIONS, KNOWLEDGE, MAX_PLAYERS, Table
from cardpit.core.pit import Pit
from cardpit.core.turns import CompiledPlayer, new_seatings, next_fraction, play_turns
from cardpit.support.compiled.intrinsics import count_bits, local_record, lowest_bit
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.compiled.vectors import aligned_zeros, padded
from cardpit.support.records import IntArray, Observations, Tables

LEARNER, PAST_SELF, HEURISTIC = range(3)  # who plays a seat
# The critic, which never plays, also sees the rivals' hands and who plays them.
CRITIC_FEATURES = POSITION_FEATURES + RIVALS * (len(KINDS) + 5)
_ROOM_PER_DECISION = 8  # rows of action features; a log that runs out of them ends early


class Log(NamedTuple):
    """The learner's decisions, in the order made. Forced moves are left out."""

    positions: Observations  # the critic's features, which begin with the position's
    actions: Observations  # features of every legal action
    first_action: IntArray  # each decision's first row in `actions`; one more entry closes the last
    choices: IntArray  # the row that was chosen
    log_probabilities: Observations
    following: IntArray  # the same seat's next decision, or NONE
    outcomes: Observations  # from 0 to 1, where no decision follows

    @classmethod
    def with_room(cls, decisions: int, max_steps: int) -> Self:
        rows = decisions + max_steps
        return cls(
            aligned_zeros(rows, padded(CRITIC_FEATURES)),
            aligned_zeros(decisions * _ROOM_PER_DECISION + max_steps * ACTIONS, padded(ACTION_FEATURES)),
            np.zeros(rows + 1, np.int64),
            np.zeros(rows, np.int64),
            np.zeros(rows, np.float32),
            np.zeros(rows, np.int64),
            np.zeros(rows, np.float32),
        )


@kernel
def _put_hidden(table: Table, roles: IntArray, features: Observations) -> None:
    at = POSITION_FEATURES
    for rival in range(RIVALS):
        seat = rival_seat(table, table.turn, rival)
        hand = 0 if seat == NONE else table.hands[seat]
        at = put_kinds(features, at, hand)
        longest = suits = 0
        for suit in range(SUITS):
            longest = max(longest, count_bits(hand & of_suit(suit)))
            suits += hand & of_suit(suit) != 0
        for count in (longest, suits, count_bits(hand & playable_cards(table))):
            at = put(features, at, few(count))
        for role in (PAST_SELF, HEURISTIC):
            at = put(features, at, 1.0 * (seat != NONE and roles[seat] == role))


@kernel
def _record(log: Log, decision: int, work: Workspace, count: int, choice: int) -> None:
    first = log.first_action[decision]
    for feature in range(POSITION_FEATURES):
        log.positions[decision, feature] = work.position[0, feature]
    for row in range(count):
        for feature in range(ACTION_FEATURES):
            log.actions[first + row, feature] = work.actions[row, feature]
    log.first_action[decision + 1] = first + count
    log.choices[decision] = first + choice
    log.following[decision] = NONE


@kernel
def _outcome(table: Table, seat: int) -> float:
    """The reward on a scale from 0 to 1. A truncated game is lost, so that stalling never pays."""
    if table.play_for_places and table.places[seat]:
        return (reward(table, seat) + 1) / 2
    return 1.0 * (table.places[seat] == 1)


class Cast(NamedTuple):
    """Who plays the games, and where the learner's decisions go."""

    roles: IntArray  # by table and seat
    learner: Layers
    past_self: Layers
    work: Workspace
    log: Log
    latest: IntArray  # by table and seat: its last decision, or NONE
    decisions: IntArray  # its one entry is how many the log holds


@kernel
def _choose(tables: Tables, index: int, bets: IntArray, cast: Cast) -> int:
    table: Table = tables[index]
    seat, legal = table.turn, legal_actions(table)
    role, count = cast.roles[index, seat], count_bits(legal)
    if count == 1:
        return lowest_bit(legal)
    known = local_record(KNOWLEDGE)
    know(table, seat, known)
    if role == HEURISTIC:
        return heuristic_action(known, SPARRING, legal)
    as_observed(known)
    score_actions(cast.learner if role == LEARNER else cast.past_self, known, legal, cast.work)
    choice, probability = drawn_choice(cast.work.scores, count, next_fraction(table))
    if role == LEARNER:
        log, decision = cast.log, cast.decisions[0]
        _record(log, decision, cast.work, count, choice)
        _put_hidden(table, cast.roles[index], log.positions[decision])
        log.log_probabilities[decision] = math.log(probability)
        if cast.latest[index, seat] != NONE:
            log.following[cast.latest[index, seat]] = decision
        cast.latest[index, seat], cast.decisions[0] = decision, decision + 1
    return nth_bit(legal, choice)


@entry_point
def _note_outcomes(tables: Tables, latest: IntArray, outcomes: Observations) -> None:
    for index in range(len(tables)):
        for seat in range(MAX_PLAYERS):
            if latest[index, seat] != NONE:
                outcomes[latest[index, seat]] = _outcome(tables[index], seat)


def play_games(
    setup: MacaoSetup, tables: Tables, roles: IntArray, networks: tuple[Layers, Layers], log: Log, wanted: int
) -> tuple[int, int]:
    """Play a game at one table after another until the log is full. The decisions and games played.

    `networks` are the learner and its past self.
    """
    pit, seatings = Pit(setup, tables), new_seatings(len(tables), [0] * MAX_PLAYERS)
    latest, counted = np.full((len(tables), MAX_PLAYERS), NONE, np.int64), np.zeros(1, np.int64)
    cast = Cast(roles, *networks, Workspace.for_layers(*networks), log, latest, counted)
    players, decisions, games = [CompiledPlayer(settings=cast, choose=_choose)], 0, 0
    while games < len(tables):
        room = min(
            wanted - decisions, -((log.first_action[decisions] - wanted * _ROOM_PER_DECISION) // ACTIONS)
        )
        if room <= 0:
            break
        which = pit.every_table[games : games + 1 + (room - 1) // setup.max_steps]  # those sure to fit
        pit.deal(which)
        play_turns(pit, which, seatings, players)
        decisions, games = int(counted[0]), games + len(which)
    _note_outcomes(tables, latest, log.outcomes)
    return decisions, games


@entry_point
def estimate_advantages(
    log: Log, values: Observations, decision_cost: float, gae_lambda: float, out: Observations
) -> None:
    """Generalised advantage estimates, along each seat's own chain of decisions."""
    for decision in range(len(values) - 1, -1, -1):
        after = log.following[decision]
        target = log.outcomes[decision] if after == NONE else values[after] + gae_lambda * out[after]
        out[decision] = target - decision_cost - values[decision]
