"""A person's typed choices at a Macao table. What is offered comes from the mask."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from cardpit.core.cards import QUEEN, RANK_NAMES, parse_card, rank_of
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import ACTION_NAMES, DRAW, REQUEST_NOTHING, REQUEST_RANK, REQUEST_SUIT
from cardpit.core.macao.view import MacaoView
from cardpit.play.line_view.macao_display import MacaoScreen
from cardpit.play.line_view.terminal import number_in
from cardpit.play.sessions.levels import adviser
from cardpit.play.sessions.macao.hints import hint
from cardpit.play.sessions.macao.session import in_one_turn
from cardpit.support.errors import InputError
from cardpit.support.records import Masks

_DRAW_WORDS = ("0", "d", "draw", "take", "wait", "keep", "end", "pass")
_SUIT_LETTERS = str.maketrans("♣♦♥♠", "cdhs")
_HELP = (
    "Type a card's number in your hand or its name, such as 7h or 10s. Where several of a rank may go "
    "together, name them all: kc kh. d draws, ? gives a hint, r the rules and score the score."
)


class MacaoSeat:
    def __init__(self, screen: MacaoScreen, show_score: Callable[[], None] | None = None) -> None:
        self._screen, self._show_score, self._terminal = screen, show_score, screen.terminal
        self._to_follow: list[int] = []  # cards that were named with the last one

    def choose(self, batch: TableBatch, view: MacaoView, observation: Any, mask: Masks) -> int:
        if view.turn != view.seat:  # the game ended before this seat's first move
            return DRAW
        if self._to_follow and view.phase == "follow" and mask[self._to_follow[0]]:
            return self._to_follow.pop(0)
        setup, story = batch.setup, self._screen.story
        assert isinstance(setup, MacaoSetup)

        def advise() -> None:
            action, reason = hint(setup, story, view, observation, mask)
            self._terminal.say(f"Hint: {adviser(setup)} would {story.action_words(view, action)}.", "cyan")
            self._terminal.say(reason, "cyan")

        self._screen.show_table(view, mask)
        asides: dict[str, Callable[[], None]] = dict.fromkeys(("?", "hint"), advise)
        asides |= dict.fromkeys(("r", "rules"), lambda: self._screen.show_rules(setup.rules))
        asides |= {"score": self._show_score} if self._show_score else {}
        if mask[REQUEST_SUIT:].any():
            return self._request(mask, asides)
        if view.drawn is not None:
            self._terminal.say(f"You drew {story.deck.name(view.drawn)}.")
        offers = ["A card"] * bool(mask[:DRAW].any()) + [f"d {story.action_words(view, DRAW)}"] * bool(
            mask[DRAW]
        )
        action, *self._to_follow = self._terminal.ask(
            f"{', '.join(offers)}, ? hint, r rules, help, quit",
            lambda answer: self._understand(batch, view, mask, answer),
            _HELP,
            asides,
            is_answer=("Q", "q") if QUEEN in map(rank_of, view.hand) else ("Q",),
        )
        return action

    def _understand(self, batch: TableBatch, view: MacaoView, mask: Masks, answer: str) -> tuple[int, ...]:
        if answer in _DRAW_WORDS:
            if not mask[DRAW]:
                raise InputError("At this table a player who can play must.")
            return (DRAW,)
        joined = re.sub(r"(?<=[\djqka]) (?=[cdhs]\b)", "", answer.translate(_SUIT_LETTERS))  # as in "10 s"
        cards = [self._card(view, mask, word) for word in joined.replace(",", " ").split() or [""]]
        if order := in_one_turn(batch, cards):
            return order
        refused = [card for card in cards if card not in view.hand] or [
            card for card in cards if not mask[cards].any()
        ]
        if refused:
            raise InputError(self._screen.story.why_not(view, refused[0]))
        if len(set(map(rank_of, cards))) > 1 or len(set(cards)) < len(cards):
            raise InputError("Cards that go together must be different ones of one rank.")
        raise InputError("These cards cannot go together here, so play one of them.")

    def _card(self, view: MacaoView, mask: Masks, word: str) -> int:
        if (number := number_in(word)) and number <= len(view.hand):
            return view.hand[number - 1]
        if word.isalpha() and word.upper() in RANK_NAMES:  # a rank alone, if that leaves no doubt
            held = [card for card in view.hand if rank_of(card) == RANK_NAMES.index(word.upper())]
            if len(meant := [card for card in held if mask[card]] or held) == 1:
                return meant[0]
            names = " or ".join(map(self._screen.story.deck.name, meant))
            raise InputError(
                f"Which one: {names}?" if meant else f"You hold no {word.upper()}. To leave, type quit."
            )
        try:
            return parse_card(word)
        except InputError:
            raise InputError(
                f"Type a card's number (1 to {len(view.hand)}), its name (such as 7h or 10s), or d."
            ) from None

    def _request(self, mask: Masks, asides: dict[str, Callable[[], None]]) -> int:
        answers: dict[str, int] = {}
        offers = []
        for action in np.flatnonzero(mask).tolist():
            key = "n" if action == REQUEST_NOTHING else ACTION_NAMES[action].removeprefix("request ").lower()
            words = self._screen.story.request_words(action)
            answers |= dict.fromkeys((key, words, words.removesuffix("s")), action)
            if action < REQUEST_RANK:
                answers[str(action - REQUEST_SUIT + 1)] = action
            offers.append(key if key.isdigit() else f"{key} {words}")
        remind = "Type what the next card must be: one of those, or ? for a hint."
        return self._terminal.choose(f"Request {', '.join(offers)}", answers, remind, asides)
