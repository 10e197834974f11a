"""Macao under PettingZoo's naming: `macao_v0.env(...)` and `macao_v0.raw_env(...)`.

They are the same, since the environment checks its own input and needs no wrappers.
"""

from cardpit.envs.macao.aec import MacaoEnv

env = raw_env = MacaoEnv

__all__ = ["env", "raw_env"]
