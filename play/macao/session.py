"""An evening of Macao: people and bots round one table, game after game, with a score."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from cardpit.core.macao.table import DRAW
from cardpit.core.macao.view import MacaoView, view_table
from cardpit.envs.macao_v0 import MacaoEnv
from cardpit.play.macao.screen import MacaoScreen
from cardpit.play.macao.seat import MacaoSeat
from cardpit.play.recording import Recorder
from cardpit.play.terminal import PlayerLeft, Terminal, counted
from cardpit.support.errors import printable
from cardpit.support.records import Masks

_AGAIN = {"1": True, "y": True, "yes": True, "0": False, "n": False, "no": False}


@dataclass(eq=False)
class Player:
    name: str
    act: Callable[[Any, Masks], int] | None  # None for a person
    begin: Callable[[], None] = lambda: None  # called before each game
    wins: int = 0
    unread: list[str] = field(default_factory=list)  # moves since this person last had the screen


def distinct_names(names: Sequence[str]) -> list[str]:
    """Names that several players share get a number each."""
    return [
        printable(name) + (f" {names[: seat + 1].count(name)}" if names.count(name) > 1 else "")
        for seat, name in enumerate(names)
    ]


class MacaoSession:
    def __init__(
        self, env: MacaoEnv, players: Sequence[Player], terminal: Terminal, recorder: Recorder
    ) -> None:
        self._env, self._players, self._terminal, self._recorder = env, list(players), terminal, recorder
        self._people = [player for player in players if player.act is None]
        self._screen = MacaoScreen(terminal, [])
        self._seat = MacaoSeat(env.setup, self._screen, self._show_score)
        self._at_keyboard: Player | None = None
        self._finished = 0

    def play(self, goes_on: Callable[[int], bool] | None = None) -> None:
        """`goes_on` is told how many games are finished. Without it, the people are asked."""
        try:
            for number in itertools.count():
                self._play_game(number)
                self._recorder.save()
                if goes_on and not goes_on(self._finished):
                    break
                self._show_score()
                if not goes_on and not self._terminal.choose(
                    "Another game? 1 yes, 0 no", _AGAIN, "Type 1 or 0."
                ):
                    break
        except (PlayerLeft, KeyboardInterrupt):
            pass
        finally:
            self._recorder.save()
        self._show_score("\nFinal score")

    def _play_game(self, number: int) -> None:
        env, first = self._env, number % len(self._players)
        seated = self._players[first:] + self._players[:first]
        self._screen.names = [player.name for player in seated]
        env.reset(seed=None if number else self._recorder.recording.seed)
        for player in seated:
            player.begin()
        view = view_table(env.pit.tables, 0, 0)
        war = f", which opens a war of {view.war}" if view.war else ""
        self._terminal.say()
        self._tell(
            [
                f"Game {number + 1}. {self._screen.art.name(view.top)} is turned up{war}. "
                f"{seated[0].name} starts."
            ]
        )
        for agent in env.agent_iter():
            observed, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            seat = env.possible_agents.index(agent)
            before = view_table(env.pit.tables, 0, seat)
            action = self._choose(seated[seat], before, observed["observation"], observed["action_mask"])
            env.step(action)
            self._recorder.note(action)
            view = view_table(env.pit.tables, 0, seat)
            self._report(seated[seat], before, action, view)
        self._finished += 1
        if view.truncated:
            self._tell(["The game stops at the step limit."])

    def _choose(self, player: Player, view: MacaoView, observation: Any, mask: Masks) -> int:
        if player.act:
            action = player.act(observation, mask)  # a user's policy may choose an illegal one
            return action if mask[action] else self._env.pit.fallback(0)
        if len(self._people) == 1 and view.phase in ("follow", "save") and not mask[:DRAW].any():
            return DRAW  # with others watching, skipping this step would tell them something
        if len(self._people) > 1 and self._at_keyboard is not player:
            self._terminal.read(f"{player.name}, press Enter when only you can see the screen")
            self._terminal.clear()
            for line in player.unread:
                self._terminal.say(line)
            self._at_keyboard = player
        player.unread.clear()
        return self._seat.choose(view, observation, mask)

    def _report(self, player: Player, before: MacaoView, action: int, after: MacaoView) -> None:
        if self._at_keyboard is player and after.turn != after.seat:
            self._terminal.clear()
            self._at_keyboard = None
        lines = self._screen.narrate(before, action, after)
        if place := after.places[after.seat]:
            player.wins += place == 1
            lines.append(
                f"{player.name} wins!" if place == 1 else f"{player.name} goes out in place {place}."
            )
        if lines and player.act:
            self._terminal.pause()
        self._tell(lines)
        if self._people == [player] and (drawn := sorted(set(after.hand) - set(before.hand))):
            self._terminal.say(f"New in your hand: {' '.join(map(self._screen.art.name, drawn))}", "cyan")

    def _tell(self, lines: Sequence[str]) -> None:
        for line in lines:
            self._terminal.say(line, "bold" if line.endswith(("!", '!"')) else "")
        for person in self._people:
            person.unread += lines

    def _show_score(self, title: str = "Score") -> None:
        wins = ", ".join(f"{player.name}: {player.wins}" for player in self._players)
        self._terminal.say(f"{title} after {counted(self._finished, 'game')}. {wins}.", "bold")
