"""Sets of cards or of actions for a game's own functions. A set is an integer with a bit for each member."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from cardpit.core.bits import BITS
from cardpit.core.cards import NONE
from cardpit.support.compiled.fields import mark_at_once
from cardpit.support.compiled.intrinsics import count_bits, highest_bit, lowest_bit
from cardpit.support.compiled.jit import kernel


@kernel
def just(card: int) -> int:
    """Make the set of one card or action.

    Args:
        card: Its number. `NONE` gives the empty set.

    Returns:
        The set.

    Raises:
        IndexError: If the number is above 63.

    Examples:
        >>> cardpit.game.just(0) | cardpit.game.just(2)
        5
    """
    if card >= BITS:
        raise IndexError("A set holds only the numbers from 0 to 63.")
    return int(np.int64(1) << card) if card >= 0 else 0


@kernel
def set_of(cards: Iterable[int]) -> int:
    """Make a set of several cards or actions, such as a constant for a suit.

    Args:
        cards: Their numbers, in a range, a tuple or a row of `Ints`. `NONE` is left out.

    Returns:
        The set.

    Raises:
        IndexError: If a number is above 63.

    Examples:
        >>> cardpit.game.set_of(range(3))
        7
    """
    members = 0
    for card in cards:
        members |= just(card)
    return members


@kernel
def holds(cards: int, card: int) -> bool:
    """Say whether a card is in a set.

    Args:
        cards: The set.
        card: The card's number, or `NONE`, which no set holds.

    Returns:
        Whether it is.

    Examples:
        >>> cardpit.game.holds(cardpit.game.set_of((3, 40)), 40)
        True
    """
    return 0 <= card < BITS and (cards >> card) & 1 != 0


@kernel
def count_cards(cards: int) -> int:
    """Count a set's members.

    Args:
        cards: The set.

    Returns:
        How many it has.

    Examples:
        >>> cardpit.game.count_cards(cardpit.game.set_of((3, 40)))
        2
    """
    return count_bits(cards)


@kernel
def lowest_card(cards: int) -> int:
    """Find a set's member with the lowest number.

    Args:
        cards: The set.

    Returns:
        That number, or `NONE` if the set is empty.

    Examples:
        >>> cardpit.game.lowest_card(cardpit.game.set_of((3, 40)))
        3
    """
    return lowest_bit(cards) if cards else NONE


@kernel
def highest_card(cards: int) -> int:
    """Find a set's member with the highest number.

    Args:
        cards: The set.

    Returns:
        That number, or `NONE` if the set is empty.

    Examples:
        >>> cardpit.game.highest_card(cardpit.game.set_of((3, 40)))
        40
    """
    return highest_bit(cards)


@kernel
def cards_in(cards: int) -> Iterator[int]:
    """Go through a set's members in a `for` loop.

    Args:
        cards: The set.

    Returns:
        Their numbers, from the lowest.

    Examples:
        >>> list(cardpit.game.cards_in(cardpit.game.set_of((40, 3))))
        [3, 40]
    """
    for _ in range(count_bits(cards)):
        yield lowest_bit(cards)
        cards &= cards - 1


@kernel
def mark(field: Any, cards: int) -> None:
    """Set the entry of each of a set's members to 1.

    Args:
        field: A field of an observation, a row of one, or a mask of actions.
        cards: The set.

    Raises:
        IndexError: If the field is too short for a member.

    Examples:
        >>> def observe(table, seat, seen):
        ...     cardpit.game.mark(seen.hand, table.hands[seat])
    """
    if highest_bit(cards) >= len(field):
        raise IndexError("mark is given a set with a member that is past the end of the field.")
    for _ in range(0 if mark_at_once(field, cards) else count_bits(cards)):
        field[np.uint8(lowest_bit(cards))] = 1
        cards &= cards - 1


@kernel
def marked(field: Any) -> int:
    """Read back a set that `mark` has written.

    Args:
        field: A field of an observation, a row of one, or a mask of actions.

    Returns:
        The set of the entries that are not 0.

    Raises:
        IndexError: If the field has more than 64 entries.

    Examples:
        >>> list(cardpit.game.cards_in(cardpit.game.marked([0, 1, 1])))
        [1, 2]
    """
    if len(field) > BITS:
        raise IndexError("A set holds only the numbers from 0 to 63, so give marked a slice of the field.")
    members = np.int64(0)
    for entry in range(len(field)):
        members |= np.int64(field[entry] != 0) << entry
    return int(members)
