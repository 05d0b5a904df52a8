"""`truepca.fit`."""

import os
from functools import lru_cache
from typing import Any

from truepca import engine
from truepca.model import Model
from truepca.options import ComponentChoice, Options, ProgressCallback

_checked_options = lru_cache(maxsize=64, typed=True)(Options)  # checking rivals a small fit


def fit(
    data: Any,
    n_components: ComponentChoice = None,
    *,
    center: bool = True,
    scale: bool = False,
    whiten: bool = False,
    ddof: float = 1,
    missing: str = "raise",
    sample_weight: Any = None,
    progress: ProgressCallback | None = None,
) -> Model:
    """Find the principal components of a table whose rows are observations.

    Args:
        data: An array, memory map, nested list, sparse matrix, frame, path, iterable of batches,
            Dask collection or GPU array. It is never changed.
        n_components: A count; a fraction of the variance in (0, 1]; "auto" (parallel analysis),
            "kaiser" or "mle"; or None for all.
        center: Subtract each column's mean.
        scale: Divide each column by its standard deviation: the PCA of the correlation matrix.
        whiten: Give the scores unit variance.
        ddof: The covariance is divided by n − ddof.
        missing: "raise" refuses a NaN; "impute" fits on the observed cells.
        sample_weight: One weight a row. A weight of 2 counts the row twice.
        progress: Called with a `Progress` during each pass over large data.
    """
    choices = n_components, center, scale, whiten, ddof, missing
    try:
        options = _checked_options(*choices)
    except TypeError:  # not hashable, so not valid: let the checks say why
        options = Options(*choices)
    columns = None
    if isinstance(data, str) or hasattr(data, "__fspath__"):
        from truepca.files import open_table

        table = open_table(os.fspath(data))
        data, columns = table.data(complete=missing == "raise"), table.variables
    return engine.fit(
        data, options, sample_weight=sample_weight, columns=columns, progress=progress
    )
