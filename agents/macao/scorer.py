"""The champion's network, which scores each legal action from its features and the position's.

    position -> relu -> a shift and a weighting
    action, plus the shift -> relu -> relu -> dot the weighting

Every sum runs in a fixed order, so a move depends neither on the batch around it nor on the processor.
"""

import math
from typing import ClassVar, NamedTuple, Self

import numpy as np

from cardpit.agents.decisions import Decisions
from cardpit.agents.macao.features import (
    ACTION_FEATURES,
    ODDS_SHAPE,
    POSITION_FEATURES,
    action_features,
    estimate_hands,
    position_features,
)
from cardpit.agents.macao.positions import positions_of
from cardpit.agents.stored import StoredAgent, Weights, check_shapes
from cardpit.core.bits import nth_bit
from cardpit.core.macao.knowledge import own_actions
from cardpit.core.macao.observation import as_observed
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import ACTIONS, Knowledge
from cardpit.core.pit import Pit
from cardpit.core.setup import Setup
from cardpit.core.turns import CompiledPlayer, Player
from cardpit.support.compiled.intrinsics import count_bits, lowest_bit
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.compiled.layers import apply, in_blocks
from cardpit.support.compiled.vectors import (
    LANES,
    add_scaled,
    aligned_zeros,
    load,
    padded,
    positive_lanes,
    store,
)
from cardpit.support.errors import InputError
from cardpit.support.records import FloatArray, IntArray, Observations, Tables

LONG_GAME = 150  # steps
_LARGEST = float(np.finfo(np.float32).max)


def layer_shapes(position_width: int, action_width: int) -> dict[str, tuple[int, int]]:
    """Of the stored arrays. Each is (inputs + 1, outputs), with the bias in its last row."""
    return {
        "position": (POSITION_FEATURES + 1, position_width),
        "context": (position_width + 1, 2 * action_width),
        "action": (ACTION_FEATURES + 1, action_width),
        "hidden": (action_width + 1, action_width),
    }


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
    """For one decision."""

    odds: Observations
    position: Observations  # one row, of the position's features
    actions: Observations  # a row of features for each legal action, in order
    scores: Observations
    first_action: IntArray
    units: tuple[Observations, ...]

    @classmethod
    def for_layers(cls, *networks: Layers) -> Self:
        width = LANES * max(len(layer) for layers in networks for layer in layers)
        shapes = ODDS_SHAPE, (1, padded(POSITION_FEATURES)), (ACTIONS, padded(ACTION_FEATURES)), (ACTIONS,)
        odds, position, actions, scores = (aligned_zeros(*shape) for shape in shapes)
        units = tuple(aligned_zeros(rows, width) for rows in (1, 1, ACTIONS, ACTIONS))
        return cls(odds, position, actions, scores, np.zeros(2, np.int64), units)


@kernel
def score_rows(
    layers: Layers,
    positions: Observations,
    actions: Observations,
    first_action: IntArray,
    count: int,
    units: tuple[Observations, ...],
    scores: Observations,
) -> None:
    """The network on `count` positions, each with its rows of `actions`. `units` gets each layer's outputs."""
    position, context, first, second = units
    rows, width = first_action[count], len(layers.action) * LANES
    apply(layers.position, positions, position, count, True)  # features are never negative
    apply(layers.context, position, context, count, True)
    apply(layers.action, actions, first, rows, True)
    for owner in range(count):
        for row in range(first_action[owner], first_action[owner + 1]):
            for start in range(0, width, LANES):
                store(
                    first[row],
                    start,
                    add_scaled(load(first[row], start), np.float32(1), load(context[owner], start)),
                )
    apply(layers.hidden, first, second, rows, True)
    for owner in range(count):
        for row in range(first_action[owner], first_action[owner + 1]):
            scores[row] = _rectified_dot(second[row], context[owner, width:], width)


@kernel
def _rectified_dot(units: Observations, weighting: Observations, width: int) -> float:
    total = np.float32(0)
    for start in range(0, width, LANES):
        active = positive_lanes(load(units, start))
        while active:
            unit = np.uint64(start + lowest_bit(active))
            total += units[unit] * weighting[unit]
            active &= active - 1
    return 0.0 if math.isnan(total) else min(max(float(total), -_LARGEST), _LARGEST)


@kernel
def score_actions(layers: Layers, known: Knowledge, legal: int, work: Workspace) -> None:
    """Fill in the workspace's features and scores."""
    estimate_hands(known, work.odds)
    position_features(known, work.odds, work.position[0])
    work.first_action[1] = count_bits(legal)
    for choice in range(count_bits(legal)):
        action_features(known, work.odds, lowest_bit(legal), work.actions[choice])
        legal &= legal - 1
    score_rows(layers, work.position, work.actions, work.first_action, 1, work.units, work.scores)


@kernel
def best_choice(scores: Observations, count: int) -> int:
    best = 0
    for choice in range(count):
        best = choice if scores[choice] > scores[best] else best
    return best


@kernel
def _odds_of(scores: Observations, choice: int, best: int) -> float:
    return math.exp(np.float64(scores[choice]) - scores[best])


@kernel
def _total_odds(scores: Observations, count: int, best: int) -> float:
    total = 0.0
    for choice in range(count):
        total += _odds_of(scores, choice, best)
    return total


@kernel
def drawn_choice(scores: Observations, count: int, fraction: float) -> tuple[int, float]:
    """A choice drawn from the softmax of the scores, and its probability."""
    best = best_choice(scores, count)
    total = _total_odds(scores, count, best)
    choice, left = 0, fraction * total
    while choice < count - 1 and left >= _odds_of(scores, choice, best):
        left -= _odds_of(scores, choice, best)
        choice += 1
    return choice, _odds_of(scores, choice, best) / total


@entry_point
def _fill_probabilities(
    layers: Layers, known: Tables, legal: IntArray, work: Workspace, probabilities: FloatArray
) -> None:
    for row in range(len(known)):
        count, best = count_bits(legal[row]), 0
        if count > 1:
            score_actions(layers, known[row], legal[row], work)
            best = best_choice(work.scores, count)
        if count == 1 or known[row].steps < LONG_GAME:
            probabilities[row, nth_bit(legal[row], best)] = 1
        else:
            total = _total_odds(work.scores, count, best)
            for choice in range(count):
                probabilities[row, nth_bit(legal[row], choice)] = _odds_of(work.scores, choice, best) / total


@kernel
def _decide(known: Knowledge, bets: IntArray, network: tuple[Layers, Workspace], fraction: float) -> int:
    legal, (layers, work) = own_actions(known), network
    count = count_bits(legal)
    if count == 1:
        return lowest_bit(legal)
    as_observed(known)
    score_actions(layers, known, legal, work)
    if known.steps < LONG_GAME:
        return nth_bit(legal, best_choice(work.scores, count))
    return nth_bit(legal, drawn_choice(work.scores, count, fraction)[0])


class ScorerAgent(StoredAgent):
    """Takes the best-scored action until a game drags on, and from then draws by the softmax, as in training.

    Two players that always took the best could repeat the same few moves to the step limit.
    """

    setup: MacaoSetup
    kind: ClassVar[str] = "macao-scorer"

    def __init__(self, setup: Setup, weights: Weights, flags: frozenset[str] = frozenset()) -> None:
        super().__init__(
            setup, {name: np.array(array, np.float32, order="C") for name, array in weights.items()}, flags
        )
        if not isinstance(setup, MacaoSetup):
            raise InputError(f"a {self.kind} cannot play {setup.game.name}")
        widths = (np.atleast_1d(weights.get(name, ())).shape[-1] for name in ("position", "action"))
        check_shapes(weights, layer_shapes(*widths))
        self._layers = Layers.of(self.weights)
        self._idle: list[Workspace] = []

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_idle": []}

    def take_turns(self, pit: Pit, which: IntArray, seatings: Tables, number: int) -> None:
        work = self._workspace()
        CompiledPlayer(_decide, (self._layers, work)).take_turns(pit, which, seatings, number)
        self._idle.append(work)

    def _compiled_player(self) -> Player:
        return self

    def _probabilities(self, decisions: Decisions) -> FloatArray:
        (known, legal), work = positions_of(decisions), self._workspace()
        probabilities = np.zeros(decisions.masks.shape)
        _fill_probabilities(self._layers, known, legal, work, probabilities)
        self._idle.append(work)
        return probabilities

    def _workspace(self) -> Workspace:
        """One that no other thread is using."""
        try:
            return self._idle.pop()
        except IndexError:
            return Workspace.for_layers(self._layers)
