"""The face-down cards of either game: blackjack's shoe and Macao's stock.

Shuffling is Fisher-Yates, one swap as each card is drawn, so cards that are never dealt cost nothing.
"""

from typing import TYPE_CHECKING

from cardpit.core.cards import DECK_SIZE
from cardpit.core.jit import kernel
from cardpit.core.records import Int16, Int64, IntArray, Ints, UInt64
from cardpit.core.rng import STRIDE, below, derive


class Shoe:
    """The fields with which both games' tables begin."""

    key: UInt64  # from the seed and the table's number
    stream: UInt64  # the random state of this shoe
    shoes: Int64  # fresh shoes since seeding
    shoe_size: Int16
    dealt: Int16  # cards[dealt:shoe_size] are still face down
    stacked: Int16  # cards[:stacked] come in the order in which they lie
    if TYPE_CHECKING:
        cards: Ints  # each game declares it, with its own length


@kernel
def fresh_shoe(shoe: Shoe, decks: int) -> None:
    shoe.stream = derive(shoe.key, shoe.shoes)
    shoe.shoes += 1
    shoe.shoe_size = decks * DECK_SIZE
    shoe.dealt = 0
    shoe.stacked = 0
    for deck in range(decks):
        for card in range(DECK_SIZE):
            shoe.cards[deck * DECK_SIZE + card] = card


@kernel
def stack(shoe: Shoe, cards: IntArray) -> None:
    """Bring `cards`, which a fresh shoe must hold, to its front."""
    for position in range(len(cards)):
        found = position
        while shoe.cards[found] != cards[position]:
            found += 1
        shoe.cards[found] = shoe.cards[position]
        shoe.cards[position] = cards[position]
    shoe.stacked = len(cards)


@kernel
def cards_left(shoe: Shoe) -> int:
    return shoe.shoe_size - shoe.dealt


@kernel
def random_below(shoe: Shoe, limit: int) -> int:
    shoe.stream += STRIDE
    return below(shoe.stream, limit)


@kernel
def draw(shoe: Shoe) -> int:
    """The next card of a shoe that is not empty."""
    position = picked = shoe.dealt
    if position >= shoe.stacked:
        picked += random_below(shoe, cards_left(shoe))
    card = shoe.cards[picked]
    shoe.cards[picked] = shoe.cards[position]
    shoe.cards[position] = card
    shoe.dealt += 1
    return card
