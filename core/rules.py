"""How a rule set is put together: a preset, then a file's options, then keywords."""

from typing import Any, ClassVar, Self

from cardpit import configs
from cardpit.support.errors import InputError, one_of
from cardpit.support.settings import Settings, Source, as_choice, find_file, plain_keys, read_settings


class Rules(Settings):
    """One game's rule options."""

    game: ClassVar[str] = "card game"
    default_preset: ClassVar[str | None] = None  # a game may have no presets

    @classmethod
    def load(cls, rules: "Source | Rules | None" = None, /, **options: Any) -> Self:
        """The rules of a preset's name, a TOML file or a rules object, with `options` on top."""
        chosen: dict[str, Any]
        if isinstance(rules, Rules):
            if not isinstance(rules, cls):
                raise InputError(f"These are {rules.game} rules, and the game is {cls.game}.")
            preset, chosen = dict(rules), {}
        else:
            source = cls.default_preset if rules is None else rules
            preset, chosen = ({}, {}) if source is None else cls._read(source)
        chosen |= plain_keys(options)
        return cls.checked(preset | cls._implied_by(chosen) | chosen, f"{cls.game} rule option")

    @classmethod
    def _read(cls, source: Source) -> tuple[dict[str, Any], dict[str, Any]]:
        """A preset's options, and those that the user's file sets on top of it."""
        presets = configs.bundled(cls.game)
        path = find_file(source, cls.game, f"{cls.game} rules")
        options = read_settings(path)
        if path in presets.values():
            return options, {}
        name = as_choice(options.pop("preset", cls.default_preset))
        return read_settings(presets[one_of(f"{cls.game} preset", name, presets)]), options

    @classmethod
    def _implied_by(cls, chosen: dict[str, Any]) -> dict[str, Any]:
        """Options of the preset that give way to the user's choices."""
        return {}
