"""The champion's network, which scores each legal action from its features and the position's.

    position -> relu -> a shift and a weighting
    action, plus the shift -> relu -> relu -> dot the weighting

Every sum runs in a fixed order, so a move depends neither on the batch around it nor on the processor.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from cardpit.agents.macao.features import (
    ACTION_FEATURES,
    ODDS_SHAPE,
    POSITION_FEATURES,
    action_features,
    estimate_hands,
    position_features,
)
from cardpit.agents.storage.stored import Weights
from cardpit.core.macao.table import ACTIONS, Knowledge
from cardpit.support.compiled.jit import kernel
from cardpit.support.compiled.layers import apply, in_blocks
from cardpit.support.compiled.vectors import (
    LANES,
    add_scaled,
    aligned_zeros,
    load,
    padded,
    product,
    store,
    where_positive,
)
from cardpit.support.records import IntArray, Observations

GROUP = 32  # positions scored together, so that each layer is read into the nearest cache once for them all
_LARGEST = float(np.finfo(np.float32).max)


def layer_shapes(position_width: int, action_width: int) -> dict[str, tuple[int, int]]:
    """Of the stored arrays. Each is (inputs + 1, outputs), with the bias in its last row."""
    return {
        "position": (POSITION_FEATURES + 1, position_width),
        "context": (position_width + 1, 2 * action_width),
        "action": (ACTION_FEATURES + 1, action_width),
        "hidden": (action_width + 1, action_width),
    }


def widths_of(weights: Weights) -> tuple[int, int]:
    """Of the position's layer and of the actions'."""
    position, action = (np.atleast_1d(weights.get(name, ())).shape[-1] for name in ("position", "action"))
    return position, action


class Layers(NamedTuple):
    """In blocks, for compiled code."""

    position: Observations
    context: Observations
    action: Observations
    hidden: Observations

    @classmethod
    def of(cls, weights: Weights) -> Self:
        return cls(*(in_blocks(*np.split(weights[name], parts_of(name), axis=1)) for name in cls._fields))


def parts_of(layer: str) -> int:
    return 2 if layer == "context" else 1  # the shift, and the weighting


class Workspace(NamedTuple):
    """For a group of positions."""

    odds: Observations
    positions: Observations  # a row of features for each
    actions: Observations  # and one for each of their legal actions, in order
    first_action: IntArray  # each position's first row there; one more entry closes the last
    scores: Observations
    units: tuple[Observations, ...]
    legal: IntArray  # each position's set of actions
    owners: IntArray  # and a number of the caller's

    @classmethod
    def for_layers(cls, *networks: Layers) -> Self:
        rows = GROUP * ACTIONS
        widths = [LANES * max(map(len, layers)) for layers in zip(*networks, strict=True)]
        return cls(
            aligned_zeros(*ODDS_SHAPE),
            aligned_zeros(GROUP, padded(POSITION_FEATURES)),
            aligned_zeros(rows, padded(ACTION_FEATURES)),
            np.zeros(GROUP + 1, np.int64),
            aligned_zeros(rows),
            tuple(map(aligned_zeros, (GROUP, GROUP, rows, rows, rows), [*widths, widths[-1]])),
            *np.zeros((2, GROUP), np.int64),
        )


@kernel
def put_position(work: Workspace, slot: int, owner: int, known: Knowledge, legal: int) -> None:
    """Slots are filled in order."""
    estimate_hands(known, work.odds)
    position_features(known, work.odds, work.positions[slot])
    work.legal[slot], work.owners[slot] = legal, owner
    work.first_action[slot + 1] = action_features(
        known, work.odds, legal, work.actions, work.first_action[slot]
    )


@kernel
def score_group(layers: Layers, work: Workspace, count: int, exact: bool) -> None:
    score_rows(layers, work.positions, work.actions, work.first_action, count, work.units, work.scores, exact)


@kernel
def score_rows(
    layers: Layers,
    positions: Observations,
    actions: Observations,
    first_action: IntArray,
    count: int,
    units: tuple[Observations, ...],
    scores: Observations,
    exact: bool,
) -> None:
    """The network on `count` positions, each with its rows of `actions`. `units` gets all outputs."""
    position, context, first, second, terms = units
    rows, width = first_action[count], len(layers.action) * LANES
    apply(layers.position, positions, position, count, True, exact)  # features are never negative
    apply(layers.context, position, context, count, True, exact)
    apply(layers.action, actions, first, rows, True, exact)
    for owner in range(count):
        for row in range(first_action[owner], first_action[owner + 1]):
            for start in range(0, width, LANES):
                store(
                    first[row],
                    start,
                    add_scaled(load(first[row], start), np.float32(1), load(context[owner], start)),
                )
    apply(layers.hidden, first, second, rows, True, exact)
    for owner in range(count):
        for row in range(first_action[owner], first_action[owner + 1]):
            for start in range(0, width, LANES):
                hidden, weighting = load(second[row], start), load(context[owner], width + start)
                store(terms[row], start, where_positive(hidden, product(hidden, weighting)))
    _add_up(terms, rows, width, scores)


@kernel
def _add_up(terms: Observations, rows: int, width: int, sums: Observations) -> None:
    """Each row from left to right. Four go at once, so that no addition waits on the one before."""
    for row in range(0, rows, 4):  # the arrays have room for the last four
        first = second = third = fourth = np.float32(0)
        for unit in range(width):
            first, second = first + terms[row, unit], second + terms[row + 1, unit]
            third, fourth = third + terms[row + 2, unit], fourth + terms[row + 3, unit]
        sums[row], sums[row + 1], sums[row + 2], sums[row + 3] = first, second, third, fourth
    for row in range(rows):
        sums[row] = 0.0 if math.isnan(sums[row]) else min(max(sums[row], -_LARGEST), _LARGEST)
