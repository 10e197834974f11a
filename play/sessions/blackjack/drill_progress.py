"""What the drills remember of a player, in a small JSON file."""

import json
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, StrictInt

from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.support.errors import InputError
from cardpit.support.files import make_folder, write_whole
from cardpit.support.settings import Settings
from cardpit.support.text import read_text
from cardpit.support.versions import check_version

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1 << 22
LEARNED_AFTER = 3  # right answers in a row
_NOT_OF_THE_CHART = {"chips", "min_bet", "max_bet", "reshuffle_at", "burn_cards"}

_Count = Annotated[StrictInt, Field(ge=0)]


class Record(Settings):
    asked: _Count = 0
    wrong: _Count = 0
    streak: _Count = 0

    @property
    def is_weak(self) -> bool:
        return self.wrong > 0 and self.streak < LEARNED_AFTER

    def after(self, right: bool) -> "Record":
        return Record(asked=self.asked + 1, wrong=self.wrong + (not right), streak=(self.streak + 1) * right)


class Progress(Settings):
    drills: dict[str, dict[str, Record]] = {}  # noqa: RUF012
    """By drill, and then by the chart's cell or the pace."""

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.exists():
            return cls()
        text = read_text(path, MAX_FILE_BYTES, "a drill's progress")
        try:
            values = json.loads(text)
            if not isinstance(values, dict) or "format_version" not in values:
                raise InputError("it is not a drill's progress")
            check_version(values.pop("format_version"), FORMAT_VERSION)
            return cls.checked(values, "entry")
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"Cannot use {path}: {str(error).rstrip('.')}. Move it away to start afresh."
            ) from None


def note_answer(path: Path, drill: str, item: str, right: bool) -> dict[str, Record]:
    """The file is read afresh, since another drill may be running. Returns this drill's records."""
    progress = Progress.read(path)
    records = progress.drills.setdefault(drill, {})
    records[item] = records.get(item, Record()).after(right)
    make_folder(path.parent)
    write_whole(path, json.dumps({"format_version": FORMAT_VERSION} | progress.model_dump()).encode())
    return records


def strategy_drill(rules: BlackjackRules) -> str:
    """Its name in the file. An option that a later release adds leaves that as it is."""
    options = rules.model_dump(exclude=_NOT_OF_THE_CHART, exclude_defaults=True)
    return " ".join(["strategy", *(f"{name}={value}" for name, value in sorted(options.items()))])
