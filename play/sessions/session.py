"""A session at a table. It holds no rules, and leaves input and output to the two views."""

import time
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from cardpit.play.sessions.choices import Choice, Chooser
from cardpit.play.sessions.recording import Recording, Script
from cardpit.play.sessions.saved_games import RecordingFile
from cardpit.support.records import Masks

Moment = TypeVar("Moment")

_WATCHED_SECONDS = 0.1  # between saves, since bots alone can make thousands of moves a second


class Session(ABC, Generic[Moment]):
    """`moments` has the table after the deal and after each move of the game or round in play."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.moments = recording, list[Moment]()
        self.script: Script | None = None  # while it has moves left, it makes everyone's
        self.file: RecordingFile | None = None
        self._saved_at = 0.0

    @property
    @abstractmethod
    def needs_deal(self) -> bool: ...

    @property
    @abstractmethod
    def is_watched(self) -> bool:
        """Whether no person sits at the table."""

    @property
    def in_progress(self) -> bool:
        """Whether the player would lose something by never coming back."""
        return not self.needs_deal

    @abstractmethod
    def deal(self) -> Moment: ...

    @abstractmethod
    def _apply(self, choice: Choice) -> Moment: ...

    @abstractmethod
    def seen(self) -> tuple[Any, Masks]:
        """The mover's observation and mask."""

    @abstractmethod
    def _own_chooser(self) -> Chooser | None: ...

    @abstractmethod
    def score(self) -> list[str]:
        """In words."""

    @property
    def chooser(self) -> Chooser | None:
        """Whoever makes the next move, or None if a person does."""
        return self.script or self._own_chooser()

    @property
    def has_ended(self) -> bool:
        """Whether it replays a recording, and that has run out."""
        return self.script is not None and self.script.has_ended

    def apply(self, choice: Choice) -> Moment:
        """A move of whoever is to make one. It is saved before anyone sees it."""
        moment = self._apply(choice)
        self.recording = self.recording.model_copy(update={"in_progress": self.in_progress})
        if not self.is_watched or time.monotonic() - self._saved_at >= _WATCHED_SECONDS:
            self.save()
        return moment

    def save(self) -> None:
        if self.file:
            self.file.save(self.recording)
            self._saved_at = time.monotonic()

    def close(self) -> None:
        """Save for the last time, and let another table have the file."""
        if self.file:
            self.file.close(self.recording)

    def advance(self) -> Moment:
        """The next deal, or the next move, which must not be a person's."""
        if self.needs_deal:
            return self.deal()
        assert self.chooser
        return self.apply(self.chooser.choose(*self.seen()))

    def take_up(self, recording: Recording) -> None:
        """Play a recording through, to go on from its end."""
        self.script = Script(recording)
        while not self.has_ended:
            self.advance()
        self.script = None
