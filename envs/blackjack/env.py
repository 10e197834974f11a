"""The blackjack environments. Keywords not named here go to `BlackjackSetup`."""

import functools
from typing import Any

from gymnasium.vector import AutoresetMode

from cardpit.core.blackjack.markov import Markov, NotMarkov, State, Transition
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.forms import TupleForm
from cardpit.envs.checks import OnIllegal
from cardpit.envs.solo import SoloBatch, SoloEnv
from cardpit.envs.vector import BatchEnv


class _Model:
    """What dynamic programming needs, under FrozenLake's names."""

    setup: BlackjackSetup

    @functools.cached_property
    def P(self) -> dict[State, dict[int, list[Transition]]]:
        """`P[state][action]` lists (probability, next state, reward, terminated)."""
        return self._markov().transitions

    @functools.cached_property
    def initial_state_distrib(self) -> dict[State, float]:
        """The probability of each state that a round can begin in."""
        return self._markov().start

    def _markov(self) -> Markov:
        markov = Markov(self.setup.rules)
        if self.setup.betting or not isinstance(self.setup.form, TupleForm):
            raise NotMarkov(
                "P is keyed by the tuple of one round, so it needs observation='tuple' and no betting."
            )
        return markov


class BlackjackEnv(_Model, SoloEnv):
    """One table."""

    setup: BlackjackSetup

    def __init__(
        self, *, on_illegal: OnIllegal = "fallback", render_mode: str | None = None, **options: Any
    ) -> None:
        super().__init__(BlackjackSetup(**options), on_illegal, render_mode)


class BlackjackVectorEnv(_Model, BatchEnv):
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
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        batch = SoloBatch(BlackjackSetup(**options), num_envs, threads)
        super().__init__(batch, autoreset_mode, on_illegal, render_mode, max_episode_steps)
