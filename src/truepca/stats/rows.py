"""Rows as a model sees them: complete, centred and scaled. Sparse rows stay sparse."""

from collections.abc import Callable
from typing import Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.model import Model
from truepca.sources.blocks import EVERY
from truepca.sources.checks import MissingCellError
from truepca.sources.tiled import Tiled


def is_sparse(rows: Any) -> bool:
    return hasattr(rows, "tocsr")


def stored_rows(part: Tiled, which: slice | Array) -> Any:
    """Some rows of a source, as an array or, if that is how they are held, as CSR."""
    matrix = getattr(part, "matrix", None)
    if matrix is not None:
        return matrix[which]
    if isinstance(which, slice):
        return part.get(part.tile(which, EVERY))
    if len(which) == 0:
        return np.empty((0, part.n_columns))
    if hasattr(part, "values"):
        return part.sample(which)
    # Frames are slow to give single rows, so they give runs.
    step = max(1, 2**20 // part.n_columns)
    runs = np.split(which, np.flatnonzero(np.diff(which // step)) + 1)
    tiles = (stored_rows(part, slice(run.item(0), run.item(-1) + 1)) for run in runs)
    return np.concatenate([tile[run - run[0]] for tile, run in zip(tiles, runs, strict=True)])


def dense(rows: Any) -> Array:
    return np.asarray(rows.toarray() if is_sparse(rows) else rows)


def has_gaps(rows: Any) -> bool:
    return not np.isfinite(rows.data if is_sparse(rows) else rows).all()


class Standardised:
    """The matrix Z of some rows, less the model's mean and divided by its scale."""

    def __init__(self, model: Model, rows: Any, scale: Floats | None = None) -> None:
        """Pass the model's `scale` to save working it out for each block."""
        scale = model.scale if scale is None else scale
        self.shift: Floats | None = None
        if is_sparse(rows) and not has_gaps(rows):
            self.values = rows.astype(np.float64)
            self.values.data /= scale[self.values.indices]
            self.shift = model.mean / scale
        else:
            self.values = np.subtract(dense(rows), model.mean, dtype=np.float64)
            if not np.isfinite(self.values.sum()):
                self.values = _filled(model, dense(rows)) - model.mean
            if model.options.scale:
                self.values /= scale

    def __matmul__(self, vectors: Floats) -> Floats:
        product: Floats = self.values @ vectors
        return product if self.shift is None else product - self.shift @ vectors

    def squared_lengths(self) -> Floats:
        if self.shift is None:
            return np.asarray(np.vecdot(self.values, self.values))
        return self.sums(np.square)

    def sums(self, term: Callable[[Floats], Floats]) -> Floats:
        """For each row, the sum of a function of its cells."""
        if self.shift is None:
            return np.asarray(term(self.values).sum(axis=1))
        unstored, columns = term(-self.shift), self.values.indices
        changes = self.values.copy()
        changes.data = term(self.values.data - self.shift[columns]) - unstored[columns]
        return np.asarray(changes.sum(axis=1) + unstored.sum())

    def gram(self) -> Floats:
        """ZZᵀ."""
        square: Floats = dense(self.values @ self.values.T)
        if self.shift is not None:
            along = self.values @ self.shift - self.shift @ self.shift / 2
            square -= along + along[:, None]
        return square

    def cells(self, which: slice | Array = EVERY) -> Floats:
        """Some rows of Z as an array."""
        rows: Floats = dense(self.values[which])
        return rows if self.shift is None else rows - self.shift


def _filled(model: Model, rows: Array) -> Floats:
    if model.options.missing == "raise" or np.isinf(rows).any():
        raise MissingCellError("The rows have a cell that is not finite.")
    return np.asarray(model.impute(rows.astype(np.float64)))
