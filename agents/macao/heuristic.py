"""Rules of thumb for Macao. Each action gets a score, and the highest is played."""

import numpy as np

from cardpit.agents.agent import DeterministicAgent
from cardpit.agents.macao.recall import action_set, check_recallable, hand_size, recall
from cardpit.core.bits import holds
from cardpit.core.cards import FIVE, SUITS, rank_of, suit_of
from cardpit.core.intrinsics import count_bits, lowest_bit
from cardpit.core.jit import entry_point, kernel
from cardpit.core.macao.game import neighbour
from cardpit.core.macao.legal import (
    ACES,
    FOURS,
    JACKS,
    PLAIN_CARDS,
    QUEEN_OF_HEARTS,
    QUEENS,
    matching,
    of_rank,
    of_suit,
    war_cards,
)
from cardpit.core.macao.table import DRAW, REQUEST_NOTHING, REQUEST_RANK, REQUEST_SUIT, Table
from cardpit.core.records import IntArray, Masks, Observations, Tables

NEARLY_OUT = 2  # cards in the next player's hand
NEVER = -1000
SAME_SUIT, SAME_RANK, THEY_LACK_IT = 4, 2, 6
SHED_WITH_IT = 8  # for each card that can follow in the same turn
ATTACK_NOW, EXTRA_TURN = 20, 10
KEEP_WAR_CARD, KEEP_ACE, KEEP_JACK, KEEP_QUEEN_OF_HEARTS, KEEP_WILD_QUEEN = 7, 8, 5, 25, 10


@kernel
def _suit_score(table: Table, hand: int, suit: int, rival: int) -> int:
    """Stay in a suit that we are long in, and that the next player has drawn on."""
    they_lack_it = 2 * table.suit_limits[rival, suit] < hand_size(table, rival)
    return SAME_SUIT * count_bits(hand & of_suit(suit)) + (THEY_LACK_IT if they_lack_it else 0)


@kernel
def _card_score(table: Table, card: int, rival: int) -> int:
    rest = table.hands[table.turn] & ~(1 << card)
    score = _suit_score(table, rest, suit_of(card), rival)
    of_its_rank = count_bits(rest & of_rank(rank_of(card)))
    score += of_its_rank * (SHED_WITH_IT if table.several_of_a_rank else -SAME_RANK)
    threatened = hand_size(table, rival) <= NEARLY_OUT
    if holds(war_cards(table), card):  # worth more as a defence, until someone is about to go out
        return score + (ATTACK_NOW if threatened else -KEEP_WAR_CARD)
    if holds(FOURS, card):
        moves_again = table.players - table.players_out == 2 and rest & matching(card) != 0
        return score + (EXTRA_TURN if moves_again or threatened else 0)
    if holds(JACKS, card):  # a request is hard to answer, and helps us if we hold the rank
        return score + (ATTACK_NOW // 2 if threatened or rest & PLAIN_CARDS else -KEEP_JACK)
    if holds(ACES, card):
        return score - KEEP_ACE
    if holds(QUEEN_OF_HEARTS, card):
        return score - KEEP_QUEEN_OF_HEARTS
    return score - KEEP_WILD_QUEEN if table.wild_queens and holds(QUEENS, card) else score


@kernel
def _score(table: Table, action: int, rival: int) -> int:
    hand = table.hands[table.turn]
    if action < DRAW:
        return _card_score(table, action, rival)
    if action == DRAW:
        return NEVER
    if action < REQUEST_RANK:
        return _suit_score(table, hand, action - REQUEST_SUIT, rival)
    if action == REQUEST_NOTHING:
        return SUITS  # above any rank that we lack, below any that we hold
    rank = of_rank(action - REQUEST_RANK + FIVE)
    return (SUITS + 1) * count_bits(hand & rank) + count_bits(table.pile & rank)


@kernel
def heuristic_action(table: Table, legal: int) -> int:
    """Reads the mover's own hand and what is public, so rollouts can call it for every seat."""
    best, best_score = lowest_bit(legal), NEVER
    if legal & (legal - 1) == 0:
        return best
    rival = neighbour(table, table.turn, 1)
    while legal:
        action = lowest_bit(legal)
        score = _score(table, action, rival)
        if score > best_score:
            best, best_score = action, score
        legal &= legal - 1
    return best


@entry_point
def _choose(scratch: Tables, rows: Observations, masks: Masks, actions: IntArray) -> None:
    for index in range(len(rows)):
        recall(rows[index], scratch[0])
        actions[index] = heuristic_action(scratch[0], action_set(masks[index]))


class HeuristicAgent(DeterministicAgent):
    def _actions(self, rows: Observations, masks: Masks) -> IntArray:
        check_recallable(rows, masks)
        actions = np.empty(len(rows), np.int64)
        _choose(self.setup.new_tables(1), rows, masks, actions)
        return actions
