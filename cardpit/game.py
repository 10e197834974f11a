"""All that a card game of your own is written with. The manual's "Your own game" has a tutorial."""

import copyreg
import functools
import inspect
import pickle
from pathlib import Path
from typing import Any

import cloudpickle
import gymnasium
import pettingzoo

from cardpit.adapters.env_factories import make_seat_env, make_seat_vector_env
from cardpit.adapters.loading import load_for_setup
from cardpit.agents.bots import ANY_GAME, Bot
from cardpit.agents.compiled_bot import RuleAgent
from cardpit.core.cards import NONE
from cardpit.core.kit.card_sets import (
    cards_in,
    count_cards,
    highest_card,
    holds,
    just,
    lowest_card,
    mark,
    marked,
    set_of,
)
from cardpit.core.kit.definition import Cards, CompiledBot, Field, Game, Ints, compiled_bot
from cardpit.core.kit.setups import BuiltGame
from cardpit.core.kit.table_calls import cards_left, draw, draw_cards, put_back, reward
from cardpit.core.kit.views import entry_parts
from cardpit.core.registry import GAMES, Entry
from cardpit.envs.gym.single_env import SingleEnv
from cardpit.envs.pettingzoo_env import GameEnv
from cardpit.game_check import check_game
from cardpit.registration import OWN_GAMES
from cardpit.support.errors import InputError, one_of, quoted

__all__ = [
    "NONE",
    "Cards",
    "Field",
    "Game",
    "Ints",
    "cards_in",
    "cards_left",
    "check_game",
    "compiled_bot",
    "count_cards",
    "draw",
    "draw_cards",
    "highest_card",
    "holds",
    "just",
    "lowest_card",
    "make_env",
    "mark",
    "marked",
    "put_back",
    "register",
    "reward",
    "set_of",
]

_BY_TOKEN: dict[str, BuiltGame] = {}  # every game that this process has registered


def register(game: Game) -> Game:
    """Register a game, so that every environment, evaluation and learner can play it by its name.

    It also gets the id `cardpit/NAME-v0` in Gymnasium, for one seat against `opponents`, and in PettingZoo.
    Registering a name again replaces that game, as running a notebook's cell again should. A game
    also takes the place of a classic of its name, such as `hearts`.

    Args:
        game: The game.

    Returns:
        The same game.

    Raises:
        InputError: If it is not a `Game`, or is named `blackjack` or `macao`.

    Examples:
        With `KUHN` from examples/kuhn_poker.py:

        >>> game = cardpit.game.register(dataclasses.replace(KUHN, name="short-kuhn", max_steps=2))
        >>> gymnasium.make("cardpit/short-kuhn-v0").action_space
        Discrete(2)
    """
    if not isinstance(game, Game):
        raise InputError(f"register takes a cardpit.game.Game, not {quoted(game)}.")
    if game.name in OWN_GAMES:
        raise InputError(f"{game.name} is one of cardpit's own games. Give yours another name.")
    opponent = _bot_name(str(game.play_opponent)).partition(":")[0]
    one_of("play_opponent", opponent, [*ANY_GAME, *map(_bot_name, game.bots)])
    _enter(BuiltGame(game))
    return game


def _bot_name(name: str) -> str:
    return name.lower().replace("_", "-")


def _bot_summary(policy: object) -> str:
    """Describe a bot for `cardpit list`. For a function, that is the first line of its docstring."""
    if isinstance(policy, Path):
        return "is a trained agent"
    function = policy.function if isinstance(policy, CompiledBot) else policy
    return (inspect.getdoc(function) or "").partition("\n")[0] if inspect.isfunction(function) else ""


def _enter(built: BuiltGame) -> None:
    """Put the game in cardpit's registry, and in those of Gymnasium and PettingZoo."""
    game, _BY_TOKEN[built.token] = built.definition, built
    bots = {
        _bot_name(name): Bot(
            functools.partial(RuleAgent, name)
            if isinstance(policy, CompiledBot)
            else functools.partial(load_for_setup, policy),
            _bot_summary(policy) or f"is a bot for {game.name}",
        )
        for name, policy in game.bots.items()
    }
    GAMES[game.name] = Entry(game.name, built.setup_class, bots=ANY_GAME | bots, **entry_parts(game))
    vars(seat_env := functools.partial(_seat_env, built))["metadata"] = SingleEnv.metadata
    gymnasium.registry.pop(env_id := f"cardpit/{game.name}-v0", None)
    gymnasium.register(
        env_id,
        entry_point=seat_env,
        vector_entry_point=functools.partial(_seat_vector_env, built),
        order_enforce=False,
        disable_env_checker=True,
    )
    pettingzoo.aec_registry.pop(env_id, None)
    pettingzoo.register("aec", env_id, entry_point=functools.partial(make_env, game.name))


def make_env(game: str, **options: Any) -> GameEnv:
    """Make a registered game's PettingZoo AEC environment. It also serves as `rules` in any evaluation.

    Args:
        game: The game's name.
        **options: Its own options, and `num_players`, `max_steps`, `history`, `on_illegal` and `render_mode`.

    Returns:
        The environment, which is yet to be reset.

    Raises:
        InputError: If the game or an option is unknown, or one of the game's functions cannot be compiled.

    Examples:
        >>> env = cardpit.game.make_env("kuhn")
        >>> env.reset(options={"cards": ["K", "J"]})
        >>> env.step(1), env.step(1), env.rewards
        (None, None, {'player_0': 2.0, 'player_1': -2.0})
    """
    return GameEnv(game, **options)


def _pickled(built: BuiltGame) -> tuple[Any, ...]:
    return _unpickled, (built.token, cloudpickle.dumps(built.frozen_definition()))


def _unpickled(token: str, definition: bytes) -> BuiltGame:
    """A process registers a game when it first arrives there, and finds it by its token after that."""
    if token not in _BY_TOKEN:
        _enter(BuiltGame(pickle.loads(definition), token))
    return _BY_TOKEN[token]


copyreg.pickle(BuiltGame, _pickled)


def _seat_env(built: BuiltGame, **options: Any) -> Any:
    """It takes the game and not its name, so that the game travels with it to a vector's workers."""
    return make_seat_env(built.definition.name, **options)


def _seat_vector_env(built: BuiltGame, num_envs: int = 1, **options: Any) -> Any:
    return make_seat_vector_env(num_envs, game=built.definition.name, **options)
