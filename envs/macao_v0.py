"""Macao under PettingZoo's naming: `macao_v0.env(...)` and `macao_v0.raw_env(...)`.

They are the same, since the environment checks its own input and needs no wrappers.
"""

from typing import Any

from cardpit.core.macao.setup import MacaoSetup
from cardpit.envs.pettingzoo_env import GameEnv


class MacaoEnv(GameEnv):
    """Macao as a PettingZoo AEC environment. It takes `num_players`, `rules` and any house rule."""

    setup: MacaoSetup
    metadata = GameEnv.metadata | {"name": "macao_v0"}

    def __init__(self, **options: Any) -> None:
        super().__init__("macao", **options)


env = raw_env = MacaoEnv

__all__ = ["env", "raw_env"]
