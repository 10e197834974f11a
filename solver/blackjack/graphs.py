"""Every hand that the player or the dealer can hold, as graphs whose edges are drawn cards.

A node is a multiset of card values, since the order of the cards changes neither a total nor a probability.
"""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from cardpit.core.blackjack.hands import dealer_draws, with_card
from cardpit.core.blackjack.observation import BUST
from cardpit.core.blackjack.table import MAX_HAND_CARDS, TWENTY_ONE, VALUES
from cardpit.support.records import BoolArray, FloatArray, IntArray

DEALER_NATURAL = BUST + 1
OUTCOMES = DEALER_NATURAL + 1  # the dealer's final total, BUST or DEALER_NATURAL
EMPTY_HAND = 0
NO_HAND = -1
_KEY_WEIGHTS = (MAX_HAND_CARDS + 1) ** np.arange(VALUES)


class Hands(NamedTuple):
    """The player's hands, each after all those that lead to it."""

    counts: FloatArray  # by value
    sizes: IntArray
    totals: IntArray
    soft: BoolArray
    children: IntArray  # by the value drawn; NO_HAND for a bust
    keys: IntArray
    by_key: IntArray

    def find(self, counts: IntArray) -> IntArray:
        """The nodes of hands given as counts by value, or NO_HAND for those that cannot be held."""
        keys = counts @ _KEY_WEIGHTS
        nodes = self.by_key[np.searchsorted(self.keys, keys, sorter=self.by_key) % len(self.keys)]
        return np.where(self.keys[nodes] == keys, nodes, NO_HAND)


class Draws(NamedTuple):
    """What the dealer may add to the visible cards. The first OUTCOMES nodes are the ends."""

    counts: FloatArray
    sizes: IntArray
    children: IntArray
    start: int
    natural_value: int  # the index of the hole card that would make a natural, or NO_HAND


_State = tuple[tuple[int, ...], int, bool]  # counts by value, total, softness


def _explore(
    table: Any, start: _State, end_of: Callable[[_State], int | None], first: int
) -> tuple[list[_State], list[list[int]]]:
    """Breadth first from `start`, numbering nodes from `first`.

    `end_of` names the states that are no node.
    """
    states, nodes, children = [start], {start[0]: first}, []
    for counts, total, soft in states:
        row = []
        for index in range(VALUES):
            drawn = (*counts[:index], counts[index] + 1, *counts[index + 1 :])
            state = (drawn, *with_card(table, total, soft, index + 1))
            node = end_of(state)
            if node is None:
                node = nodes.setdefault(drawn, first + len(states))
                if node == first + len(states):
                    states.append(state)
            row.append(node)
        children.append(row)
    return states, children


@functools.cache
def player_hands(soft_aces: bool) -> Hands:
    table = SimpleNamespace(soft_aces=soft_aces)
    states, children = _explore(
        table, ((0,) * VALUES, 0, False), lambda state: NO_HAND if state[1] > TWENTY_ONE else None, EMPTY_HAND
    )
    counts, totals, soft = (np.array(column) for column in zip(*states, strict=True))
    keys = counts @ _KEY_WEIGHTS
    return Hands(
        counts.astype(float), counts.sum(axis=1), totals, soft, np.array(children), keys, keys.argsort()
    )


@functools.lru_cache(maxsize=1024)
def dealer_hands(shown: tuple[int, ...], soft_aces: bool, stands_on: int, hits_soft_17: bool) -> Draws:
    table: Any = SimpleNamespace(
        soft_aces=soft_aces, dealer_stands_on=stands_on, dealer_hits_soft_17=hits_soft_17
    )

    def end_of(state: _State) -> int | None:
        counts, total, soft = state
        if dealer_draws(table, total, soft):
            return None
        return DEALER_NATURAL if total == TWENTY_ONE and len(shown) + sum(counts) == 2 else min(total, BUST)

    start = ((0,) * VALUES, *_total_of(shown, soft_aces))
    end = end_of(start)
    states, children = _explore(table, start, end_of, OUTCOMES) if end is None else ([], [])
    counts = np.array([(0,) * VALUES] * OUTCOMES + [state[0] for state in states])
    natural_value = (
        children[0].index(DEALER_NATURAL) if children and DEALER_NATURAL in children[0] else NO_HAND
    )
    edges = np.array([[NO_HAND] * VALUES] * OUTCOMES + children)
    return Draws(
        counts.astype(float), counts.sum(axis=1), edges, OUTCOMES if end is None else end, natural_value
    )


def _total_of(values: tuple[int, ...], soft_aces: bool) -> tuple[int, bool]:
    table: Any = SimpleNamespace(soft_aces=soft_aces)
    total, soft = 0, False
    for value in values:
        total, soft = with_card(table, total, soft, value)
    return total, soft
