"""A table rebuilt from one seat's observation, so that bots can put the core's rules to it.

The observer sits at seat 0. The other hands are filled with unseen cards in no telling order:
only their sizes mean anything, until `resample` deals them at random.
"""

from cardpit.core.bits import nth_bit
from cardpit.core.cards import DECK_SIZE, FIVE, NONE, RANKS, SUITS, suit_of
from cardpit.core.macao.dealing import lay_stock
from cardpit.core.macao.legal import ALL_CARDS, of_rank, of_suit
from cardpit.core.macao.observation import (
    CARD_UNIT,
    FEATURES,
    FEATURES_RECORD,
    RANK_UNIT,
    SMALL_UNIT,
    Features,
)
from cardpit.core.macao.table import (
    ACTIONS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    PHASE_NAMES,
    PLAIN_RANKS,
    REQUEST_SUIT,
    Table,
)
from cardpit.core.shoe import random_below
from cardpit.support.compiled.intrinsics import as_record, count_bits
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.errors import InputError
from cardpit.support.records import Floats, Masks, Observations

_HIGH = FEATURES.high()


@kernel
def unseen_cards(table: Table) -> int:
    return ALL_CARDS & ~(table.hands[0] | table.pile)


@kernel
def hand_size(table: Table, seat: int) -> int:
    return count_bits(table.hands[seat])


@kernel
def action_set(mask: Masks) -> int:
    actions = 0
    for action in range(ACTIONS):
        actions |= (1 if mask[action] else 0) << action
    return actions


@kernel
def _card_set(field: Floats) -> int:
    cards = 0
    for card in range(DECK_SIZE):
        cards |= (1 if field[card] else 0) << card
    return cards


@kernel
def _hot(field: Floats, length: int) -> int:
    for index in range(length):
        if field[index]:
            return index
    return NONE


@kernel
def recall(row: Observations, table: Table) -> None:
    """Fill in a table that already has its rules."""
    seen: Features = as_record(row, FEATURES_RECORD)
    table.players = MIN_PLAYERS + _hot(seen.players, MAX_PLAYERS - MIN_PLAYERS + 1)
    table.hands[0] = _card_set(seen.hand)
    table.pile = _card_set(seen.pile)
    table.known_held = _card_set(seen.known_held)
    table.top = _hot(seen.top_suit, SUITS) * RANKS + _hot(seen.top_rank, RANKS)
    table.drawn = max(_hot(seen.drawn_suit, SUITS) * RANKS + _hot(seen.drawn_rank, RANKS), NONE)
    table.war = int(seen.war * CARD_UNIT)
    table.fours = int(seen.fours * SMALL_UNIT)
    requested = _hot(seen.requested_rank, PLAIN_RANKS)
    table.requested_rank = NONE if requested == NONE else FIVE + requested
    table.requested_suit = _hot(seen.requested_suit, SUITS)
    table.maker = _hot(seen.maker, table.players)
    table.backwards = seen.backwards != 0
    table.king_player = _hot(seen.king_player, table.players)
    table.phase = _hot(seen.phase, len(PHASE_NAMES))
    table.turn = table.steps = table.players_out = 0
    table.truncated = False
    unseen = unseen_cards(table)
    for seat in range(table.players):
        _recall_seat(seen, table, seat)
        if seat:
            table.hands[seat] = 0
            for _ in range(int(seen.cards[seat] * CARD_UNIT)):
                table.hands[seat] |= unseen & -unseen
                unseen &= unseen - 1
    table.dealt, table.shoe_size = 0, count_bits(unseen)


@kernel
def _recall_seat(seen: Features, table: Table, seat: int) -> None:
    table.waits[seat] = int(seen.waits[seat] * SMALL_UNIT)
    table.places[seat] = int(seen.places[seat] * SMALL_UNIT)
    table.players_out += table.places[seat] != 0
    table.held_back[seat] = int(seen.held_back[seat] * SMALL_UNIT)
    table.last_request[seat] = NONE
    for request in range(ACTIONS - REQUEST_SUIT):
        if seen.last_request[seat, request]:
            table.last_request[seat] = REQUEST_SUIT + request
    table.last_played[seat] = NONE
    for suit in range(SUITS):
        table.suit_limits[seat, suit] = int(seen.suit_limits[seat, suit] * CARD_UNIT)
        if seen.played_suit[seat, suit]:
            table.last_played[seat] = suit * RANKS + int(seen.played_rank[seat] * RANK_UNIT) - 1
    for rank in range(RANKS):
        table.rank_limits[seat, rank] = int(seen.rank_limits[seat, rank] * SMALL_UNIT)


@kernel
def _pick(table: Table, cards: int) -> int:
    return nth_bit(cards, random_below(table, count_bits(cards)))


@kernel
def resample(table: Table) -> None:
    """Deal the hidden cards at random, within what a reshuffle and each seat's draws have shown."""
    unseen = unseen_cards(table)
    room = 0
    for seat in range(1, table.players):
        room += hand_size(table, seat)
    known = table.known_held & unseen
    for seat in range(1, table.players):
        size = hand_size(table, seat)
        trusted = not table.held_back[seat]
        barred = 0
        for suit in range(SUITS):
            barred |= of_suit(suit) if trusted and not table.suit_limits[seat, suit] else 0
        for rank in range(RANKS):
            barred |= of_rank(rank) if trusted and not table.rank_limits[seat, rank] else 0
        hand = 0
        for _ in range(size):
            # Each free place in a hand is as likely as any other to hold one of the known cards.
            pool = known if random_below(table, room) < count_bits(known) else unseen & ~known
            card = _pick(table, pool & ~barred if pool & ~barred else pool)
            hand |= 1 << card
            unseen &= ~hand
            known &= ~hand
            room -= 1
            suit = suit_of(card)
            if trusted and count_bits(hand & of_suit(suit)) >= table.suit_limits[seat, suit]:
                barred |= of_suit(suit)
        table.hands[seat] = hand
    lay_stock(table, unseen)


@entry_point
def _first_impossible(rows: Observations, masks: Masks) -> int:
    for index in range(len(rows)):
        outside = 0
        for entry in range(len(_HIGH)):
            outside |= (rows[index, entry] < 0) | (rows[index, entry] > _HIGH[entry])
        if outside or not _is_possible(as_record(rows[index], FEATURES_RECORD), masks[index]):
            return index
    return NONE


@kernel
def _is_possible(seen: Features, mask: Masks) -> bool:
    hand, pile, actions = _card_set(seen.hand), _card_set(seen.pile), action_set(mask)
    players = MIN_PLAYERS + _hot(seen.players, MAX_PLAYERS - MIN_PLAYERS + 1)
    if players < MIN_PLAYERS or min(_hot(seen.top_suit, SUITS), _hot(seen.top_rank, RANKS)) == NONE:
        return False
    if actions & ALL_CARDS & ~hand or hand & pile or _hot(seen.phase, len(PHASE_NAMES)) == NONE:
        return False
    if count_bits(actions) == 1:
        return True  # a forced move, or a finished game: nothing will be played out
    hidden = DECK_SIZE - count_bits(hand | pile)
    rivals = 0
    for seat in range(1, players):
        hidden -= int(seen.cards[seat] * CARD_UNIT)
        rivals += not seen.places[seat]
    return hidden >= 0 and rivals > 0 and not seen.places[0] and seen.turn[0] != 0


def check_recallable(rows: Observations, masks: Masks) -> None:
    """Compiled bots index and loop by what they read, so a made-up observation must stop here."""
    if (row := _first_impossible(rows, masks)) != NONE:
        raise InputError(f"Observation {row} and its mask are not those of a Macao seat that is to move.")
