"""A person in any loop over a cardpit environment, in the place of an agent."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardpit.core.blackjack import view as blackjack
from cardpit.core.blackjack.betting import BettingSetup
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
        if isinstance(self._env.setup, BettingSetup):
            raise InputError(
                "A person bets at CasinoBlackjack-v0 with betting=True, and plays the hands too."
            )
        self._ask = _SEATS[self._env.setup.game.name](Terminal(), self._env)

    def act(self, observation: Any, action_mask: ArrayLike) -> int:
        """Show the table, and return the action that the person chooses."""
        env, mask = self._env, np.asarray(action_mask, np.int8)
        if mask.shape != (len(env.setup.action_names),) or not mask.any():
            raise InputError(
                f"The action mask must have {len(env.setup.action_names)} entries and allow an action."
            )
        return self._ask(observation, mask)


def _at_blackjack(terminal: Terminal, env: Any) -> Callable[[Any, Masks], int]:
    seat = BlackjackSeat(env.setup, BlackjackScreen(terminal, env.setup.rules))
    return lambda _, mask: seat.choose(blackjack.view_table(env.current_pit().tables, 0), mask)


def _at_macao(terminal: Terminal, env: Any) -> Callable[[Any, Masks], int]:
    chair = MacaoSeat(MacaoScreen(terminal, [seat_name(each) for each in range(env.setup.num_players)]))

    def ask(observation: Any, mask: Masks) -> int:
        pit = env.current_pit()
        seat = int(pit.tables["turn"][0]) if isinstance(env, MacaoEnv) else env.batch.learner(0)
        return chair.choose(pit, view_table(pit.tables, 0, seat), observation, mask)

    return ask


_SEATS = {"blackjack": _at_blackjack, "macao": _at_macao}
