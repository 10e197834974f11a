"""The face-down cards of any game, such as blackjack's shoe and Macao's stock.

Shuffling is Fisher-Yates, done only just ahead of the deal, so cards that are never dealt cost nothing.
"""

from typing import TYPE_CHECKING

import numpy as np

from cardpit.core.cards import DECK_SIZE
from cardpit.core.rng import STRIDE, below, derive
from cardpit.support.compiled.intrinsics import local_record, lowest_bit
from cardpit.support.compiled.jit import kernel, rare_kernel
from cardpit.support.records import Int16, Int64, IntArray, Ints, UInt64

_SHUFFLED_AHEAD = 16  # swaps in one tight loop overlap in the processor; one for each draw would not
_PICKS = np.dtype([("places", np.int16, (_SHUFFLED_AHEAD,))])


class Shoe:
    """The fields of a table that the deal depends on."""

    key: UInt64  # from the seed and the table's number
    stream: UInt64  # the random state of this shoe
    shoes: Int64  # fresh shoes since seeding
    shoe_size: Int16
    dealt: Int16  # cards[dealt:shoe_size] are still face down
    stacked: Int16  # cards[:stacked] come in the order in which they lie: stacked, or shuffled
    if TYPE_CHECKING:
        cards: Ints  # each game declares it, with its own length


@kernel
def next_stream(shoe: Shoe) -> None:
    """The stream of shoe k depends on the key and k alone."""
    shoe.stream = derive(shoe.key, shoe.shoes)
    shoe.shoes += 1


@kernel
def lay_out(shoe: Shoe, cards: int) -> None:
    """Make a shuffled stock of a set of cards."""
    shoe.dealt = shoe.stacked = shoe.shoe_size = 0
    while cards:
        shoe.cards[shoe.shoe_size] = lowest_bit(cards)
        shoe.shoe_size += 1
        cards &= cards - 1


@kernel
def fresh_shoe(shoe: Shoe, decks: int) -> None:
    next_stream(shoe)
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


@rare_kernel
def shuffle_ahead(shoe: Shoe, wanted: int) -> None:
    """Put the next `wanted` cards in order, or a few at the least. How many changes no card."""
    stream, size = shoe.stream, shoe.shoe_size
    end = min(shoe.dealt + max(wanted, _SHUFFLED_AHEAD), size)
    picks = local_record(_PICKS).places
    for first in range(shoe.dealt, end, _SHUFFLED_AHEAD):
        for step in range(_SHUFFLED_AHEAD):  # a loop of its own, so that it hashes in vector registers
            picks[step] = first + step + below(stream + STRIDE * np.uint64(step + 1), size - first - step)
        count = min(_SHUFFLED_AHEAD, end - first)
        for step in range(count):
            # An unsigned index needs no check for counting from the end.
            here, picked = np.uint16(first + step), np.uint16(picks[step])
            shoe.cards[here], shoe.cards[picked] = shoe.cards[picked], shoe.cards[here]
        stream += STRIDE * np.uint64(count)
    shoe.stream, shoe.stacked = stream, end


@kernel
def draw_shuffled(shoe: Shoe) -> int:
    """The next card, which must be in order already."""
    position = shoe.dealt
    shoe.dealt = position + 1
    return shoe.cards[np.uint16(position)]


@kernel
def draw(shoe: Shoe) -> int:
    """The next card of a shoe that is not empty."""
    if shoe.dealt >= shoe.stacked:
        shuffle_ahead(shoe, 1)
    return draw_shuffled(shoe)
