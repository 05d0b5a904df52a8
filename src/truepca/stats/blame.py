"""Which columns make a row unusual."""

from typing import NamedTuple

import numpy as np

from truepca.arrays import Array, Floats
from truepca.model import Model
from truepca.model.gaussian import _positive_spectrum
from truepca.sources.tiled import Tiled
from truepca.stats.distances import dense_spans, stacked_fields
from truepca.stats.rows import Standardised, dense, stored_rows

BLAMED = 3
_MINOR = 0.25  # a column with less than this of the worst one's share is not blamed


class Blame(NamedTuple):
    """For each row, its most suspect columns, worst first."""

    columns: Array
    """Positions; −1 where no further column is to blame."""
    shares: Floats
    """How much of the row's squared distance would go if that cell alone were corrected."""
    too_high: Array
    """Whether the cell is above what the row's other cells predict."""


def blame(model: Model, part: Tiled, which: Array) -> Blame:
    """Rank column j by (Px)ⱼ² / Pⱼⱼ, with P the model's precision matrix.

    A fault in one column spreads over the residuals of all that correlate with it. By the
    Cauchy–Schwarz inequality, this measure of a pure fault is largest in its own column.
    """
    along, noise = _positive_spectrum(model)
    vectors = model.components
    # P, times the least variance, is `away` off the components and `within` along them.
    away = float(model.n_components < model.n_columns)
    within = (noise if away else along.min()) / along
    squares = vectors**2
    diagonal = within @ squares + away * np.maximum(1 - squares.sum(axis=0), 0)

    def of_block(block: Array) -> Blame:
        z = Standardised(model, block).cells()
        pull = (z @ vectors.T * (within - away)) @ vectors + away * z
        pull[np.isnan(block)] = 0
        distance = np.vecdot(pull, z)[:, None]
        return _worst(pull**2 / diagonal / np.where(distance > 0, distance, np.inf), pull)

    runs = (which[span] for span in dense_spans(len(which), model.n_columns))
    return Blame(*stacked_fields([of_block(dense(stored_rows(part, run))) for run in runs]))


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
