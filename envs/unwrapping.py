"""The setup behind whatever environment a user passes, through any wrappers."""

import contextlib
from typing import Any

from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.setup import Setup
from cardpit.envs.blackjack.classic import classic_options
from cardpit.support.errors import InputError, quoted

_BLACKJACK_V1 = "gymnasium.envs.toy_text.blackjack.BlackjackEnv"


def layers_of(env: Any) -> list[Any]:
    """The wrappers of Gymnasium, PettingZoo and Stable-Baselines3, outermost first, and then the environment.

    Of a vector of separate environments, the first stands for all.
    """
    inner = next((each for name in ("venv", "env", "envs") if (each := _own(env, name)) is not None), None)
    if inner is None:
        return [env]
    return [env, *layers_of(inner[0] if isinstance(inner, list) else inner)]


def find_setup(env: Any) -> Setup | None:
    inner = layers_of(env)[-1]
    if f"{type(inner).__module__}.{type(inner).__name__}" == _BLACKJACK_V1:
        return BlackjackSetup(**classic_options(bool(inner.sab), bool(inner.natural)))
    setup = _own(inner, "setup") or inner
    # A vector over processes. Asking for what is not there would kill Stable-Baselines3's workers.
    if setup is inner and hasattr(inner, "get_attr") and getattr(inner, "has_attr", bool)("setup"):
        with contextlib.suppress(AttributeError):
            setup = inner.get_attr("setup")[0]
    return setup if isinstance(setup, Setup) else None


def setup_of(env: Any) -> Setup:
    if (setup := find_setup(env)) is None:
        raise InputError(f"{quoted(env)} is not a cardpit environment, nor Gymnasium's Blackjack-v1.")
    return setup


def _own(env: Any, name: str) -> Any:
    """Wrappers pass on what they lack to the environment inside, so ask the object itself."""
    return getattr(env, "__dict__", {}).get(name)
