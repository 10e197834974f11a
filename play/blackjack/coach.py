"""The coach: each move's exact value given the cards still unseen, and what the player's choices cost."""

from typing import NamedTuple

import numpy as np

from cardpit.core.blackjack.hands import CARD_VALUES
from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.blackjack.table import INSURE, MOVE_NAMES, STAND, VALUES
from cardpit.core.blackjack.view import BlackjackView
from cardpit.play.terminal import Terminal, counted
from cardpit.solver.cells import cards_name
from cardpit.solver.solution import solve
from cardpit.support.records import Masks

_TOO_SMALL_TO_MENTION = 1e-9
_MISTAKES_SHOWN = 5


class _Mistake(NamedTuple):
    bets: float
    chips: float
    description: str


class Coach:
    def __init__(self, terminal: Terminal, rules: BlackjackRules) -> None:
        self._terminal, self._rules = terminal, rules
        self._mistakes: list[_Mistake] = []
        self._decisions = 0

    def advise(self, view: BlackjackView, mask: Masks) -> None:
        self._terminal.say("Exact values in bets, given the cards that you have not seen:")
        for move, value in sorted(self._values(view, mask).items(), key=lambda item: -item[1]):
            self._terminal.say(f"  {_move_name(view, move):10}{value:+.4f}")

    def note(self, view: BlackjackView, mask: Masks, move: int) -> None:
        values = self._values(view, mask)
        best = max(values, key=values.__getitem__)
        self._decisions += 1
        if (cost := values[best] - values[move]) > _TOO_SMALL_TO_MENTION:
            hand = view.hands[view.active_hand]
            position = f"{cards_name(_values_of(hand.cards))} v {cards_name(_values_of(view.dealer.cards))}"
            self._mistakes.append(
                _Mistake(
                    cost,
                    cost * hand.stake,
                    f"{position}: {_move_name(view, best)}, not {_move_name(view, move)}",
                )
            )

    def sum_up(self, betting: bool) -> None:
        mistakes = sorted(self._mistakes, reverse=True)
        chips = f" ({sum(each.chips for each in mistakes):.2f} chips)" if betting else ""
        cost = f", worth {sum(each.bets for each in mistakes):.3f} bets{chips} on average" if mistakes else ""
        self._terminal.say(
            f"Coach: {counted(len(mistakes), 'mistake')} in {counted(self._decisions, 'decision')}{cost}."
        )
        for mistake in mistakes[:_MISTAKES_SHOWN]:
            self._terminal.say(f"  {mistake.description} ({mistake.bets:.3f})")

    def _values(self, view: BlackjackView, mask: Masks) -> dict[int, float]:
        hand, dealer = _values_of(view.hands[view.active_hand].cards), _values_of(view.dealer.cards)
        shoe = view.unseen + np.bincount(hand + dealer, minlength=VALUES + 1)[1:]
        solution = solve(self._rules, shoe=None if self._rules.decks == "infinite" else shoe.tolist())
        if view.phase == "insurance":
            return {STAND: 0.0, INSURE: solution.insurance_value(hand)}
        values = solution.action_values(hand, dealer, after_split=len(view.hands) > 1)
        return {move: values[name] for move, name in enumerate(MOVE_NAMES) if name in values and mask[move]}


def _values_of(cards: tuple[int, ...]) -> list[int]:
    return [int(CARD_VALUES[card]) for card in cards]


def _move_name(view: BlackjackView, move: int) -> str:
    return "decline" if view.phase == "insurance" and move == STAND else MOVE_NAMES[move]
