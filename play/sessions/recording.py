"""Recorded games: a table, a seed and every action, as versioned JSON."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, StrictInt

from cardpit.play.sessions.choices import Choice
from cardpit.play.sessions.stored import parsed, store
from cardpit.support.errors import InputError, quoted
from cardpit.support.records import Masks
from cardpit.support.settings import Settings
from cardpit.support.text import read_text

FORMAT_VERSION = 3  # 2 added `agents` and `probabilities`, and 3 `language` and `in_progress`
_PER_MILLE = 1000
MAX_FILE_BYTES = 1 << 26
_MOST_MARKS = 100_000  # of strings, lists and fractions, each of which takes many times its size to read


class Recording(Settings):
    game: Literal["blackjack", "macao"]
    table: dict[str, Any]
    """The environment's keywords. A blackjack table that names no `bet_sizes` offers every whole bet."""
    seed: Annotated[StrictInt, Field(ge=0)]
    players: Annotated[list[str], Field(fail_fast=True)]
    """In Macao, seated in this order for the first game; who starts moves on by one each game."""
    actions: Annotated[list[StrictInt], Field(fail_fast=True)]
    """Of all seats, in order. An episode that ends is followed by a reset."""
    agents: Annotated[list[str], Field(fail_fast=True)] = []  # noqa: RUF012
    """For each player "human", or the bot or file that played. In blackjack the bots beside it follow."""
    probabilities: Annotated[list[StrictInt], Field(fail_fast=True)] = []  # noqa: RUF012
    """Threes of: a move's place among the actions, an action, and the thousandths that a bot gave it."""
    language: Literal["english", "polish"] | None = None
    """Of the full-screen table at which it was last played."""
    in_progress: StrictBool = True
    """False if it stops between two games, with no chips at stake."""

    def note(self, choice: Choice) -> None:
        place = len(self.actions)
        self.actions.append(choice.action)
        for action, probability in choice.probabilities.items():
            self.probabilities.extend((place, action, round(probability * _PER_MILLE)))

    def emptied(self) -> Self:
        return self.model_copy(update={"actions": [], "probabilities": []})

    def save(self, path: Path) -> None:
        store(path, self, FORMAT_VERSION)

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path, MAX_FILE_BYTES, "a recorded game")
        try:
            if sum(map(text.count, '"[{.')) > _MOST_MARKS:
                raise InputError("it is not a recorded game, whose actions are plain whole numbers")
            return parsed(cls, text, FORMAT_VERSION, "a recorded game")
        except InputError as error:
            raise InputError(f"Cannot replay {path}: {error}.") from None


class Script:
    """Makes a recording's moves, for every seat."""

    def __init__(self, recording: Recording) -> None:
        self._actions, self._made, self._read = recording.actions, 0, 0
        self._probabilities = recording.probabilities

    @property
    def has_ended(self) -> bool:
        return self._made == len(self._actions)

    def begin(self) -> None:
        pass

    def choose(self, observation: Any, mask: Masks) -> Choice:
        choice = Choice(self._actions[self._made])
        while (three := self._probabilities[self._read : self._read + 3])[:1] == [self._made] and len(
            three
        ) == 3:
            choice.probabilities[three[1]], self._read = three[2] / _PER_MILLE, self._read + 3
        self._made += 1
        sound = all(
            0 <= action < len(mask) and 0 <= share <= 1 for action, share in choice.probabilities.items()
        )
        if not (sound and 0 <= choice.action < len(mask) and mask[choice.action]):
            raise InputError(
                f"Action {self._made} of the recording, {quoted(choice.action)}, "
                "is illegal there: the file is damaged."
            )
        return choice
