"""A person in any loop over a cardpit environment, in the place of an agent."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cardpit.core.blackjack import view as blackjack
from cardpit.core.blackjack.betting import BettingSetup
from cardpit.core.contract import seat_name
from cardpit.core.macao.view import view_table
from cardpit.envs.gym.single_env import SingleEnv
from cardpit.envs.pettingzoo_env import GameEnv
from cardpit.play.line_view.any_game import seat_to_show
from cardpit.play.line_view.blackjack_display import BlackjackScreen
from cardpit.play.line_view.blackjack_prompt import BlackjackSeat
from cardpit.play.line_view.macao_display import MacaoScreen
from cardpit.play.line_view.macao_prompt import MacaoSeat
from cardpit.play.line_view.terminal import Terminal
from cardpit.support.errors import InputError, quoted
from cardpit.support.records import Masks


class Human:
    """A person in the place of an agent. Quitting raises `PlayerLeft`.

    Args:
        env: One cardpit table of any game. It is shown as the seat to move sees it.

    Raises:
        InputError: If it is a batch, or not a cardpit environment.

    Examples:
        >>> person = cardpit.play.Human(gymnasium.make("CasinoBlackjack-v0"))
    """

    def __init__(self, env: Any) -> None:
        self._env = getattr(env, "unwrapped", env)
        if not isinstance(self._env, SingleEnv | GameEnv):
            raise InputError(f"A person needs one cardpit table, not a batch or {quoted(env)}.")
        if isinstance(self._env.setup, BettingSetup):
            raise InputError(
                "A person bets at CasinoBlackjack-v0 with betting=True, and plays the hands too."
            )
        self._ask: Callable[[Any, Masks], int] = self._env.setup.part("prompt")(Terminal(), self._env)

    def act(self, observation: Any, action_mask: ArrayLike) -> int:
        """Show the table, and return the action that the person chooses."""
        env, mask = self._env, np.asarray(action_mask, np.int8)
        if mask.shape != (len(env.setup.action_names),) or not mask.any():
            raise InputError(
                f"The action mask must have {len(env.setup.action_names)} entries and allow an action."
            )
        return self._ask(observation, mask)


def blackjack_prompt(terminal: Terminal, env: Any) -> Callable[[Any, Masks], int]:
    seat = BlackjackSeat(env.setup, BlackjackScreen(terminal, env.setup.rules))
    return lambda _, mask: seat.choose(blackjack.view_table(env.current_batch().tables, 0), mask)


def macao_prompt(terminal: Terminal, env: Any) -> Callable[[Any, Masks], int]:
    chair = MacaoSeat(MacaoScreen(terminal, [seat_name(each) for each in range(env.setup.num_players)]))

    def ask(observation: Any, mask: Masks) -> int:
        batch = env.current_batch()
        return chair.choose(batch, view_table(batch.tables, 0, seat_to_show(env)), observation, mask)

    return ask
