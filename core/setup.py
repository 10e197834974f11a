"""What environments and agents must agree on: the game, its rules, observations and actions."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import TypeAdapter, ValidationError

from cardpit.core.layout import Layout
from cardpit.core.rules import Rules
from cardpit.support.errors import unknown
from cardpit.support.records import IntArray, Masks, Observations, Tables
from cardpit.support.settings import plain_keys

MAX_TABLES = 1 << 22


class Setup(ABC):
    """Everything about a table that stays the same from game to game."""

    game: ClassVar[str]
    observation_version: ClassVar[int] = 0  # the N of the environments' -vN

    rules_class: ClassVar[type[Rules]]
    keyword_types: ClassVar[dict[str, Any]]  # of the keywords that are not rule options

    rules: Rules
    observation: str  # the observation's form
    layout: Layout
    action_names: tuple[str, ...]

    @classmethod
    def option_names(cls) -> list[str]:
        return ["rules", *cls.keyword_types, *cls.rules_class.model_fields]

    @classmethod
    def from_settings(cls, values: Mapping[str, Any]) -> Self:
        return cls(**cls.keywords(values))

    @classmethod
    def keywords(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Keywords from a recipe or `--set`, where a number or a flag may come as text."""
        options = plain_keys(values)
        for name in options:
            if name not in cls.option_names():
                raise unknown(f"{cls.game} option", name, cls.option_names())
            if name in cls.keyword_types:
                with contextlib.suppress(ValidationError):  # the constructor says what is wrong
                    options[name] = TypeAdapter(cls.keyword_types[name]).validate_python(options[name])
        return options

    def empty_observations(self, count: int) -> tuple[Observations, Masks]:
        """Room for the observations and masks of `count` tables."""
        return np.empty((count, self.layout.size), np.float32), np.empty(
            (count, len(self.action_names)), np.int8
        )

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """Keywords, fit for JSON, that build this setup again."""

    @abstractmethod
    def new_tables(self, count: int) -> Tables:
        """Records with the rules filled in, not yet seeded or dealt."""

    @abstractmethod
    def parse_stack(self, names: object) -> IntArray:
        """The numbers of cards to be dealt first, if this game's shoe holds them."""
