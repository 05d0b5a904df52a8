"""The rules for how many components to keep. Each is a pure function of the eigenvalues."""

from math import ceil, lgamma

import numpy as np

from truepca.arrays import Floats

_SUM_ROUNDING = 1e-12  # shares that are exact on paper, such as 3 of 6 equal ones, must count
_TIE = 1e-8  # eigenvalues this close are equal as far as the contract can tell


def for_fraction(values: Floats, total: float, fraction: float) -> int:
    """The fewest components that explain the fraction.

    If the leading values that are given fall short, a lower bound that exceeds their number.
    """
    if len(values) == 0 or total == 0:
        return 1
    reached = np.cumsum(values) / total
    if reached[-1] >= fraction - _SUM_ROUNDING:
        return int(np.searchsorted(reached, fraction - _SUM_ROUNDING)) + 1
    last = max(values[-1] / total, _SUM_ROUNDING)
    return len(values) + ceil(float((fraction - reached[-1]) / last))


def kaiser(values: Floats, total: float, n_varying: int) -> int:
    """How many eigenvalues are above their mean, which is 1 for standardised columns."""
    return int(np.count_nonzero(values > total / max(n_varying, 1) * (1 + _TIE)))


def mle(values: Floats, n: float) -> int:
    """The rank with the most evidence under probabilistic PCA (Minka, 2000), from 1 to d − 1.

    `values` are all d eigenvalues, with null ones as 0.
    """
    d, rank = len(values), int(np.count_nonzero(values))
    if d < 2 or rank < d:
        return max(1, min(rank, d - 1))  # no noise at all: the evidence is infinite at the rank
    values = values / values[0]
    ranks = np.arange(1, d)
    noise = np.cumsum(values[::-1])[::-1][1:] / (d - ranks)
    halves = (d - ranks + 1) / 2
    prior = np.cumsum([lgamma(half) for half in halves] - halves * np.log(np.pi) - np.log(2))
    fit = -n / 2 * (np.cumsum(np.log(values[:-1])) + (d - ranks) * np.log(noise))
    angles = d * ranks - ranks * (ranks + 1) / 2
    volume = (angles + ranks) / 2 * np.log(2 * np.pi / n) - _log_curvature(values, noise, n) / 2
    splits_a_tie = values[:-1] - values[1:] <= _TIE * values[:-1]
    return int(np.where(splits_a_tie, -np.inf, prior + fit + volume).argmax()) + 1


def _log_curvature(values: Floats, noise: Floats, n: float) -> Floats:
    """For each rank, the log determinant of the Hessian in Laplace's approximation, less n.

    A tie would make it −∞, and the evidence infinite. So it counts as the gap that sampling
    would typically open between two equal eigenvalues.
    """
    d = len(values)
    logs = np.log(values)

    def log_gaps(larger: Floats | float, smaller: Floats | float) -> Floats:
        gaps: Floats = np.asarray(larger - smaller)
        return np.log(np.where(gaps > _TIE * larger, gaps, np.sqrt(2 * d / n) * larger))

    result, fixed = np.empty(d - 1), 0.0
    for rank in range(1, d):
        newest, kept, level = values[rank - 1], values[:rank], noise[rank - 1]
        fixed += log_gaps(newest, values[rank:]).sum()
        fixed += (log_gaps(kept[:-1], newest) - logs[: rank - 1] - logs[rank - 1]).sum()
        to_noise = log_gaps(kept, level) - logs[:rank] - np.log(level)
        result[rank - 1] = fixed + (d - rank) * to_noise.sum()
    return result
