"""The blackjack environments. Keywords not named here go to `BlackjackSetup`."""

from typing import Any

from gymnasium.vector import AutoresetMode

from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.envs.checks import OnIllegal
from cardpit.envs.solo import SoloBatch, SoloEnv
from cardpit.envs.vector import BatchEnv


class BlackjackEnv(SoloEnv):
    """One table."""

    setup: BlackjackSetup

    def __init__(
        self, *, on_illegal: OnIllegal = "fallback", render_mode: str | None = None, **options: Any
    ) -> None:
        super().__init__(BlackjackSetup(**options), on_illegal, render_mode)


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
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        batch = SoloBatch(BlackjackSetup(**options), num_envs, threads)
        super().__init__(batch, autoreset_mode, on_illegal, render_mode, max_episode_steps)
