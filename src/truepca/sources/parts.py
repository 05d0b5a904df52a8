"""Turn data that is held in one piece into a source."""

import sys
from typing import Any

import numpy as np

from truepca.arrays import Floats
from truepca.sources import checks
from truepca.sources.base import Label
from truepca.sources.dense import Dense, as_numbers
from truepca.sources.frames import frame_source
from truepca.sources.tiled import Tiled


def as_part(data: Any, weights: Any = None, wanted: tuple[Label, ...] | None = None) -> Tiled:
    """`wanted` picks and orders the columns, if the data has names for them."""
    part = None if isinstance(data, np.ndarray | list | tuple) else _special(data, wanted)
    if part is None:
        values = as_numbers(data)
        checks.check_shape(values.shape)
        part = Dense(values)
    if weights is not None:
        part.weights = host_weights(weights, part.n_rows)
    return part


def host_weights(weights: Any, n_rows: int | None) -> Floats:
    return checks.as_weights(on_host(weights), n_rows)


def on_host(data: Any) -> Any:
    """A tensor's values as a NumPy array. Anything else comes back as it is."""
    if not _is_on_device(data):
        return data
    from truepca.sources.device import to_host

    return to_host(data)


def _special(data: Any, wanted: tuple[Label, ...] | None) -> Tiled | None:
    # Nothing here imports a library that the caller has not imported already.
    sparse = sys.modules.get("scipy.sparse")
    if sparse is not None and sparse.issparse(data):
        from truepca.sources.sparse import Sparse

        return Sparse(data)
    if _is_on_device(data):
        from truepca.sources.device import Device

        return Device(data)
    return frame_source(data, wanted)


def _is_on_device(data: Any) -> bool:
    is_array = hasattr(data, "__dlpack__") and hasattr(data, "device")
    return is_array and not isinstance(data, np.ndarray)
