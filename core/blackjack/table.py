"""The record of one blackjack table, and the numbers that its fields hold.

Actions: 0 stand, 1 hit, 2 double, 3 split, 4 surrender, 5 insure (0 declines it). Rules with none
of the last four have only the first two. With betting, one action follows for each bet size.
"""

from typing import Annotated

import numpy as np

from cardpit.core.blackjack.rules import MAX_DECKS, MAX_HANDS
from cardpit.core.cards import DECK_SIZE
from cardpit.core.contract import AnyTable
from cardpit.support.records import Flag, Int8, Int16, Int32, Int64, Ints, UInt8, record_dtype

MOVE_NAMES = ("stand", "hit", "double", "split", "surrender", "insure")
MOVES = len(MOVE_NAMES)
STAND, HIT, DOUBLE, SPLIT, SURRENDER, INSURE = range(MOVES)

PHASE_NAMES = ("bet", "insurance", "play", "decided", "over")
# The insurance step comes before the peek, and offers early surrender too.
BETTING, INSURING, PLAYING, DECIDED, OVER = range(len(PHASE_NAMES))

NATURAL_RULES = ("plain", "wins", "player", "both")
NATURAL_PLAIN, NATURAL_WINS, NATURAL_PLAYER, NATURAL_BOTH = range(len(NATURAL_RULES))

LOSS, PUSH, WIN, NATURAL_WIN = -1, 0, 1, 2

TWENTY_ONE = 21
ACE_VALUE, TEN_VALUE = 1, 10
VALUES = 10  # arrays by value hold the ace at 0 and the tens at 9
DEALER = MAX_HANDS  # the dealer's hand comes after the player's
MAX_HAND_CARDS = 21  # every card adds at least 1
MAX_SHOE_SIZE = MAX_DECKS * DECK_SIZE
FULLEST_PURSE = 1 << 62  # parts; a sitting stops here, so that no round can overflow it


class Knowledge:
    """What the player knows: the table but for the shoe's order. `know` blanks the hole card."""

    # The rules, under their options' names where they need no translation.
    decks: Int8
    infinite: Flag
    reshuffle_at: Int16
    dealer_stands_on: Int8
    dealer_hits_soft_17: Flag
    dealer_cards_shown: Int8
    soft_aces: Flag
    natural: Int8
    tie_result: Int8
    peek: Flag
    double_totals: Int32  # a bit for each hard total that may be doubled
    double_soft: Flag
    double_after_split: Flag
    max_hands: Int8
    resplit_aces: Flag
    hit_split_aces: Flag
    late_surrender: Flag
    insurance: Flag
    stands_at_21: Flag
    most_cards: UInt8  # in a hand; one of so many is a Charlie
    surrenders_early_from: Int8  # the lowest up card's value, with the ace at 1
    original_bets_only: Flag
    burn_cards: Int16
    betting: Flag
    moves: Int8  # actions before the first bet size
    tuple_entries: Int16  # a bit for each entry of the tuple observation
    # Money is counted in parts of a chip, fine enough for every payout to be a whole number.
    chip_parts: Int32
    natural_parts: Int32  # what a natural pays on one chip

    phase: Int8
    hand: UInt8  # the hand being played
    hands: Int8
    insured: Flag
    surrendered: Flag
    surrendered_early: Flag
    hole_shown: Flag
    unseen_count: Int16
    unseen: Annotated[Ints, np.int16, VALUES]  # the shoe, the hole card and the burnt cards
    totals: Annotated[Ints, np.int8, DEALER + 1]
    soft: Annotated[Ints, np.int8, DEALER + 1]
    card_counts: Annotated[Ints, np.uint8, DEALER + 1]
    stakes: Annotated[Ints, np.int8, MAX_HANDS]  # in opening bets
    bet: Int64  # in chips; 1 without betting
    winnings: Int64  # parts won in the last settled round
    hand_cards: Annotated[Ints, np.uint8, (DEALER + 1, MAX_HAND_CARDS + 1)]  # and one that busts

    # The sitting, with betting.
    purse: Int64  # parts held, with those staked on this round
    starting_chips: Int64
    smallest_bet: Int64
    max_bet: Int64
    rounds: Int64
    max_rounds: Int64
    reshuffles: Int64  # fresh shoes and refills, so that a watcher can tell when one came


class Table(Knowledge, AnyTable):
    round_start: Int16  # cards[:round_start] went in earlier rounds
    cards: Annotated[Ints, np.uint8, MAX_SHOE_SIZE]


TABLE, KNOWLEDGE = record_dtype(Table), record_dtype(Knowledge)
