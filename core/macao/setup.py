"""A Macao table's fixed terms: rules, seats and step limit."""

from typing import Annotated, Any, ClassVar

from cardpit.core.bits import holds
from cardpit.core.cards import CARD_NAMES, SUITS
from cardpit.core.contract import Game
from cardpit.core.engine.forms import Form
from cardpit.core.engine.information import NOT_LISTED
from cardpit.core.macao.contract import MACAO
from cardpit.core.macao.effects import deck_of, effects_of
from cardpit.core.macao.observation import FEATURES, SMALL_UNIT, observe
from cardpit.core.macao.recall import recall
from cardpit.core.macao.recollection import recollection_of
from cardpit.core.macao.rules import HOUSE_RULES, MacaoRules, check_deal
from cardpit.core.macao.table import ACTION_NAMES, MAX_PLAYERS, MIN_PLAYERS, OVER, REQUEST_SUIT, SKIP_ANSWERS
from cardpit.core.rules import Rules, RulesSource
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, whole_number
from cardpit.support.records import IntArray
from cardpit.support.settings import ANY_CASE, Whole

DEFAULT_MAX_STEPS = 2000
MAX_STEPS = 10**8


class MacaoSetup(Setup):
    game: ClassVar[Game] = MACAO
    player_counts: ClassVar[range] = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    rules_class: ClassVar[type[Rules]] = MacaoRules
    keyword_types: ClassVar[dict[str, Any]] = {
        "num_players": Whole,
        "max_steps": Whole,
        "history": Whole,
        "observation": Annotated[str, ANY_CASE],
    }
    rules: MacaoRules
    is_scored_by_payoff = False

    def __init__(
        self,
        rules: RulesSource = None,
        *,
        num_players: int = MIN_PLAYERS,
        max_steps: int = DEFAULT_MAX_STEPS,
        history: int = 0,
        observation: str = "features",
        **options: Any,
    ) -> None:
        super().__init__(rules, **options)
        self.num_players = whole_number("num_players", num_players, MIN_PLAYERS, MAX_PLAYERS)
        self.max_steps = whole_number("max_steps", max_steps, 1, MAX_STEPS)
        check_deal(self.rules, self.num_players)
        self.deck = deck_of(self.rules)
        self.effects = effects_of(self.rules, self.deck)
        self.action_names = ACTION_NAMES
        layout = FEATURES.rescaled("steps_left", most=self.max_steps, unit=self.max_steps)
        if (skips := self.effects.skip_cards.bit_count()) > SUITS:
            layout = layout.rescaled("fours", most=skips, unit=SMALL_UNIT)
        self.form, self.card_names = Form(layout, observe, recall), CARD_NAMES
        self.is_zero_sum = True
        if not self.rules.reshuffle:
            self.recollection = recollection_of(self.deck, self.rules.plain_start_card, self.max_steps)
        self.choose_form(observation, history)

    def options(self) -> dict[str, Any]:
        options = dict(self.rules) | {"num_players": self.num_players, "max_steps": self.max_steps}
        return options | self.form.options()

    def table_fields(self) -> dict[str, Any]:
        rules = self.rules
        requests = {f"request {name}" for name in rules.suits + rules.ranks}
        return {
            **{
                name: getattr(rules, name)
                for name in (*HOUSE_RULES, "hand_size", "reshuffle", "draw_ends_turn")
            },
            **self.effects._asdict(),
            "deck": self.deck,
            "skip_answer": SKIP_ANSWERS.index(rules.skip_answer),
            "requests": sum(
                1 << bit for bit, name in enumerate(ACTION_NAMES[REQUEST_SUIT:]) if name in requests
            ),
            "max_steps": self.max_steps,
            "phase": OVER,
            "moves_listed": NOT_LISTED,
        }

    def parse_stack(self, names: object) -> IntArray:
        cards = super().parse_stack(names)
        for card in cards.tolist():
            if not holds(self.deck, card):
                raise InputError(
                    f"cards has {CARD_NAMES[card]}, which ranks and suits leave out of the deck."
                )
        return cards
