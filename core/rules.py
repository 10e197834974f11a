"""How a rule set is put together: a preset, then a file's options, then keywords."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeAlias

from cardpit import configs
from cardpit.support.errors import InputError, one_of
from cardpit.support.settings import Settings, Source, as_choice, find_file, plain_keys, read_settings


class Rules(Settings):
    """One game's rule options."""

    game: ClassVar[str] = "card game"
    default_preset: ClassVar[str | None] = None  # a game may have no presets

    @classmethod
    def load(cls, rules: "RulesSource" = None, /, **options: Any) -> Self:
        """The rules of a preset's name, a TOML file, a dict or a rules object, with `options` on top."""
        chosen: dict[str, Any]
        if isinstance(rules, Rules):
            if not isinstance(rules, cls):
                raise InputError(f"These are {rules.game} rules, and the game is {cls.game}.")
            preset, chosen = dict(rules), {}
        elif isinstance(rules, Mapping):
            preset, chosen = cls._on_preset(plain_keys(rules))
        else:
            source = cls.default_preset if rules is None else rules
            preset, chosen = ({}, {}) if source is None else cls._read(source)
        chosen |= plain_keys(options)
        return cls.checked(preset | cls._implied_by(preset, chosen) | chosen, f"{cls.game} rule option")

    def brief(self) -> str:
        """The nearest preset's name, and the options that differ from it."""
        changes = {
            name: [f"{option}={value}" for option, value in self if value != getattr(preset, option)]
            for name in configs.bundled(self.game)
            if (preset := self.load(name))
        }
        name = min(changes, key=lambda name: len(changes[name]), default=self.game)
        return f"{name} with {', '.join(changes[name])}" if changes.get(name) else name

    @classmethod
    def _read(cls, source: Source) -> tuple[dict[str, Any], dict[str, Any]]:
        """A preset's options, and those that the user's file sets on top of it."""
        path = find_file(source, cls.game, f"{cls.game} rules")
        options = read_settings(path)
        return (options, {}) if path in configs.bundled(cls.game).values() else cls._on_preset(options)

    @classmethod
    def _on_preset(cls, options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        presets = configs.bundled(cls.game)
        name = as_choice(options.pop("preset", cls.default_preset))
        return read_settings(presets[one_of(f"{cls.game} preset", name, presets)]), options

    @classmethod
    def _implied_by(cls, preset: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
        """Options of the preset that give way to the user's choices."""
        return {}


RulesSource: TypeAlias = Source | Rules | Mapping[str, Any] | None
