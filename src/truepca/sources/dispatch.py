"""Recognise the kind of data. A new kind gets one line here, or in `parts`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from truepca.sources.base import Label, Source
from truepca.sources.batches import Batch, Batches
from truepca.sources.parts import as_part


def as_source(data: Any, weights: Any = None, wanted: tuple[Label, ...] | None = None) -> Source:
    """`wanted` picks and orders the columns, if the data has names for them."""
    if type(data) is not np.ndarray:
        if isinstance(data, Source):
            return data
        if hasattr(data, "__dask_graph__") and hasattr(data, "to_delayed"):
            from truepca.sources.dask import Dask

            return Dask(data, weights, wanted)
        if _is_batches(data):
            return Batches(data, weights, wanted)
    return as_part(data, weights, wanted)


def as_one_row(data: Any) -> Any:
    """A table of one row if the data is a single 1-D row, or else None."""
    if isinstance(data, list | tuple):
        return [data] if data and (data[0] is None or np.isscalar(data[0])) else None
    if len(getattr(data, "shape", ())) != 1:
        return None
    if hasattr(data, "iloc"):  # a row of a pandas frame, with the column names as its index
        return data.to_frame().T
    if hasattr(data, "tocsr"):
        return data.reshape(1, -1)
    return (data if hasattr(data, "device") else np.asarray(data))[None, :]


def _is_batches(data: Any) -> bool:
    if isinstance(data, list | tuple):
        first = data[0] if data else None
        return isinstance(first, Batch) or len(getattr(first, "shape", ())) == 2
    is_whole = isinstance(data, str | bytes | Mapping) or any(
        hasattr(type(data), sign) for sign in ("shape", "__array__", "__dlpack__", "collect")
    )
    return isinstance(data, Iterable) and not is_whole
