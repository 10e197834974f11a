"""Hands laid out on a real table off a full shoe, so that masks and observations come from the core."""

import numpy as np

from cardpit.core.blackjack.contract import write_mask
from cardpit.core.blackjack.dealing import add_card, clear_hand, count_unseen, reshuffle
from cardpit.core.blackjack.game import clear_round
from cardpit.core.blackjack.hands import CARD_OF_VALUE
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.blackjack.table import DEALER, INSURING, PLAYING, VALUES, Table
from cardpit.core.engine.steps import write_row
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.jit import kernel
from cardpit.support.records import FloatArray, IntArray, Masks, Observations, Tables


@kernel
def _lay(table: Table, hand: int, value: int) -> None:
    add_card(table, hand, CARD_OF_VALUE[value - 1])
    count_unseen(table, CARD_OF_VALUE[value - 1], -1)


@generic
def _stage(
    tables: Tables,
    shown: IntArray,
    hands: FloatArray,
    split_value: int,
    may_split: bool,
    insured: bool,
    phase: int,
    rows: Observations,
    masks: Masks,
) -> None:
    table = tables[0]
    if split_value and not may_split:
        table.max_hands = 2
    for row in range(len(hands)):
        reshuffle(table)
        clear_round(table, 1)
        table.phase, table.insured, table.hole_shown = phase, insured, len(shown) == 2
        clear_hand(table, 0)
        clear_hand(table, DEALER)
        for value in shown:
            _lay(table, DEALER, value)
        if split_value:
            table.hands, table.stakes[1] = 2, 1
            clear_hand(table, 1)
            _lay(table, 0, split_value)
            _lay(table, 1, split_value)
        for value in range(VALUES, 0, -1):
            for _ in range(int(hands[row, value - 1]) - (value == split_value)):
                _lay(table, 0, value)
        write_row(table, 0, shown[:0], rows[row])
        write_mask(table, shown[:0], masks[row])


def staged(
    setup: BlackjackSetup,
    shown: tuple[int, ...],
    hands: FloatArray,
    split_value: int = 0,
    *,
    may_split: bool = True,
    insured: bool = False,
    insuring: bool = False,
) -> tuple[Observations, Masks]:
    """What the player sees with each hand, at a table without betting. A split hand is the first of two."""
    rows, masks = setup.empty_observations(len(hands))
    phase = INSURING if insuring else PLAYING
    setup.compiled(_stage)(
        setup.new_tables(1),
        np.array(shown, np.int64),
        hands,
        split_value,
        may_split,
        insured,
        phase,
        rows,
        masks,
    )
    return rows, masks
