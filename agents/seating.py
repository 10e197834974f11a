"""The setup at which an agent plays, and who sits there with it."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from cardpit.agents.adapters import adapted
from cardpit.agents.agent import Agent
from cardpit.agents.files import read_agent
from cardpit.agents.loading import AgentSource, agent_path, load_agent, setup_of
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MAX_PLAYERS
from cardpit.core.rules import Rules
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, a_list, quoted, whole_number
from cardpit.support.settings import Source

DEFAULT_OPPONENTS = ("greedy",)


def own_options(
    agent: AgentSource, kind: type[Setup], rules: Source | Rules | None, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Keywords for a setup: `rules` and `options` or, without `rules`, `options` on the agent's own."""
    if rules is None and (path := agent_path(agent)) is not None:
        agent = read_agent(path).agent
    elif hasattr(agent, "get_env"):  # a Stable-Baselines3 model
        with contextlib.suppress(InputError):
            agent = adapted(agent, setup_of(agent.get_env()))
    if rules is not None or not isinstance(agent, Agent) or not isinstance(agent.setup, kind):
        return {"rules": rules, **options}
    own = {name: value for name, value in agent.setup.options().items() if name in kind.keyword_types}
    if "betting" in options and options["betting"] != own.get("betting"):
        own = {"observation": own["observation"]} if "observation" in own else own
    return {"rules": agent.setup.rules, **own, **options}


def seat_opponents(
    opponents: Sequence[AgentSource] | None, options: Mapping[str, Any]
) -> tuple[MacaoSetup, list[Agent]]:
    """A Macao setup for one player and these opponents, and the opponents as agents."""
    if opponents is None:
        players = whole_number("num_players", options.get("num_players", 2), 2, MAX_PLAYERS)
        opponents = DEFAULT_OPPONENTS * (players - 1)
    listed = a_list("opponents", opponents, "['greedy', 'heuristic']")
    players = 1 + whole_number("The number of opponents", len(listed), 1, MAX_PLAYERS - 1)
    if options.get("num_players", players) != players:
        raise InputError(
            f"num_players={quoted(options['num_players'])}, but opponents makes a table of {players}."
        )
    setup = MacaoSetup(**{**options, "num_players": players})
    return setup, [load_agent(opponent, setup) for opponent in listed]
