"""What the two games' screens share: the loop over a session, watching and stepping back, and leaving."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from rich.text import Text
from textual import events, work
from textual.screen import Screen

from cardpit.play.card_styles import DECKS
from cardpit.play.full_screen.background import run_in_background
from cardpit.play.full_screen.dialogs import Page, Question, key_of
from cardpit.play.full_screen.sheet import GOLD, PLAIN, QUIET, Offer, Painted, Sheet
from cardpit.play.sessions.choices import Choice
from cardpit.play.sessions.session import Moment, Session
from cardpit.play.sessions.session_options import SessionOptions
from cardpit.play.sessions.start import warning_for
from cardpit.play.translation import tr
from cardpit.support.errors import InputError
from cardpit.support.files import data_folder, make_folder

Result = TypeVar("Result")

_SLOW_SECONDS = 0.4  # after which a wait is explained
_LOOK_SECONDS = 0.05
_FASTEST_WATCH, _BAR_WIDTH = 0.02, 6


class TableScreen(Screen[None], Generic[Moment]):
    """It draws `moment`, which never changes, so the session can work in another thread meanwhile."""

    AUTO_FOCUS = ""

    def __init__(self, session: Session[Moment], session_options: SessionOptions, pause: float) -> None:
        super().__init__()
        self.session, self.session_options, self.pause, self.deck = (
            session,
            session_options,
            pause,
            DECKS[session_options.card_style],
        )
        self.history, self.cursor = list(session.moments), len(session.moments) - 1
        self.offers: Sequence[Offer] = ()  # while a person is asked
        self.prompt, self.prompt_style = "", PLAIN
        self._answers: asyncio.Queue[tuple[str, Any]] = asyncio.Queue()
        self._playing, self._steps = True, 0  # of a watch

    @property
    def moment(self) -> Moment:
        return self.history[self.cursor]

    # What a game adds.

    async def persons_turn(self) -> None:
        """Ask for the next deal or a person's move, and make it."""
        raise NotImplementedError

    def rules_text(self) -> list[str]:
        raise NotImplementedError

    def help_text(self) -> list[str]:
        raise NotImplementedError

    def is_mid_game(self) -> bool:
        return not self.session.needs_deal

    def redraw(self) -> None:
        for each in self.query(Painted):
            each.refresh()

    # Playing.

    def on_mount(self) -> None:
        self.redraw()
        self._run()

    @work(group="table")
    async def _run(self) -> None:
        try:
            if not self.session.script and (warning := warning_for(self.session)):
                await self.app.push_screen_wait(Page(tr("Before you start"), [warning]))
            await (self._watch() if self.session.is_watched else self._play())
        except InputError as error:
            await self.app.push_screen_wait(Page(tr("The game cannot go on"), [str(error)]))
            self.dismiss()

    async def _play(self) -> None:
        session = self.session
        while True:
            if session.needs_deal or not session.chooser:
                await self.persons_turn()
                await self.busy(lambda: session.recording.autosave(self.session_options.record))
            else:
                moment, _ = await asyncio.gather(self.busy(session.advance), asyncio.sleep(self.pause))
                await self.in_front()
                self.show(moment)

    async def busy(self, job: Callable[[], Result]) -> Result:
        def explain() -> None:
            self.tell(tr("Thinking…"), QUIET)

        earlier, timer = (self.prompt, self.prompt_style), self.set_timer(_SLOW_SECONDS + self.pause, explain)
        try:
            return await run_in_background(job)
        finally:
            timer.stop()
            self.tell(*earlier)

    async def make(self, action: int) -> None:
        self.show(await self.busy(lambda: self.session.apply(Choice(action))))

    def show(self, moment: Moment) -> None:
        self.history.append(moment)
        self.cursor = len(self.history) - 1
        self.tell("")

    def tell(self, prompt: str, style: str = PLAIN) -> None:
        self.prompt, self.prompt_style = prompt, style
        self.redraw()

    def forget_keys(self) -> None:
        """Those pressed before the person saw the question must not answer it."""
        self._answers = asyncio.Queue()

    async def ask(self, offers: Sequence[Offer], clicks: Sequence[Hashable] = ()) -> Any:
        """The value of the offer whose key is pressed or button clicked, or one of `clicks`."""
        self.offers, keys = offers, {offer.key: offer.value for offer in offers}
        self.redraw()
        while True:
            kind, given = await self._answers.get()
            if given in (keys if kind == "key" else [*keys.values(), *clicks]):
                self.offers = ()
                return keys[given] if kind == "key" else given

    async def in_front(self) -> None:
        while not self.is_active:
            await asyncio.sleep(_LOOK_SECONDS)

    # Watching.

    async def _watch(self) -> None:
        while True:
            deadline = asyncio.get_running_loop().time() + max(self.watch_pause(), _FASTEST_WATCH)
            while not self._steps and (not self._playing or asyncio.get_running_loop().time() < deadline):
                await asyncio.sleep(_FASTEST_WATCH)
            await self.in_front()
            await self._forward()

    def watch_pause(self) -> float:
        return self.pause

    def is_last_game(self) -> bool:
        return False

    async def _forward(self) -> None:
        session, start, self._steps = self.session, self.cursor, max(self._steps - 1, 0)
        if start == len(self.history) - 1:
            if session.has_ended or self.is_last_game():
                self._playing = False
                self.tell(tr("That is the end."), GOLD)
                return
            self.history.append(await self.busy(session.advance))
            if session.needs_deal:
                await self.busy(lambda: session.recording.autosave(self.session_options.record))
        self.cursor += self.cursor == start  # unless the watcher has stepped back meanwhile
        self.tell("")

    def _steer(self, control: Hashable) -> None:
        self._playing = (
            control == "pause" and not self._playing if control not in ("faster", "slower") else self._playing
        )
        if control == "forward":
            self._steps += 1
        elif control in ("back", "start"):
            self.cursor, self._steps = max(self.cursor - 1, 0) if control == "back" else 0, 0
        elif control in ("faster", "slower"):
            self.pause = self.pause / 2 if control == "faster" else max(self.pause, _FASTEST_WATCH) * 2
        self.tell("")

    def _controls(self) -> list[Offer]:
        if not self.session.is_watched:
            return []
        return [
            Offer("space", tr("Pause") if self._playing else tr("Play on"), "pause", tr("Space")),
            Offer("left", tr("Back"), "back", "←"),
            Offer("right", tr("Step"), "forward", "→"),
            Offer("home", tr("Start"), "start"),
            Offer("-", tr("Slower"), "slower"),
            Offer("+", tr("Faster"), "faster"),
        ]

    def probability_lines(self, choice: Choice | None, words: Callable[[int], str]) -> Text:
        lines = (
            [
                Text.assemble(
                    (f"{share:4.0%} ", GOLD if action == choice.action else PLAIN),
                    (f"{'█' * max(round(share * _BAR_WIDTH), 1):{_BAR_WIDTH + 1}}", QUIET),
                    words(action),
                )
                for action, share in choice.probabilities.items()
            ]
            if choice
            else []
        )
        return Text("\n").join(lines)

    # What is always there.

    def _menu(self) -> list[Offer]:
        return [
            Offer("r", tr("Rules"), "rules"),
            Offer("f1", tr("Help"), "help"),
            Offer("escape", tr("Leave"), "leave", "Esc"),
        ]

    def paint_buttons(self, sheet: Sheet) -> None:
        sheet.buttons(0, self.offers or self._controls())
        sheet.buttons(1, self._menu(), quiet=True)

    def on_key(self, event: events.Key) -> None:
        standing = {offer.key: offer.value for offer in self._menu() + self._controls()}
        if (key := key_of(event)) in standing:
            self._take(standing[key])
        else:
            self._answers.put_nowait(("key", key))

    def on_painted_clicked(self, message: Painted.Clicked) -> None:
        if message.value in [offer.value for offer in self._menu() + self._controls()]:
            self._take(message.value)
        else:
            self._answers.put_nowait(("click", message.value))

    def _take(self, value: Hashable) -> None:
        if not self.is_active:
            return
        if value == "rules":
            self.app.push_screen(Page(tr("The rules"), self.rules_text()))
        elif value == "help":
            watching = tr("Space pauses, the arrows step back and forth, and + and - set the pace.")
            self.app.push_screen(
                Page(tr("Help"), [watching] if self.session.is_watched else self.help_text())
            )
        elif value == "leave":
            self.leave()
        else:
            self._steer(value)

    @work(group="leaving", exclusive=True)
    async def leave(self, for_good: bool = False) -> None:
        """To the lobby, or out of the program."""
        path = self.session_options.record
        if not self.session.is_watched and self.is_mid_game():
            stay, leave = Offer("n", tr("Stay"), None), Offer("y", tr("Leave"), "leave")
            if path:
                question = Question(
                    tr("Leave the table? The game is recorded in {path}, to take up later.", path=path),
                    [stay, leave],
                )
            else:
                question = Question(
                    tr("Leave the table in mid-game?"),
                    [stay, Offer("s", tr("Save and leave"), "save"), leave],
                )
            if (answer := await self.app.push_screen_wait(question)) is None:
                return
            path = saved_game() if answer == "save" else path
        try:
            if path == saved_game():
                make_folder(data_folder())
            self.session.recording.autosave(path)
        except InputError as error:
            if not await self.app.push_screen_wait(
                Question(str(error), [Offer("n", tr("Stay"), None), Offer("y", tr("Leave"), True)])
            ):
                return
        if for_good:
            self.app.exit()
        else:
            self.dismiss()


def saved_game() -> Path:
    return data_folder() / "saved-game.json"
