"""Fill missing cells from a model."""

from typing import Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.memory import require_memory
from truepca.missing.conditional import Conditional
from truepca.model.model import Model
from truepca.sources.blocks import EVERY, spans
from truepca.sources.tiled import Tiled

_RIDGE_RANGE = 1e-9, 0.3  # of a column's variance; held-out cells of real tables favour no more
_FINEST_SHARE = 1e-13


class Imputer:
    """Gives each missing cell its mean, given the rest of its row.

    The row is taken as the kept components plus independent noise in each column.
    """

    def __init__(self, model: Model) -> None:
        self._mean, self._deviations = model.mean, np.sqrt(model.variances)
        self._inverse = (model.variances > 0) / np.where(model.variances > 0, self._deviations, 1)
        strengths = np.sqrt(np.maximum(model.eigenvalues - model.noise_variance, 0))
        loadings = model.components.T * strengths * (model.scale * self._inverse)[:, None]
        # The more components are kept, the more of the estimate's own error is kept with them.
        doubt = model.missing_error + (model.n_columns / model.n_counted) ** 2 / 4
        kept = model.n_components / min(model.n_counted, model.n_columns)
        ridge = max(_RIDGE_RANGE[0], min(doubt, _RIDGE_RANGE[1]) * kept)
        unexplained = np.maximum(1 - np.vecdot(loadings, loadings), 0)
        if (
            not model.options.center
        ):  # the first component then holds the mean, which is no variance
            ridge *= np.maximum(1 - loadings[:, 0] ** 2, _FINEST_SHARE / ridge)
        self._conditional = Conditional(loadings, unexplained + ridge)

    def __call__(self, rows: Array) -> Floats:
        standardised = self._conditional.fill((rows - self._mean) * self._inverse)
        return np.where(np.isnan(rows), standardised * self._deviations + self._mean, rows)

    def filled(self, part: Tiled) -> list[Any]:
        """The part, dense and filled in, as the one item of a list."""
        require_memory(
            "A dense copy", 8 * part.n_rows * part.n_columns, "Fill fewer rows at a time."
        )
        dtype = np.float64 if part.precision.is_double else np.float32
        result: Floats = np.empty((part.n_rows, part.n_columns), dtype)

        def work(pieces: Any) -> None:
            for span in pieces:
                rows = result[span]
                rows[:] = part.get(part.tile(span, EVERY))
                if np.isinf(rows).any():
                    raise part.fault(allow_missing=True)
                holed = np.isnan(rows).any(axis=1)
                rows[holed] = self(rows[holed])

        part.run("imputation", work, spans(part.n_rows, max(64, 2**19 // part.n_columns)))
        return [part.put(result, dtype)]
