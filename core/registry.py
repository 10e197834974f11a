"""The games by name. Each has one entry, on which every layer finds its part for that game."""

import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cardpit.support.errors import InputError, unknown


@dataclass(frozen=True)
class Entry:
    """A part is an object, or its name as "module:attribute", which is imported when it is first needed."""

    name: str
    setup: Any
    """The game's subclass of `Setup`."""
    text: Any = "cardpit.envs.rendering.text:observation_text"
    """(batch, index, seat): what that seat sees, in words."""
    picture: Any = "cardpit.envs.rendering.picture:draw_text"
    """(canvas, batch, index, seat): draws the same."""
    rules_text: Any = None
    """(rules, ...): the rules in force as sentences, for people and for language models."""
    wording: Any = None
    """(setup): the `Wording` of a language model's prompts. By default they list the observed fields."""
    bots: Any = "cardpit.agents.bots:ANY_GAME"
    """A `Bot` for each name."""
    default_opponent: str = "random"
    """In environments and evaluations, so it must be quick."""
    play_opponent: str = "random"
    """In `cardpit play`, unless the game's own menu names one."""
    load: Any = None
    """(source, setup, env, is_scored): loads an agent, if the game needs more than `load_source` does."""
    check_fit: Any = None
    """(name, its setup, this setup): refuses a stored agent that cannot play under these rules."""
    observation: Any = None
    """(policy, keywords): the name of the observation that a user's policy reads, if the game has several."""
    trial_script: Any = None
    """(setup, choose, tables, steps): seeded play to try a policy in, if the usual kind cannot serve."""
    potential: Any = None
    """(batch, seats): how far each seat leads at its table, for the training aid `shaping`."""
    unfinished_reward: Any = None
    """(batch, seats): what the training aid `unfinished_loses` pays, if not the largest loss."""
    situation: Any = None
    """(tables, seat): one table in the game's own words, for the mistakes that `exploitability` lists."""
    solvable_rules: str | None = None
    """A preset that is small enough for exact values, if the default is not."""
    rating: Any = "cardpit.train.rating:rate_by_match"
    """(agent, settings): the `Rating` that a run's learning curve follows."""
    learners: Mapping[str, str] = field(
        default_factory=lambda: {
            "self-play-mmd": "cardpit.train.self_play.mmd_learner:MmdLearner",
            "self-play-ppo": "cardpit.train.self_play.ppo_learner:SelfPlayPpoLearner",
        }
    )
    """The `Learner` behind each training method that suits it, as "module:attribute"."""
    network: Any = "cardpit.train.self_play.networks:MlpPolicy"
    """(setup, hidden widths): the `PolicyNetwork` that the method `self-play-mmd` trains."""
    exported: Any = None
    """(network, setup): the agent that `export_model` saves, if that can be more than the network."""
    exploiter: Any = "cardpit.train.self_play.exploiter:mmd_exploiter"
    """(setup, rival, start, steps, seed, threads): the `Learner` with which `exploit` trains a response."""
    is_secret: Any = None
    """(batch, index, action), asked before a move: whether the others learn only that the seat moved."""
    prompt: Any = None
    """(terminal, env): for `Human`, a function of (observation, mask) that asks a person to move."""
    session: Any = None
    """For `cardpit play`: its own `Session`. Without this or the next three, it gets those of any game."""
    menu: Any = None
    line_view: Any = None
    full_screen: Any = None
    commands: Mapping[str, str | None] = field(default_factory=dict)
    """Its own function for a command such as "evaluate", or None for one that does not suit it."""
    module: str | None = None
    """Set on a classic's placeholder: the module whose import registers the game in its place."""

    def part(self, name: str) -> Any:
        part = getattr(self, name)
        return pkgutil.resolve_name(part) if isinstance(part, str) else part


GAMES: dict[str, Entry] = {}
SERVED_AGENTS: dict[str, str] = {}
"""For a prefix such as "openai:", the function that opens an agent so named, as "module:attribute"."""


def entry_of(game: object) -> Entry:
    if not (isinstance(game, str) and game in GAMES):
        raise InputError(
            f"{unknown('game', game, GAMES)} For a game of your own, first run the code that registers it, "
            "or name its FILE.py as the game of the command."
        )
    if module := GAMES[game].module:
        importlib.import_module(module)
    return GAMES[game]
