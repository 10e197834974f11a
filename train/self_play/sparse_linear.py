"""A linear layer for inputs that are mostly zeros, as the observations of card games are.

It skips the zeros, which makes it several times as quick as a matrix product on such inputs.
"""

from typing import Any

import numpy as np
import torch

from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.compiled.vectors import LANES, add_scaled_fused, load, store, zeros
from cardpit.support.records import IntArray, Observations


class SparseLinear(torch.nn.Module):
    """Like `torch.nn.Linear`, but `weight` has a row for each input. No gradient flows to the inputs."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        dense = torch.nn.Linear(inputs, outputs)
        self.weight, self.bias = torch.nn.Parameter(dense.weight.detach().T.contiguous()), dense.bias

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        spare = -len(self.bias) % LANES  # the kernels work on whole vectors
        weight = torch.nn.functional.pad(self.weight, (0, spare)) if spare else self.weight
        product: torch.Tensor = _Product.apply(rows.contiguous().numpy(), weight)  # type: ignore[no-untyped-call]
        return product[:, : len(self.bias)] + self.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Observations, weight: torch.Tensor) -> torch.Tensor:
        context.rows, product = rows, torch.empty(len(rows), weight.shape[1])
        _multiply(rows, weight.detach().numpy(), np.empty(rows.shape[1], np.int64), product.numpy())
        return product

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[None, torch.Tensor]:
        rows, gradient = context.rows, gradients[0].contiguous().numpy()
        product = torch.zeros(rows.shape[1], gradient.shape[1])
        _multiply_transposed(rows, gradient, np.empty(rows.shape[1], np.int64), product.numpy())
        return None, product


@entry_point
def _multiply(rows: Observations, weight: Observations, columns: IntArray, product: Observations) -> None:
    """Write `rows @ weight` to `product`."""
    for row in range(len(rows)):
        count = _list_nonzero(rows[row], columns)
        for start in range(0, product.shape[1], LANES):
            total = zeros()
            for column in columns[:count]:
                total = add_scaled_fused(total, rows[row, column], load(weight[column], start))
            store(product[row], start, total)


@entry_point
def _multiply_transposed(
    rows: Observations, gradient: Observations, columns: IntArray, product: Observations
) -> None:
    """Add `rows.T @ gradient` to `product`."""
    for row in range(len(rows)):
        count = _list_nonzero(rows[row], columns)
        for start in range(0, product.shape[1], LANES):
            vector = load(gradient[row], start)
            for column in columns[:count]:
                total = add_scaled_fused(load(product[column], start), rows[row, column], vector)
                store(product[column], start, total)


@kernel
def _list_nonzero(row: Observations, columns: IntArray) -> int:
    """Write the columns whose entries are not 0, and return their number."""
    count = 0
    for column in range(len(row)):
        columns[count] = column  # always written, since a branch here would often be mispredicted
        count += row[column] != 0
    return count
