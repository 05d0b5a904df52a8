"""The matrix A that solvers decompose: centred, scaled and weighted, so that AᵀA is the covariance.

It is a view. Constant columns are left out of it, so their loadings are exactly 0.
"""

from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from truepca.arrays import Array, Floats
from truepca.contract import EPSILON
from truepca.errors import DataError
from truepca.options import Options
from truepca.sources import checks
from truepca.sources.base import Label, Source, Square
from truepca.sources.blocks import spans
from truepca.sources.dense import Dense
from truepca.sources.moments import Centre, Moments
from truepca.sources.summary import Summary
from truepca.sources.tiled import Tiled

_SMALLEST_VARIANCE = 1e-303  # the contract's finest tolerance is then float64's finest step

# A mean up to this many times the spread is taken off the products, which spares copying the data.
_ROUGH_OFFSET, _FINE_OFFSET = 40, 1e4


class Columns(NamedTuple):
    """What a fit learns about each column before it decomposes anything."""

    n_rows: int
    weight: float
    divisor: float
    centre: Centre
    variances: Floats
    scale: Floats | None
    varying: Array | None
    """The positions of the columns that are not constant; None if that is all of them."""
    total_variance: float

    @staticmethod
    def of(moments: Moments, options: Options, names: tuple[Label, ...] | None) -> "Columns":
        checks.check_divisor(moments.n_rows, moments.weight, options.ddof)
        divisor = moments.weight - options.ddof
        centre, squares = moments.mean, moments.squares
        if not options.center:
            squares = squares + moments.weight * (centre.origin + centre.offset) ** 2
            centre = Centre.at(np.zeros_like(squares))
        variances = squares / divisor
        total = float(np.add.reduce(variances))
        if total == np.inf:
            raise checks.too_large()
        if options.scale or total < _SMALLEST_VARIANCE:
            _check_underflow(variances, squares, names)
        scale = None
        if options.scale:
            # Differences in the last bit of a constant must not be blown up to unit variance.
            variances[np.sqrt(variances) <= EPSILON * np.abs(centre.origin)] = 0
            scale = np.sqrt(np.where(variances > 0, variances, 1))
            total = float(np.count_nonzero(variances))
        varying = None if np.count_nonzero(variances) == len(squares) else np.flatnonzero(variances)
        return Columns(
            moments.n_rows, moments.weight, divisor, centre, variances, scale, varying, total
        )


def _check_underflow(variances: Floats, squares: Floats, names: tuple[Label, ...] | None) -> None:
    lost = np.flatnonzero((variances < _SMALLEST_VARIANCE) & (squares > 0))
    if len(lost):
        raise DataError(
            f"The variance of {checks.column_name(int(lost[0]), names)} is too small for float64 "
            "to hold. Multiply the data by a constant."
        )


class View:
    """`columns` comes with the first pass, whichever operation makes it."""

    missing_error = 0.0
    """How far missing cells may have moved the correlations that this stands for."""

    def __init__(self, source: Source, options: Options) -> None:
        self.source, self.options, self.precision = source, options, source.precision
        self._tiled = cast(Tiled, source)  # a plan gives other sources only to `apply`
        self._columns: Columns | None = None
        self._is_centred = options.center
        self._subtract: Centre | None = None

    @staticmethod
    def of_summary(summary: Summary, options: Options, names: tuple[Label, ...] | None) -> "View":
        moments, rows = summary.moments, summary.factor()
        if not options.center:
            rows[-1] = np.sqrt(moments.weight) * (moments.mean.origin + moments.mean.offset)
        source = Dense(rows)
        source.columns = names
        view = View(source, options)
        view._learn(moments)
        view.precision, view._is_centred = summary.precision, False
        view._subtract = Centre.at(np.zeros(source.n_columns))
        return view

    @property
    def columns(self) -> Columns:
        return self._columns or self._learn(self.source.moments())

    @property
    def width(self) -> int:
        varying = self.columns.varying
        return self.source.n_columns if varying is None else len(varying)

    @property
    def rank_bound(self) -> int:
        return min(self.width, self.columns.n_rows - self.options.center)

    @property
    def suits_single(self) -> bool:
        """Whether float32 products can be had, and would neither overflow nor underflow."""
        if not (isinstance(self.source, Tiled) and self.source.multiplies_in_single):
            return False
        variances, weight = self.columns.variances, self.columns.weight
        least = variances[variances > 0].min() if self.options.scale else variances.max()
        return bool(least > 1e-20 and variances.max() < 1e20 and 1e-6 < weight < 1e12)

    @property
    def _centre(self) -> Centre:
        return self._subtract or self.columns.centre

    def _learn(self, moments: Moments) -> Columns:
        if self._subtract is None:
            self._columns = Columns.of(moments, self.options, self.source.columns)
        return self.columns

    def matrix(self) -> Floats:
        """√divisor × A, whole."""
        moments, rows = self._tiled.centred_rows()
        self._learn(moments)
        if not self._is_centred:
            rows = (
                self._tiled.get(self._tiled.tile(slice(None), slice(None))) * self._roots()[:, None]
            )
        return self._narrow(rows)

    def covariance(self, rough: bool = False) -> Square:
        """AᵀA."""
        moments, (matrix, spread, rounding) = self._tiled.cross(rough, self.options.scale)
        columns = self._learn(moments)
        if not self._is_centred:
            mean = np.sqrt(moments.weight) * (moments.mean.origin + moments.mean.offset)
            matrix += np.outer(mean, mean)
            spread = spread + mean**2
        if columns.varying is not None:
            matrix = matrix[np.ix_(columns.varying, columns.varying)]
        matrix /= columns.divisor
        if columns.scale is not None:
            factors = self._narrow(np.ones(len(spread)))
            matrix *= factors
            matrix *= factors[:, None]
        return Square(matrix, self._narrow(np.sqrt(spread / columns.divisor)) ** 2, rounding)

    def covariance_in(self, basis: Floats) -> Floats:
        """(AV)ᵀ(AV)."""
        return self._tiled.cross_in(self._centre, self._widen(basis)) / self.columns.divisor

    def apply(self, vectors: Floats, rough: bool = False) -> Floats:
        """AᵀAV."""
        centre = self._centre
        if rough and self._is_near_zero:
            centre = Centre(np.zeros_like(centre.origin), centre.origin + centre.offset)
        product = self.source.apply(centre, self._widen(vectors), rough).product
        return self._narrow(product.T).T / self.columns.divisor

    def apply_gram(self, mixtures: Floats, rough: bool = False) -> Floats:
        """AAᵀU."""
        origin, factors = self._column_terms()
        if rough and self._is_near_zero:
            origin = np.zeros_like(origin)
        product = self._tiled.apply_gram(origin, factors, self._without_mean(mixtures), rough)
        return self._without_mean(product) / self.columns.divisor

    def gram(self, basis: Floats | None = None, rough: bool = False) -> Square:
        """AAᵀ; with a basis, (UᵀA)(UᵀA)ᵀ."""
        if self._columns is None and self._is_centred and not (self.options.scale or rough):
            moments, (matrix, spread, rounding) = self._tiled.moments_and_gram()
            self._learn(moments)
        else:
            origin, factors = self._column_terms()
            centred = None if basis is None else self._without_mean(basis)
            matrix, spread, rounding = self._tiled.gram(origin, factors, centred, rough)
        if basis is None and self._is_centred:
            direction = self._mean_direction()
            pull = matrix @ direction
            pull -= direction * (direction @ pull) / 2
            left, right = np.column_stack([direction, pull]), np.vstack([pull, direction])
            for rows in spans(len(matrix), 64):  # in strips, to need no second n×n matrix
                matrix[rows] -= left[rows] @ right
        matrix /= self.columns.divisor
        return Square(matrix, spread / self.columns.divisor, rounding)

    def combine_rows(self, mixtures: Floats, least_variance: float) -> Floats:
        """√divisor × UᵀA, for mixtures of rows that have at least the given variance."""
        origin, _ = self._column_terms()
        if self._is_centred and self._mean_length <= _FINE_OFFSET * np.sqrt(least_variance):
            origin = np.zeros_like(origin)
        return self._narrow(self._tiled.combine_rows(origin, self._without_mean(mixtures)))

    @property
    def _is_near_zero(self) -> bool:
        return bool(self._mean_length <= _ROUGH_OFFSET * np.sqrt(self.columns.total_variance))

    @cached_property
    def _mean_length(self) -> float:
        scale = self.columns.scale
        return float(np.linalg.norm(self._centre.origin / (1 if scale is None else scale)))

    def _column_terms(self) -> tuple[Floats, Floats | None]:
        scale = self.columns.scale
        factors = None if scale is None else (self.columns.variances > 0) / scale
        return self._centre.origin + self._centre.offset, factors

    def _without_mean(self, vectors: Floats) -> Floats:
        """Finish the centring, on the side of the rows, where the mean is one direction."""
        if not self._is_centred:
            return vectors
        direction = self._mean_direction()
        return np.asarray(vectors - np.outer(direction, direction @ vectors))

    def _mean_direction(self) -> Floats:
        return np.asarray(self._roots() / np.sqrt(self.columns.weight))

    def _roots(self) -> Floats:
        weights = self._tiled.weights
        return np.ones(self._tiled.n_rows) if weights is None else np.sqrt(weights)

    def _narrow(self, rows: Floats) -> Floats:
        """From the data's columns to those of A."""
        _, _, _, _, _, scale, varying, _ = self.columns
        rows = rows if scale is None else rows / scale
        return rows if varying is None else rows[..., varying]

    def _widen(self, vectors: Floats) -> Floats:
        """Vectors that score the data as the given ones score A."""
        scale = self.columns.scale
        wide = self.with_constants(vectors.T)
        return (wide if scale is None else wide / scale).T

    def with_constants(self, rows: Floats) -> Floats:
        """Put a 0 in each row for every constant column."""
        if self.columns.varying is None:
            return rows
        wide = np.zeros((len(rows), self.source.n_columns))
        wide[:, self.columns.varying] = rows
        return wide
