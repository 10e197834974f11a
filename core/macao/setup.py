"""A Macao table's fixed terms: rules, seats and step limit."""

from typing import Any, ClassVar

from cardpit.core.bits import holds
from cardpit.core.cards import CARD_NAMES, DECK_SIZE, SUITS, parse_stack
from cardpit.core.contract import GameKernels
from cardpit.core.engine.forms import Form
from cardpit.core.macao.actions import is_joker
from cardpit.core.macao.contract import MACAO
from cardpit.core.macao.effects import deck_of, effects_of
from cardpit.core.macao.observation import (
    FEATURES,
    LARGE_FEATURES,
    REVERSED,
    SMALL_UNIT,
    observe,
    observe_large,
)
from cardpit.core.macao.recall import recall
from cardpit.core.macao.recollection import recollection_of
from cardpit.core.macao.rules import MacaoRules, check_deal
from cardpit.core.macao.table import (
    ACTION_NAMES,
    JOKER_NAMES,
    MAX_PLAYERS,
    MIN_PLAYERS,
    NAMES_WITH_JOKERS,
    OVER,
    REQUEST_SUIT,
    SKIP_ANSWERS,
    STANDARD_SEATS,
)
from cardpit.core.rules import Rules
from cardpit.core.setup import SeatedSetup
from cardpit.support.errors import InputError
from cardpit.support.records import IntArray

DEFAULT_MAX_STEPS = 2000
_NOT_FIXED = {"phase", "direction", "moves_listed", "war_strengths", "max_steps"}


class MacaoSetup(SeatedSetup):
    game: ClassVar[GameKernels] = MACAO
    player_counts: ClassVar[range] = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    rules_class: ClassVar[type[Rules]] = MacaoRules
    default_max_steps: ClassVar[int] = DEFAULT_MAX_STEPS
    rules: MacaoRules
    is_scored_by_payoff = False

    def prepare(self) -> None:
        check_deal(self.rules, self.num_players)
        jokers = self.rules.jokers
        self.deck = deck_of(self.rules) | ((1 << jokers) - 1) << DECK_SIZE
        self.effects = effects_of(self.rules, self.deck)
        if self.num_players == MIN_PLAYERS:  # there is no order of play to turn round
            self.effects = self.effects._replace(reverse_cards=0)
        self.action_names = ACTION_NAMES + JOKER_NAMES if jokers else ACTION_NAMES
        self.card_names = NAMES_WITH_JOKERS if jokers else CARD_NAMES
        is_large = jokers or self.num_players > STANDARD_SEATS
        layout, write = (LARGE_FEATURES, observe_large) if is_large else (FEATURES, observe)
        layout = layout.rescaled("steps_left", most=self.max_steps, unit=self.max_steps)
        if (skips := self.effects.skip_cards.bit_count() + jokers) > SUITS:
            layout = layout.rescaled("fours", most=skips, unit=SMALL_UNIT)
        if self.effects.reverse_cards:
            layout = layout.rescaled("backwards", most=1 + REVERSED, unit=1)
        self.form = Form(layout, write, recall)
        self.is_zero_sum = True
        if not self.rules.reshuffle:
            self.recollection = recollection_of(
                layout, self.deck, self.rules.plain_start_card, self.max_steps
            )

    def table_fields(self) -> dict[str, Any]:
        rules = self.rules
        requests = {f"request {name}" for name in rules.suits + rules.ranks}
        return {
            **super().table_fields(),
            **{name: value for name, value in rules if name in (MACAO.table.names or ())},
            **self.effects._asdict(),
            "deck": self.deck,
            "skip_answer": SKIP_ANSWERS.index(rules.skip_answer),
            "requests": sum(
                1 << bit for bit, name in enumerate(ACTION_NAMES[REQUEST_SUIT:]) if name in requests
            ),
            "phase": OVER,
            "direction": 1,
        }

    def fixed_fields(self) -> dict[str, Any]:
        fields = self.table_fields() | {"players": self.num_players}
        return {name: fields[name] for name in fields.keys() - _NOT_FIXED}

    def parse_stack(self, names: object) -> IntArray:
        cards = parse_stack(names, copies=1, most=len(self.card_names), known=NAMES_WITH_JOKERS)
        for card in cards.tolist():
            if not holds(self.deck, card):
                cause = f"jokers={self.rules.jokers} leaves" if is_joker(card) else "ranks and suits leave"
                raise InputError(f"cards has {NAMES_WITH_JOKERS[card]}, which {cause} out of the deck.")
        return cards
