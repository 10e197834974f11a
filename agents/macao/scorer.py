"""The champion's network, which scores each legal action from its features and the position's.

    position -> relu -> a shift and a weighting
    action, plus the shift -> relu -> relu -> dot the weighting

It runs in compiled loops of a fixed order, so a move never depends on the batch around it.
"""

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
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import ACTIONS, Knowledge
from cardpit.core.setup import Setup
from cardpit.support.compiled.intrinsics import count_bits, lowest_bit
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.errors import InputError
from cardpit.support.records import FloatArray, IntArray, Observations, Tables

LONG_GAME = 150  # steps


class Layers(NamedTuple):
    """Each is (inputs + 1, outputs), with the bias in its last row."""

    position: Observations
    context: Observations
    action: Observations
    hidden: Observations


def layer_shapes(position_width: int, action_width: int) -> dict[str, tuple[int, int]]:
    return {
        "position": (POSITION_FEATURES + 1, position_width),
        "context": (position_width + 1, 2 * action_width),
        "action": (ACTION_FEATURES + 1, action_width),
        "hidden": (action_width + 1, action_width),
    }


class Workspace(NamedTuple):
    odds: Observations
    position: Observations  # the position's features
    actions: Observations  # a row of features for each legal action, in order
    scores: Observations
    units: Observations  # a row for each layer's outputs

    @classmethod
    def for_layers(cls, *networks: Layers) -> Self:
        units = (len(Layers._fields), max(layer.shape[1] for layers in networks for layer in layers))
        shapes = (ODDS_SHAPE, POSITION_FEATURES, (ACTIONS, ACTION_FEATURES), ACTIONS, units)
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))


@kernel
def _apply(layer: Observations, inputs: Observations, outputs: Observations) -> None:
    """A linear layer on the positive part of its inputs. Features are never negative."""
    count, width = layer.shape[0] - 1, layer.shape[1]
    for unit in range(width):
        outputs[unit] = layer[count, unit]
    for source in range(count):
        value = inputs[source]
        if value > 0:
            for unit in range(width):
                outputs[unit] += value * layer[source, unit]


@kernel
def score_actions(layers: Layers, known: Knowledge, legal: int, work: Workspace) -> None:
    """Fill in the workspace's features and scores."""
    estimate_hands(known, work.odds)
    position_features(known, work.odds, work.position)
    position, context, first, second = work.units[0], work.units[1], work.units[2], work.units[3]
    _apply(layers.position, work.position, position)
    _apply(layers.context, position, context)
    width = layers.action.shape[1]
    for choice in range(count_bits(legal)):
        action_features(known, work.odds, lowest_bit(legal), work.actions[choice])
        legal &= legal - 1
        _apply(layers.action, work.actions[choice], first)
        for unit in range(width):
            first[unit] += context[unit]
        _apply(layers.hidden, first, second)
        score = np.float32(0)
        for unit in range(width):
            score += max(second[unit], np.float32(0)) * context[width + unit]
        work.scores[choice] = score


@entry_point
def _score_all(layers: Layers, known: Tables, legal: IntArray, work: Workspace, scores: FloatArray) -> None:
    for row in range(len(known)):
        if count_bits(legal[row]) > 1:
            score_actions(layers, known[row], legal[row], work)
            for choice in range(count_bits(legal[row])):
                scores[row, nth_bit(legal[row], choice)] = work.scores[choice]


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
        self._layers = Layers(**self.weights)

    def _probabilities(self, decisions: Decisions) -> FloatArray:
        (known, legal), masks = positions_of(decisions), decisions.masks
        scores = np.zeros(masks.shape)
        _score_all(self._layers, known, legal, Workspace.for_layers(self._layers), scores)
        scores = np.where(masks, np.nan_to_num(scores), -np.inf)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        best = np.arange(ACTIONS) == scores.argmax(axis=1, keepdims=True)
        softmax = weights / weights.sum(axis=1, keepdims=True)
        return np.asarray(np.where(known["steps"][:, None] < LONG_GAME, best, softmax))
