"""How many complete rows a table with missing cells is worth."""

from typing import Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.stats.rows import dense, is_sparse
from truepca.threads import single_threaded_blas

_ROWS, _COLUMNS = 20_000, 300


@single_threaded_blas()
def effective_share(values: Any, weights: Floats | None, varying: Array) -> float:
    """The share of the rows that would, if complete, leave as much chance correlation.

    A correlation rests on the rows that hold both its cells, and has a variance of one over their
    number. Chance eigenvalues grow with the largest eigenvalue of the matrix of those variances,
    which a few poorly observed columns raise far more than they lower the share of observed cells.
    """
    random = np.random.default_rng(0)
    rows = np.sort(random.permutation(values.shape[0])[:_ROWS])
    columns = np.sort(random.permutation(varying)[:_COLUMNS])
    if len(columns) < 2:
        return 1.0
    cells = values[rows][:, columns] if is_sparse(values) else values[np.ix_(rows, columns)]
    observed = (~np.isnan(dense(cells))).astype(np.float64)
    weights = np.ones(len(rows)) if weights is None else weights[rows]
    both = (observed.T * weights) @ observed
    inflation = weights.sum() / np.where(both > weights.mean(), both, np.inf)
    np.fill_diagonal(inflation, 0)
    return float((len(columns) - 1) / max(np.linalg.eigvalsh(inflation)[-1], len(columns) - 1))
