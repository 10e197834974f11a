"""What the player chose last time, in a small JSON file."""

import contextlib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator

from cardpit.play.card_styles import DECKS
from cardpit.play.sessions.seats import is_human, recorded_source
from cardpit.play.sessions.session_options import Seat, SessionOptions
from cardpit.play.sessions.stored import locked, parsed, store
from cardpit.play.translation import LANGUAGES, tr
from cardpit.support.errors import InputError, one_of
from cardpit.support.files import data_folder, user_path
from cardpit.support.settings import Settings, as_choice, find_file
from cardpit.support.text import read_text

FORMAT_VERSION = 1
MAX_FILE_BYTES = 1 << 20
_LOCK_SECONDS = 2


class LastTable(Settings):
    rules: str | None = None
    """A preset's name or a file's path."""
    changes: dict[str, Any] = {}  # noqa: RUF012
    seats: tuple[tuple[str, str], ...] = ()
    """Who sat in each, and a person's name."""

    @property
    def options(self) -> dict[str, Any]:
        return ({"rules": self.rules} if self.rules else {}) | self.changes

    @property
    def seated(self) -> tuple[Seat, ...]:
        return tuple(Seat(*seat) for seat in self.seats)


class Preferences(Settings):
    language: Annotated[str, AfterValidator(lambda name: one_of("language", name, LANGUAGES))] = "english"
    card_style: Annotated[str, AfterValidator(lambda name: one_of("card style", name, DECKS))] = "french"
    game: str = "macao"
    tables: dict[str, LastTable] = {}  # noqa: RUF012
    standard: Literal["chart", "count", "perfect", "none"] = "chart"
    system: str = SessionOptions.system
    chart: str = ""
    recordings: tuple[str, ...] = ()
    """The files of the player's own choice that games were lately recorded to."""

    @classmethod
    def read(cls) -> Self:
        if not (path := settings_file()).exists():
            return cls()
        return parsed(cls, read_text(path, MAX_FILE_BYTES, "settings"), FORMAT_VERSION, "a settings file")


def settings_file() -> Path:
    return data_folder() / "settings.json"


def preferences() -> Preferences:
    """The defaults, if the file is damaged. `settings_problem` then says so."""
    try:
        return Preferences.read()
    except (InputError, OSError):
        return Preferences()


def settings_problem() -> str:
    try:
        Preferences.read()
    except (InputError, OSError) as error:
        return tr(
            "Your settings are not used or changed until you mend or remove {path}: {reason}.",
            path=settings_file(),
            reason=str(error).rstrip("."),
        )
    return ""


def remember(**changes: Any) -> None:
    """A damaged file is left as it is, and settings that cannot be written never stop a game."""
    with contextlib.suppress(InputError, OSError), locked(settings_file(), _LOCK_SECONDS):
        earlier = Preferences.read()
        changes["tables"] = earlier.tables | changes.get("tables", {})
        store(settings_file(), earlier.model_copy(update=changes), FORMAT_VERSION)


def remember_table(chosen: SessionOptions) -> None:
    """Seats that the user's code played are left out, since only the command line may run code."""
    changes = {name: value for name, value in chosen.options.items() if name not in ("rules", "num_players")}
    seats = [(recorded_source(seat), seat.name * is_human(seat)) for seat in chosen.seats]
    rules = chosen.options.get("rules")
    table = LastTable(
        rules=rules and lasting_name(rules, chosen.game),
        changes=changes,
        seats=() if any(seat.policy is not None for seat in chosen.seats) else tuple(seats),
    )
    remember(game=chosen.game, tables={chosen.game: table})


def remember_coaching(system: str, chart: str | None) -> None:
    remember(system=lasting_name(system, "counts"), chart=str(user_path(chart).absolute()) if chart else "")


def lasting_name(source: str, kind: str) -> str:
    """A bundled file's name, or a path that means the same from any folder."""
    path = find_file(source, kind, kind)
    return str(path.absolute() if path == user_path(source) else as_choice(source))
