"""A person's typed choices at a game that has no prompt of its own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardpit.envs.rendering.text import text_of
from cardpit.play.line_view.terminal import Terminal
from cardpit.support.records import Masks


def numbered_prompt(terminal: Terminal, env: Any) -> Callable[[Any, Masks], int]:
    """Shows the game's text and a menu of the legal actions."""

    def ask(observation: Any, mask: Masks) -> int:
        batch = env.current_batch()
        for line in text_of(batch, 0, seat_to_show(env)).split("\n"):
            terminal.say(line)
        legal = [(batch.setup.action_names[each], each) for each in np.flatnonzero(mask).tolist()]
        by_number = {str(number): action for number, (_, action) in enumerate(legal, start=1)}
        by_name = {" ".join(name.lower().split()): action for name, action in legal}
        menu = ", ".join(f"{number} {name}" for number, (name, _) in enumerate(legal, start=1))
        return terminal.choose(menu, by_name | by_number, "Type a move's name or its number.")

    return ask


def seat_to_show(env: Any) -> int:
    """The mover's in an AEC environment, and the learner's in a Gymnasium one."""
    if hasattr(env, "agent_selection"):
        return int(env.possible_agents.index(env.agent_selection))
    return int(env.batch.learner(0))
