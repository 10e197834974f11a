"""The whole tree of the preset `tiny`, against an independent enumeration of it in sequence form."""

import itertools

import pettingzoo
import pytest

import cardpit

DECK, DRAW = ["2H", "7H", "AH", "2S", "7S", "AS"], 52


class Walk:
    """Every move from every order of the deck. A node is named by what has happened, and not by the order."""

    def __init__(self):
        self.env = pettingzoo.make("aec", "cardpit/macao-v0", rules="tiny")
        self.nodes, self.information_states, totals = set(), (set(), set()), []
        for order in itertools.permutations(DECK):
            self.env.reset(seed=0, options={"cards": order})
            state = cardpit.State.of(self.env)
            hands = self.hands(state)
            totals.append(self.values(state, (*hands, order[4]), [(hand, order[4]) for hand in hands]))
        self.random, self.greedy = (sum(each) / len(totals) for each in zip(*totals, strict=True))

    def hands(self, state):
        return [state.observe(seat)[:52].tobytes() for seat in (0, 1)]

    def values(self, state, history, known):
        """For player 0, when both play at random, and when both draw only if they must."""
        self.nodes.add(history)
        if state.is_over:
            return state.rewards[0], state.rewards[0]
        self.information_states[state.player].add(known[state.player])
        values = {}
        for action in state.legal_actions():
            after = state.clone()
            after.apply(action)
            hands = self.hands(after)
            if action == DRAW and hands != self.hands(state):
                self.nodes.add((history, "chance"))
            seen = [(earlier, action, hand) for earlier, hand in zip(known, hands, strict=True)]
            values[action] = self.values(after, (history, action, *hands), seen)
        eager = [action for action in values if action != DRAW] or [DRAW]
        return (
            sum(value for value, _ in values.values()) / len(values),
            sum(values[action][1] for action in eager) / len(eager),
        )


def test_tiny_has_the_tree_and_the_values_of_an_independent_enumeration():
    walk = Walk()
    assert len(walk.nodes) == 3600
    assert [len(each) for each in walk.information_states] == [478, 350]
    assert (walk.random, walk.greedy) == pytest.approx((-0.0992862654, 0.0243055556), abs=1e-9)
