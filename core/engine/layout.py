"""Named fields of a flat observation: where each lies, its bounds, and how to read it back."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, get_type_hints

import numpy as np
from numpy.typing import NDArray

from cardpit.core.cards import NONE
from cardpit.support.compiled.vectors import aligned_zeros
from cardpit.support.records import Observations

_CHECKED_AT_ONCE = 1500  # entries; a loop over one short row would make little use of vector registers


@dataclass(frozen=True)
class Feature:
    """One named field of an observation."""

    meaning: str
    shape: tuple[int, ...] = ()
    most: float = 1  # the largest value, before it is divided by `unit`
    unit: float = 1
    one_hot_from: int | None = None  # what the first entry stands for, if the last axis is one-hot
    share_of: str | None = None  # the field that this one is stored as a share of
    whole: bool = True
    least: float = 0


class Layout:
    """The fields of an observation, in order."""

    def __init__(self, fields: Mapping[str, Feature]) -> None:
        self.fields = dict(fields)
        self.slices: dict[str, slice] = {}
        self.size = 0
        self._repeated: dict[int, tuple[Observations, Observations]] = {}
        for name, field in self.fields.items():
            self.slices[name] = slice(self.size, self.size + math.prod(field.shape))
            self.size = self.slices[name].stop

    @classmethod
    def of(cls, declared: type) -> Self:
        """The layout of a class whose fields are `Annotated[type, Feature(...)]`."""
        hints = get_type_hints(declared, include_extras=True)
        return cls({name: hint.__metadata__[0] for name, hint in hints.items()})

    def rescaled(self, name: str, *, most: float, unit: float) -> Self:
        return type(self)({**self.fields, name: replace(self.fields[name], most=most, unit=unit)})

    def record_dtype(self) -> np.dtype[np.void]:
        """The dtype through which kernels see an observation's fields."""
        return np.dtype([(name, np.float32, field.shape) for name, field in self.fields.items()], align=True)

    @functools.cached_property
    def bounds(self) -> Observations:
        """A shared copy of `high()`, which callers must not change."""
        return self.high()

    @functools.cached_property
    def low(self) -> Observations:
        """The smallest value of each entry."""
        lows = [np.full(math.prod(field.shape), field.least / field.unit) for field in self.fields.values()]
        return np.concatenate(lows, dtype=np.float32)

    def repeated_bounds(self, width: int) -> tuple[Observations, Observations]:
        """The bounds of several rows of this width, one after another. Entries past the layout have none."""
        if width not in self._repeated:
            count = math.ceil(_CHECKED_AT_ONCE / width)
            low, high = aligned_zeros(count, width), aligned_zeros(count, width)
            low[:], high[:] = -np.inf, np.inf
            low[:, : self.size], high[:, : self.size] = self.low, self.bounds
            self._repeated[width] = low.ravel(), high.ravel()
        return self._repeated[width]

    def high(self) -> Observations:
        """The largest value of each entry."""
        high = np.empty(self.size, np.float32)
        for name, field in self.fields.items():
            high[self.slices[name]] = field.most / field.unit
        return high

    def read(self, name: str, rows: Observations) -> NDArray[Any]:
        """One decoded field of observations that a form has checked."""
        field = self.fields[name]
        stored = rows[..., self.slices[name]].reshape(rows.shape[:-1] + field.shape)
        if field.one_hot_from is not None:
            return np.where(stored.any(axis=-1), stored.argmax(axis=-1) + field.one_hot_from, NONE)
        values = stored.astype(np.float64) * field.unit
        if field.share_of:
            values = values * self.read(field.share_of, rows)[..., None]
        return np.asarray(np.rint(values), np.int64) if field.whole else np.asarray(values)
