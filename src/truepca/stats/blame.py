"""Which columns make a row unusual."""

from typing import NamedTuple

import numpy as np

from truepca.arrays import Array, Floats
from truepca.contract import EPSILON
from truepca.model import Model
from truepca.sources.tiled import Tiled
from truepca.stats.distances import dense_spans, has_residual, stacked_fields
from truepca.stats.limits import rounding_q
from truepca.stats.rows import Standardised, dense, stored_rows

BLAMED = 3
_MINOR = 0.25  # a column with less than this of the worst one's share is not blamed
# A column's noise stays within this factor of the mean. Q counts all columns alike, so an
# ordinary cell of a rare or small column must not outrank the one that raised the flag.
_NOISE_RANGE = 3


class Blame(NamedTuple):
    """For each row, its most suspect columns, worst first."""

    columns: Array
    """Positions; −1 where no further column is to blame."""
    shares: Floats
    """How much of the row's squared distance would go if that cell alone were corrected."""
    too_high: Array
    """Whether the cell is above what the row's other cells predict."""


def blame(model: Model, part: Tiled, which: Array, q: Floats) -> Blame:
    """Rank column j by (Px)ⱼ² / Pⱼⱼ, with P the model's precision matrix. `q` is of every row.

    A fault in one column spreads over the residuals of all that correlate with it. By the
    Cauchy–Schwarz inequality, this measure of a pure fault is largest in its own column.
    """
    precision = _Precision(model)
    # No cell can move alone without breaking an exact relation, so rows that keep it ignore it.
    is_away = q > rounding_q(model) if has_residual(model) else np.zeros(len(q), bool)

    def of_rows(rows: Array) -> Blame:
        block, away = dense(stored_rows(part, rows)), is_away[rows, None]
        z = Standardised(model, block).cells() / precision.unit
        pull = np.where(np.isnan(block), 0, precision.times(z, away))
        removed = pull**2 / precision.diagonal(away)
        distance = np.vecdot(pull, z)[:, None]
        return _worst(removed / np.where(distance > 0, distance, np.inf), pull)

    runs = dense_spans(len(which), model.n_columns)
    return Blame(*stacked_fields([of_rows(which[run]) for run in runs]))


class _Precision:
    """The inverse of VᵀAV + Ψ: the components V, and independent noise Ψ in each column.

    With G = VΨ⁻¹Vᵀ and B = G⁻¹VΨ⁻¹, it is Bᵀ(A + G⁻¹)⁻¹B within the components plus
    Ψ⁻¹(I − VᵀB) away from them. Kept apart, neither is lost in the rounding of the other.
    """

    def __init__(self, model: Model) -> None:
        total = model.total_variance or 1.0
        self.unit = np.sqrt(total)
        self._vectors, values = model.components[~model.null], model.eigenvalues[~model.null]
        dropped = max(int(np.count_nonzero(model.variances)) - len(values), 1)
        level = max(model.discarded_variance, rounding_q(model)) / dropped
        strengths = np.maximum(values - level, 0)
        relative = np.ones(model.n_columns)
        if model.discarded_variance > rounding_q(model):
            left = model.variances / model.scale**2 - strengths @ self._vectors**2
            relative = np.clip(left / level, 1 / _NOISE_RANGE, _NOISE_RANGE)
        level = max(level / total, EPSILON**4)
        self._noise, weighted = relative * level, self._vectors / relative
        spread = np.linalg.inv(weighted @ self._vectors.T)
        self._scoring = spread @ weighted
        self._within = np.linalg.solve(np.diag(strengths / total) + level * spread, self._scoring)
        self._own_within = (self._scoring * self._within).sum(axis=0)
        free = 1 - (self._scoring * self._vectors).sum(axis=0)
        self._own_away = np.maximum(free, EPSILON) / self._noise

    def times(self, z: Floats, away: Array) -> Floats:
        scores = z @ self._scoring.T
        return np.asarray(scores @ self._within + away * (z - scores @ self._vectors) / self._noise)

    def diagonal(self, away: Array) -> Floats:
        return np.asarray(np.maximum(self._own_within + away * self._own_away, EPSILON))


def _worst(shares: Floats, pull: Floats) -> Blame:
    rows = np.arange(len(shares))
    columns, found = [], []
    for _ in range(min(BLAMED, shares.shape[1])):
        columns.append(shares.argmax(axis=1))
        found.append(shares[rows, columns[-1]])
        shares[rows, columns[-1]] = 0
    places, sizes = np.column_stack(columns), np.minimum(np.column_stack(found), 1)
    return Blame(
        np.where(sizes > _MINOR * sizes[:, :1], places, -1), sizes, pull[rows[:, None], places] > 0
    )
