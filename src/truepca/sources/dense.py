"""NumPy arrays of any real type and layout, memory maps and nested lists."""

from typing import Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.contract import EPSILON, precision_of
from truepca.errors import DataError, DataTypeError
from truepca.sources import checks
from truepca.sources.base import Square
from truepca.sources.moments import Moments
from truepca.sources.tiled import Tiled

_EXACT_BYTE_ROWS = 1024  # 1024 × 128² = 2²⁴, the last whole number before float32 skips one


class Dense(Tiled):
    def __init__(self, values: Array) -> None:
        self.values = values
        self.n_rows, self.n_columns = values.shape
        self.precision = precision_of(values.dtype)
        self.holds_bytes = values.itemsize == 1

    def tile(self, rows: slice, columns: slice) -> Array:
        return self.values[rows, columns]

    def sample(self, positions: Array) -> Array:
        return self.values[positions]

    def cross(self, rough: bool = False, is_scaled: bool = False) -> tuple[Moments, Square]:
        if not self.holds_bytes or self.weights is not None:
            return super().cross(rough, is_scaled)
        # Bytes multiply in float32 with no rounding at all.
        origin = np.full(self.n_columns, 128.0 if self.values.dtype == np.uint8 else 0.0)
        sums, square = self.cross_about(origin, np.float32, _EXACT_BYTE_ROWS)
        return self.recentre(origin, sums, square._replace(rounding=4 * EPSILON))


def as_numbers(data: Any) -> Array:
    """A real array of the same shape; a view wherever the data is one already."""
    if isinstance(data, list | tuple) and data and hasattr(data[0], "recordmask"):
        data = np.ma.stack(data)  # the rows of a masked array
    if type(data) is not np.ndarray and hasattr(data, "mask") and np.ma.is_masked(data):
        values = as_numbers(np.ma.filled(data, 0))
        floats = values if values.dtype.kind == "f" else values.astype(np.float64)
        return np.where(np.ma.getmaskarray(data), np.nan, floats)
    try:
        values = np.asarray(data)
    except ValueError:
        raise _ragged(data) from None
    if values.dtype.kind in "fiub":
        return values
    if values.dtype.kind in "OUST" and values.ndim == 2:
        return _from_objects(np.asarray(data, dtype=object))
    raise checks.not_real("the data", values.dtype if values.ndim else type(data).__name__)


def _ragged(rows: Any) -> DataError:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for row, length in enumerate(lengths):
        if length != lengths[0]:
            return DataError(
                f"Row {row} (counting from 0) has {length} values, but the first has {lengths[0]}. "
                "Every row needs the same columns."
            )
    return DataError("Some cells of the data hold sequences. Each must be one number.")


def _from_objects(cells: Array) -> Floats:
    try:
        if not any(issubclass(kind, np.complexfloating) for kind in set(map(type, cells.flat))):
            return cells.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        pass
    for (row, column), cell in np.ndenumerate(cells):
        try:
            float("nan" if cell is None else cell.item() if isinstance(cell, np.generic) else cell)
        except (TypeError, ValueError, OverflowError) as error:
            raise DataTypeError(
                f"Row {row}, column {column} (counting from 0) holds {cell!r:.60}, which is not a "
                f"real number ({error}). Correct it, or leave the column out."
            ) from None
    raise checks.not_real("the data", cells.dtype)
