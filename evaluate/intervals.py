"""95% confidence intervals."""

import math
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Interval: TypeAlias = tuple[float, float]

_Z = NormalDist().inv_cdf(0.975)
_FEW_DEGREES = {
    1: 12.7062,
    2: 4.3027,
    3: 3.1824,
    4: 2.7764,
    5: 2.5706,
}  # where the series below is too coarse


def _student_t(degrees: int) -> float:
    """The 97.5% point of Student's t, by Fisher's series. It saves a dependency on SciPy."""
    terms = (
        _Z,
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return _FEW_DEGREES.get(degrees, sum(term / degrees**power for power, term in enumerate(terms)))


def mean_interval(sums: ArrayLike, counts: ArrayLike = 1) -> tuple[float, Interval]:
    """A mean over independent groups, from each group's sum and size.

    Within a group anything may correlate.
    """
    totals, sizes = np.broadcast_arrays(np.asarray(sums, np.float64), np.asarray(counts, np.float64))
    mean, groups = float(totals.sum() / sizes.sum()), len(totals)
    variance = np.square(totals - mean * sizes).sum() * groups / (groups - 1)
    margin = _student_t(groups - 1) * math.sqrt(variance) / float(sizes.sum())
    return mean, (mean - margin, mean + margin)


def share_interval(hits: int, trials: int) -> Interval:
    """Wilson's interval, which stays honest near 0 and 1."""
    centre = hits + _Z**2 / 2
    margin = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    return max((centre - margin) / (trials + _Z**2), 0.0), min((centre + margin) / (trials + _Z**2), 1.0)


def with_interval(value: float, ci95: Interval, form: str) -> str:
    return f"{value:{form}} (95%: {ci95[0]:{form}} to {ci95[1]:{form}})"
