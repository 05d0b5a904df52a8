"""High quantiles of a positive statistic, from a weighted sample that may be small or tainted."""

from statistics import NormalDist

import numpy as np

from truepca.arrays import Floats

_ROWS_IN_TAIL = 5  # with fewer beyond a quantile, one or two gross outliers would decide it
# An outlier is gross beyond a limit this many times as strict, on a heavy tail. New rows may be
# as wild as the fitted ones were, so their limit sets fewer aside.
_GROSS_FOR_NEW, _GROSS_FOR_OWN = 100, 10
# The cube root of a χ² is close to normal. Real tails are heavier; a power near 0 is log-normal.
_USUAL_POWER, _HEAVY_POWER = 1 / 8, 1 / 1000
_ALIKE = 1e-6
# A tail is smoothed from 4 times the chance wanted down to a tenth of it, and may move the chance
# that was counted by a factor of 1.3. Outliers in the fit can therefore not run away with it.
_SMOOTHED_FROM, _SMOOTHED_TO, _MOST_MOVED = 4, 0.1, 1.3


class _Sorted:
    def __init__(self, values: Floats, weights: Floats) -> None:
        order = np.argsort(values)
        self._values, shares = values[order], weights[order] / weights.sum()
        self.n = len(values)
        # A further row exceeds the i-th smallest of n with chance 1 − i/(n + 1).
        self._levels = ((np.cumsum(shares) - shares / 2) * self.n + 0.5) / (self.n + 1)

    def read(self, level: float) -> float:
        return float(np.interp(level, self._levels, self._values))

    def extrapolate(self, level: float, power: float) -> float:
        """From the median and a quantile that outliers do not reach, taking a power as normal."""
        reach = float(np.clip(1 - 3 / self.n, 0.75, 0.9))
        middle, high = self.read(0.5), self.read(reach)
        if level <= reach or not _ALIKE * high < middle < (1 - _ALIKE) * high:
            return self.read(level)  # rows that are mostly alike say nothing about the tail
        normal = NormalDist().inv_cdf
        step = ((high / middle) ** power - 1) * normal(level) / normal(reach)
        return float(middle * (1 + step) ** (1 / power))

    def smoothed(self, level: float) -> float:
        """From the slope of the tail around the quantile (Hill's estimate), not from two rows."""
        chance = 1 - level
        depths = np.linspace(0, np.log(_SMOOTHED_FROM / _SMOOTHED_TO), 200)
        tail = np.interp(1 - chance * _SMOOTHED_FROM / np.exp(depths), self._levels, self._values)
        if tail[0] <= 0 or chance * _SMOOTHED_FROM > 0.25:
            return self.read(level)
        slope = np.average(np.diff(np.log(tail)), weights=np.exp(-depths[1:])) / depths[1]
        bounds = self.read(1 - chance * _MOST_MOVED), self.read(1 - chance / _MOST_MOVED)
        return float(np.clip(tail[0] * _SMOOTHED_FROM**slope, *bounds))

    def estimate(self, level: float) -> float:
        is_reached = self.n * (1 - level) >= 1
        return self.read(level) if is_reached else self.extrapolate(level, _USUAL_POWER)


def upper_quantile(values: Floats, weights: Floats, level: float) -> float:
    """The value that a further row exceeds with chance 1 − level."""
    if len(values) * (1 - level) >= _ROWS_IN_TAIL:
        return _Sorted(values, weights).smoothed(level)
    ordinary = _ordinary(values, weights, 1 - (1 - level) / _GROSS_FOR_NEW)
    return max(ordinary.estimate(level), ordinary.read(level))


def screening_limit(values: Floats, weights: Floats, level: float) -> float:
    """The value beyond which these very rows are flagged."""
    return _ordinary(values, weights, 1 - (1 - level) / _GROSS_FOR_OWN).estimate(level)


def _ordinary(values: Floats, weights: Floats, level: float) -> _Sorted:
    """Without the gross outliers, which would otherwise set the limit and pass it."""
    kept = values <= _Sorted(values, weights).extrapolate(level, _HEAVY_POWER)
    return _Sorted(values[kept], weights[kept])
