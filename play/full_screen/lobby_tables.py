"""What is chosen in the lobby for one game: its rules and its seats."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from cardpit import configs
from cardpit.core.registry import entry_of, setup_class
from cardpit.core.rules import Rules
from cardpit.play.full_screen.lobby_choices import EMPTY, LobbyChoices
from cardpit.play.sessions.preferences import LastTable
from cardpit.play.sessions.session_options import HUMAN, Seat, SessionOptions
from cardpit.play.translation import tr
from cardpit.support.errors import InputError

OWN = "own"
_SEATS = 4


class LobbyTable:
    def __init__(self, game: str, last: LastTable | None) -> None:
        self.game, self.rules_class = game, setup_class(game).rules_class
        self.offers: LobbyChoices = entry_of(game).part("lobby")
        self.preset, self.rule_file = self.offers.preset, ""  # the file counts if the preset is OWN
        self.changes: dict[str, Any] = {}
        self.seats, self.texts = list(self.offers.seats), [""] * _SEATS  # a person's name, or an agent's path
        if last:
            self._recall(last)

    def _recall(self, last: LastTable) -> None:
        rules, self.changes = last.rules or str(self.rules_class.default_preset), dict(last.changes)
        self.preset, self.rule_file = (rules, "") if rules in configs.bundled(self.game) else (OWN, rules)
        for seat, (source, name) in enumerate(
            (*last.seats, *[(EMPTY, "")] * _SEATS)[: _SEATS * bool(last.seats)]
        ):
            is_listed = source in self.seat_choices(seat)
            self.seats[seat], self.texts[seat] = (source, name) if is_listed else (OWN, source)

    def seat_choices(self, seat: int) -> dict[str, str]:
        person = {HUMAN: tr("Person")} if self.offers.seats_people or not seat else {}
        others = self.offers.bots() | {OWN: tr("Your agent's file or run")}
        return person | others | ({EMPTY: tr("Empty")} if seat else {})

    @property
    def source(self) -> str:
        """The preset or the rule file."""
        if self.preset == OWN and not self.rule_file:
            raise InputError(tr("Give the path of your rule file."))
        return self.rule_file if self.preset == OWN else self.preset

    def rules(self) -> Rules:
        known = {name: value for name, value in self.changes.items() if name in self.rules_class.model_fields}
        return self.rules_class.load(self.source, **known)

    def change_to(self, rules: Rules) -> None:
        self.changes = rules.changes_from(dict(self.rules_class.load(self.source)))

    def session_options(self, base: SessionOptions) -> SessionOptions:
        if any(kind == OWN and not text for kind, text in zip(self.seats, self.texts, strict=True)):
            raise InputError(tr("Give the path of your agent's file or run."))
        seats = tuple(
            Seat(text, Path(text).name) if kind == OWN else Seat(kind, text)
            for kind, text in zip(self.seats, self.texts, strict=True)
            if kind != EMPTY
        )
        options = {"rules": self.source} | self.changes
        return replace(base, game=self.game, options=options, seats=seats, remembers=True)
