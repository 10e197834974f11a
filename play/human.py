"""A person in any loop over a cardpit environment, in the place of an agent."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardpit.core.contract import seat_name
from cardpit.core.macao.view import view_table
from cardpit.envs.macao_v0 import MacaoEnv
from cardpit.envs.single import SingleEnv
from cardpit.play.blackjack.screen import BlackjackScreen
from cardpit.play.blackjack.seat import BlackjackSeat
from cardpit.play.macao.screen import MacaoScreen
from cardpit.play.macao.seat import MacaoSeat
from cardpit.play.terminal import Terminal
from cardpit.support.errors import InputError, quoted
from cardpit.support.records import Masks


class Human:
    """Shows `env` as the seat to move sees it, and asks for a legal action. Quitting raises `PlayerLeft`."""

    def __init__(self, env: Any) -> None:
        self._env = getattr(env, "unwrapped", env)
        if not isinstance(self._env, SingleEnv | MacaoEnv):
            raise InputError(f"A person needs one cardpit table, not a batch or {quoted(env)}.")
        self._terminal = Terminal()

    def act(self, observation: Any, action_mask: ArrayLike) -> int:
        """Show the table, and return the action that the person chooses."""
        env, mask = self._env, np.asarray(action_mask, np.int8)
        if mask.shape != (len(env.setup.action_names),) or not mask.any():
            raise InputError(
                f"The action mask must have {len(env.setup.action_names)} entries and allow an action."
            )
        return _ASKS[env.setup.game.name](self._terminal, env, observation, mask)


def _ask_blackjack(terminal: Terminal, env: Any, observation: Any, mask: Masks) -> int:
    return BlackjackSeat(env, BlackjackScreen(terminal, env.setup.rules)).act(observation, mask)


def _ask_macao(terminal: Terminal, env: Any, observation: Any, mask: Masks) -> int:
    tables = env.current_pit().tables
    seat = int(tables["turn"][0]) if isinstance(env, MacaoEnv) else env.batch.learner(0)
    screen = MacaoScreen(terminal, [seat_name(each) for each in range(env.setup.num_players)])
    return MacaoSeat(env.setup, screen).choose(view_table(tables, 0, seat), observation, mask)


_ASKS = {"blackjack": _ask_blackjack, "macao": _ask_macao}
