"""The mean of a row's missing cells given the rest, under a Gaussian of a few factors."""

from collections.abc import Iterator

import numpy as np

from truepca.arrays import Array, Floats
from truepca.sources.blocks import spans

_SCRATCH_CELLS = 2**20
_FORM_UP_TO_COLUMNS = 2000


class Conditional:
    """For centred rows with covariance LLᵀ + diag(noise). The loadings L are d×k."""

    def __init__(self, loadings: Floats, noise: Floats) -> None:
        self._units = np.sqrt(noise)
        whitened = loadings / self._units[:, None]
        # In units of the noise, the precision matrix is I − HHᵀ.
        strengths, turn = np.linalg.eigh(whitened.T @ whitened)
        self._h = whitened @ (turn / np.sqrt(1 + np.maximum(strengths, 0)))
        width, count = loadings.shape
        is_worth_forming = width <= _FORM_UP_TO_COLUMNS and count > 32
        self._outer = self._h @ self._h.T if is_worth_forming else None

    def fill(self, rows: Floats) -> Floats:
        absent = np.isnan(rows)
        filled = np.where(absent, 0, rows) / self._units
        pull = filled @ self._h
        expected = pull @ self._h.T
        for at, columns in self._groups(absent):
            if columns.shape[1] > pull.shape[1]:
                h = self._h[columns]  # more holes than factors: solve for the factors instead
                solved = h @ np.linalg.solve(np.eye(h.shape[2]) - h.mT @ h, pull[at, :, None])
            else:
                precision = np.eye(columns.shape[1]) - self._outer_among(columns)
                solved = np.linalg.solve(precision, expected[at[:, None], columns, None])
            filled[at[:, None], columns] = solved[..., 0]
        return np.asarray(filled * self._units)

    def _outer_among(self, columns: Array) -> Floats:
        if self._outer is not None:
            return np.asarray(self._outer[columns[:, :, None], columns[:, None, :]])
        h: Floats = self._h[columns]
        return h @ h.mT

    def _groups(self, absent: Array) -> Iterator[tuple[Array, Array]]:
        """Rows that lack equally many cells, so that solves can be stacked, and which they lack."""
        counts = np.count_nonzero(absent, axis=1)
        for count in np.unique(counts[counts > 0]).tolist():
            alike = np.flatnonzero(counts == count)
            for span in spans(
                len(alike), 1 + _SCRATCH_CELLS // (count * max(count, self._h.shape[1]))
            ):
                yield alike[span], np.nonzero(absent[alike[span]])[1].reshape(-1, count)
