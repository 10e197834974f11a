"""A Macao table's fixed terms: house rules, seats and step limit."""

from typing import Any, ClassVar

from cardpit.core.contract import Game
from cardpit.core.engine.forms import Form
from cardpit.core.macao.contract import MACAO
from cardpit.core.macao.observation import FEATURES, observe
from cardpit.core.macao.recall import recall
from cardpit.core.macao.rules import MacaoRules
from cardpit.core.macao.table import ACTION_NAMES, MAX_PLAYERS, MIN_PLAYERS, OVER
from cardpit.core.rules import Rules, RulesSource
from cardpit.core.setup import Setup
from cardpit.support.errors import whole_number
from cardpit.support.settings import Whole

DEFAULT_MAX_STEPS = 2000
MAX_STEPS = 10**8


class MacaoSetup(Setup):
    game: ClassVar[Game] = MACAO
    player_counts: ClassVar[range] = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    rules_class: ClassVar[type[Rules]] = MacaoRules
    keyword_types: ClassVar[dict[str, Any]] = {"num_players": Whole, "max_steps": Whole, "history": Whole}
    rules: MacaoRules
    is_scored_by_payoff = False

    def __init__(
        self,
        rules: RulesSource = None,
        *,
        num_players: int = MIN_PLAYERS,
        max_steps: int = DEFAULT_MAX_STEPS,
        history: int = 0,
        **options: Any,
    ) -> None:
        super().__init__(rules, **options)
        self.num_players = whole_number("num_players", num_players, MIN_PLAYERS, MAX_PLAYERS)
        self.max_steps = whole_number("max_steps", max_steps, 1, MAX_STEPS)
        self.action_names = ACTION_NAMES
        layout = FEATURES.rescaled("steps_left", most=self.max_steps, unit=self.max_steps)
        self.form = Form(layout, observe, recall).with_history(history, self.num_players, len(ACTION_NAMES))

    def options(self) -> dict[str, Any]:
        options = dict(self.rules) | {"num_players": self.num_players, "max_steps": self.max_steps}
        return options | {"history": self.form.moves} if self.form.moves else options

    def table_fields(self) -> dict[str, Any]:
        return dict(self.rules) | {"max_steps": self.max_steps, "phase": OVER}
