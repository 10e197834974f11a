"""A screen that asks a person: its prompt, its two rows of buttons, and its keys."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from textual import events
from textual.screen import Screen

from cardpit.play.full_screen.background import run_in_background
from cardpit.play.full_screen.dialogs import key_of
from cardpit.play.full_screen.sheet import PLAIN, QUIET, Offer, Painted, Sheet
from cardpit.play.translation import tr
from cardpit.support.compiled.notice import is_compiling

Result = TypeVar("Result")

_SLOW_SECONDS = 0.4  # after which a wait is explained
_LOOK_SECONDS = 0.05


class AskingScreen(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, pause: float) -> None:
        super().__init__()
        self.pause = pause
        self.offers: Sequence[Offer] = ()  # while a person is asked
        self.prompt, self.prompt_style = "", PLAIN
        self._answers: asyncio.Queue[tuple[str, Any]] = asyncio.Queue()

    def _menu(self) -> list[Offer]:
        """The buttons that are always there."""
        raise NotImplementedError

    def _controls(self) -> list[Offer]:
        """The buttons for when nobody is asked."""
        return []

    def _take(self, value: Hashable) -> None:
        """Act on a button of the menu or the controls."""
        raise NotImplementedError

    def redraw(self) -> None:
        for each in self.query(Painted):
            each.refresh()

    async def busy(self, job: Callable[[], Result]) -> Result:
        def explain() -> None:
            self.tell(
                tr("Compiling the rules for this machine…") if is_compiling() else tr("Thinking…"), QUIET
            )

        earlier, timer = (
            (self.prompt, self.prompt_style),
            self.set_interval(_SLOW_SECONDS + self.pause, explain),
        )
        try:
            return await run_in_background(job)
        finally:
            timer.stop()
            self.tell(*earlier)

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

    def paint_buttons(self, sheet: Sheet) -> None:
        sheet.buttons(0, self.offers or self._controls())
        sheet.buttons(1, self._menu(), quiet=True)

    def on_key(self, event: events.Key) -> None:
        standing = {offer.key: offer.value for offer in self._menu() + self._controls()}
        if (key := key_of(event)) in standing:
            event.stop()  # or the screen that comes next would get the key too
            self._take(standing[key])
        else:
            self._answers.put_nowait(("key", key))

    def on_painted_clicked(self, message: Painted.Clicked) -> None:
        if message.value in [offer.value for offer in self._menu() + self._controls()]:
            self._take(message.value)
        else:
            self._answers.put_nowait(("click", message.value))
