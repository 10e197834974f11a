"""All that a card game of your own is written with. The manual's "Your own game" has a tutorial."""

from cardpit.core.cards import NONE
from cardpit.kit.checking import check_game
from cardpit.kit.definition import Field, Game, Ints
from cardpit.kit.kernels import cards_left, draw
from cardpit.kit.registering import make_env, register

__all__ = ["NONE", "Field", "Game", "Ints", "cards_left", "check_game", "draw", "make_env", "register"]
