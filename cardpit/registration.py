"""The environment ids."""

from typing import Any

import gymnasium
import pettingzoo

BLACKJACK_IDS: dict[str, dict[str, Any]] = {
    "SixDeckBlackjack-v0": {"rules": "six-deck"},
    "SixDeckBlackjackBetting-v0": {"rules": "six-deck", "betting": True},
    "SingleDeckBlackjack-v0": {"rules": "single-deck"},
    "CasinoBlackjack-v0": {"rules": "casino"},
}
# The environments check their input and call order themselves, at a fraction of the wrappers' cost.
_UNWRAPPED: dict[str, Any] = {"order_enforce": False, "disable_env_checker": True}


def register_environments() -> None:
    for env_id, options in BLACKJACK_IDS.items():
        gymnasium.register(
            env_id,
            entry_point="cardpit.envs.blackjack.env:BlackjackEnv",
            vector_entry_point="cardpit.envs.blackjack.env:BlackjackVectorEnv",
            kwargs=options,
            **_UNWRAPPED,
        )
    gymnasium.register(
        "ClassicBlackjack-v0",
        entry_point="cardpit.envs.blackjack.classic:ClassicEnv",
        vector_entry_point="cardpit.envs.blackjack.classic:ClassicVectorEnv",
        kwargs={"sab": True, "natural": False},
        **_UNWRAPPED,
    )
    gymnasium.register(
        "CasinoBetting-v0",
        entry_point="cardpit.seating:make_betting",
        vector_entry_point="cardpit.seating:make_bettings",
        kwargs={"rules": "casino", "player": "counter-v1"},
        **_UNWRAPPED,
    )
    gymnasium.register(
        "Macao-v0",
        entry_point="cardpit.seating:make_seat",
        vector_entry_point="cardpit.seating:make_seats",
        **_UNWRAPPED,
    )
    pettingzoo.register("aec", "cardpit/macao-v0", entry_point="cardpit.envs.macao_v0:env")
