"""A Macao table's fixed terms: house rules, seats and step limit."""

from typing import Any, ClassVar

import numpy as np

from cardpit.core.cards import DECK_SIZE, parse_stack
from cardpit.core.macao.observation import FEATURES
from cardpit.core.macao.rules import MacaoRules
from cardpit.core.macao.table import ACTION_NAMES, MAX_PLAYERS, MIN_PLAYERS, OVER, TABLE
from cardpit.core.rules import Rules
from cardpit.core.setup import Setup
from cardpit.support.errors import whole_number
from cardpit.support.records import IntArray, Tables
from cardpit.support.settings import Source, Whole

DEFAULT_MAX_STEPS = 2000
MAX_STEPS = 10**8


class MacaoSetup(Setup):
    game: ClassVar[str] = "macao"
    rules_class: ClassVar[type[Rules]] = MacaoRules
    keyword_types: ClassVar[dict[str, Any]] = {"num_players": Whole, "max_steps": Whole}
    rules: MacaoRules

    def __init__(
        self,
        rules: Source | Rules | None = None,
        *,
        num_players: int = MIN_PLAYERS,
        max_steps: int = DEFAULT_MAX_STEPS,
        **options: Any,
    ) -> None:
        self.rules = MacaoRules.load(rules, **options)
        self.num_players = whole_number("num_players", num_players, MIN_PLAYERS, MAX_PLAYERS)
        self.max_steps = whole_number("max_steps", max_steps, 1, MAX_STEPS)
        self.observation = "features"
        self.layout = FEATURES.rescaled("steps_left", most=self.max_steps, unit=self.max_steps)
        self.action_names = ACTION_NAMES

    def options(self) -> dict[str, Any]:
        return dict(self.rules) | {"num_players": self.num_players, "max_steps": self.max_steps}

    def new_tables(self, count: int) -> Tables:
        tables = np.zeros(count, TABLE)
        fields = dict(self.rules) | {"players": self.num_players, "max_steps": self.max_steps, "phase": OVER}
        for name, value in fields.items():
            tables[name] = value
        return tables

    def parse_stack(self, names: object) -> IntArray:
        return parse_stack(names, copies=1, most=DECK_SIZE)
