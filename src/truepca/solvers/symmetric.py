"""The leading eigenpairs of a symmetric matrix that is in memory, by the quickest route."""

from contextlib import nullcontext, suppress

import numpy as np

from truepca.arrays import Floats
from truepca.solvers.base import GaveUpError
from truepca.solvers.convergence import Goal, Operator
from truepca.solvers.lanczos import leading_pairs
from truepca.threads import single_threaded_blas

_ITERATE_FROM_SIZE, _BISECT_FROM_SIZE = 250, 500
_BISECT_THREADED_FROM_SIZE = 1100
_THREADED_SIZES = 48, 400  # between these, BLAS's threads cost more than they bring


def eigenpairs(matrix: Floats, count: int | None, tolerance: float) -> tuple[Floats, Floats]:
    """Falling eigenvalues, at least `count` of them, and their eigenvectors as rows."""
    size = len(matrix)
    if count is not None and size >= _ITERATE_FROM_SIZE and _iteration_pays(matrix, count):
        with suppress(GaveUpError):
            return _by_iteration(matrix, count, tolerance)
    if count is not None and size >= _BISECT_FROM_SIZE and count <= size // 6:
        with suppress(np.linalg.LinAlgError):
            return _by_bisection(matrix, count)
    is_modest = _THREADED_SIZES[0] < size < _THREADED_SIZES[1]
    with single_threaded_blas() if is_modest else nullcontext():
        values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors.T[::-1]


def _iteration_pays(matrix: Floats, count: int) -> bool:
    """It takes few steps if the leading eigenvalues stand out, and many if all are alike."""
    size = len(matrix)
    if count > size // 25:
        return False
    rows = matrix[:: size // 64] / (matrix.trace() / size or 1)
    mean_square = np.vecdot(rows, rows).mean()  # of the eigenvalues, over their mean squared
    return bool(mean_square > 3 or count <= size // 100 - 8)


def _by_bisection(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """LAPACK's search for some of the pairs. It can fail where the cut falls inside a tie."""
    from scipy.linalg import eigh

    size = len(matrix)
    # SciPy's threads gain little on less, and go on spinning in the way of the next pass.
    with single_threaded_blas() if size < _BISECT_THREADED_FROM_SIZE else nullcontext():
        values, vectors = eigh(matrix, subset_by_index=(size - count, size - 1), check_finite=False)
    if len(values) != count or not np.allclose(vectors.T @ vectors, np.eye(count), 0, 1e-12):
        raise np.linalg.LinAlgError
    return values[::-1], vectors.T[::-1]


def _by_iteration(matrix: Floats, count: int, tolerance: float) -> tuple[Floats, Floats]:
    trace = float(matrix.trace()) or 1.0
    operator = Operator(
        lambda rows: rows @ matrix / trace, len(matrix), budget=len(matrix) // 2 + 64
    )
    # Steps are cheap here, so the vectors are taken well past what the contract asks.
    values, vectors = leading_pairs(operator, Goal(count, tolerance / 100, tolerance / 10), block=8)
    if len(values) < count:
        raise GaveUpError
    return values[:count] * trace, vectors[:count]
