"""The Gymnasium space of each form of observation."""

import functools
from typing import Any

import numpy as np
from gymnasium import spaces

from cardpit.core.cards import NONE
from cardpit.core.forms import Form, HistoryForm, TupleForm
from cardpit.core.setup import Setup


@functools.singledispatch
def space_of(form: Form) -> spaces.Space[Any]:
    return spaces.Box(0, form.layout.high(), dtype=np.float32)


@space_of.register
def _tuple_space(form: TupleForm) -> spaces.Space[Any]:
    return spaces.Tuple(spaces.Discrete(int(most) + 1) for most in form.layout.high())


@space_of.register
def _history_space(form: HistoryForm) -> spaces.Space[Any]:
    moves = spaces.Box(NONE, np.tile(form.most, (form.moves, 1)), dtype=np.int64)
    return spaces.Dict(observation=space_of(form.without_history()), history=moves)


def state_space(setup: Setup) -> spaces.Box:
    """Of every seat's observation, in a row."""
    return spaces.Box(0, np.tile(setup.layout.high(), setup.num_players), dtype=np.float32)
