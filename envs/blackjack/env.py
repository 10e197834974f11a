"""The blackjack environments. Keywords not named here go to `BlackjackSetup`."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from cardpit.core.blackjack import steps
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.envs.blackjack.batch import BlackjackBatch
from cardpit.envs.checks import OnIllegal
from cardpit.envs.single import Outcome, SingleEnv
from cardpit.envs.vector import BatchEnv
from cardpit.support.records import MASK_TYPE, ROW_TYPE, IntArray, Masks, Observations


class BlackjackEnv(SingleEnv):
    """One table. It goes past the batch's methods, to make a step or reset a single compiled call."""

    setup: BlackjackSetup

    def __init__(
        self, *, on_illegal: OnIllegal = "fallback", render_mode: str | None = None, **options: Any
    ) -> None:
        super().__init__(BlackjackBatch(BlackjackSetup(**options), 1), on_illegal, render_mode)

    def _reset_table(self, cards: IntArray | None) -> tuple[Observations, Masks]:
        if cards is not None:
            steps.open_shoes(self.batch.tables, self.batch.every_table, cards)
        row, mask = np.empty(self._row_size, ROW_TYPE), np.empty(self._action_count, MASK_TYPE)
        steps.reset_one.call(self.batch.tables, self.setup.bet_sizes, row, mask)
        return row, mask

    def _step_table(self, action: int) -> tuple[Observations, Masks, Outcome]:
        row, mask = np.empty(self._row_size, ROW_TYPE), np.empty(self._action_count, MASK_TYPE)
        return row, mask, steps.step_one.call(self.batch.tables, self.setup.bet_sizes, action, row, mask)


class BlackjackVectorEnv(BatchEnv):
    """Many tables, stepped by one compiled call."""

    setup: BlackjackSetup

    def __init__(
        self,
        num_envs: int = 1,
        *,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        on_illegal: OnIllegal = "fallback",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        batch = BlackjackBatch(BlackjackSetup(**options), num_envs, threads)
        super().__init__(batch, autoreset_mode, on_illegal, render_mode)
