"""A user's game as the engine takes it: its compiled functions, and its subclass of `Setup`."""

import dataclasses
import functools
import secrets
from collections import Counter
from types import FunctionType
from typing import Any, ClassVar

import numpy as np
from pydantic import create_model

from cardpit.core.engine.information import MAX_MOVES, Recollection
from cardpit.core.kit.compiling import compile_hooks
from cardpit.core.kit.definition import (
    BrokenGame,
    CompiledBot,
    Game,
    card_names,
    changes_for,
    hooks_of,
    player_counts,
    table_fields,
    table_options,
)
from cardpit.core.kit.kernels import contract_of
from cardpit.core.kit.secrecy import question_of_secrecy
from cardpit.core.kit.table_calls import put_back
from cardpit.core.rules import Rules
from cardpit.core.setup import SeatedSetup
from cardpit.support.compiled.freezing import FrozenFunctions, reaches
from cardpit.support.errors import InputError, a_list, one_of
from cardpit.support.records import IntArray
from cardpit.support.settings import Real, Whole

_OPTION_TYPES: dict[type, Any] = {int: Whole, bool: bool, float: Real}


class BuiltGame:
    """What one registration of a game builds. It reads the functions' constants when first compiled."""

    def __init__(self, game: Game, token: str | None = None) -> None:
        self.token = token or secrets.token_hex()  # the same in every process that it is sent to
        hooks = hooks_of(game)
        rules = {name: bot.function for name, bot in game.bots.items() if isinstance(bot, CompiledBot)}
        self._frozen = FrozenFunctions([*hooks.values(), *rules.values()])  # type: ignore[list-item]
        copies: Any = self._frozen.copies
        bots = {**game.bots, **{name: CompiledBot(copies[rule]) for name, rule in rules.items()}}
        self.definition = dataclasses.replace(
            game, bots=bots, **{name: copies[hooks[name]] for name in hooks}
        )
        self._kernels, self._form = contract_of(self.definition, reaches(hooks.values(), put_back))
        self._is_compiled = False
        self._variants: dict[tuple[Any, ...], tuple[dict[str, Any], BuiltGame]] = {(): ({}, self)}
        parts = {
            "built": self,
            "game": self._kernels,
            "form": self._form,
            "rules_class": self._new_rules_class(game),
            "player_counts": player_counts(game),
        }
        self.setup_class: type[KitSetup] = type("KitSetup", (KitSetup,), parts)

    @property
    def functions(self) -> list[FunctionType]:
        """The game's functions and bots, with all that they call."""
        return list(self._frozen.copies)

    def compile(self) -> None:
        """Raise BrokenGame if one of the game's functions cannot be compiled."""
        if not self._is_compiled:
            self._frozen.freeze()
            types = self._kernels.table, self._form.layout.record_dtype()
            compile_hooks(self.definition, self.functions, *types)
            self._is_compiled = True

    def variant(self, options: dict[str, Any]) -> "BuiltGame":
        """The game as it is for these options. Options that make the same changes share their kernels."""
        if (key := tuple(options.values())) not in self._variants:
            changes = changes_for(self.definition, options)
            found = next((built for known, built in self._variants.values() if known == changes), None)
            built = found or BuiltGame(dataclasses.replace(self.frozen_definition(), **changes))
            self._variants[key] = changes, built
        return self._variants[key][1]

    def frozen_definition(self) -> Game:
        """The game with functions that carry their constants, so that a worker plays the same rules."""
        self._frozen.freeze()
        return self.definition

    def _new_rules_class(self, game: Game) -> type[Rules]:
        fields: dict[str, Any] = {
            name: (_OPTION_TYPES[type(each)], each) for name, each in game.options.items()
        }
        rules: Any = create_model("Rules", __base__=Rules, **fields)
        rules.game = game.name
        rules.__reduce__ = lambda options: (_rules_of, (self, dict(options)))
        return rules  # type: ignore[no-any-return]


class KitSetup(SeatedSetup):
    """The class has the registered game's `built`, `game` and `form`, and an instance its variant's."""

    built: ClassVar[BuiltGame]

    @property
    def default_max_steps(self) -> int:  # type: ignore[override]
        return self._variant().definition.max_steps

    def _variant(self) -> BuiltGame:
        return type(self).built.variant(dict(self.rules) | {"players": self.num_players})

    def prepare(self) -> None:
        own = self._variant().setup_class
        vars(self).update(built=own.built, game=own.game, form=own.form)
        self.built.compile()
        game = self.built.definition
        self.action_names, self.card_names = tuple(game.actions), card_names(game)
        self.max_payoff, self.is_zero_sum = game.max_payoff, game.zero_sum and self.num_players > 1
        self.declares_secrets = game.is_secret is not None
        labels = tuple(
            name + "".join(f"[{each}]" for each in index)
            for name, field in self.layout.fields.items()
            for index in np.ndindex(field.shape)
        )
        longest = min(self.max_steps, MAX_MOVES)
        self.recollection = Recollection(tuple(range(len(labels))), labels, longest, bool(game.is_secret))

    def check_secrets(self) -> None:
        if not self.declares_secrets:
            options = self.without_history().options()
            if question := _question_of_secrecy(type(self).built, tuple(options.items())):
                raise BrokenGame(question)

    def __reduce__(self) -> tuple[Any, ...]:
        return _setup_of, (type(self).built, self.options())

    def __copy__(self) -> "KitSetup":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def table_fields(self) -> dict[str, Any]:
        return super().table_fields() | {
            name: getattr(self.rules, name) for name in table_options(self.built.definition)
        }

    def fixed_fields(self) -> dict[str, Any]:
        return {"players": self.num_players}

    def parse_stack(self, names: object) -> IntArray:
        known, held = list(self.card_names), Counter(self.built.definition.deck)
        stacked = [one_of("card", name, known) for name in a_list("cards", names, repr(known[:2]))]
        for name, count in (Counter(stacked) - held).items():
            raise InputError(
                f"cards has {name} {count + held[name]} times, but this game has only {held[name]}."
            )
        return np.array(list(map(known.index, stacked)), np.int64)


@functools.lru_cache(maxsize=64)
def _question_of_secrecy(built: BuiltGame, options: tuple[tuple[str, Any], ...]) -> str | None:
    setup = built.setup_class(**dict(options))
    return question_of_secrecy(setup, list(table_fields(setup.built.definition)))


def _setup_of(built: BuiltGame, options: dict[str, Any]) -> KitSetup:
    return built.setup_class(**options)


def _rules_of(built: BuiltGame, options: dict[str, Any]) -> Rules:
    return built.setup_class.rules_class(**options)
