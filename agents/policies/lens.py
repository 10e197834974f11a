"""What a policy sees: a table's observations, through the wrappers that it was trained behind."""

import copy
import functools
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium import spaces, vector, wrappers
from numpy.typing import NDArray

from cardpit.core.setup import Setup
from cardpit.envs.spaces import space_of
from cardpit.envs.unwrapping import layers_of
from cardpit.support.errors import InputError
from cardpit.support.records import Observations


@dataclass(frozen=True)
class OneHot:
    """A tuple, flattened as Gymnasium does."""

    sizes: tuple[int, ...]

    @classmethod
    def of(cls, setup: Setup) -> Self:
        return cls(tuple(int(most) + 1 for most in setup.layout.bounds))

    def __call__(self, batch: Any) -> Observations:
        columns = np.asarray(batch, np.int64) + np.cumsum([0, *self.sizes[:-1]])
        flat = np.zeros((len(columns), sum(self.sizes)), np.float32)
        np.put_along_axis(flat, columns, 1, axis=1)
        return flat


@dataclass(frozen=True, eq=False)
class Normalise:
    """By running statistics, frozen as they stand."""

    mean: NDArray[Any]
    deviation: NDArray[Any]
    clip: float
    key: str | None = None  # the entry of a dict that it applies to

    @classmethod
    def steps_of(cls, wrapper: Any) -> list[Self]:
        """For Gymnasium's `NormalizeObservation` or Stable-Baselines3's `VecNormalize`."""
        own = vars(wrapper)
        if not own.get("norm_obs", True):
            return []
        by_key = own["obs_rms"] if isinstance(own["obs_rms"], Mapping) else {None: own["obs_rms"]}
        clip = float(own.get("clip_obs", np.finfo(np.float32).max))
        return [
            cls(each.mean.copy(), np.sqrt(each.var + own["epsilon"]), clip, key)
            for key, each in by_key.items()
        ]

    def __call__(self, batch: Any) -> Any:
        batch = _stacked(batch)
        values = batch if self.key is None else batch[self.key]
        scaled = ((values - self.mean) / self.deviation).clip(-self.clip, self.clip).astype(np.float32)
        return scaled if self.key is None else batch | {self.key: scaled}


@dataclass(frozen=True)
class RowByRow:
    name: str
    transform: Callable[[Any], Any]

    def __call__(self, batch: Any) -> list[Any]:
        return [self.transform(observation) for observation in _split(batch)]


@dataclass(frozen=True)
class Lens:
    """A step takes and gives a batch: an array, a dict of arrays, or a list of observations."""

    setup: Setup
    space: spaces.Space[Any]
    steps: tuple[Callable[[Any], Any], ...] = ()
    has_statistics: bool = False  # a normalising wrapper was met, though it may normalise only rewards

    @classmethod
    def plain(cls, setup: Setup) -> Self:
        return cls(setup, space_of(setup.form))

    @classmethod
    def through(cls, env: Any, setup: Setup) -> "Lens":
        """Raises for a wrapper whose work cannot be repeated on another table's observations."""
        lens: Lens = cls.plain(setup)
        layers = layers_of(env)
        for wrapper, inner in reversed(list(itertools.pairwise(layers))):
            lens = lens._behind(wrapper, inner)
        return lens

    def each(self, rows: Observations) -> list[Any]:
        """The observations one by one."""
        return _split(self._passed(rows)) if self.steps else self.setup.form.each(rows)

    def batch(self, rows: Observations) -> Any:
        """An array with a row for each observation, or a dict of such arrays."""
        return _stacked(self._passed(rows))

    def flattened(self) -> "Lens":
        if isinstance(self.space, spaces.Box) and len(self.space.shape) == 1:
            return self
        flatten = RowByRow("FlattenObservation", functools.partial(spaces.flatten, self.space))
        is_tuple = not self.steps and isinstance(self.space, spaces.Tuple)
        return self._then([OneHot.of(self.setup) if is_tuple else flatten], spaces.flatten_space(self.space))

    def normalised(self, wrapper: Any) -> "Lens":
        return Lens(self.setup, _space(wrapper), (*self.steps, *Normalise.steps_of(wrapper)), True)

    def _passed(self, rows: Observations) -> Any:
        form = self.setup.form
        batch = form.each(rows) if self.steps and isinstance(self.steps[0], RowByRow) else form.stacked(rows)
        for step in self.steps:
            batch = step(batch)
        return batch

    def _then(self, steps: list[Any], space: spaces.Space[Any]) -> "Lens":
        return Lens(self.setup, space, (*self.steps, *steps), self.has_statistics)

    def _behind(self, wrapper: Any, inner: Any) -> "Lens":
        single = vars(wrapper).get("wrapper", wrapper)  # a vector wrapper may apply a single one to each row
        if {"obs_rms", "norm_obs"} & vars(wrapper).keys():
            return self.normalised(wrapper)
        if isinstance(single, wrappers.FlattenObservation):
            return self.flattened()
        if isinstance(single, gymnasium.ObservationWrapper) and _keeps_no_state(single):
            return self._then([RowByRow(type(single).__name__, _Detached(single))], _space(wrapper))
        changing = (gymnasium.ObservationWrapper | gymnasium.ActionWrapper) | (
            vector.VectorObservationWrapper | vector.VectorActionWrapper
        )
        if isinstance(wrapper, changing) or _space(wrapper) != _space(inner):
            raise InputError(
                f"The wrapper {type(wrapper).__name__} changes what the policy sees or does, in a way that "
                "cardpit cannot repeat. Pass a function that does its work, with the unwrapped environment; "
                "cardpit.recurrent gives a function a memory."
            )
        return self


class _Detached:
    """A wrapper's `observation`, cut off from its environment, which is not the one being played."""

    def __init__(self, wrapper: Any) -> None:
        self._wrapper = copy.copy(wrapper)
        self._wrapper.env = SimpleNamespace(observation_space=wrapper.env.observation_space)

    def __call__(self, observation: Any) -> Any:
        try:
            return self._wrapper.observation(observation)
        except AttributeError as error:
            name = type(self._wrapper).__name__
            raise InputError(f"The wrapper {name} needs more than the observation: {error}") from None


def _keeps_no_state(wrapper: Any) -> bool:
    kind, base = type(wrapper), gymnasium.ObservationWrapper
    return kind.step is base.step and kind.reset is base.reset


def _space(env: Any) -> Any:
    """Of one table. A PettingZoo environment has a method here, and no space of its own."""
    space = env.single_observation_space if isinstance(env, vector.VectorEnv) else env.observation_space
    return space if isinstance(space, spaces.Space) else None


def _split(batch: Any) -> list[Any]:
    if isinstance(batch, Mapping):
        return [dict(zip(batch, values, strict=True)) for values in zip(*batch.values(), strict=True)]
    return list(batch)


def _stacked(batch: Any) -> Any:
    if isinstance(batch, list) and isinstance(batch[0], Mapping):
        return {key: np.asarray([each[key] for each in batch]) for key in batch[0]}
    return np.asarray(batch) if isinstance(batch, list) else batch
