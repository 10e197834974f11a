"""Learning curves, of one run or of several seeds."""

import importlib.util
import math
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cardpit.evaluate.intervals import Interval, mean_interval
from cardpit.evaluate.plots import Figure, new_figure, picture_of
from cardpit.support.files import write_whole
from cardpit.train.rating import EXPLOITABILITY, Baseline
from cardpit.train.run_folders.metrics import History, rating_in

_LIMITS = {"regret": (0, np.inf), "win_rate": (0, 1)}


class Curve(NamedTuple):
    """One measure after each stage, over all seeds."""

    steps: list[float]
    """The mean number of training steps so far."""
    mean: list[float]
    """The mean of the seeds."""
    ci95: list[Interval]
    """The 95% interval of each mean."""


def measures_in(histories: Sequence[History]) -> dict[str, str]:
    """Name the measures that get a picture, by its file."""
    measures = {"curve.png": rating_in(histories[0][-1]).name}
    if all(EXPLOITABILITY in history[0] for history in histories):  # an older run may not have it
        measures["exploitability.png"] = EXPLOITABILITY
    return measures


def mean_curve(histories: Sequence[History], measure: str) -> Curve:
    lowest, highest = _LIMITS.get(measure, (-np.inf, np.inf))
    stages = [mean_interval(each) for each in np.transpose([each.column(measure) for each in histories])]
    if measure == EXPLOITABILITY:  # it is drawn on a log scale, where an interval must stay above 0
        stages = [(mean, _in_logarithms(mean, ci95)) for mean, ci95 in stages]
    return Curve(
        np.mean([each.column("steps") for each in histories], axis=0).tolist(),
        [mean for mean, _ in stages],
        [(min(max(low, lowest), mean), min(high, highest)) for mean, (low, high) in stages],
    )


def _in_logarithms(mean: float, ci95: Interval) -> Interval:
    """Return the interval that is symmetric about the logarithm of the mean, by the delta method."""
    factor = math.exp((ci95[1] - mean) / mean) if mean > 0 else 1
    return mean / factor, mean * factor


def draw_curve(histories: Sequence[History], measure: str, baselines: Mapping[str, Baseline]) -> Figure:
    figure = new_figure(6, 4)
    axes, is_alone = figure.subplots(), len(histories) == 1
    for history in histories:
        style = {"marker": "o"} if is_alone else {"linewidth": 0.6, "alpha": 0.6}
        axes.plot(history.column("steps"), history.column(measure), color="C0", **style)
    if measure in ("regret", EXPLOITABILITY) and all(each.column(measure).min() > 0 for each in histories):
        axes.set_yscale("log")
    for colour, (name, baseline) in enumerate(baselines.items(), 1):
        axes.axhline(baseline.mean, color=f"C{colour}", linestyle="--", label=name)
        axes.axhspan(*baseline.ci95, color=f"C{colour}", alpha=0.12, linewidth=0)
    if not is_alone:
        steps, means, intervals = mean_curve(histories, measure)
        axes.plot(steps, means, "o-", color="C0", label=f"mean of {len(histories)} seeds")
        axes.set_ylim(axes.get_ylim())  # with few seeds, the band would otherwise flatten the curves
        axes.fill_between(steps, *np.transpose(intervals), color="C0", alpha=0.2, label="95% interval")
        axes.legend()
    axes.set(xlabel="training steps", ylabel=measure.replace("_", " "))
    axes.grid(alpha=0.3)
    return figure


def can_draw() -> bool:
    if not (has_matplotlib := bool(importlib.util.find_spec("matplotlib"))):  # the tabular methods need none
        warnings.warn("No pictures were drawn: they need cardpit's `train` extra.", stacklevel=5)
    return has_matplotlib


def write_curves(
    folder: Path, histories: Sequence[History], baselines: Mapping[str, Mapping[str, Baseline]]
) -> None:
    """`baselines` has, for some of the measures, the bots to draw beside the curve."""
    for name, measure in measures_in(histories).items():
        write_whole(folder / name, picture_of(draw_curve(histories, measure, baselines.get(measure, {}))))
