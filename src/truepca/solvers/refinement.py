"""Exact eigenpairs from a cross-product, which by itself loses the small ones.

Three steps, each taken only if the error bound of the one before misses the contract:
float32 products, float64 products, and a pass along the directions that are still in doubt.
"""

from collections.abc import Callable

import numpy as np

from truepca.arrays import Floats
from truepca.contract import BACKWARD_ERROR, variance_along
from truepca.errors import ConvergenceError
from truepca.solvers.base import Request, Spectrum
from truepca.solvers.symmetric import eigenpairs
from truepca.sources.base import Square
from truepca.sources.tiled import DOUBLE_SUM_ROUNDING
from truepca.sources.view import View

_MOST_TIERS = 8  # each reaches five orders of magnitude further down, and thirty is the floor


def refined_spectrum(
    form: Callable[[bool], Square],
    form_along: Callable[[Floats], Floats],
    request: Request,
    view: View,
) -> Spectrum:
    """`form(rough)` builds the matrix; `form_along(V)` builds VᵀMV from the data again."""
    tolerance = view.precision.eigenvalue_tolerance

    def wanted(values: Floats) -> int:
        return min(request.needed(values), len(values))

    rough = not view.precision.is_double and _rough_may_do(request, view)
    while True:
        square = form(rough)
        if view.width == 0:
            return Spectrum(np.zeros(0), np.zeros((0, len(square.matrix))), 0.0)
        values, vectors = eigenpairs(square.matrix, request.k, tolerance)
        errors = _error_bounds(square, values, vectors)
        if _trusted(values, errors, tolerance) >= wanted(values):
            return Spectrum(np.maximum(values, 0), vectors, BACKWARD_ERROR**2 * values[0])
        if square.rounding < tolerance * 1e-3:
            break
        rough = False

    if len(values) < len(square.matrix):
        values, vectors = eigenpairs(square.matrix, None, tolerance)
        errors = _error_bounds(square, values, vectors)
    return _refined_tail(values, vectors, errors, form_along, wanted, tolerance)


def _refined_tail(
    values: Floats,
    vectors: Floats,
    errors: Floats,
    form_along: Callable[[Floats], Floats],
    wanted: Callable[[Floats], int],
    tolerance: float,
) -> Spectrum:
    """Settle the leading pairs, and solve again among the rest, whose error is then their own."""
    floor, settled = BACKWARD_ERROR**2 * values[0], 0
    for _ in range(_MOST_TIERS):
        trusted = _trusted(values[settled:], errors, tolerance)
        if settled + trusted >= wanted(values) or errors.max() <= floor:
            return Spectrum(np.maximum(values, 0), vectors, floor)
        if trusted:  # what the settled directions leak into the rest
            floor += errors[trusted] * (errors[trusted] / values[settled + trusted - 1])
        settled += trusted
        doubtful = vectors[settled:]
        matrix = form_along(doubtful.T)
        values[settled:], rotation = eigenpairs(matrix, None, tolerance)
        vectors[settled:] = rotation @ doubtful
        square = Square(matrix, matrix.diagonal(), DOUBLE_SUM_ROUNDING)
        errors = _error_bounds(square, values[settled:], rotation)
    raise ConvergenceError("The passes over the data disagree. Did it change during the fit?")


def _rough_may_do(request: Request, view: View) -> bool:
    """The last eigenvalues are seldom large enough for float32, so trying would waste a pass."""
    choice = view.options.n_components
    if request.k is None:
        return choice != "mle" and not (isinstance(choice, float) and choice > 0.99)
    return request.k <= 0.75 * view.source.n_columns


def _error_bounds(square: Square, values: Floats, vectors: Floats) -> Floats:
    """For each eigenvalue: the rounding of the sums along its vector, plus the eigensolver's."""
    along = variance_along(vectors, square.spread)
    bounds: Floats = square.rounding * np.maximum(along, values) + BACKWARD_ERROR * abs(values[0])
    return bounds


def _trusted(values: Floats, errors: Floats, tolerance: float) -> int:
    """How many leading eigenvalues are surely within the tolerance."""
    return int(np.append(errors <= tolerance * values, False).argmin())
