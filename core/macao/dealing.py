"""Cards from the stock: the deal, the card turned up, and draws."""

from cardpit.core.bits import holds
from cardpit.core.cards import NONE
from cardpit.core.macao.legal import ALL_CARDS, PLAIN_CARDS
from cardpit.core.macao.table import HAND_SIZE, MAX_PLAYERS, Public, Table
from cardpit.core.macao.tells import note_cards_taken
from cardpit.core.shoe import cards_left, draw, lay_out
from cardpit.support.compiled.jit import kernel


@kernel
def take_cards(table: Table, seat: int, count: int) -> int:
    """Take `count` cards, or what there is. The last of them, or NONE."""
    card = NONE
    taken = 0
    while taken < count:
        if cards_left(table) == 0:
            table.known_held = ALL_CARDS & ~table.pile
            lay_out(table, table.pile & ~(1 << table.top))
            table.pile = 1 << table.top
            if cards_left(table) == 0:
                break
        card = draw(table)
        table.hands[seat] |= 1 << card
        taken += 1
    note_cards_taken(table, seat, taken)
    table.taken += taken
    return card


@kernel
def put_on_pile(table: Public, card: int) -> None:
    table.top = card
    table.pile |= 1 << card


@kernel
def deal_cards(table: Table) -> None:
    """Deal the hands from a fresh deck, and turn up the first card."""
    for seat in range(MAX_PLAYERS):
        table.hands[seat] = 0
    for _ in range(HAND_SIZE):
        for seat in range(table.players):
            table.hands[seat] |= 1 << draw(table)
    for seat in range(table.players):
        note_cards_taken(table, seat, HAND_SIZE)
    table.pile = 0
    put_on_pile(table, draw(table))
    while table.plain_start_card and not holds(PLAIN_CARDS, table.top):
        put_on_pile(table, draw(table))
