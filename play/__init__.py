"""A person at the table."""

from cardpit.play.human import Human
from cardpit.play.line_view.terminal import PlayerLeft

__all__ = ["Human", "PlayerLeft"]
