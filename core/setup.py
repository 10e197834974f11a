"""What environments and agents must agree on: the game, its rules, observations and actions."""

import contextlib
import copy
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from cardpit.core.cards import DECK_SIZE, parse_stack
from cardpit.core.contract import MAX_STEPS, GameKernels, taking_constants
from cardpit.core.engine.forms import Form, Writer
from cardpit.core.engine.information import NOT_LISTED, InformationForm, Recollection
from cardpit.core.engine.layout import Layout
from cardpit.core.registry import entry_of
from cardpit.core.rules import Rules, RulesSource
from cardpit.support.compiled.fixed_fields import Values, fixing
from cardpit.support.compiled.generics import specialised, specialised_kernel
from cardpit.support.compiled.jit import Arguments, DirectCall, Function, Result
from cardpit.support.errors import InputError, UnknownKeyword, one_of, unknown, whole_number
from cardpit.support.memory import check_room
from cardpit.support.records import MASK_TYPE, ROW_TYPE, IntArray, Masks, Observations, Tables
from cardpit.support.settings import ANY_CASE, Whole, plain_keys

MAX_TABLES = 1 << 22
LARGE_BATCH = 1024  # tables; from here on, a step is compiled for each set of rules


class Setup:
    """Everything about a table that stays the same from game to game. Each game has a subclass."""

    game: ClassVar[GameKernels]
    player_counts: ClassVar[range] = range(1, 2)
    observation_version: ClassVar[int] = 0  # the N of the environments' -vN
    rules_class: ClassVar[type[Rules]] = Rules
    keyword_types: ClassVar[dict[str, Any]] = {}  # of the keywords that are not rule options

    rules: Rules
    form: Form
    action_names: tuple[str, ...]
    num_players: int = 1
    constants: IntArray = np.empty(0, np.int64)  # for kernels that are marked `reads_constants`
    is_scored_by_payoff = True  # as opposed to by the share of games won
    is_zero_sum = False
    has_priced_moves = False  # the exact value of each move is known, so `measure_regret` serves it
    card_names: Sequence[str] = ()  # by number
    recollection: Recollection | None = None  # of a game that has information states
    declares_secrets = True  # it is known which of its moves are secret
    max_payoff: float = 1  # of a game, won or lost
    reward_parts: int = 1  # in a reward of 1; whole parts keep the difference of two results exact

    def __init__(self, rules: RulesSource = None, **options: Any) -> None:
        try:
            self.rules = self.rules_class.load(rules, **options)
        except UnknownKeyword as error:
            # TorchRL looks for Python's own words.
            for name in plain_keys(options).keys() - self.rules_class.model_fields.keys():
                error.args = (f"{error} (Got an unexpected keyword argument {name!r}.)",)
            raise

    @property
    def layout(self) -> Layout:
        return self.form.layout

    def part(self, name: str) -> Any:
        """A part of this game's entry in the registry."""
        return entry_of(self.game.name).part(name)

    @classmethod
    def option_names(cls) -> list[str]:
        return ["rules", *cls.keyword_types, *cls.rules_class.model_fields, *cls.rules_class.alternatives]

    @classmethod
    def from_settings(cls, values: Mapping[str, Any]) -> Self:
        return cls(**cls.keywords(values))

    @classmethod
    def keywords(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Keywords from a recipe or `--set`, where a number or a flag may come as text."""
        options = plain_keys(values)
        for name in options:
            if name not in cls.option_names():
                raise unknown(f"{cls.game.name} option", name, cls.option_names())
            if name in cls.keyword_types:
                with contextlib.suppress(ValidationError):  # the constructor says what is wrong
                    options[name] = TypeAdapter(cls.keyword_types[name]).validate_python(options[name])
        return options

    def options(self) -> dict[str, Any]:
        """Keywords, fit for JSON, that build this setup again."""
        return dict(self.rules)

    def without_history(self) -> Self:
        plain = copy.copy(self)
        plain.form = self.form.without_history()
        return plain

    def with_information_state(self) -> Self:
        if self.recollection is None:
            raise InputError(
                "An information state needs a short game of several players that never reshuffles, such as "
                "Macao with reshuffle=False. Otherwise, history=N shows the last moves."
            )
        full, features = copy.copy(self), self.form.without_history()
        full.form = InformationForm.of(features, self.recollection, len(self.action_names), self.num_players)
        full.constants = full.form.constants
        return full

    def check_secrets(self) -> None:
        """Raise if a move may be made face down, and the game has not said whether it is."""

    def compiled_kernel(self, function: Function, **parts: Any) -> Function:
        """A generic function as a kernel, for this game, that is to be a part of another."""
        writer = taking_constants(self.form.write_features)
        return specialised_kernel(function, game=self.game, write_features=writer, **parts)

    def compiled(self, function: Function, form: Form | None = None, **parts: Any) -> Function:
        """A generic function's entry point, for this game and for its own form or another."""
        form = form or self.form
        return _compiled(function, self.game, form.write, form.write_features, **parts)  # type: ignore[no-any-return]

    def compiled_for_batch(self, function: Function, tables: int) -> Function:
        """As `compiled`, with the part `with_rules`, which builds the rules into a large batch's code."""
        fixed = self._fixed if tables >= LARGE_BATCH else frozenset()
        return self.compiled(function, with_rules=fixing(fixed))

    def table_fields(self) -> dict[str, Any]:
        """The fields of a new table that are not 0, such as its rules."""
        return {}

    def fixed_fields(self) -> dict[str, Any]:
        """The scalar fields that have the same value in every position of every game."""
        return {}

    @functools.cached_property
    def _fixed(self) -> Values:
        return frozenset(self.fixed_fields().items())

    def new_tables(self, count: int) -> Tables:
        """Records with the rules filled in, not yet seeded or dealt."""
        return np.tile(self._blank_table, count).view(self.game.table)

    @functools.cached_property
    def _blank_table(self) -> NDArray[np.uint8]:
        table = np.zeros(1, self.game.table)
        for name, value in ({"players": self.num_players} | self.table_fields()).items():
            table[name] = value
        return table.view(np.uint8)  # NumPy copies records field by field, and bytes at once

    def batch_tables(self, keyword: str, count: object) -> Tables:
        """As many tables as the keyword asks for, if they and two steps' observations fit in memory."""
        checked = whole_number(keyword, count, 1, MAX_TABLES)
        observed = self.form.size * ROW_TYPE.itemsize + len(self.action_names) * MASK_TYPE.itemsize
        check_room(f"{keyword}={checked:,}", checked * (self.game.table.itemsize + 2 * observed))
        return self.new_tables(checked)

    def empty_observations(self, count: int) -> tuple[Observations, Masks]:
        """Room for the observations and masks of `count` tables."""
        return np.empty((count, self.form.size), ROW_TYPE), np.empty(
            (count, len(self.action_names)), MASK_TYPE
        )

    def parse_stack(self, names: object) -> IntArray:
        """The numbers of cards to be dealt first, if this game's shoe holds them."""
        return parse_stack(names, copies=1, most=DECK_SIZE)


class SeatedSetup(Setup):
    """The setup of a game with a choice of seats and a step limit, such as Macao or a user's game."""

    keyword_types: ClassVar[dict[str, Any]] = {
        "num_players": Whole,
        "max_steps": Whole,
        "history": Whole,
        "observation": Annotated[str, ANY_CASE],
    }
    default_max_steps: ClassVar[int]

    def __init__(
        self,
        rules: RulesSource = None,
        *,
        num_players: int | None = None,
        max_steps: int | None = None,
        history: int = 0,
        observation: str = Form.name,
        **options: Any,
    ) -> None:
        super().__init__(rules, **options)
        fewest, most = self.player_counts[0], self.player_counts[-1]
        players = fewest if num_players is None else num_players
        self.num_players = whole_number("num_players", players, fewest, most)
        limit = self.default_max_steps if max_steps is None else max_steps
        self.max_steps = whole_number("max_steps", limit, 1, MAX_STEPS)
        self.prepare()
        form = one_of("observation", str(observation).replace("-", "_"), (Form.name, InformationForm.name))
        if form == InformationForm.name:
            vars(self).update(vars(self.with_information_state()))
        self.form = self.form.with_history(history, self.num_players, len(self.action_names))

    def prepare(self) -> None:
        """Set all that follows from the rules and the seats. `form` must then hold the plain features."""
        raise NotImplementedError

    def options(self) -> dict[str, Any]:
        options = dict(self.rules) | {"num_players": self.num_players, "max_steps": self.max_steps}
        return options | self.form.options()

    def table_fields(self) -> dict[str, Any]:
        return {"max_steps": self.max_steps, "moves_listed": NOT_LISTED}


def setup_class(game: object) -> type[Setup]:
    """The setup of a registered game, by the game's name."""
    return entry_of(game).part("setup")  # type: ignore[no-any-return]


@functools.cache
def _compiled(
    function: Any, game: GameKernels, write_row: Writer, write_features: Writer, **parts: Any
) -> Any:
    writers = {"write_row": taking_constants(write_row), "write_features": taking_constants(write_features)}
    return specialised(function, game=game, **writers, **parts)


class DirectStep(DirectCall[Arguments, Result]):
    """A generic function that Python calls for every single move, always with the same types."""

    def __init__(self, setup: Setup, function: Callable[Arguments, Result]) -> None:
        super().__init__(setup.compiled(function))
        self._made_from = setup, function

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._made_from
