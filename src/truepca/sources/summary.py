"""An exact summary of any number of rows, in memory that does not grow with them.

The scatter about the mean is `square` + FᵀF, with F the stacked `factors`. A plain sum of
cross-products is the fastest form, but it rounds away small variances. So rows go into `square`
only while it is well conditioned, and otherwise into a factor, which loses nothing.
"""

from typing import NamedTuple

import numpy as np

from truepca.arrays import Floats
from truepca.contract import DOUBLE, Precision
from truepca.memory import require_memory
from truepca.sources.dense import Dense
from truepca.sources.moments import Centre, Moments
from truepca.sources.tiled import Tiled
from truepca.threads import single_threaded_blas

_FEWEST_ROWS_TO_SQUARE = 512


class Summary(NamedTuple):
    moments: Moments
    precision: Precision
    square: Floats | None
    factors: tuple[Floats, ...]
    factor_rows: int

    @staticmethod
    def of(part: Tiled) -> "Summary":
        if part.n_rows <= _most_factor_rows(part.n_columns):
            _require_room(part.n_rows, part.n_columns)
            moments, rows = part.centred_rows()
            return Summary(moments, part.precision, None, (rows,), len(rows))
        _require_room(2 * part.n_columns, part.n_columns)
        moments, square = part.cross()
        if _is_well_conditioned(square.matrix, square.spread, square.rounding):
            return Summary(moments, part.precision, square.matrix, (), 0)
        factor = _refined_factor(part, moments.mean, square.matrix)
        return Summary(moments, part.precision, None, (factor,), len(factor))

    def merge(self, other: "Summary") -> "Summary":
        squares = [square for square in (self.square, other.square) if square is not None]
        merged = Summary(
            self.moments.merge(other.moments),
            self.precision.merge(other.precision),
            sum(squares[1:], squares[0]) if squares else None,
            (*self.factors, *other.factors, self.moments.step_to(other.moments)[None]),
            self.factor_rows + other.factor_rows + 1,
        )
        width = len(merged.moments.squares)
        _require_room(merged.factor_rows, width)
        return merged._compressed() if merged.factor_rows > _most_factor_rows(width) else merged

    def _compressed(self) -> "Summary":
        rows = Dense(np.concatenate(self.factors))
        zero = np.zeros(rows.n_columns)
        _, square = rows.cross_about(zero, np.float64)
        total = square.matrix if self.square is None else square.matrix + self.square
        if _is_well_conditioned(total, total.diagonal(), square.rounding):
            return self._replace(square=total, factors=(), factor_rows=0)
        factor = _refined_factor(rows, Centre.at(zero), square.matrix)
        return self._replace(factors=(factor,), factor_rows=len(factor))

    def compact(self) -> "Summary":
        """The same summary with at most d factor rows, none of them a row of the data."""
        if not self.factors:
            return self
        triangle = np.asarray(np.linalg.qr(np.concatenate(self.factors), mode="r"))
        return self._replace(factors=(triangle,), factor_rows=len(triangle))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Whether it goes to a file or to another worker, no data goes with it.
        return Summary, tuple(self.compact())

    def factor(self) -> Floats:
        """Rows F for which FᵀF is the scatter about the mean. The last is zeros, and spare."""
        rows = list(self.factors)
        if self.square is not None:
            varying, norms, unit = _unit_diagonal(self.square)
            rows.append(np.zeros((len(varying), len(self.square))))
            rows[-1][:, varying] = np.linalg.cholesky(unit, upper=True) * norms
        return np.concatenate([*rows, np.zeros((1, len(self.moments.squares)))])


def _most_factor_rows(width: int) -> int:
    return max(2 * width, _FEWEST_ROWS_TO_SQUARE)


def _require_room(rows: int, width: int) -> None:
    require_memory(
        f"A one-pass summary of {width:,} columns",
        3 * 8 * rows * width,
        "Ask for a count of components, and pass a list, a memory map or a Dask array, "
        "which can be read again.",
    )


def _unit_diagonal(square: Floats) -> tuple[np.ndarray, Floats, Floats]:
    """The columns that vary, their norms, and their part of the matrix divided by those."""
    varying = np.flatnonzero(square.diagonal() > 0)
    if len(varying) < len(square):
        square = square[np.ix_(varying, varying)]
    norms = np.sqrt(square.diagonal())
    return varying, norms, square / norms / norms[:, None]


def _is_well_conditioned(square: Floats, spread: Floats, rounding: float) -> bool:
    """Whether the variance in every direction is far enough above the rounding of the sums."""
    varying, norms, unit = _unit_diagonal(square)
    margin = rounding / DOUBLE.eigenvalue_tolerance * spread[varying] / norms**2
    unit.flat[:: len(unit) + 1] -= margin
    try:
        with single_threaded_blas():
            np.linalg.cholesky(unit)
    except np.linalg.LinAlgError:
        return False
    return True


def _refined_factor(part: Tiled, centre: Centre, square: Floats) -> Floats:
    """A factor as accurate as QR's, from a second pass along the eigenvectors of the first.

    Along those the cross-product is nearly diagonal, so at a unit diagonal it factors safely.
    """
    with single_threaded_blas():
        varying, norms, unit = _unit_diagonal(square)
        rotation = np.linalg.eigh(unit).eigenvectors
        basis = np.zeros((len(square), len(varying)))
        basis[varying] = rotation / norms[:, None]
        kept, lengths, nearly_identity = _unit_diagonal(part.cross_in(centre, basis))
        values, vectors = np.linalg.eigh(nearly_identity)
        root = (vectors * np.sqrt(np.maximum(values, 0))).T * lengths
        factor = np.zeros((len(kept), len(square)))
        factor[:, varying] = root @ rotation.T[kept] * norms
    return factor
