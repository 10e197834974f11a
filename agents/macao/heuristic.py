"""Rules of thumb for Macao. Each action gets a score, and the highest is played."""

from typing import NamedTuple

import numpy as np

from cardpit.agents.agent import DeterministicAgent
from cardpit.agents.macao.recall import action_set, check_recallable, hand_size, recall
from cardpit.core.bits import holds
from cardpit.core.cards import FIVE, SUITS, rank_of, suit_of
from cardpit.core.macao.game import neighbour, take_action
from cardpit.core.macao.legal import (
    ACES,
    FOURS,
    JACKS,
    PLAIN_CARDS,
    QUEEN_OF_HEARTS,
    QUEENS,
    legal_actions,
    matching,
    of_rank,
    of_suit,
    war_cards,
)
from cardpit.core.macao.seat_steps import is_turn_of, next_choice
from cardpit.core.macao.table import DRAW, REQUEST_NOTHING, REQUEST_RANK, REQUEST_SUIT, Table
from cardpit.support.compiled.intrinsics import count_bits, lowest_bit
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.records import IntArray, Masks, Observations, Tables

NEARLY_OUT = 2  # cards in the next player's hand
NEVER = -1000


class ScoreWeights(NamedTuple):
    """What each consideration adds to a score."""

    same_suit: int  # for each card that we keep in the suit
    they_lack_it: int  # the next player has drawn on the suit
    same_rank: int  # for each card that we keep in the rank
    shed_with_it: int  # the same, where those can follow in this turn
    war_card: int
    attack: int  # a war card instead, when the next player is nearly out
    four: int
    useful_four: int  # instead, when it gives us a move that we can use or stops a player who is nearly out
    jack: int
    useful_jack: int  # instead, when we hold a rank to request or the next player is nearly out
    ace: int
    queen_of_hearts: int
    wild_queen: int
    closing: int  # a jack or ace whose request our last card will answer
    gone: int  # for each card of the suit in the pile, which nobody can answer with


# Tuned against greedy. In short: stay in the longest suit, shed plain cards first, and keep the
# cards with an effect until the next player is nearly out or they can end the game.
HEURISTIC = ScoreWeights(
    same_suit=12,
    they_lack_it=1,
    same_rank=-4,
    shed_with_it=24,
    war_card=-18,
    attack=31,
    four=-14,
    useful_four=-6,
    jack=-28,
    useful_jack=-14,
    ace=-8,
    queen_of_hearts=-36,
    wild_queen=-30,
    closing=43,
    gone=2,
)
# An untuned player for the scorer to train against. The champion's recipe depends on these very numbers.
SPARRING = ScoreWeights(
    same_suit=4,
    they_lack_it=6,
    same_rank=-2,
    shed_with_it=8,
    war_card=-7,
    attack=20,
    four=0,
    useful_four=10,
    jack=-5,
    useful_jack=10,
    ace=-8,
    queen_of_hearts=-25,
    wild_queen=-10,
    closing=0,
    gone=0,
)


@kernel
def _suit_score(table: Table, weights: ScoreWeights, hand: int, suit: int, rival: int) -> int:
    """Stay in a suit that we are long in, and that the next player has drawn on."""
    they_lack_it = 2 * table.suit_limits[rival, suit] < hand_size(table, rival)
    score = weights.same_suit * count_bits(hand & of_suit(suit))
    score += weights.gone * count_bits(table.pile & of_suit(suit))
    return score + (weights.they_lack_it if they_lack_it else 0)


@kernel
def _card_score(table: Table, weights: ScoreWeights, card: int, rival: int) -> int:
    rest = table.hands[table.turn] & ~(1 << card)
    score = _suit_score(table, weights, rest, suit_of(card), rival)
    of_its_rank = count_bits(rest & of_rank(rank_of(card)))
    score += of_its_rank * (weights.shed_with_it if table.several_of_a_rank else weights.same_rank)
    threatened = hand_size(table, rival) <= NEARLY_OUT
    if holds(war_cards(table), card):  # worth more as a defence, until someone is about to go out
        return score + (weights.attack if threatened else weights.war_card)
    if holds(FOURS, card):
        moves_again = table.players - table.players_out == 2 and rest & matching(card) != 0
        return score + (weights.useful_four if moves_again or threatened else weights.four)
    if count_bits(rest) == 1 and holds(ACES | JACKS if rest & PLAIN_CARDS else ACES, card):
        score += weights.closing
    if holds(JACKS, card):  # a request is hard to answer, and helps us if we hold the rank
        return score + (weights.useful_jack if threatened or rest & PLAIN_CARDS else weights.jack)
    if holds(ACES, card):
        return score + weights.ace
    if holds(QUEEN_OF_HEARTS, card):
        return score + weights.queen_of_hearts
    return score + weights.wild_queen if table.wild_queens and holds(QUEENS, card) else score


@kernel
def _score(table: Table, weights: ScoreWeights, action: int, rival: int) -> int:
    hand = table.hands[table.turn]
    if action < DRAW:
        return _card_score(table, weights, action, rival)
    if action == DRAW:
        return NEVER
    if action < REQUEST_RANK:
        return _suit_score(table, weights, hand, action - REQUEST_SUIT, rival)
    if action == REQUEST_NOTHING:
        return SUITS  # above any rank that we lack, below any that we hold
    rank = of_rank(action - REQUEST_RANK + FIVE)
    return (SUITS + 1) * count_bits(hand & rank) + count_bits(table.pile & rank)


@kernel
def heuristic_action(table: Table, weights: ScoreWeights, legal: int) -> int:
    """Reads the mover's own hand and what is public, so rollouts can call it for every seat."""
    best, best_score = lowest_bit(legal), NEVER
    if legal & (legal - 1) == 0:
        return best
    rival = neighbour(table, table.turn, 1)
    while legal:
        action = lowest_bit(legal)
        score = _score(table, weights, action, rival)
        if score > best_score:
            best, best_score = action, score
        legal &= legal - 1
    return best


@entry_point
def _choose(scratch: Tables, rows: Observations, masks: Masks, actions: IntArray) -> None:
    for index in range(len(rows)):
        recall(rows[index], scratch[0])
        actions[index] = heuristic_action(scratch[0], HEURISTIC, action_set(masks[index]))


@entry_point
def _play_turns(tables: Tables, which: IntArray, places: int) -> None:
    for index in which:
        table = tables[index]
        while is_turn_of(table, places):
            next_choice(table)  # every opponent's move uses one up, so the others' draws stay the same
            take_action(table, heuristic_action(table, HEURISTIC, legal_actions(table)))


class HeuristicAgent(DeterministicAgent):
    _compiled_turns = staticmethod(_play_turns)

    def _actions(self, rows: Observations, masks: Masks) -> IntArray:
        check_recallable(rows, masks)
        actions = np.empty(len(rows), np.int64)
        _choose(self.setup.new_tables(1), rows, masks, actions)
        return actions
