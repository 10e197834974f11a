"""`CasinoBetting-v0`: a step is a bet and the round that a bot then plays, and an episode is one shoe."""

import numpy as np

from cardpit.core.blackjack.betting import BettingSetup, write_cards_shown, write_shoe
from cardpit.core.blackjack.dealing import open_shoe, reshuffle_is_due
from cardpit.core.engine.steps import NO_CARDS
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.engine.turns import Player, new_seatings, play_turns
from cardpit.envs.gym.learner_batch import LearnerBatch, Step
from cardpit.support.compiled.jit import entry_point
from cardpit.support.records import BoolArray, FloatArray, IntArray, Masks, Observations, Tables


class BettingBatch(LearnerBatch):
    setup: BettingSetup

    def __init__(self, setup: BettingSetup, size: int, player: Player, threads: int = 1) -> None:
        super().__init__(setup, size, threads)
        self._player, self._seatings = player, new_seatings(self.size, [0])
        self._stakes = setup.bet_sizes / setup.rules.min_bet
        self._over: BoolArray = np.zeros(self.size, np.bool_)

    def reset(self, which: IntArray, cards: IntArray | None = None) -> None:
        _open_shoes(self.tables, which, NO_CARDS if cards is None else cards)
        self._over[which] = False

    def step(self, actions: IntArray) -> Step:
        rounds, stakes = TableBatch(self.setup.rounds, self.tables), self._stakes[actions]
        rewards, ended = np.zeros(self.size), np.zeros(self.size, np.bool_)

        def play(part: slice) -> None:
            which = self.every_table[part][~self._over[part]]
            rounds.deal(which)
            play_turns(rounds, which, self._seatings, [self._player])
            _pay(self.tables, which, stakes, rewards, ended)

        self.threads.run(play)
        self.reset(np.flatnonzero(self._over))
        self._over = ended.copy()
        return Step(*self.observe(), rewards, ended, *np.zeros((2, self.size), np.bool_))

    def observe(self) -> tuple[Observations, Masks]:
        rows, masks = self.empty_observations()
        _observe(self.tables, self.setup.shows_cards_only, rows)
        masks[:] = 1
        return rows, masks

    def learner(self, index: int) -> int:
        return 0


@entry_point
def _open_shoes(tables: Tables, which: IntArray, cards: IntArray) -> None:
    for index in which:
        open_shoe(tables[index], cards)
        tables[index].hands = 0


@entry_point
def _pay(tables: Tables, which: IntArray, stakes: FloatArray, rewards: FloatArray, ended: BoolArray) -> None:
    for index in which:
        table = tables[index]
        rewards[index], ended[index] = (
            stakes[index] * table.winnings / table.chip_parts,
            reshuffle_is_due(table),
        )


@entry_point
def _observe(tables: Tables, cards_only: bool, rows: Observations) -> None:
    for index in range(len(tables)):
        if cards_only:
            write_cards_shown(tables[index], 0, rows[index])
        else:
            write_shoe(tables[index], 0, rows[index])
