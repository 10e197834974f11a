"""The file that a session is saved to, and the games that wait to be continued."""

import contextlib
import time
import uuid
import warnings
from pathlib import Path
from typing import NamedTuple

from cardpit.core.macao.rules import MacaoRules
from cardpit.core.macao.setup import MacaoSetup
from cardpit.play.sessions.macao.rules_text import title_of
from cardpit.play.sessions.preferences import preferences, remember
from cardpit.play.sessions.recording import Recording
from cardpit.play.sessions.stored import locked
from cardpit.play.translation import tr
from cardpit.support.compiled.threads import new_lock
from cardpit.support.errors import InputError, printable
from cardpit.support.files import data_folder, is_stream

_OWN_RECORDINGS = 20  # that are listed


def games_folder() -> Path:
    return data_folder() / "games"


class RecordingFile:
    """One table's hold on a file. A stream cannot be rewritten, so it is written only by `close`."""

    def __init__(self, path: Path, is_automatic: bool = False) -> None:
        self.path, self.is_automatic, self._is_stream = (
            path,
            is_automatic,
            not is_automatic and is_stream(path),
        )
        self.problem = ""  # of the last save
        self._lock, self._is_held = contextlib.ExitStack(), False
        self._writing, self._is_closed = new_lock(), False  # a bot may move while the player leaves

    @classmethod
    def automatic(cls, game: str) -> "RecordingFile":
        name = f"{game}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}.json"
        return cls(games_folder() / name, is_automatic=True)

    def hold(self) -> None:
        if not (self._is_held or self._is_stream):
            self._lock.enter_context(locked(self.path))
            self._is_held = True

    def release(self) -> None:
        self._lock.close()
        self._is_closed = True

    def save(self, recording: Recording) -> None:
        """A failure is told once and does not stop the game, since the next move tries again."""
        with self._writing:
            try:
                if not (self._is_closed or self._is_stream):
                    self._write(recording)
                self.problem = ""
            except InputError as error:
                if not self.problem:
                    warnings.warn(tr("The game is not being saved. {reason}", reason=error), stacklevel=1)
                self.problem = str(error)

    def close(self, recording: Recording) -> None:
        """Raises InputError if a file that the user named lacks the end of the game."""
        with self._writing:
            try:
                if not (self._is_closed or self.is_automatic):
                    self._write(recording)
            finally:
                self.release()

    def _write(self, recording: Recording) -> None:
        if recording.actions or not self.is_automatic:
            self.hold()
            recording.save(self.path)


class SavedGame(NamedTuple):
    path: Path
    recording: Recording
    saved_at: float

    @property
    def is_automatic(self) -> bool:
        return _is_automatic(self.path)

    @property
    def is_in_use(self) -> bool:
        with contextlib.suppress(InputError), locked(self.path):
            return False
        return True

    def label(self) -> str:
        recording = self.recording
        when = time.strftime("%m-%d %H:%M", time.localtime(self.saved_at))
        moves = tr("{count:,} move|{count:,} moves", count=len(recording.actions))
        game = tr("Blackjack")
        if recording.game == "macao":
            rules = MacaoRules.load()
            with contextlib.suppress(InputError):  # which is told when the game is continued
                rules = MacaoSetup.from_settings(recording.table).rules
            game = f"{title_of(rules)}: {', '.join(recording.players)}"
        return printable(f"{when} {game} ({moves})")

    def discard(self) -> None:
        """A file that the user named is only taken off the list."""
        if not self.is_automatic:
            remember(recordings=tuple(each for each in preferences().recordings if Path(each) != self.path))
            return
        with locked(self.path):
            try:
                self.path.unlink(missing_ok=True)
            except OSError as error:
                raise InputError(f"Cannot delete {self.path}: {error.strerror}.") from None


def _is_automatic(path: Path) -> bool:
    """Earlier releases kept their one saved game in the data folder itself."""
    return path.parent == games_folder() or path == data_folder() / "saved-game.json"


def list_recording(path: Path) -> None:
    """Have a file of the user's own choice listed among the saved games."""
    if not (_is_automatic(path := path.absolute()) or is_stream(path)):
        listed = dict.fromkeys([str(path), *preferences().recordings])
        remember(recordings=tuple(listed)[:_OWN_RECORDINGS])


def saved_games(game: str = "") -> list[SavedGame]:
    """Of one game or of all, the newest first. Files that cannot be read are left out, and left alone."""
    paths, found = [data_folder() / "saved-game.json", *map(Path, preferences().recordings)], []
    with contextlib.suppress(OSError):
        paths += games_folder().glob("*.json")
    for path in dict.fromkeys(paths):
        with contextlib.suppress(InputError, OSError):
            if (
                path.is_file()
                and (recording := Recording.read(path)).actions
                and game in ("", recording.game)
            ):
                found.append(SavedGame(path, recording, path.stat().st_mtime))
    return sorted(found, key=lambda each: -each.saved_at)


def game_to_continue(game: str = "") -> SavedGame | None:
    """The last one that was played and is not open at a table, if it was left unfinished."""
    last = next((each for each in saved_games(game) if not each.is_in_use), None)
    return last if last and last.recording.in_progress else None
