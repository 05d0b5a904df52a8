"""Block Krylov on the covariance without forming it: for sparse data, or large on both sides."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from truepca.arrays import Floats
from truepca.contract import BACKWARD_ERROR
from truepca.solvers.base import GaveUpError, Request, Spectrum
from truepca.solvers.convergence import Goal, Operator
from truepca.solvers.gram import carried_over
from truepca.solvers.lanczos import leading_pairs
from truepca.sources.tiled import Tiled
from truepca.sources.view import View
from truepca.threads import single_threaded_blas

_Product: TypeAlias = Callable[[Floats, bool], Floats]

BLOCK = 16
FIRST_COUNT = 16
"""How many pairs to find first, where a rule decides on the count."""

_MARGIN = 0.3  # of the contract's tolerances, since the stopping rule works from estimates
_SINGLE_RANGE = 1e-4  # float32 is no help in finding eigenvalues this far below the largest
_SINGLE_JITTER = 1e-6


def solve(view: View, request: Request) -> Spectrum:
    if view.width == 0:
        return Spectrum(np.zeros(0), np.zeros((0, 0)), 0.0)
    source = view.source
    with single_threaded_blas():
        if isinstance(source, Tiled) and iterates_on_rows(
            source.n_rows, source.n_columns, source.sparse_entries(1) is not None
        ):
            of_rows = _spectrum(view, request, view.apply_gram, source.n_rows)
            return carried_over(of_rows, view, request)
        return _spectrum(view, request, view.apply, view.width)


def iterates_on_rows(n_rows: int, n_columns: int, is_sparse: bool) -> bool:
    """AAᵀ has the same eigenvalues, and on wide data its basis is far cheaper to keep."""
    return n_columns > (2 if is_sparse else 10) * n_rows


def _spectrum(view: View, request: Request, apply: _Product, size: int) -> Spectrum:
    total, most = view.columns.total_variance, min(size, view.width)

    def multiply(rows: Floats, rough: bool = False) -> Floats:
        return apply(rows.T, rough).T / total

    operator = Operator(multiply, size, request.most_products)
    count = request.k or FIRST_COUNT
    while True:
        count = min(count, most)
        values, vectors, error = _exact_pairs(view, operator, partial(multiply, rough=True), count)
        needed = min(request.needed(values * total), most)
        if needed <= count or len(values) < count:
            return Spectrum(values * total, vectors, error * total)
        count = max(needed + needed // 4, 2 * count)
        if 3 * needed > operator.budget or count > request.most_pairs:
            raise GaveUpError


def block_size(count: int, is_sparse: bool) -> int:
    """Narrow blocks need fewer products in all, but only sparse products get cheaper with them."""
    return min(BLOCK, max(2, 2 ** (count.bit_length() - 1))) if is_sparse else BLOCK


def _block(view: View, count: int) -> int:
    return block_size(
        count, isinstance(view.source, Tiled) and view.source.sparse_entries(1) is not None
    )


def _exact_pairs(
    view: View, operator: Operator, roughly: Callable[[Floats], Floats], count: int
) -> tuple[Floats, Floats, float]:
    """Find the pairs in tiers: those that drown the rest are taken out before the next search."""
    precision = view.precision
    goal = Goal(
        count, _MARGIN * precision.eigenvalue_tolerance, _MARGIN * precision.residual_tolerance
    )
    start = _rough_vectors(view, operator, roughly, goal)
    values, vectors, floor = np.zeros(0), np.zeros((0, operator.size)), 0.0
    while len(values) < count:
        goal = goal._replace(k=count - len(values), negligible=floor)
        found, directions = leading_pairs(operator, goal, _block(view, goal.k), start, vectors)
        if found[0] <= floor:
            break
        found, start = found[: goal.k], None
        values, vectors = np.append(values, found), np.vstack([vectors, directions[: goal.k]])
        floor += BACKWARD_ERROR**2 * found[0] * (found[0] / found[-1] if len(values) < count else 1)
    order = np.argsort(-values, kind="stable")
    return values[order], vectors[order], floor


def _rough_vectors(
    view: View, operator: Operator, roughly: Callable[[Floats], Floats], goal: Goal
) -> Floats | None:
    """Search in float32, at twice the speed. One float64 step then checks the result."""
    if not view.suits_single:
        return None
    rough = Operator(
        roughly,
        operator.size,
        operator.budget,
        noise=goal.value_tolerance * _SINGLE_RANGE,
        jitter=_SINGLE_JITTER,
        dtype=np.float32,
    )
    nearer = Goal(goal.k, goal.value_tolerance / 2, goal.residual_tolerance / 2)
    values, vectors = leading_pairs(rough, nearer, _block(view, goal.k))
    operator.budget = rough.budget
    return vectors if len(values) >= goal.k else None
