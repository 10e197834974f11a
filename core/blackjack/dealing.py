"""Cards from the shoe to the hands, and the player's count of those not yet seen."""

from cardpit.core.blackjack.hands import CARD_VALUES, DECK_BY_VALUE, VALUE_PLACES, value_at, with_card
from cardpit.core.blackjack.table import DEALER, OVER, VALUES, Knowledge, Table
from cardpit.core.cards import DECK_SIZE
from cardpit.core.rng import table_keys
from cardpit.core.shoe import cards_left, draw_shuffled, fresh_shoe, random_below, shuffle_ahead, stack
from cardpit.support.compiled.jit import entry_point, kernel, rare_kernel
from cardpit.support.records import IntArray, Tables

UP_CARD, HOLE_CARD = 0, 1  # positions in the dealer's hand
_CARD_BITS = 0xFF  # masking shows the compiler that a card is never a negative index


@rare_kernel
def burn(table: Table) -> None:
    """Take the first cards that are not stacked out of the shoe. The others keep their order."""
    if table.burn_cards:
        dealt = table.dealt
        table.dealt = first = max(dealt, table.stacked)
        shuffle_ahead(table, cards_left(table))
        for _ in range(min(table.burn_cards, cards_left(table))):
            table.shoe_size -= 1
            for position in range(first, table.shoe_size):
                table.cards[position], table.cards[position + 1] = (
                    table.cards[position + 1],
                    table.cards[position],
                )
        table.dealt, table.stacked = dealt, table.shoe_size


@rare_kernel
def _gather_cards(table: Table) -> None:
    fresh_shoe(table, table.decks)
    table.reshuffles += 1
    table.unseen_count = table.shoe_size
    for index in range(VALUES):
        table.unseen[index] = table.decks * DECK_BY_VALUE[index]


@rare_kernel
def reshuffle(table: Table) -> None:
    _gather_cards(table)
    burn(table)


@rare_kernel
def open_shoe(table: Table, cards: IntArray) -> None:
    """Clear the table, and give it a fresh shoe with `cards` at its front."""
    table.phase = OVER
    _gather_cards(table)
    if table.infinite:
        for position in range(len(cards)):
            table.cards[position] = cards[position]
        table.stacked = len(cards)
    else:
        stack(table, cards)
        burn(table)


@kernel
def reshuffle_is_due(table: Table) -> bool:
    if table.dealt == 0:
        return False
    if table.infinite:
        # A stream for each round keeps round k's cards the same, however earlier ones were played.
        return table.dealt >= table.stacked
    return cards_left(table) <= table.reshuffle_at


@kernel
def count_unseen(table: Table, card: int, change: int) -> None:
    if not table.infinite:
        table.unseen_count += change
        table.unseen[VALUE_PLACES[card]] += change


@kernel
def refill(table: Table) -> None:
    """Shuffle the earlier rounds' cards back into a shoe that ran out inside a round."""
    for position in range(table.round_start):
        count_unseen(table, table.cards[position], 1)
    in_play = table.shoe_size - table.round_start
    for position in range(in_play):
        source = table.round_start + position
        table.cards[position], table.cards[source] = table.cards[source], table.cards[position]
    table.dealt = in_play
    table.round_start = 0
    table.stacked = 0
    table.reshuffles += 1


@rare_kernel
def _unshuffled_card(table: Table) -> int:
    if table.infinite:
        table.dealt += 1
        return random_below(table, DECK_SIZE)
    if cards_left(table) == 0:
        refill(table)
    shuffle_ahead(table, cards_left(table) - table.reshuffle_at)  # all of these will be dealt
    return draw_shuffled(table)


@kernel
def next_card(table: Table) -> int:
    card = draw_shuffled(table) if table.dealt < table.stacked else _unshuffled_card(table)
    return card & _CARD_BITS


@kernel
def clear_hand(table: Table, hand: int) -> None:
    table.totals[hand] = 0
    table.soft[hand] = 0
    table.card_counts[hand] = 0


@kernel
def add_card(table: Table, hand: int, card: int) -> None:
    position = table.card_counts[hand]
    total, soft = with_card(table, table.totals[hand], table.soft[hand] != 0, CARD_VALUES[card])
    table.totals[hand], table.soft[hand], table.card_counts[hand] = total, soft, position + 1
    table.hand_cards[hand, position] = card


@kernel
def open_hand(table: Table, hand: int, first: int, second: int) -> None:
    total, soft = with_card(table, 0, False, CARD_VALUES[first])
    table.totals[hand], table.soft[hand] = with_card(table, total, soft, CARD_VALUES[second])
    table.hand_cards[hand, 0], table.hand_cards[hand, 1], table.card_counts[hand] = first, second, 2


@kernel
def deal_face_up(table: Table, hand: int) -> None:
    card = next_card(table)
    add_card(table, hand, card)
    count_unseen(table, card, -1)


@kernel
def show_hole_card(table: Table) -> None:
    if not table.hole_shown:
        table.hole_shown = True
        count_unseen(table, table.hand_cards[DEALER, HOLE_CARD], -1)


@kernel
def dealer_cards_seen(table: Knowledge) -> int:
    return table.card_counts[DEALER] if table.hole_shown else min(table.card_counts[DEALER], 1)


@kernel
def dealer_total_seen(table: Knowledge) -> tuple[int, bool]:
    """The total and softness of the dealer's visible cards."""
    if table.hole_shown:
        return table.totals[DEALER], table.soft[DEALER] != 0
    return with_card(table, 0, False, value_at(table, DEALER, UP_CARD))


@entry_point
def _open_shoes(tables: Tables) -> None:
    for index in range(len(tables)):
        reshuffle(tables[index])


def seeded_tables(tables: Tables, seed: int, first: int = 0) -> Tables:
    """New tables, given the keys from number `first` on, and their first shoes."""
    tables["key"] = table_keys(seed, len(tables), first)
    _open_shoes(tables)
    return tables
