"""From a bot's name, an agent file or a user's policy to an agent that fits a table."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from cardpit.agents.adapters import adapted
from cardpit.agents.agent import Agent
from cardpit.agents.bots import BOTS, bots_of
from cardpit.agents.files import read_agent
from cardpit.agents.stored import StoredAgent, warn_of_changes
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, quoted, unknown
from cardpit.support.settings import names_a_file

AgentSource: TypeAlias = str | os.PathLike[str] | Agent | Callable[..., Any] | Any

AGENT_FILE_NAME = "agent.safetensors"


def load_agent(agent: AgentSource, env: Any = None, seed: int | None = None) -> Agent:
    """An agent for the environment `env`, which an agent file can do without.

    `agent` is a bot's name, an agent file or run folder, a function of (observation, action_mask),
    or a Stable-Baselines3 model. `seed` makes its random choices repeatable.
    """
    setup = None if env is None else setup_of(env)
    if (path := agent_path(agent)) is not None:
        stored = read_agent(path).agent
        loaded: Agent = stored if setup is None else _refitted(stored, setup, str(path))
    elif setup is None:
        raise InputError(f"load_agent needs the environment that {quoted(agent)} is to play in.")
    elif isinstance(agent, str):
        loaded = _bot(agent, setup.without_history())
    elif isinstance(agent, Agent):
        loaded = _refitted(agent, setup, "The agent")
    else:
        loaded = adapted(agent, setup)
    if seed is not None:
        loaded.seed(seed)
    return loaded


def agent_path(agent: AgentSource) -> Path | None:
    """The file that `agent` stands for, if it is not a bot or an object."""
    if isinstance(agent, str) and any(_bot_name(agent)[0] in bots for bots in BOTS.values()):
        return None
    if not (isinstance(agent, str | os.PathLike) and names_a_file(agent)):
        return None
    path = Path(agent).expanduser()
    return path / AGENT_FILE_NAME if os.path.isdir(path) else path  # noqa: PTH112


def setup_of(env: Any) -> Setup:
    inner = getattr(env, "unwrapped", env)
    if hasattr(inner, "get_attr") and not hasattr(
        inner, "setup"
    ):  # Stable-Baselines3 or Gymnasium, over singles
        try:
            return setup_of(inner.get_attr("setup")[0])
        except AttributeError:
            pass
    setup = getattr(inner, "setup", inner)
    if not isinstance(setup, Setup):
        raise InputError(f"{quoted(env)} is not a cardpit environment.")
    return setup


def _bot_name(text: str) -> tuple[str, str]:
    name, _, budget = text.strip().lower().replace("_", "-").partition(":")
    return name, budget


def _bot(text: str, setup: Setup) -> Agent:
    name, budget = _bot_name(text)
    bots = bots_of(setup.game.name)
    if name not in bots:
        for game in BOTS:
            if name in BOTS[game]:
                raise InputError(f"{name} plays {game}, and this table is {setup.game.name}.")
        raise InputError(
            f"{unknown(f'{setup.game.name} bot', text, bots)} A path to an agent file works too."
        )
    if not budget:
        return bots[name].make(setup)
    if not bots[name].takes_budget:
        raise InputError(f"{name} takes no budget, so leave out {quoted(':' + budget)}.")
    return bots[name].make(setup, int(budget) if budget.isdecimal() and len(budget) < 20 else budget)


def _refitted(agent: Agent, setup: Setup, name: str) -> Agent:
    """The agent at another table, if only the rules differ."""
    own = agent.setup
    if own.game != setup.game:
        raise InputError(f"{name} plays {own.game.name}, and this table is {setup.game.name}.")
    if own.action_names != setup.action_names:
        raise InputError(
            f"{name} has the actions {_listed(own.action_names)}; "
            f"this table has {_listed(setup.action_names)}."
        )
    reads_any = isinstance(agent, StoredAgent) and agent.reads_any_observation
    if not own.form.moves:
        setup = setup.without_history()
    if not reads_any and (own.layout.slices, own.form.moves) != (setup.layout.slices, setup.form.moves):
        raise InputError(f"{name} observes {own.form}; this table gives {setup.form}.")
    warn_of_changes(name, own.options() | {"observation": setup.form.name}, setup.options())
    return type(agent)(setup, agent.weights) if isinstance(agent, StoredAgent) else agent


def _listed(names: Sequence[str], most: int = 16) -> str:
    return f"[{', '.join(names[:most])}{', ...' if len(names) > most else ''}]"
