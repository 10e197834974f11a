"""What the blackjack player knows, read back from the features."""

from typing import Any

import numpy as np

from cardpit.core.blackjack.hands import CARD_OF_VALUE, DECK_BY_VALUE, with_card
from cardpit.core.blackjack.knowledge import hole_choices
from cardpit.core.blackjack.observation import BUST, CHARLIE
from cardpit.core.blackjack.table import (
    BETTING,
    DEALER,
    KNOWLEDGE,
    MAX_HAND_CARDS,
    OVER,
    VALUES,
)
from cardpit.core.cards import NONE
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError
from cardpit.support.records import Observations, Tables, snapshot

_PLAYED_HAND_CARDS = 3  # the features give a finished split hand's total, and not its cards


def recall(setup: Setup, rows: Observations, seat: int) -> Tables:
    known, blank = np.zeros(len(rows), KNOWLEDGE), setup.new_tables(1)
    for name in KNOWLEDGE.names or ():
        known[name] = blank[name]
    for index, row in enumerate(rows):
        if not ((row >= 0) & (row <= setup.layout.bounds)).all():
            raise _impossible(index)
        seen = {name: field.tolist() for name, field in setup.form.decode(row).items()}
        if seen["phase"] == OVER:
            raise InputError(
                "This blackjack episode is over, and its last observation does not show its result."
            )
        if not (_recall_sitting(seen, known[index]) and _recall_round(seen, known[index : index + 1])):
            raise _impossible(index)
    return known


def _impossible(index: int) -> InputError:
    return InputError(f"The entries of observation {index} are not those of this blackjack table.")


def _recall_sitting(seen: dict[str, Any], known: Any) -> bool:
    known["phase"], known["unseen"], known["unseen_count"] = (
        seen["phase"],
        seen["unseen"],
        sum(seen["unseen"]),
    )
    known["bet"] = seen["bet"] if known["betting"] else 1
    if known["betting"]:
        known["purse"] = round(seen["chips"] * int(known["chip_parts"]))
        known["rounds"] = known["max_rounds"] - seen["rounds_left"]
    can_bet = known["betting"] and known["purse"] >= known["smallest_bet"] * known["chip_parts"]
    in_shoe = (known["unseen"] <= known["decks"] * DECK_BY_VALUE).all()
    return bool(in_shoe and seen["phase"] != NONE and (seen["phase"] != BETTING or can_bet))


def _recall_round(seen: dict[str, Any], records: Tables) -> bool:
    known = records[0]
    if seen["phase"] == BETTING:
        return True
    own, dealer = (
        np.repeat(np.arange(1, VALUES + 1), seen[name]).tolist() for name in ("cards", "dealer_cards")
    )
    split, hands, hand = seen["split_value"], seen["splits"] + 1, seen["splits"] - seen["hands_waiting"]
    if not (2 <= len(own) < MAX_HAND_CARDS and 1 <= len(dealer) <= 2 and hand >= 0):
        return False
    if hands > known["max_hands"] or (hands > 1 and split not in own) or sum(own) > BUST:
        return False
    known["hand"], known["hands"], known["insured"] = hand, hands, seen["insured"]
    known["hole_shown"] = len(dealer) == 2
    known["stakes"][:hands] = [*seen["finished_stakes"][:hand], seen["stake"], *[1] * seen["hands_waiting"]]
    for other in range(hands):
        _hold(records, other, sorted(own, key=lambda value: value != split) if other == hand else [split])
    known["totals"][:hand], known["card_counts"][:hand] = seen["finished_totals"][:hand], _PLAYED_HAND_CARDS
    known["card_counts"][:hand][known["totals"][:hand] == CHARLIE] = known["most_cards"]
    _hold(records, DEALER, dealer)
    return len(dealer) == 2 or any(hole_choices(snapshot(records, 0), value + 1) for value in range(VALUES))


def _hold(records: Tables, hand: int, values: list[int]) -> None:
    known, rules, total, soft = records[0], snapshot(records, 0), 0, False
    for value in values:
        total, soft = with_card(rules, total, soft, value)
    known["totals"][hand], known["soft"][hand], known["card_counts"][hand] = (
        min(total, 2 * BUST),
        soft,
        len(values),
    )
    known["hand_cards"][hand, : len(values)] = CARD_OF_VALUE[np.subtract(values, 1)]
