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
from cardpit.agents.macao.scorer import Layers, Workspace, score_actions
from cardpit.core.bits import nth_bit
from cardpit.core.cards import NONE, SUITS
from cardpit.core.macao.game import reward, take_action
from cardpit.core.macao.legal import legal_actions, of_suit, playable_cards
from cardpit.core.macao.observation import observe
from cardpit.core.macao.steps import new_game
from cardpit.core.macao.table import ACTIONS, MAX_PLAYERS, OVER, Table
from cardpit.core.rng import STRIDE, fraction
from cardpit.support.compiled.intrinsics import copy_fields, count_bits, lowest_bit
from cardpit.support.compiled.jit import entry_point, kernel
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
            np.zeros((rows, CRITIC_FEATURES), np.float32),
            np.zeros((decisions * _ROOM_PER_DECISION + max_steps * ACTIONS, ACTION_FEATURES), np.float32),
            np.zeros(rows + 1, np.int64),
            np.zeros(rows, np.int64),
            np.zeros(rows, np.float32),
            np.zeros(rows, np.int64),
            np.zeros(rows, np.float32),
        )


@kernel
def _put_hidden(table: Table, players: IntArray, features: Observations) -> None:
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
        for player in (PAST_SELF, HEURISTIC):
            at = put(features, at, 1.0 * (seat != NONE and players[seat] == player))


@kernel
def _sample(table: Table, scores: Observations, count: int) -> tuple[int, float]:
    """A choice drawn from the softmax of the scores, and the logarithm of its probability."""
    highest = scores[0]
    for choice in range(count):
        highest = max(highest, scores[choice])
    total = 0.0
    for choice in range(count):
        total += math.exp(scores[choice] - highest)
    table.choices += STRIDE
    left = fraction(table.choices) * total
    choice = 0
    while choice < count - 1 and left >= math.exp(scores[choice] - highest):
        left -= math.exp(scores[choice] - highest)
        choice += 1
    return choice, scores[choice] - highest - math.log(total)


@kernel
def _record(log: Log, decision: int, work: Workspace, count: int, choice: int) -> None:
    first = log.first_action[decision]
    for feature in range(POSITION_FEATURES):
        log.positions[decision, feature] = work.position[feature]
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


@entry_point
def play_games(
    tables: Tables,
    players: IntArray,
    learner: Layers,
    past_self: Layers,
    scratch: Tables,
    row: Observations,
    work: Workspace,
    latest: IntArray,
    log: Log,
    wanted: int,
) -> tuple[int, int]:
    """Play a game at one table after another until the log is full. The decisions and games played."""
    decisions = games = 0
    while (
        games < len(tables)
        and decisions < wanted
        and log.first_action[decisions] < wanted * _ROOM_PER_DECISION
    ):
        table = tables[games]
        new_game(table, latest[:0])
        copy_fields(table, scratch[0])  # for its rules; recall overwrites the rest
        for seat in range(MAX_PLAYERS):
            latest[seat] = NONE
        while table.phase != OVER:
            seat, legal = table.turn, legal_actions(table)
            player, count = players[games, seat], count_bits(legal)
            if count == 1:
                action = lowest_bit(legal)
            elif player == HEURISTIC:
                action = heuristic_action(table, SPARRING, legal)
            else:
                observe(table, seat, row)
                score_actions(learner if player == LEARNER else past_self, scratch, row, legal, work)
                choice, log_probability = _sample(table, work.scores, count)
                action = nth_bit(legal, choice)
                if player == LEARNER:
                    _record(log, decisions, work, count, choice)
                    _put_hidden(table, players[games], log.positions[decisions])
                    log.log_probabilities[decisions] = log_probability
                    if latest[seat] != NONE:
                        log.following[latest[seat]] = decisions
                    latest[seat] = decisions
                    decisions += 1
            take_action(table, action)
        for seat in range(table.players):
            if latest[seat] != NONE:
                log.outcomes[latest[seat]] = _outcome(table, seat)
        games += 1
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
