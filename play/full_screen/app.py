"""The full-screen program: the lobby, and the tables that it opens."""

import asyncio
import contextlib
import os
import signal
import sys
import warnings
from typing import Any, ClassVar

from textual import on, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme
from textual.widgets import LoadingIndicator, Static

from cardpit.core.registry import entry_of
from cardpit.play.full_screen import background
from cardpit.play.full_screen.lobby import Lobby
from cardpit.play.full_screen.sheet import BAD, FELT, PLAIN
from cardpit.play.full_screen.table import TableScreen
from cardpit.play.sessions.session import Session
from cardpit.play.sessions.session_options import SessionOptions
from cardpit.play.sessions.start import farewell, open_session
from cardpit.play.translation import tr, use_language
from cardpit.support.errors import InputError, printable

_THEME = Theme(
    "cardpit",
    primary="#d9a520",
    accent="#ffd75f",
    foreground=PLAIN,
    background=FELT,
    surface="#093823",
    panel="#07291a",
)
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


class Waiting(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "app.quit")]

    def compose(self) -> ComposeResult:
        yield LoadingIndicator()
        yield Static(tr("Setting the table. The very first time, the rules take a while to compile."))


class TableApp(App[None]):
    CSS_PATH = "table.tcss"
    TITLE = "cardpit"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "leave", priority=True)]

    def __init__(self, session_options: SessionOptions, language: str = "english", pause: float = 0) -> None:
        super().__init__()
        self._session_options, self._language, self._pause = session_options, language, pause
        self.last: tuple[Session[Any], SessionOptions] | None = None
        self.error: InputError | None = None  # of a table that the command line named
        use_language(language)

    def on_mount(self) -> None:
        self.register_theme(_THEME)
        self.theme = _THEME.name
        for name in () if self.is_headless else _ENDING_SIGNALS:
            with contextlib.suppress(AttributeError, NotImplementedError):  # Windows has neither
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self.exit)
        if self._session_options.game or self._session_options.earlier:
            self._sit_down(self._session_options, None)
        else:
            self.push_screen(Lobby(self._session_options, self._language))

    @on(Lobby.Chosen)
    def _chosen(self, message: Lobby.Chosen) -> None:
        if isinstance(lobby := self.screen, Lobby):
            self._sit_down(message.session_options, lobby)

    @work(exclusive=True)
    async def _sit_down(self, session_options: SessionOptions, lobby: Lobby | None) -> None:
        await self.push_screen(Waiting())
        try:
            session = await background.run_in_background(lambda: _dealt(open_session(session_options)))
        except InputError as error:
            session, self.error = None, error
        await self.pop_screen()
        if session:
            self.last = session, session_options
            screen = entry_of(session.recording.game).part("full_screen")
            await self.push_screen_wait(screen(session, session_options, self._pause))
        if lobby is None:
            self.exit()
        else:
            lobby.tell(*((farewell(session)[0], PLAIN) if session else (str(self.error), BAD)))
            self.error = None

    def action_leave(self) -> None:
        """Pressed again at the question, it leaves."""
        if isinstance(table := self.screen, TableScreen):
            table.leave(for_good=True)
        else:
            self.exit()


def _dealt(session: Session[Any]) -> Session[Any]:
    if not session.moments:
        session.deal()
    return session


def play_on_screen(session_options: SessionOptions, language: str, pause: float) -> None:
    app = TableApp(session_options, language, pause)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: app.notify(
                printable(message), severity="warning", markup=False
            )
            app.run()
    finally:
        if app.last:
            app.last[0].recording.save(app.last[1].record)
    if app.error:
        raise app.error
    for line in farewell(app.last[0]) if app.last else ():
        print(line)
    if background.unfinished:  # Python could crash if it shut down under a compiled call
        sys.stdout.flush()
        os._exit(app.return_code or 0)
    sys.exit(app.return_code)
