"""What was chosen for a session, in the lobby or on the command line."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

HUMAN = "human"


class Seat(NamedTuple):
    source: str  # HUMAN, a level, a bot's name or a file
    name: str = ""  # to show, if not that
    policy: Any = None  # the user's own code, if `source` names any


@dataclass(frozen=True)
class SessionOptions:
    game: str = ""  # or that of `earlier`
    options: Mapping[str, Any] = field(default_factory=dict)  # the environment's keywords, perhaps as text
    seats: tuple[Seat, ...] = ()  # in blackjack: the player, and then the bots beside them
    seed: int | None = None
    record: Path | None = None
    force: bool = False  # whether `record` may be overwritten
    earlier: Path | None = None  # a recording to take up or, with `replays`, to replay
    replays: bool = False
    games: int | None = None  # or rounds, to play without asking
    standard: str | None = None  # the coach's, if there is one
    system: str = "hi-lo"
    card_style: str = "french"
    totals: bool = False
    chart: str | None = None  # the player's own, for the coach and to look at
    language: str | None = None  # of the full-screen table
    remembers: bool = False  # whether the rules and seats are kept for the next start
    offers_saved: bool = False  # whether to ask first about a game that was left unfinished

    def continuing(self, path: Path) -> "SessionOptions":
        return replace(self, earlier=path, record=path, offers_saved=False)

    @property
    def new_recording(self) -> Path | None:
        """The file to record to, unless it is the recording that is being continued."""
        return None if self.record == self.earlier else self.record

    @property
    def inputs(self) -> list[object]:
        """The choices that may name a file to read."""
        sources = (seat.source for seat in self.seats)
        return [self.options.get("rules"), self.system, self.chart, self.earlier, *sources]
