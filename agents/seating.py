"""The setup at which an agent is evaluated, and who sits there with it."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.loading import ARRAY_ENDING, AgentSource, agent_path, fitted, own_setup
from cardpit.agents.policies.adapting import reads_tuples, was_trained
from cardpit.core.forms import TupleForm
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MAX_PLAYERS
from cardpit.core.rules import Rules, RulesSource
from cardpit.core.setup import Setup
from cardpit.envs.unwrapping import setup_of
from cardpit.solver.printed_chart import Chart
from cardpit.support.errors import InputError, a_list, quoted, whole_number

Where: TypeAlias = RulesSource | Any  # rules in any form, or an environment

DEFAULT_OPPONENTS = ("greedy",)


class Placing(NamedTuple):
    options: dict[str, Any]  # the setup's keywords
    env: Any  # whose wrappers the agent sees through, or None


def placing(
    agents: Sequence[AgentSource], kind: type[Setup], where: Where, options: Mapping[str, Any]
) -> Placing:
    """`options` go on top of `where` or, without it, of the first own setup among the agents."""
    env = None if where is None or isinstance(where, str | os.PathLike | Rules | Mapping) else where
    own = next(filter(lambda setup: isinstance(setup, kind), map(own_setup, agents)), None)
    if env is not None and not isinstance(own := setup_of(env), kind):
        raise InputError(f"That environment plays {own.game.name}, and this is for {kind.game.name}.")
    if own is not None and (where is None or env is not None):
        return Placing(on_top_of(own, options), env)
    if where is None and not options.keys() & kind.rules_class.model_fields.keys():
        warn_of_a_guess(agents, kind)
    form = (
        own.form.name if own else TupleForm.name if any(needs_tuples(each, kind) for each in agents) else None
    )
    implied = {"observation": form} if form and "observation" in kind.keyword_types else {}
    return Placing({"rules": where, **implied, **options}, None)


def on_top_of(own: Setup, options: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in own.options().items() if name in own.keyword_types}
    if "betting" in options and options["betting"] != kept.get("betting"):
        kept = {"observation": kept["observation"]} if "observation" in kept else kept
    return {"rules": own.rules, **kept, **options}


def needs_tuples(agent: AgentSource, kind: type[Setup]) -> bool:
    path = agent_path(agent)
    return path.suffix.lower() == ARRAY_ENDING if path else reads_tuples(agent, kind().form.size)


def warn_of_a_guess(agents: Sequence[AgentSource], kind: type[Setup]) -> None:
    for agent in agents:
        if (agent_path(agent) or was_trained(agent) or isinstance(agent, Chart)) and own_setup(agent) is None:
            warnings.warn(
                "This agent does not say which rules it was made for, so the default, "
                f"{kind.rules_class.default_preset!r}, is a guess. Name the rules, or pass its environment.",
                stacklevel=5,
            )
            return


def seat_opponents(
    opponents: Sequence[AgentSource] | None, options: Mapping[str, Any]
) -> tuple[MacaoSetup, list[BatchAgent]]:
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
    return setup, [fitted(opponent, setup) for opponent in listed]
