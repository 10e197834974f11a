"""A batch of blackjack tables."""

from typing import Any

import numpy as np

from cardpit.core.blackjack import steps
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.blackjack.table import TABLE
from cardpit.core.blackjack.view import view_table
from cardpit.envs.batch import Batch, Step
from cardpit.envs.blackjack.text import table_text
from cardpit.support.records import IntArray, Masks, Observations


class BlackjackBatch(Batch):
    table_dtype = TABLE
    setup: BlackjackSetup

    def reset(self, which: IntArray, cards: IntArray | None = None) -> None:
        if cards is not None:
            steps.open_shoes(self.tables, which, cards)
        steps.reset_many(self.tables, which)

    def step(self, actions: IntArray) -> Step:
        rows, masks = self.setup.empty_observations(self.size)
        step = Step(rows, masks, np.empty(self.size), *np.empty((3, self.size), np.bool_))
        arrays: tuple[Any, ...] = (actions, *step)
        self.threads.run(
            lambda part: steps.step_many(
                self.tables[part], self.setup.bet_sizes, *(array[part] for array in arrays)
            )
        )
        return step

    def observe(self) -> tuple[Observations, Masks]:
        rows, masks = self.setup.empty_observations(self.size)
        self.threads.run(
            lambda part: steps.observe_many(self.tables[part], self.setup.bet_sizes, rows[part], masks[part])
        )
        return rows, masks

    def text(self, index: int) -> str:
        return table_text(view_table(self.tables, index))
