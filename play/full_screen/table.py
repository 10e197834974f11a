"""What the two games' screens share: the loop over a session, watching and stepping back, and leaving."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Generic

from rich.text import Text
from textual import work

from cardpit.play.card_styles import DECKS
from cardpit.play.full_screen.asking import AskingScreen
from cardpit.play.full_screen.dialogs import Page, Question
from cardpit.play.full_screen.sheet import GOLD, PLAIN, QUIET, Offer
from cardpit.play.sessions.choices import Choice
from cardpit.play.sessions.session import Moment, Session
from cardpit.play.sessions.session_options import SessionOptions
from cardpit.play.sessions.start import warning_for
from cardpit.play.translation import tr
from cardpit.support.errors import InputError

_FASTEST_WATCH, _BAR_WIDTH = 0.02, 6


class TableScreen(AskingScreen, Generic[Moment]):
    """It draws `moment`, which never changes, so the session can work in another thread meanwhile."""

    def __init__(self, session: Session[Moment], session_options: SessionOptions, pause: float) -> None:
        super().__init__(pause)
        self.session, self.session_options = session, session_options
        self.deck = DECKS[session_options.card_style]
        self.history, self.cursor = list(session.moments), len(session.moments) - 1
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
            else:
                moment, _ = await asyncio.gather(self.busy(session.advance), asyncio.sleep(self.pause))
                await self.in_front()
                self.show(moment)

    async def make(self, action: int) -> None:
        self.tell("")
        self.show(await self.busy(lambda: self.session.apply(Choice(action))))

    def show(self, moment: Moment) -> None:
        self.history.append(moment)
        self.cursor = len(self.history) - 1
        self.tell("")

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
                await self.busy(session.save)
                self.tell(tr("That is the end."), GOLD)
                return
            self.history.append(await self.busy(session.advance))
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
            Offer("escape", tr("Lobby"), "leave", "Esc"),
        ]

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
        """To the lobby, or out of the program. It asks only if the game could not be saved."""
        self.session.save()
        if (file := self.session.file) and file.problem:
            text = tr("The game is not being saved. {reason}", reason=file.problem)
            offers = [Offer("n", tr("Stay"), None), Offer("y", tr("Leave"), True)]
            if not await self.app.push_screen_wait(Question(text, offers)):
                return
        if for_good:
            self.app.exit()
        else:
            self.dismiss()
