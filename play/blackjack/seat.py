"""A person's choices at a blackjack table. What is offered comes from the mask."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardpit.core.blackjack.table import DOUBLE, HIT, INSURE, MOVE_NAMES, SPLIT, STAND, SURRENDER
from cardpit.core.blackjack.view import BlackjackView, view_table
from cardpit.envs.blackjack.env import BlackjackEnv
from cardpit.play.blackjack.coach import Coach
from cardpit.play.blackjack.screen import BlackjackScreen, amount
from cardpit.play.terminal import number_in
from cardpit.support.errors import InputError
from cardpit.support.records import Masks

_KEYS = {HIT: ("1", "h"), STAND: ("2", "s"), DOUBLE: ("3", "d"), SPLIT: ("4", "p"), SURRENDER: ("5", "u")}
_INSURANCE_ANSWERS = {"1": INSURE, "y": INSURE, "yes": INSURE, "2": STAND, "n": STAND, "no": STAND}


class BlackjackSeat:
    def __init__(self, env: BlackjackEnv, screen: BlackjackScreen, coach: Coach | None = None) -> None:
        self._env, self._screen, self._coach = env, screen, coach
        self._terminal = screen.terminal

    def act(self, observation: Any, action_mask: Masks) -> int:
        view = view_table(self._env.batch.tables, 0)
        if view.phase == "bet":
            return self._bet(view, action_mask)
        if action_mask.sum() == 1:
            return STAND
        self._screen.show_table(view)
        asides = self._asides(lambda coach: coach.advise(view, action_mask))
        coached = ", ? coach" if self._coach else ""
        if view.phase == "insurance":
            move = self._terminal.choose(
                f"Insurance? 1 yes, 2 no{coached}", _INSURANCE_ANSWERS, "Type 1 or 2, or q to quit.", asides
            )
        else:
            offered = {
                move: keys
                for move, keys in _KEYS.items()
                if move < self._env.setup.moves and action_mask[move]
            }
            prompt = ", ".join(f"{keys[0]} {MOVE_NAMES[move]}" for move, keys in offered.items())
            answers = {word: move for move, keys in offered.items() for word in (*keys, MOVE_NAMES[move])}
            remind = f"Type {' or '.join(keys[0] for keys in offered.values())}, or q to quit."
            move = self._terminal.choose(prompt + coached, answers, remind, asides)
        if self._coach:
            self._coach.note(view, action_mask, move)
        return move

    def _bet(self, view: BlackjackView, mask: Masks) -> int:
        setup = self._env.setup
        covered = {
            int(setup.bet_sizes[size]): setup.moves + int(size)
            for size in np.flatnonzero(mask[setup.moves :])
        }
        least, most = min(covered), max(covered)
        offered = (
            f"{least} to {most}" if most - least < len(covered) else ", ".join(map(str, sorted(covered)))
        )

        def understand(answer: str) -> int:
            if (bet := number_in(answer)) is None or bet not in covered:
                raise InputError(f"Bet a whole number of chips: {offered}. Or q to quit.")
            return covered[bet]

        self._terminal.say(
            f"\nChips: {amount(view.chips or 0)}. Limits: {setup.rules.min_bet} to {setup.rules.max_bet}."
        )
        return self._terminal.ask(f"Your bet ({offered})", understand, self._asides())

    def _asides(self, advise: Callable[[Coach], None] | None = None) -> dict[str, Callable[[], None]]:
        asides = dict.fromkeys(("r", "rules"), lambda: self._screen.show_rules(self._env.setup.betting))
        if advise and (coach := self._coach):
            asides |= dict.fromkeys(("?", "coach", "hint"), lambda: advise(coach))
        return asides
