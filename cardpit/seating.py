"""The entry points of `Macao-v0` and `CasinoBetting-v0`, which turn bots' names into players."""

from collections.abc import Sequence
from typing import Any

from gymnasium.vector import AutoresetMode

from cardpit.agents.loading import hand_player
from cardpit.agents.players import seated
from cardpit.agents.sources import AgentSource
from cardpit.agents.table_options import seat_opponents
from cardpit.core.blackjack.betting import BettingSetup
from cardpit.core.rules import RulesSource
from cardpit.envs.blackjack.betting import BettingBatch
from cardpit.envs.checks import OnIllegal
from cardpit.envs.seat import SeatBatch
from cardpit.envs.single import SingleEnv
from cardpit.envs.vector import BatchEnv


def make_seat(
    *,
    opponents: Sequence[AgentSource] | None = None,
    seat: int | None = None,
    on_illegal: OnIllegal = "fallback",
    render_mode: str | None = None,
    **options: Any,
) -> SingleEnv:
    setup, agents = seat_opponents(opponents, options)
    return SingleEnv(SeatBatch(setup, 1, list(map(seated, agents)), seat), on_illegal, render_mode)


def make_seats(
    num_envs: int = 1,
    *,
    opponents: Sequence[AgentSource] | None = None,
    seat: int | None = None,
    threads: int = 1,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    on_illegal: OnIllegal = "fallback",
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    **options: Any,
) -> BatchEnv:
    setup, agents = seat_opponents(opponents, options)
    return BatchEnv(
        SeatBatch(setup, num_envs, list(map(seated, agents)), seat, threads),
        autoreset_mode,
        on_illegal,
        render_mode,
        max_episode_steps,
    )


def make_betting(
    *,
    rules: RulesSource,
    player: AgentSource,
    on_illegal: OnIllegal = "fallback",
    render_mode: str | None = None,
    **options: Any,
) -> SingleEnv:
    setup = BettingSetup(rules, player, **options)
    return SingleEnv(BettingBatch(setup, 1, seated(hand_player(setup))), on_illegal, render_mode)


def make_bettings(
    num_envs: int = 1,
    *,
    rules: RulesSource,
    player: AgentSource,
    threads: int = 1,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    on_illegal: OnIllegal = "fallback",
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    **options: Any,
) -> BatchEnv:
    setup = BettingSetup(rules, player, **options)
    batch = BettingBatch(setup, num_envs, seated(hand_player(setup)), threads)
    return BatchEnv(batch, autoreset_mode, on_illegal, render_mode, max_episode_steps)
