"""The lobby, in which a session's game, rules and seats are chosen."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Button, Input, Label, Select

from cardpit import configs
from cardpit.core.cards import parse_card
from cardpit.core.registry import GAMES, entry_of, setup_class
from cardpit.core.rules import Rules
from cardpit.play.card_styles import DECKS
from cardpit.play.full_screen import card_drawing
from cardpit.play.full_screen.house_rules import HouseRules
from cardpit.play.full_screen.lobby_choices import EMPTY, LobbyChoices
from cardpit.play.full_screen.sheet import BAD, GOLD, QUIET, Painted, Sheet
from cardpit.play.full_screen.table import saved_game
from cardpit.play.sessions.session_options import HUMAN, Seat, SessionOptions
from cardpit.play.translation import LANGUAGES, tr, use_language
from cardpit.support.errors import InputError
from cardpit.support.files import user_path

OWN, NO_COACH = "own", "none"
_SEATS = 4


@dataclass
class _Table:
    """What is chosen for one game."""

    preset: str
    seats: list[str]
    texts: list[str] = field(default_factory=lambda: [""] * _SEATS)  # a person's name, or an agent's path
    rules: Rules | None = None  # if they are not the preset's


def _offers(game: str) -> LobbyChoices:
    return entry_of(game).part("lobby")  # type: ignore[no-any-return]


def _seat_choices(game: str, seat: int) -> dict[str, str]:
    person = {HUMAN: tr("Person")} if _offers(game).seats_people or not seat else {}
    others = _offers(game).bots() | {OWN: tr("Your agent's file or run")}
    return person | others | ({EMPTY: tr("Empty")} if seat else {})


class Lobby(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move_focus(-1)", priority=True),
        Binding("down", "move_focus(1)", priority=True),
        Binding("escape", "app.quit"),
    ]
    AUTO_FOCUS = "#play"

    class Chosen(Message):
        def __init__(self, session_options: SessionOptions) -> None:
            super().__init__()
            self.session_options = session_options

    def __init__(self, session_options: SessionOptions, language: str) -> None:
        super().__init__()
        self._choices = {
            "game": "macao",
            "language": language,
            "card_style": session_options.card_style,
            "standard": "chart",
            "system": session_options.system,
        }
        games = sorted((game for game, entry in GAMES.items() if entry.lobby), reverse=True)
        self._tables = {game: _Table(_offers(game).preset, list(_offers(game).seats)) for game in games}
        self._file, self._notice = "", ("", QUIET)

    @property
    def _table(self) -> _Table:
        return self._tables[self._choices["game"]]

    def compose(self) -> ComposeResult:
        game, table = self._choices["game"], self._table
        with VerticalGroup(id="lobby"):
            yield Painted(self._paint_banner, "banner")
            with self._field(tr("Game")):
                yield self._select("game", {each: _offers(each).title() for each in self._tables})
            with self._field(tr("Rules")):
                yield self._select("preset", {name: name for name in configs.bundled(game)}, table.preset)
                yield Button(
                    tr("House rules: changed") if table.rules else tr("House rules…"),
                    id="house",
                    compact=True,
                )
            for seat, kind in enumerate(table.seats):
                beside = tr("Beside you") if seat else tr("Player")
                with self._field(
                    tr("Seat {number}", number=seat + 1) if _offers(game).seats_people else beside
                ):
                    yield self._select(f"seat-{seat}", _seat_choices(game, seat), kind)
                    if kind == OWN or (kind == HUMAN and _offers(game).seats_people):
                        hint = tr("path") if kind == OWN else tr("name")
                        yield Input(table.texts[seat], hint, id=f"text-{seat}", compact=True)
            if _offers(game).has_coach:
                with self._field(tr("Coach")):
                    standards = {
                        "chart": tr("The printed chart"),
                        "count": tr("The chart with indices"),
                        "perfect": tr("Perfect memory"),
                    }
                    yield self._select("standard", standards | {NO_COACH: tr("No coach")})
                    yield self._select(
                        "system", {name: tr("Count: {name}", name=name) for name in configs.bundled("counts")}
                    )
            with self._field(tr("Cards"), "spaced"):
                yield self._select("card_style", {"french": tr("French suits"), "german": tr("German suits")})
                yield self._select("language", LANGUAGES)
            with self._field(tr("Recording")):
                yield Input(self._file, tr("a file to record to, take up or replay"), id="file", compact=True)
            with HorizontalGroup(classes="buttons"):
                yield Button(tr("Play"), id="play", variant="primary", compact=True)
                yield Button(tr("Take up"), id="resume", compact=True)
                yield Button(tr("Replay"), id="replay", compact=True)
                yield Button(tr("Quit"), id="quit", compact=True)
            yield Painted(self._paint_notice, "notice")

    def _field(self, label: str, more: str = "") -> HorizontalGroup:
        return HorizontalGroup(Label(label), classes=f"field {more}")

    def _select(self, name: str, choices: dict[str, str], value: str | None = None) -> Select[str]:
        options = [(label, each) for each, label in choices.items()]
        return Select(options, value=value or self._choices[name], allow_blank=False, id=name, compact=True)

    def _paint_banner(self, sheet: Sheet) -> None:
        cards = [parse_card(name) for name in _offers(self._choices["game"]).emblem.split()]
        sheet.put(2, sheet.height // 2 - 1, "c a r d p i t", GOLD)
        sheet.put(2, sheet.height // 2, tr("Arrows move, Enter opens."), QUIET)
        card_drawing.draw_fan(
            sheet,
            DECKS[self._choices["card_style"]],
            card_drawing.laid(cards),
            sheet.width - 16,
            0,
            27,
            card_drawing.LARGE,
        )

    def _paint_notice(self, sheet: Sheet) -> None:
        saved = tr("Take up goes on with the game that you saved.") * saved_game().is_file()
        sheet.paragraph(0, *(self._notice if self._notice[0] else (saved, QUIET)))

    def tell(self, text: str, style: str = QUIET) -> None:
        self._notice = text, style
        self.query_one("#notice").refresh()

    def action_move_focus(self, step: int) -> None:
        if any(each.expanded for each in self.query(Select)):
            raise SkipAction  # the open list takes the arrows
        (self.focus_next if step > 0 else self.focus_previous)()

    @on(Select.Changed)
    async def _choose(self, event: Select.Changed) -> None:
        name, value, table = event.select.id or "", str(event.value), self._table
        is_seat = name.startswith("seat")
        if value == (table.seats[int(name[-1])] if is_seat else self._choices.get(name, table.preset)):
            return  # a new list announces its first value
        if is_seat:
            table.seats[int(name[-1])], table.texts[int(name[-1])] = value, ""
        elif name == "preset":
            table.preset, table.rules = value, None
        else:
            self._choices[name] = value
        use_language(self._choices["language"])
        await self._show_again(name)

    async def _show_again(self, focus: str) -> None:
        self._notice = "", QUIET
        await self.recompose()
        self.query_one(f"#{focus}").focus()

    @on(Input.Changed)
    def _type(self, event: Input.Changed) -> None:
        if event.input.id == "file":
            self._file = event.value.strip()
        else:
            self._table.texts[int(str(event.input.id)[-1])] = event.value.strip()

    @on(Input.Submitted)
    def _next_field(self) -> None:
        self.focus_next()

    @on(Button.Pressed, "#house")
    def _house_rules(self) -> None:
        preset = setup_class(self._choices["game"]).rules_class.load(self._table.preset)

        async def take(rules: Rules | None) -> None:
            if rules:
                self._table.rules = None if rules == preset else rules
                await self._show_again("house")

        self.app.push_screen(HouseRules(self._table.rules or preset), take)

    @on(Button.Pressed, "#quit")
    def _quit(self) -> None:
        self.app.exit()

    @on(Button.Pressed, "#play, #resume, #replay")
    def _start(self, event: Button.Pressed) -> None:
        try:
            self.post_message(self.Chosen(self._session_options(str(event.button.id))))
        except InputError as error:
            self.tell(str(error), BAD)

    def _session_options(self, wanted: str) -> SessionOptions:
        table, choices, path = self._table, self._choices, user_path(self._file) if self._file else None
        standard = None if choices["standard"] == NO_COACH else choices["standard"]
        session_options = SessionOptions(
            standard=standard, system=choices["system"], card_style=choices["card_style"]
        )
        if wanted != "play":
            if not (path or saved_game().is_file()):
                raise InputError(tr("Name a recording first."))
            path = path or saved_game()
            return replace(
                session_options,
                earlier=path,
                record=None if wanted == "replay" else path,
                replays=wanted == "replay",
            )
        if any(kind == OWN and not text for kind, text in zip(table.seats, table.texts, strict=True)):
            raise InputError(tr("Give the path of your agent's file or run."))
        bot_name = _offers(choices["game"]).bot_name
        seats = tuple(
            Seat(text, Path(text).name)
            if kind == OWN
            else Seat(kind, text if kind == HUMAN else bot_name(kind, table.rules or table.preset))
            for kind, text in zip(table.seats, table.texts, strict=True)
            if kind != EMPTY
        )
        options: dict[str, Any] = {"rules": table.preset} | dict(table.rules or {})
        return replace(session_options, game=choices["game"], options=options, seats=seats, record=path)
