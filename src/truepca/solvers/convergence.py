"""What an iteration works on, what it aims for, and when it has got there."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from truepca.arrays import Array, Floats
from truepca.contract import BACKWARD_ERROR
from truepca.solvers.base import GaveUpError


@dataclass
class Operator:
    """A positive semidefinite matrix with a trace of about 1, known only by its products."""

    multiply: Callable[[Floats], Floats]
    size: int
    budget: int
    """How many more vectors it may be applied to."""
    noise: float = BACKWARD_ERROR
    """The error of a product, relative to the largest eigenvalue."""
    jitter: float = BACKWARD_ERROR
    """How far rounding can part two copies of an eigenvalue, on the same scale."""
    dtype: type = np.float64
    """The type of the basis."""

    def __call__(self, rows: Floats) -> Floats:
        self.budget -= len(rows)
        if self.budget < 0:
            raise GaveUpError
        return self.multiply(rows)


class Goal(NamedTuple):
    k: int
    value_tolerance: float
    """Relative to each eigenvalue."""
    residual_tolerance: float
    """Relative to the largest."""
    negligible: float = 0.0
    """Eigenvalues up to this size are all as good as 0."""


def progress_towards(
    values: Floats, residuals: Floats, goal: Goal, operator: Operator, group: int
) -> tuple[int, float]:
    """How many pairs to return, and the factor by which their residuals are still too large."""
    count, top, noise = goal.k, values[0], operator.noise
    if top + residuals.max() <= goal.negligible or top <= 0:
        return count, 0.0
    resolved = int(np.count_nonzero(values[:count] * goal.value_tolerance >= noise * top))
    if resolved < count:
        # Stop at the widest gap, with vectors good enough to take out of the problem.
        cut = int((values[1 : resolved + 1] / values[:resolved]).argmin()) + 1
        return cut, float(residuals[:cut].max() / (noise * top))
    wanted, errors = values[:count], residuals[:count]
    allowed, returned = goal.value_tolerance * wanted, count
    # A value is off by at most its residual squared, over its distance to the pairs not yet found.
    # That distance is unknown past a crowd, which may have more members than a block can show.
    crowded = np.append(_crowded(values, residuals, goal, operator, group), True)
    last = min(len(values) - 1, count + 16, int(crowded.argmax()) + group - 1)
    if last >= count:
        beyond = values[count : last + 1] + residuals[count : last + 1]
        stragglers = np.maximum.accumulate(residuals[count - 1 : last])
        gaps = np.maximum(wanted[-1] - beyond, 0)
        best = int((gaps / np.maximum(stragglers, noise * top) ** 2).argmax())
        if gaps[best] > 0:
            allowed = np.maximum(allowed, np.sqrt(allowed * (wanted - beyond[best])))
            errors = np.append(errors[:-1], stragglers[best])
            returned = count + best + 1
    allowed = np.minimum(allowed, goal.residual_tolerance * top)
    return returned, float((errors / allowed).max())


def _crowded(
    values: Floats, residuals: Floats, goal: Goal, operator: Operator, group: int
) -> Array:
    """For each run of `group` values, whether they might all be copies of one."""
    firsts, lasts = values[: max(0, len(values) - group + 1)], values[group - 1 :]
    blur = 4 * residuals[: len(firsts)] + 10 * goal.value_tolerance * firsts
    crowded: Array = firsts - lasts <= blur + operator.jitter * values[0]
    return crowded


def may_hide_copies(
    values: Floats, residuals: Floats, goal: Goal, operator: Operator, group: int, found: int
) -> bool:
    """Whether the pairs that were found hold a crowd as large as a block can show."""
    if values[0] <= goal.negligible:
        return False
    inside = max(0, min(found, goal.k - 1) - group + 1)
    return bool(_crowded(values, residuals, goal, operator, group)[:inside].any())
