"""A person's choices at a Macao table. What is offered comes from the mask."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardpit.agents.loading import load_agent
from cardpit.core.cards import parse_card
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import ACTION_NAMES, DRAW, REQUEST_NOTHING, REQUEST_RANK, REQUEST_SUIT
from cardpit.core.macao.view import MacaoView
from cardpit.play.macao.screen import MacaoScreen, request_words
from cardpit.play.terminal import counted, number_in
from cardpit.support.errors import InputError
from cardpit.support.records import Masks

ADVISER = "champion"
_DRAW_WORDS = ("0", "d", "draw", "take", "wait", "keep", "end", "pass")
_SUIT_LETTERS = str.maketrans("♣♦♥♠", "cdhs")


class MacaoSeat:
    def __init__(
        self, setup: MacaoSetup, screen: MacaoScreen, show_score: Callable[[], None] | None = None
    ) -> None:
        self._setup, self._screen, self._show_score = setup, screen, show_score
        self._terminal = screen.terminal

    def choose(self, view: MacaoView, observation: Any, mask: Masks) -> int:
        if view.turn != view.seat:  # the game ended before this seat's first move
            return DRAW
        self._screen.show_table(view, mask)
        asides: dict[str, Callable[[], None]] = dict.fromkeys(
            ("?", "hint"), lambda: self._hint(view, observation, mask)
        )
        asides |= dict.fromkeys(("r", "rules"), lambda: self._screen.show_rules(self._setup.rules))
        asides |= {"score": self._show_score} if self._show_score else {}
        if mask[REQUEST_SUIT:].any():
            return self._request(mask, asides)
        if view.drawn is not None:
            self._terminal.say(f"You drew {self._screen.art.name(view.drawn)}.")
        offers = ["A card"] * bool(mask[:DRAW].any()) + [f"d {_drawing(view)}"] * bool(mask[DRAW])
        return self._terminal.ask(
            f"{', '.join(offers)}, ? hint, r rules, q quit",
            lambda answer: self._understand(view, mask, answer),
            asides,
        )

    def _understand(self, view: MacaoView, mask: Masks, answer: str) -> int:
        if answer in _DRAW_WORDS:
            if not mask[DRAW]:
                raise InputError("At this table a player who can play must.")
            return DRAW
        number = number_in(answer)
        try:
            card = view.hand[number - 1] if number else parse_card(answer.translate(_SUIT_LETTERS))
        except (IndexError, InputError):
            raise InputError(
                f"Type a card's number (1 to {len(view.hand)}), its name (such as 7h or 10s), or d."
            ) from None
        if not mask[card]:
            raise InputError(self._screen.why_not(view, card))
        return card

    def _request(self, mask: Masks, asides: dict[str, Callable[[], None]]) -> int:
        answers: dict[str, int] = {}
        offers = []
        for action in np.flatnonzero(mask).tolist():
            key = "n" if action == REQUEST_NOTHING else ACTION_NAMES[action].removeprefix("request ").lower()
            words = request_words(action)
            answers |= dict.fromkeys((key, words, words.removesuffix("s")), action)
            if action < REQUEST_RANK:
                answers[str(action - REQUEST_SUIT + 1)] = action
            offers.append(key if key.isdigit() else f"{key} {words}")
        return self._terminal.choose(
            f"Request {', '.join(offers)}", answers, "Type one of those, ? for a hint, or q to quit.", asides
        )

    def _hint(self, view: MacaoView, observation: Any, mask: Masks) -> None:
        action = int(load_agent(ADVISER, self._setup).action_probabilities(observation, mask).argmax())
        move = (
            f"play {self._screen.art.name(action)}"
            if action < DRAW
            else _drawing(view)
            if action == DRAW
            else f"request {request_words(action)}"
        )
        self._terminal.say(f"Hint: {ADVISER} would {move}.", "cyan")


def _drawing(view: MacaoView) -> str:
    """What the draw action does just now."""
    if view.phase == "follow":
        return "end the turn"
    if view.phase == "save":
        return f"take {view.war - 1} more" if view.war else "keep it"
    return f"take {view.war}" if view.war else f"wait {counted(view.fours, 'turn')}" if view.fours else "draw"
