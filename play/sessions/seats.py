"""Who sits in a seat: a person, a bot, or the user's own agent."""

from typing import Any

from cardpit.agents.sources import agent_path
from cardpit.play.sessions.session_options import HUMAN, Seat
from cardpit.support.settings import as_choice


def is_human(seat: Seat) -> bool:
    return as_choice(seat.source) == HUMAN


def agent_of(seat: Seat) -> Any:
    return seat.source if seat.policy is None else seat.policy


def recorded_source(seat: Seat) -> str:
    """So that it means the same bot or file later, and from any folder."""
    if seat.policy is not None or is_human(seat):
        return HUMAN if is_human(seat) else seat.source
    return str(path.absolute()) if (path := agent_path(agent := agent_of(seat))) else str(agent)
