"""Recorded games: a table, a seed and every action, as versioned JSON."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictInt

from cardpit.play.terminal import PlayerLeft
from cardpit.support.errors import InputError, quoted
from cardpit.support.files import write_whole
from cardpit.support.settings import Settings
from cardpit.support.text import read_text
from cardpit.support.versions import check_version

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1 << 26
_MOST_MARKS = 100_000  # of strings, lists and fractions, each of which takes many times its size to read


class Recording(Settings):
    game: Literal["blackjack", "macao"]
    table: dict[str, Any]
    """The environment's keywords. A blackjack table with betting offers every whole bet."""
    seed: StrictInt
    players: Annotated[list[str], Field(fail_fast=True)]
    """In Macao, seated in this order for the first game; who starts moves on by one each game."""
    actions: Annotated[list[StrictInt], Field(fail_fast=True)]
    """Of all seats, in order. An episode that ends is followed by a reset."""

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path, MAX_FILE_BYTES, "a recorded game")
        try:
            if sum(map(text.count, '"[{.')) > _MOST_MARKS:
                raise InputError("it is not a recorded game, whose actions are plain whole numbers")
            values = json.loads(text)
            if not isinstance(values, dict) or "format_version" not in values:
                raise InputError("it is not a recorded game")
            check_version(values.pop("format_version"), FORMAT_VERSION)
            return cls.checked(values, "entry")
        except (ValueError, RecursionError) as error:
            raise InputError(f"Cannot replay {path}: {str(error).rstrip('.')}.") from None


class Recorder:
    """Keeps a session's actions, and writes them if it was given a path."""

    def __init__(self, path: Path | None, recording: Recording) -> None:
        if path is not None and path.exists():
            raise InputError(f"{path} exists already. Remove it, or record to another file.")
        self._path, self.recording = path, recording
        self.save()  # a bad path is better found before the game than after it

    def note(self, action: int) -> None:
        self.recording.actions.append(action)

    def save(self) -> None:
        if self._path is not None:
            write_whole(
                self._path, json.dumps({"format_version": FORMAT_VERSION} | dict(self.recording)).encode()
            )


class Script:
    """Plays a recording's actions, for every seat, and leaves when they run out."""

    def __init__(self, recording: Recording) -> None:
        self._actions: Iterator[tuple[int, int]] = enumerate(recording.actions, start=1)
        self.left = len(recording.actions)

    def act(self, observation: Any, action_mask: Any) -> int:
        if not self.left:
            raise PlayerLeft
        self.left -= 1
        number, action = next(self._actions)
        if not (0 <= action < len(action_mask) and action_mask[action]):
            raise InputError(
                f"Action {number} of the recording, {quoted(action)}, is illegal there: the file is damaged."
            )
        return action
