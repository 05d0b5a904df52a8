"""pandas, Polars and Arrow frames. Large ones are converted a block at a time."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from truepca.arrays import Array
from truepca.contract import DOUBLE, PRECISIONS, Precision, precision_of_columns
from truepca.errors import DataError
from truepca.sources import checks
from truepca.sources.base import Label
from truepca.sources.blocks import EVERY
from truepca.sources.dense import Dense, as_numbers
from truepca.sources.names import as_labels, match_columns
from truepca.sources.tiled import Tiled

_CONVERT_WHOLE_CELLS = 2**21
_CONVERT_WHOLE_COLUMNS = 2000  # slicing costs time for each column, on every block
_LEAST_SLICE_BYTES = 4096


def frame_source(data: Any, wanted: tuple[Label, ...] | None) -> Tiled | None:
    """The source for a frame, or None if the data is no frame. `wanted` picks its columns."""
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(data, pandas.DataFrame):
        return _from_pandas(data, wanted)
    import narwhals as nw

    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise DataError(f"Rename the columns that share a name. {error}") from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return _from_narwhals(frame, wanted) if isinstance(frame, nw.DataFrame) else None


def _from_pandas(frame: Any, wanted: tuple[Label, ...] | None) -> Tiled:
    """Not through Narwhals, which refuses repeated names and is slow on many columns."""
    names = as_labels(frame.columns.tolist())
    if wanted is not None and wanted != names:
        frame, names = frame.iloc[:, match_columns(names, wanted)], wanted
    checks.check_shape(frame.shape)
    dtypes = frame.dtypes.tolist()
    kinds = set(dtypes)
    by_kind = {kind: _precision_named(str(kind)) for kind in kinds}
    precision = precision_of_columns([by_kind[kind] for kind in dtypes])
    is_plain = all(isinstance(kind, np.dtype) and kind.kind in "fiub" for kind in kinds)
    if all(getattr(kind, "fill_value", None) == 0 for kind in kinds):
        from truepca.sources.sparse import Sparse

        source: Tiled = Sparse(frame.sparse.to_coo())
    elif is_plain and (_converts_whole(*frame.shape) or _is_one_array(frame)):
        source = Dense(frame.to_numpy(None if len(kinds) == 1 else _float_type(precision)))
    else:
        columns = [_numbers_in(column, name) for name, column in frame.items()]
        source = _whole_if_quicker(_Columns(columns, _float_type(precision)))
    source.columns, source.precision = names, precision
    return source


def _is_one_array(frame: Any) -> bool:
    """Two conversions share memory only if neither was a copy."""
    return bool(np.may_share_memory(frame.iloc[:2].to_numpy(), frame.iloc[:2].to_numpy()))


def _numbers_in(column: Any, name: Label) -> Array:
    if column.dtype.kind in "fiub":
        if isinstance(column.dtype, np.dtype):
            return np.asarray(column)
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    if not str(column.dtype).startswith(("object", "category", "decimal")):
        raise checks.not_real(f"column {name!r}", column.dtype)
    try:
        return as_numbers(column.to_numpy(object, na_value=None)[:, None])[:, 0]
    except DataError:
        raise checks.not_real(f"column {name!r}", "text or object") from None


def _from_narwhals(frame: Any, wanted: tuple[Label, ...] | None) -> Tiled:
    import narwhals as nw

    names = as_labels(frame.columns)
    if wanted is not None and wanted != names:
        frame, names = frame[:, match_columns(names, wanted)], wanted
    checks.check_shape(frame.shape)
    schema = frame.schema
    for name, kind in schema.items():
        if not kind.is_numeric() and kind != nw.Boolean:
            raise checks.not_real(f"column {name!r}", kind)
    by_kind = {kind: _precision_named(str(kind)) for kind in set(schema.values())}
    precision = precision_of_columns([by_kind[kind] for kind in schema.values()])
    # Left to itself, a library would pick a common type of its own, or Python objects.
    needs_cast = len(by_kind) > 1 or any(
        str(kind).startswith(("Bool", "Decimal", "Int128", "UInt128")) for kind in by_kind
    )
    source = _whole_if_quicker(_Slices(frame, _float_type(precision), needs_cast))
    source.columns, source.precision = names, precision
    return source


def _precision_named(kind: str) -> Precision:
    """Each library spells its types in its own way: Float32, float[pyarrow], Sparse[float32, 0]."""
    kind = {"float[pyarrow]": "float32", "halffloat[pyarrow]": "float16"}.get(kind, kind.lower())
    return next((PRECISIONS[name] for name in ("float32", "float16") if name in kind), DOUBLE)


def _float_type(precision: Precision) -> type:
    return np.float64 if precision.is_double else np.float32


def _converts_whole(n_rows: int, n_columns: int) -> bool:
    return n_rows * n_columns <= _CONVERT_WHOLE_CELLS or n_columns > _CONVERT_WHOLE_COLUMNS


def _whole_if_quicker(source: Tiled) -> Tiled:
    is_whole = _converts_whole(source.n_rows, source.n_columns)
    source.block_bytes = max(source.block_bytes, _LEAST_SLICE_BYTES * source.n_columns)
    return Dense(source.tile(EVERY, EVERY)) if is_whole else source


class _Columns(Tiled):
    """One array a column."""

    def __init__(self, arrays: Sequence[Array], dtype: type) -> None:
        self._arrays, self._dtype = arrays, dtype
        self.n_rows, self.n_columns = len(arrays[0]), len(arrays)

    def tile(self, rows: slice, columns: slice) -> Array:
        return np.array([array[rows] for array in self._arrays[columns]], self._dtype).T

    def sample(self, positions: Array) -> Array:
        return np.array([array[positions] for array in self._arrays], self._dtype).T


class _Slices(Tiled):
    """A frame that its own library slices and converts."""

    def __init__(self, frame: Any, dtype: type, needs_cast: bool) -> None:
        self._frame, self._dtype, self._needs_cast = frame, dtype, needs_cast
        self.n_rows, self.n_columns = frame.shape

    def tile(self, rows: slice, columns: slice) -> Array:
        part = self._frame if rows == EVERY else self._frame[rows]
        return self._converted(part if columns == EVERY else part[:, columns])

    def sample(self, positions: Array) -> Array:
        return self._converted(self._frame[positions.tolist()])

    def _converted(self, part: Any) -> Array:
        import narwhals as nw

        values = (part.select(nw.all().cast(nw.Float64)) if self._needs_cast else part).to_numpy()
        # Polars gives small integers with nulls as float32, which is no sign of their precision.
        return np.asarray(values, self._dtype if values.dtype.kind == "f" else None)
