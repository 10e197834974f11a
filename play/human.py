"""A person in any loop over a cardpit environment, in the place of an agent."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.view import view_table
from cardpit.envs.blackjack.env import BlackjackEnv
from cardpit.envs.macao.aec import MacaoEnv
from cardpit.envs.macao.text import seat_name
from cardpit.envs.single import SingleEnv
from cardpit.play.blackjack.screen import BlackjackScreen
from cardpit.play.blackjack.seat import BlackjackSeat
from cardpit.play.macao.screen import MacaoScreen
from cardpit.play.macao.seat import MacaoSeat
from cardpit.play.terminal import Terminal
from cardpit.support.errors import InputError, quoted


class Human:
    """Shows `env` as the seat to move sees it, and asks for a legal action. Quitting raises `PlayerLeft`."""

    def __init__(self, env: Any) -> None:
        self._env = getattr(env, "unwrapped", env)
        if not isinstance(self._env, SingleEnv | MacaoEnv):
            raise InputError(f"A person needs one cardpit table, not a batch or {quoted(env)}.")
        self._terminal = Terminal()

    def act(self, observation: Any, action_mask: ArrayLike) -> int:
        env, mask = self._env, np.asarray(action_mask, np.int8)
        if mask.shape != (len(env.setup.action_names),) or not mask.any():
            raise InputError(
                f"The action mask must have {len(env.setup.action_names)} entries and allow an action."
            )
        if isinstance(env, BlackjackEnv):
            return BlackjackSeat(env, BlackjackScreen(self._terminal, env.setup.rules)).act(observation, mask)
        assert isinstance(env.setup, MacaoSetup)
        tables = env.tables if isinstance(env, MacaoEnv) else env.batch.tables
        seat = int(tables["turn" if isinstance(env, MacaoEnv) else "learner"][0])
        screen = MacaoScreen(self._terminal, [seat_name(each) for each in range(tables["players"][0])])
        return MacaoSeat(env.setup, screen).choose(view_table(tables, 0, seat), observation, mask)
