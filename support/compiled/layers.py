"""Linear layers after a ReLU, in compiled code. They skip the inputs that are 0, about half of them.

A layer is kept in blocks, (blocks of outputs, inputs + 1, LANES), with the bias in its last row and zeros
as padding. A block lies together, and meets every row of a batch while it is in the cache.
"""

from typing import Any

import numpy as np

from cardpit.support.compiled.intrinsics import HAS_AVX512, lowest_bit
from cardpit.support.compiled.jit import kernel
from cardpit.support.compiled.vectors import (
    LANES,
    add_scaled,
    add_scaled_fused,
    aligned_zeros,
    load,
    negative_lanes,
    padded,
    positive_lanes,
    store,
    where_positive,
    zeros,
)
from cardpit.support.records import Observations

# One row's sums wait on each other, so two rows go together where there are registers for both.
_ROWS_AT_ONCE = 2 if HAS_AVX512 else 1
_ZERO, _ONE = np.float32(0), np.float32(1)


def in_blocks(*layers: Observations) -> Observations:
    """Rearrange layers of shape (inputs + 1, outputs) into blocks, with their padded outputs side by side."""
    inputs, outputs = len(layers[0]) - 1, layers[0].shape[1]
    whole = np.zeros((padded(inputs) + 1, len(layers), padded(outputs)), np.float32)
    for number, layer in enumerate(layers):
        whole[:inputs, number, :outputs], whole[-1, number, :outputs] = layer[:-1], layer[-1]
    return _blocks_of(whole.reshape(len(whole), -1))


def from_blocks(blocks: Observations, shape: tuple[int, ...], parts: int = 1) -> Observations:
    """Undo `in_blocks`, giving one array of that shape, whose outputs were given as so many parts."""
    whole = _whole_of(blocks).reshape(blocks.shape[1], parts, -1)[..., : shape[1] // parts]
    return np.concatenate([whole[: shape[0] - 1], whole[-1:]]).reshape(shape)


def transposed(blocks: Observations) -> Observations:
    """Return the layer that carries gradients from this one's outputs back to its inputs."""
    weights = _whole_of(blocks)[:-1].T
    return _blocks_of(np.concatenate([weights, np.zeros_like(weights[:1])]))


def _blocks_of(whole: Observations) -> Observations:
    blocks = aligned_zeros(whole.shape[1] // LANES, len(whole), LANES)
    blocks[:] = whole.reshape(len(whole), -1, LANES).swapaxes(0, 1)
    return blocks


def _whole_of(blocks: Observations) -> Observations:
    return blocks.swapaxes(0, 1).reshape(blocks.shape[1], -1)


@kernel
def copy_row(source: Observations, target: Observations) -> None:
    for start in range(0, len(source), LANES):
        store(target, start, load(source, start))


@kernel
def _active(row: Observations, first: int, rectify: bool) -> int:
    values = load(row, first)
    return positive_lanes(values) | (0 if rectify else negative_lanes(values))


@kernel
def _add(total: Any, factor: Any, vector: Any, exact: bool) -> Any:
    return add_scaled(total, factor, vector) if exact else add_scaled_fused(total, factor, vector)


@kernel
def apply(
    layer: Observations, inputs: Observations, outputs: Observations, rows: int, rectify: bool, exact: bool
) -> None:
    """Apply a layer to the first `rows` rows, or with `rectify` to their positive part, summing in order.

    With `exact` the outputs are the same on every processor. Learning can do without that.
    """
    count, least = layer.shape[1] - 1, np.float32(0 if rectify else -np.inf)
    at_once = 1 if exact else _ROWS_AT_ONCE  # a product and a sum apart fill the processor with one row
    for block in range(len(layer)):
        weights = layer[block]
        for row in range(0, rows, at_once):
            beside = min(row + at_once - 1, rows - 1)
            given, other = inputs[row], inputs[beside]
            total = other_total = load(weights[count], 0)
            for first in range(0, count, LANES):
                active = _active(given, first, rectify) | _active(other, first, rectify)
                while active:
                    source = np.uint64(first + lowest_bit(active))  # unsigned: no check for a negative index
                    row_weights = load(weights[source], 0)
                    total = _add(total, max(given[source], least), row_weights, exact)
                    if at_once > 1:
                        other_total = _add(other_total, max(other[source], least), row_weights, exact)
                    active &= active - 1
            store(outputs[beside], block * LANES, other_total)
            store(outputs[row], block * LANES, total)


@kernel
def add_gradient(gradient: Observations, inputs: Observations, errors: Observations, rows: int) -> None:
    """Add the gradient of a layer that got the positive part of `inputs`, given `errors` at its outputs."""
    count = gradient.shape[1] - 1
    for block in range(len(gradient)):
        sums = gradient[block]
        for row in range(0, rows, _ROWS_AT_ONCE):
            beside = min(row + _ROWS_AT_ONCE - 1, rows - 1)
            given, other, error = inputs[row], inputs[beside], load(errors[row], block * LANES)
            other_error = load(errors[beside], block * LANES) if beside > row else zeros()
            store(
                sums[count], 0, _add(_add(load(sums[count], 0), _ONE, error, False), _ONE, other_error, False)
            )
            for first in range(0, count, LANES):
                active = _active(given, first, True) | _active(other, first, True)
                while active:
                    source = np.uint64(first + lowest_bit(active))
                    total = add_scaled_fused(load(sums[source], 0), max(given[source], _ZERO), error)
                    if _ROWS_AT_ONCE > 1:
                        total = add_scaled_fused(total, max(other[source], _ZERO), other_error)
                    store(sums[source], 0, total)
                    active &= active - 1


@kernel
def carry_back(
    transposed_layer: Observations,
    errors: Observations,
    inputs: Observations,
    earlier: Observations,
    rows: int,
) -> None:
    """Propagate the errors at a layer's outputs into `earlier`, those at its inputs before their ReLU."""
    apply(transposed_layer, errors, earlier, rows, False, False)
    for row in range(rows):
        for start in range(0, len(transposed_layer) * LANES, LANES):
            store(earlier[row], start, where_positive(load(inputs[row], start), load(earlier[row], start)))
