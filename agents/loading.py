"""From a bot's name, a file or a user's policy to an agent that fits a setup."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from cardpit.agents.agent import Agent
from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.blackjack.bettor import BetsOnly, Bettor, betting_at
from cardpit.agents.blackjack.chart import ChartAgent
from cardpit.agents.blackjack.chart_text import chart_agent, read_chart
from cardpit.agents.bots import BOTS, bots_of, system_bot
from cardpit.agents.files import read_agent
from cardpit.agents.policies.adapting import adapted, is_stock
from cardpit.agents.policies.lookup import read_array
from cardpit.agents.policies.models import is_model, own_env
from cardpit.agents.stored import StoredAgent, warn_of_changes
from cardpit.core.blackjack.betting import BettingSetup
from cardpit.core.setup import Setup
from cardpit.envs.unwrapping import find_setup, setup_of
from cardpit.solver.printed_chart import Chart
from cardpit.support.errors import InputError, quoted, unknown
from cardpit.support.files import user_path
from cardpit.support.settings import names_a_file

AgentSource: TypeAlias = str | os.PathLike[str] | Agent | Callable[..., Any] | Any

AGENT_FILE_NAME = "agent.safetensors"
CHART_ENDINGS, ARRAY_ENDING, SYSTEM_ENDING = (".csv", ".tsv", ".txt"), ".npy", ".toml"


def load_agent(agent: AgentSource, env: Any = None, seed: int | None = None) -> BatchAgent:
    """An agent for the environment `env`, which one that knows its own can do without.

    `agent` is a bot's name, an agent file or run folder, a function of (observation, action_mask), an
    `Agent`, a Stable-Baselines3 model, a torch module, a Q-table, a strategy chart or a counting system's
    file. The user's own policy sees through `env`'s wrappers; the agent takes the unwrapped observations.
    `seed` makes its random choices repeatable.
    """
    if (setup := own_setup(agent) if env is None else setup_of(env)) is None:
        raise InputError(f"load_agent needs the environment that {quoted(agent)} is to play in.")
    loaded = fitted(agent, setup, env)
    if seed is not None:
        loaded.seed(seed)
    return loaded


def fitted(agent: AgentSource, setup: Setup, env: Any = None) -> BatchAgent:
    """`env` gives the wrappers, and `setup` all else."""
    made_for = _betting_of(agent, env)
    if made_for and not isinstance(setup, BettingSetup):
        betting = betting_at(setup, made_for.player)
        return Bettor(setup, _fitted(agent, betting, env), hand_player(betting))
    if isinstance(setup, BettingSetup) and not made_for:
        return BetsOnly(setup, fitted(agent, setup.sitting))
    return _fitted(agent, setup, env)


def hand_player(setup: BettingSetup) -> BatchAgent:
    """The bot that plays the hands. A chart that was made for sittings plays single rounds as well."""
    if getattr(own_setup(setup.player), "betting", False) and isinstance(
        agent := fitted(setup.player, setup.sitting), ChartAgent
    ):
        return agent.at(setup.rounds)
    return fitted(setup.player, setup.rounds)


def _betting_of(agent: AgentSource, env: Any) -> BettingSetup | None:
    """The table of `CasinoBetting-v0` whose observations a user's policy takes, if it takes those."""
    if isinstance(agent, str | os.PathLike | Chart):
        return None
    setup = own_setup(agent) or find_setup(env)
    return setup if isinstance(setup, BettingSetup) else None


def _fitted(agent: AgentSource, setup: Setup, env: Any) -> BatchAgent:
    name = "The agent"
    if (path := agent_path(agent)) is not None:
        if path.suffix.lower() in CHART_ENDINGS:
            return chart_agent(read_chart(path), str(path), setup)
        if path.suffix.lower() == SYSTEM_ENDING:
            return system_bot(path, setup)
        agent, name = (
            read_array(path) if path.suffix.lower() == ARRAY_ENDING else read_agent(path).agent,
            str(path),
        )
    if isinstance(agent, str):
        return _bot(agent, setup.without_history())
    if isinstance(agent, Chart):
        return chart_agent(agent.as_csv(), "the chart", setup)
    if is_stock(agent):
        setup = _checked_fit(agent.setup, setup, name, getattr(agent, "reads_any_observation", False))
        return agent.at(setup) if isinstance(agent, StoredAgent) else agent
    if isinstance(agent, Agent) and (own := own_setup(agent)):
        return adapted(agent, _checked_fit(own, setup, name), env)
    loaded = adapted(agent, setup, env)
    if own := own_setup(agent):
        warn_of_changes("The model", own.options() | {"observation": setup.form.name}, setup.options())
    return loaded


def own_setup(agent: AgentSource) -> Setup | None:
    """The setup that an agent was made for, if it knows."""
    if (path := agent_path(agent)) is not None:
        knows = path.suffix.lower() not in (*CHART_ENDINGS, ARRAY_ENDING, SYSTEM_ENDING)
        return read_agent(path).agent.setup if knows else None
    if is_model(agent):
        return (env := own_env(agent)) and setup_of(env)
    setup = getattr(agent, "setup", None) if isinstance(agent, Agent) else None
    return setup if isinstance(setup, Setup) else None


def agent_path(agent: AgentSource) -> Path | None:
    """The file that `agent` stands for, if it is not a bot or an object."""
    if isinstance(agent, str) and any(_bot_name(agent)[0] in bots for bots in BOTS.values()):
        return None
    if not (isinstance(agent, str | os.PathLike) and names_a_file(agent)):
        return None
    path = user_path(agent)
    return path / AGENT_FILE_NAME if os.path.isdir(path) else path  # noqa: PTH112


def _bot_name(text: str) -> tuple[str, str]:
    name, _, budget = text.strip().lower().replace("_", "-").partition(":")
    return name, budget


def _bot(text: str, setup: Setup) -> BatchAgent:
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


def _checked_fit(own: Setup, setup: Setup, name: str, reads_any_form: bool = False) -> Setup:
    """The setup as an agent that was made for `own` plays at it, if only the rules differ."""
    if own.game != setup.game:
        raise InputError(f"{name} plays {own.game.name}, and this table is {setup.game.name}.")
    if own.action_names != setup.action_names:
        raise InputError(
            f"{name} has the actions {_listed(own.action_names)}; "
            f"this table has {_listed(setup.action_names)}."
        )
    if not own.form.moves:
        setup = setup.without_history()
    if not reads_any_form and (own.layout.slices, own.form.moves) != (setup.layout.slices, setup.form.moves):
        raise InputError(f"{name} observes {own.form}; this table gives {setup.form}.")
    warn_of_changes(name, own.options() | {"observation": setup.form.name}, setup.options())
    return setup


def _listed(names: Sequence[str], most: int = 16) -> str:
    return f"[{', '.join(names[:most])}{', ...' if len(names) > most else ''}]"
