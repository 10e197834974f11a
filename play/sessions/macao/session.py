"""A session of Macao: people and bots round one table, game after game, with a score."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardpit.core.cards import SUITS
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.macao.table import DRAW
from cardpit.core.macao.view import MacaoView, view_table
from cardpit.envs.macao_v0 import MacaoEnv
from cardpit.play.card_styles import Deck
from cardpit.play.sessions.choices import Choice, Chooser
from cardpit.play.sessions.macao.narration import Story
from cardpit.play.sessions.recording import Recording
from cardpit.play.sessions.session import Session
from cardpit.play.translation import tr
from cardpit.support.records import Masks


@dataclass(eq=False)
class Player:
    name: str
    chooser: Chooser | None  # None for a person
    wins: int = 0


@dataclass(frozen=True)
class MacaoMoment:
    game: int  # from 1
    seated: tuple[Player, ...]
    wins: tuple[int, ...]  # by seat
    views: tuple[MacaoView, ...]
    before: MacaoView | None = None  # the mover's, unless the cards have just been dealt
    choice: Choice | None = None

    def story(self, deck: Deck) -> Story:
        return Story(deck, tuple(player.name for player in self.seated))

    def lines(self, deck: Deck) -> list[str]:
        if self.before is None or self.choice is None:
            return [self.story(deck).opening(self.game, self.views[0])]
        return self.story(deck).narrate(self.before, self.choice.action, self.views[self.before.seat])


class MacaoSession(Session[MacaoMoment]):
    def __init__(self, env: MacaoEnv, players: Sequence[Player], recording: Recording) -> None:
        super().__init__(recording)
        self.env, self.players, self.finished = env, tuple(players), 0
        self.people = [player for player in players if player.chooser is None]
        self._seated = self.players

    @property
    def needs_deal(self) -> bool:
        return not self.moments or self.moments[-1].views[0].turn is None

    @property
    def is_watched(self) -> bool:
        return not self.people

    @property
    def view(self) -> MacaoView:
        """The mover's."""
        views = self.moments[-1].views
        return views[views[0].turn or 0]

    @property
    def mover(self) -> Player:
        return self._seated[self.view.seat]

    def deal(self) -> MacaoMoment:
        """Who starts moves on with each game."""
        first = self.finished % len(self.players)
        self._seated = self.players[first:] + self.players[:first]
        self.env.reset(seed=None if self.finished else self.recording.seed)
        for player in self.players:
            if player.chooser:
                player.chooser.begin()
        self.moments = [self._moment(self.finished + 1)]
        return self.moments[-1]

    def seen(self) -> tuple[Any, Masks]:
        observed = self.env.observe(self.env.agent_selection)
        return observed["observation"], observed["action_mask"]

    def _apply(self, choice: Choice) -> MacaoMoment:
        env, before = self.env, self.view
        if not self.seen()[1][choice.action]:  # a user's policy may choose an illegal one
            choice = Choice(env.batch.fallback(0), choice.probabilities)
        env.step(choice.action)
        self.recording.note(choice)
        while env.agents and any(env.last(observe=False)[2:4]):
            env.step(None)
        places = view_table(env.batch.tables, 0, before.seat).places
        for player, earlier, place in zip(self._seated, before.places, places, strict=True):
            player.wins += place == 1 and not earlier
        self.moments.append(self._moment(self.finished + 1, before, choice))
        self.finished += self.needs_deal
        return self.moments[-1]

    @property
    def is_forced(self) -> bool:
        """Whether a person's turn can end unasked. With others watching, that would tell them something."""
        return (
            len(self.people) == 1
            and self.view.phase in ("follow", "save")
            and not self.seen()[1][:DRAW].any()
        )

    def score(self) -> list[str]:
        wins = ", ".join(f"{player.name}: {player.wins}" for player in self.players)
        return [
            tr("after {count} game. {wins}.|after {count} games. {wins}.", count=self.finished, wins=wins)
        ]

    def _own_chooser(self) -> Chooser | None:
        return self.mover.chooser

    def _moment(
        self, game: int, before: MacaoView | None = None, choice: Choice | None = None
    ) -> MacaoMoment:
        views = tuple(view_table(self.env.batch.tables, 0, seat) for seat in range(len(self._seated)))
        return MacaoMoment(
            game, self._seated, tuple(player.wins for player in self._seated), views, before, choice
        )


def in_one_turn(batch: TableBatch, cards: Sequence[int]) -> tuple[int, ...] | None:
    """An order in which the mover may play all these cards at once: the given one, if it can be."""

    def goes(order: Sequence[int]) -> bool:
        trial = TableBatch(batch.setup.without_history(), batch.tables.copy())
        for place, card in enumerate(order):
            if (place and view_table(trial.tables, 0, 0).phase != "follow") or trial.move(
                trial.every_table, np.array([card])
            )[0]:
                return False
        return True

    return next(filter(goes, itertools.permutations(cards)), None) if len(cards) <= SUITS else None
