"""Block Lanczos with thick restarts, fully reorthogonalised. Vectors are rows throughout."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from truepca.arrays import Floats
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


def basis_size(count: int, block: int) -> int:
    """The most vectors held at once."""
    return max(3 * count, count + 128) + 8 * block


def leading_pairs(
    operator: Operator,
    goal: Goal,
    block: int,
    start: Floats | None = None,
    locked: Floats | None = None,
) -> tuple[Floats, Floats]:
    """The leading eigenvalues and eigenvectors, orthogonal to `locked`.

    A few more than asked for may follow, less accurate. Fewer come back if the rest are lost in
    the noise of the first: lock those and call again. `start` must be near the answer.
    """
    locked = np.zeros((0, operator.size)) if locked is None else locked
    while True:
        values, vectors, complete = _iterate(operator, goal, block, start, locked)
        if complete:
            return values, vectors
        # A block finds no more copies of an eigenvalue than it has vectors.
        block, start = min(4 * block, goal.k + 2), None


def _iterate(
    operator: Operator, goal: Goal, block: int, start: Floats | None, locked: Floats
) -> tuple[Floats, Floats, bool]:
    random = np.random.default_rng(0)
    room = operator.size - len(locked)
    block = min(room, block if start is None else len(start))
    capacity = min(room, basis_size(goal.k, block))
    basis: Floats = np.empty((capacity, operator.size), operator.dtype)
    projected = np.zeros((capacity, capacity))
    first = (
        random.random((block, operator.size)) - 0.5 if start is None else start.astype(np.float64)
    )
    newest = _orthonormal(_without(first, locked), [locked], block, 1.0, random)
    used, coupled, next_check = 0, 0, goal.k
    while True:
        latest = slice(used, used + len(newest))
        basis[latest], used = newest, latest.stop
        image = _without(operator(newest), locked)
        # A block's image lies along its neighbours alone. Rounding along the rest is cleared later.
        weights = image.astype(basis.dtype, copy=False) @ basis[coupled:used].T
        projected[latest, :coupled], projected[latest, coupled:used] = 0, weights
        remainder, coupled = image - weights @ basis[coupled:used], latest.start
        block = min(block, room - used)
        is_full = used + block > capacity
        if used >= next_check or is_full or block == 0:
            values, mixtures = np.linalg.eigh(projected[:used, :used])
            values, mixtures = values[::-1], mixtures[:, ::-1]
            ends = mixtures[latest]
            residuals = np.sqrt(np.abs(np.vecdot(ends.T, ends.T @ (remainder @ remainder.T))))
            if block == 0:  # the basis spans everything
                residuals[:] = 0
            group = max(2, len(newest) - 2) if block else used + 1
            count, shortfall = _converged(values, residuals, goal, operator, group)
            if shortfall <= 1:
                crowded = _crowded(values, residuals, goal, operator, group)
                inside = (
                    max(0, min(count, goal.k - 1) - group + 1) if values[0] > goal.negligible else 0
                )
                is_complete = len(newest) >= goal.k or not crowded[:inside].any()
                return (
                    values[:count],
                    mixtures[:, :count].T.astype(basis.dtype) @ basis[:used],
                    is_complete,
                )
            # A look costs an eigendecomposition, so far from the goal some steps go without.
            next_check = used + block * min(
                1 + int(np.log10(shortfall) / 1.5), 1 + used**2 // (8 * operator.size)
            )
        newest = _orthonormal(remainder, [locked, basis[:used]], block, _norm(image), random)
        if is_full:
            keep = (goal.k + capacity - block) // 2
            basis[:keep] = mixtures[:, :keep].T.astype(basis.dtype) @ basis[:used]
            projected[:keep, :keep] = np.diag(values[:keep])
            used, coupled, next_check = keep, 0, next_check - (used - keep)


def _converged(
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
) -> np.ndarray:
    """For each run of `group` values, whether they might all be copies of one."""
    firsts, lasts = values[: max(0, len(values) - group + 1)], values[group - 1 :]
    blur = 4 * residuals[: len(firsts)] + 10 * goal.value_tolerance * firsts
    crowded: np.ndarray = firsts - lasts <= blur + operator.jitter * values[0]
    return crowded


def _norm(rows: Floats) -> float:
    return float(np.sqrt(np.vecdot(rows, rows).max()))


def _without(rows: Floats, basis: Floats) -> Floats:
    return rows - (basis @ rows.T.astype(basis.dtype, copy=False)).T @ basis if len(basis) else rows


def _orthonormal(
    rows: Floats, bases: list[Floats], count: int, scale: float, random: np.random.Generator
) -> Floats:
    """`count` orthonormal rows that span what the given ones have outside the bases.

    Where those are no more than rounding, next to `scale`, random directions take their place.
    """
    squares, mixtures = np.linalg.eigh(rows @ rows.T)
    if count == len(rows) and squares[0] > 1e-12 * max(squares[-1], 1e-8 * scale**2):
        unit = (mixtures / np.sqrt(squares)).T @ rows
        for basis in bases:
            unit = _without(unit, basis)
        squares, mixtures = np.linalg.eigh(unit @ unit.T)
        if squares[0] > 0.5:  # little was cleared, so once was enough
            straight: Floats = (mixtures / np.sqrt(squares)).T @ unit
            return straight
    for basis in bases:
        rows = _without(rows, basis)
    _, lengths, rows = np.linalg.svd(rows, full_matrices=False)
    rows, lost = rows[:count], lengths[:count] <= BACKWARD_ERROR / 8 * scale
    rows[lost] = random.standard_normal((np.count_nonzero(lost), rows.shape[1]))
    for _ in range(2):
        for basis in bases:
            rows = _without(rows, basis)
        rows = np.linalg.qr(rows.T).Q.T
    return rows
