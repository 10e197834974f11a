"""The scorer's inputs: suit-blind features of a position, and of each action in it.

They are read off a recalled table, where the mover sits at seat 0. Stored scorers depend on their
order and scale, so a change here needs a new kind of agent beside the old one.
"""

import numpy as np

from cardpit.agents.macao.recall import hand_size, unseen_cards
from cardpit.core.bits import holds
from cardpit.core.cards import DECK_SIZE, FIVE, HEARTS, KING, NONE, RANKS, SUITS, THREE, TWO, rank_of, suit_of
from cardpit.core.macao.dealing import put_on_pile
from cardpit.core.macao.game import apply_effect, cancel_pending, make_request, neighbour
from cardpit.core.macao.legal import (
    ACES,
    FOURS,
    JACKS,
    KING_OF_HEARTS,
    KING_OF_SPADES,
    PLAIN_CARDS,
    QUEEN_OF_HEARTS,
    QUEENS,
    matching,
    of_rank,
    of_suit,
    playable_cards,
    war_cards,
)
from cardpit.core.macao.table import (
    DRAW,
    FOLLOWING,
    MAX_PLAYERS,
    MIN_PLAYERS,
    OVER,
    REQUEST_NOTHING,
    REQUEST_RANK,
    REQUEST_SUIT,
    Table,
)
from cardpit.core.shoe import cards_left
from cardpit.support.compiled.intrinsics import copy_fields, count_bits, lowest_bit
from cardpit.support.compiled.jit import kernel
from cardpit.support.records import Observations

POSITION_FEATURES, ACTION_FEATURES = 109, 64
KINDS = np.array(
    [
        of_rank(TWO),
        of_rank(THREE),
        FOURS,
        PLAIN_CARDS,
        JACKS,
        QUEENS & ~QUEEN_OF_HEARTS,
        QUEEN_OF_HEARTS,
        of_rank(KING) & ~(KING_OF_HEARTS | KING_OF_SPADES),
        KING_OF_HEARTS,
        KING_OF_SPADES,
        ACES,
    ]
)
SMALL_HAND = 5  # hands up to this size each have a feature of their own
RIVALS = MAX_PLAYERS - 1  # the next seat, the one across a table of four, and the previous one
ODDS_SHAPE = (MAX_PLAYERS, DECK_SIZE)


@kernel
def put(features: Observations, at: int, value: float) -> int:
    features[at] = value
    return at + 1


@kernel
def few(count: int) -> float:
    """A count on a scale that tells 0, 1 and 2 well apart and stays small for 30."""
    return 2 * count / (count + 3)


@kernel
def rival_seat(table: Table, seat: int, rival: int) -> int:
    """The seat of one of the RIVALS, or NONE. With two players the next seat is the only one."""
    playing = table.players - table.players_out
    if rival == 0:
        return neighbour(table, seat, 1)
    if rival == 1:
        return neighbour(table, neighbour(table, seat, 1), 1) if playing == MAX_PLAYERS else NONE
    return neighbour(table, seat, -1) if playing > MIN_PLAYERS else NONE


@kernel
def estimate_hands(table: Table, odds: Observations) -> None:
    """Roughly how likely each seat is to hold each unseen card, going by what it has drawn on."""
    unseen = unseen_cards(table)
    held = count_bits(unseen) - cards_left(table)
    for seat in range(1, table.players):
        size = hand_size(table, seat)
        share = size / max(held, 1)
        trust = 1 / (1 + table.held_back[seat])
        total = 1e-9
        for card in range(DECK_SIZE):
            odds[seat, card] = 0
            if size and holds(unseen & ~table.known_held, card):
                by_suit = table.suit_limits[seat, suit_of(card)] / min(size, RANKS)
                by_rank = table.rank_limits[seat, rank_of(card)] / min(size, SUITS)
                odds[seat, card] = 1 - trust + trust * by_suit * by_rank
                total += odds[seat, card]
        scale = max(held - count_bits(table.known_held), 0) * share / total
        for card in range(DECK_SIZE):
            odds[seat, card] = share if holds(table.known_held, card) else min(odds[seat, card] * scale, 1.0)


@kernel
def holds_any(odds: Observations, seat: int, cards: int) -> float:
    none = 1.0
    while cards and seat != NONE:
        none *= 1 - odds[seat, lowest_bit(cards)]
        cards &= cards - 1
    return 1 - none


@kernel
def put_kinds(features: Observations, at: int, cards: int) -> int:
    for kind in range(len(KINDS)):
        at = put(features, at, few(count_bits(cards & KINDS[kind])))
    return at


@kernel
def _put_size(features: Observations, at: int, size: int) -> int:
    for small in range(1, SMALL_HAND + 1):
        at = put(features, at, 1.0 * (size == small))
    return put(features, at, size / DECK_SIZE * SUITS)


@kernel
def _put_shape(features: Observations, at: int, hand: int) -> int:
    """How well a hand hangs together: its suits, its sets, and its cards that match no other."""
    suits = longest = ranks = pairs = loners = 0
    for suit in range(SUITS):
        suits += hand & of_suit(suit) != 0
        longest = max(longest, count_bits(hand & of_suit(suit)))
    for rank in range(RANKS):
        ranks += hand & of_rank(rank) != 0
        pairs += count_bits(hand & of_rank(rank) & PLAIN_CARDS) > 1
    cards = hand
    while cards:
        loners += count_bits(hand & matching(lowest_bit(cards))) == 1
        cards &= cards - 1
    for count in (suits, longest, ranks, pairs, loners):
        at = put(features, at, few(count))
    return at


@kernel
def position_features(table: Table, odds: Observations, features: Observations) -> int:
    """Returns how many features it wrote."""
    hand, unseen = table.hands[0], unseen_cards(table)
    at = 0
    for flag in (
        table.several_of_a_rank,
        table.first_card_saves,
        table.king_of_spades_attacks,
        table.request_lasts_a_round,
        table.wild_queens,
        table.play_for_places,
        not table.voluntary_draw,
        table.war > 0,
        table.fours > 0,
        table.requested_rank != NONE,
        table.requested_suit != NONE,
        table.maker == 0,
        table.king_player != NONE,
        cards_left(table) == 0,
    ):
        at = put(features, at, 1.0 * flag)
    for phase in range(OVER):
        at = put(features, at, 1.0 * (table.phase == phase))
    for playing in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        at = put(features, at, 1.0 * (table.players - table.players_out == playing))
    at = put(features, at, min(table.war, DECK_SIZE) / RANKS)
    at = put(features, at, table.fours / SUITS)
    at = put(features, at, cards_left(table) / DECK_SIZE * 2)
    at = put(features, at, count_bits(table.pile) / DECK_SIZE * 2)
    at = put(features, at, few(count_bits(hand & playable_cards(table))))
    at = put(features, at, few(count_bits(hand & of_suit(HEARTS))))
    at = put(features, at, few(count_bits(hand & war_cards(table))))
    at = _put_size(features, at, count_bits(hand))
    at = _put_shape(features, at, hand)
    for cards in (hand, unseen, table.known_held):
        at = put_kinds(features, at, cards)
    for rival in range(RIVALS):
        seat = rival_seat(table, 0, rival)
        at = _put_size(features, at, 0 if seat == NONE else hand_size(table, seat))
        at = put(features, at, 0.0 if seat == NONE else few(table.waits[seat]))
        at = put(features, at, 0.0 if seat == NONE else few(table.held_back[seat]))
        for cards in (war_cards(table), FOURS, JACKS, QUEEN_OF_HEARTS):
            at = put(features, at, holds_any(odds, seat, cards))
    return at


@kernel
def action_features(
    table: Table, after: Table, odds: Observations, action: int, features: Observations
) -> int:
    """`after` is scratch, for the table as the action leaves it. Returns how many features it wrote."""
    copy_fields(table, after)
    played = 1 << action if action < DRAW else 0
    if played:
        put_on_pile(after, action)
        apply_effect(after, action)
    elif action > DRAW:
        make_request(after, action)
    elif table.phase != FOLLOWING and (table.war or table.fours):
        cancel_pending(after)
    suit = suit_of(after.top) if after.requested_suit == NONE else after.requested_suit
    rank = rank_of(after.top) if after.requested_rank == NONE else after.requested_rank
    hand, unseen, answers = table.hands[0] & ~played, unseen_cards(table), playable_cards(after)
    in_suit, in_rank, attacks = of_suit(suit), of_rank(rank), war_cards(table)

    at = 0
    for kind in range(len(KINDS)):
        at = put(features, at, 1.0 * (played & KINDS[kind] != 0))
    for flag in (
        action == DRAW,
        REQUEST_SUIT <= action < REQUEST_RANK,
        REQUEST_RANK <= action < REQUEST_NOTHING,
        action == REQUEST_NOTHING,
        suit == HEARTS,
        suit != suit_of(table.top),
        hand == 0,
        hand & answers == 0,
    ):
        at = put(features, at, 1.0 * flag)
    for cards in (
        hand & answers,
        hand & in_rank,
        hand & in_suit,
        hand & in_suit & attacks,
        hand & in_suit & FOURS,
        hand & in_suit & JACKS,
        hand & in_suit & ACES,
        hand & in_suit & PLAIN_CARDS,
        hand & PLAIN_CARDS,
        unseen & answers,
        unseen & in_rank,
        unseen & in_suit,
        unseen & in_suit & attacks,
        unseen & in_suit & (FOURS | JACKS | ACES),
    ):
        at = put(features, at, few(count_bits(cards)))
    at = put(features, at, count_bits(unseen & answers) / max(count_bits(unseen), 1))
    at = _put_shape(features, at, hand)
    at = _put_links(features, at, hand, in_suit, in_rank)
    for rival in range(RIVALS):
        seat = rival_seat(table, 0, rival)
        at = put(features, at, holds_any(odds, seat, unseen & answers))
        at = put(features, at, holds_any(odds, seat, unseen & in_suit))
        at = put(features, at, holds_any(odds, seat, unseen & answers & (attacks | FOURS)))
        at = put(features, at, 0.0 if seat == NONE else few(table.suit_limits[seat, suit]))
        request = NONE if seat == NONE else table.last_request[seat]
        at = put(features, at, 1.0 * (request == REQUEST_SUIT + suit))
        at = put(features, at, 1.0 * (request >= REQUEST_RANK and request == REQUEST_RANK + rank - FIVE))
        last = NONE if seat == NONE else table.last_played[seat]
        at = put(features, at, 1.0 * (last != NONE and suit_of(last) == suit))
    return at


@kernel
def _put_links(features: Observations, at: int, hand: int, in_suit: int, in_rank: int) -> int:
    """The ways out of the suit and rank that an action leaves on top, through our own cards."""
    by_rank = by_suit = 0
    for rank in range(RANKS):
        by_rank |= of_rank(rank) if hand & in_suit & of_rank(rank) else 0
    for suit in range(SUITS):
        by_suit |= of_suit(suit) if hand & in_rank & of_suit(suit) else 0
    for cards in (hand & by_rank & ~in_suit, hand & by_suit & ~in_rank, hand & by_suit & (FOURS | JACKS)):
        at = put(features, at, few(count_bits(cards)))
    return put(features, at, few(count_bits(hand & ~(by_rank | by_suit | in_suit | in_rank))))
