"""pandas, Polars and Arrow frames. Large ones are converted a block at a time."""

import sys
from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from truepca.arrays import Array
from truepca.contract import precision_of
from truepca.errors import DataError
from truepca.sources import checks
from truepca.sources.base import Label
from truepca.sources.blocks import EVERY
from truepca.sources.dense import Dense, as_numbers
from truepca.sources.tiled import Tiled

_CONVERT_WHOLE_CELLS = 2**21
_CONVERT_WHOLE_COLUMNS = 2000  # slicing costs time for each column, on every block


def as_labels(names: Iterable[Any]) -> tuple[Label, ...]:
    """Column names as JSON can hold them."""
    return tuple(
        name if type(name) is str else int(name) if isinstance(name, Integral) else str(name)
        for name in names
    )


def match_columns(found: tuple[Label, ...], wanted: tuple[Label, ...]) -> list[int]:
    """The position in `found` of each wanted name."""
    counts, positions = Counter(found), {name: place for place, name in enumerate(found)}
    absent = [name for name in wanted if name not in counts]
    if absent:
        more = f" and {len(absent) - 10} more" if len(absent) > 10 else ""
        raise DataError(
            f"The data lacks the column(s) {', '.join(map(repr, absent[:10]))}{more}. Columns are "
            "matched by name; pass a plain array to match them by position."
        )
    repeats = Counter(wanted)
    for name in wanted:
        if counts[name] > 1 or repeats[name] > 1:
            raise DataError(f"Several columns are named {name!r}. Rename them, to match by name.")
    return [positions[name] for name in wanted]


def frame_source(data: Any, wanted: tuple[Label, ...] | None) -> Tiled | None:
    """The source for a frame, or None if the data is no frame. `wanted` picks its columns."""
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(data, pandas.DataFrame):
        frame: Frame = _PandasFrame(data, wanted)
    else:
        import narwhals as nw

        wrapped = nw.from_native(data, pass_through=True)
        if isinstance(wrapped, nw.LazyFrame):
            wrapped = wrapped.collect()
        if not isinstance(wrapped, nw.DataFrame):
            return None
        frame = _NarwhalsFrame(wrapped, wanted)
    checks.check_shape((frame.n_rows, frame.n_columns))
    if not frame.converts_whole():
        return frame
    whole = Dense(frame.tile(EVERY, EVERY))
    whole.columns = frame.columns
    return whole


class Frame(Tiled):
    block_bytes = 2**22

    def _describe(self, n_rows: int, columns: tuple[Label, ...], single: bool) -> None:
        self.n_rows, self.n_columns, self.columns = n_rows, len(columns), columns
        self.stored = n_rows * len(columns)
        self._dtype = np.dtype(np.float32 if single else np.float64)
        self.precision = precision_of(self._dtype)

    def converts_whole(self) -> bool:
        return self.stored <= _CONVERT_WHOLE_CELLS or self.n_columns > _CONVERT_WHOLE_COLUMNS


class _PandasFrame(Frame):
    """Not through Narwhals, which refuses repeated names and converts column by column."""

    def __init__(self, frame: Any, wanted: tuple[Label, ...] | None) -> None:
        columns = as_labels(frame.columns.tolist())
        if wanted is not None and wanted != columns:
            frame, columns = frame.iloc[:, match_columns(columns, wanted)], wanted
        dtypes = frame.dtypes.tolist()
        kinds = set(dtypes)
        if any(kind.kind not in "fiub" for kind in kinds):
            frame = frame.copy(deep=False)
            for place, kind in enumerate(dtypes):
                if kind.kind not in "fiub":
                    frame.isetitem(place, _numbers_in(frame.iloc[:, place], columns[place]))
        self._frame = frame
        self._is_plain = all(isinstance(kind, np.dtype) for kind in kinds)
        self._is_uniform = self._is_plain and len(kinds) == 1 and dtypes[0].kind in "fiub"
        single = all(kind.kind == "f" and getattr(kind, "itemsize", 8) <= 4 for kind in kinds)
        self._describe(len(frame), columns, single)

    def tile(self, rows: slice, columns: slice) -> Array:
        part = self._frame if rows == columns == EVERY else self._frame.iloc[rows, columns]
        if self._is_plain:
            return np.asarray(part.to_numpy(None if self._is_uniform else self._dtype))
        return np.asarray(part.to_numpy(self._dtype, na_value=np.nan))

    def converts_whole(self) -> bool:
        if super().converts_whole():
            return True
        head = slice(0, 2)  # two conversions share memory only if neither was a copy
        return self._is_uniform and np.may_share_memory(
            self.tile(head, EVERY), self.tile(head, EVERY)
        )


def _numbers_in(column: Any, name: Label) -> Array:
    """A pandas column of objects, such as decimals from a database, as floats."""
    if column.dtype != object and str(column.dtype) != "category":
        raise checks.not_real(f"column {name!r}", column.dtype)
    try:
        return as_numbers(column.to_numpy(object, na_value=None)[:, None])[:, 0]
    except DataError:
        raise checks.not_real(f"column {name!r}", "text or object") from None


class _NarwhalsFrame(Frame):
    def __init__(self, frame: Any, wanted: tuple[Label, ...] | None) -> None:
        import narwhals as nw

        columns = as_labels(frame.columns)
        if wanted is not None and wanted != columns:
            frame, columns = frame[:, match_columns(columns, wanted)], wanted
        schema = frame.schema
        for name, kind in schema.items():
            if not kind.is_numeric() and kind != nw.Boolean:
                raise checks.not_real(f"column {name!r}", kind)
        kinds = set(schema.values())
        self._frame = frame
        self._needs_cast = not all(kind.is_float() or kind.is_integer() for kind in kinds)
        self._needs_cast |= len(kinds) > 1  # or the library would pick a common type of its own
        self._describe(len(frame), columns, kinds == {nw.Float32()})

    def tile(self, rows: slice, columns: slice) -> Array:
        import narwhals as nw

        part = self._frame if rows == EVERY else self._frame[rows]
        part = part if columns == EVERY else part[:, columns]
        values = (part.select(nw.all().cast(nw.Float64)) if self._needs_cast else part).to_numpy()
        # Polars gives small integers with nulls as float32, which is no sign of their precision.
        return np.asarray(values, self._dtype if values.dtype.kind == "f" else None)
