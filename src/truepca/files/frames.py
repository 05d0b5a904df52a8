"""Tables whose columns have types: Parquet files, and pandas, Polars or Arrow frames."""

import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from truepca.errors import DataError
from truepca.files import vectors
from truepca.files.cells import Cells
from truepca.files.grid import BLOCK_CELLS, Block, Grid
from truepca.files.names import clean
from truepca.files.notes import few
from truepca.files.options import ReadOptions
from truepca.files.profiles import Profile, profile_cells, profile_labels, profile_numbers
from truepca.files.textual import Converter


class FrameGrid(Grid):
    decimal = "."

    def __init__(
        self,
        frame: pl.DataFrame | pl.LazyFrame,
        options: ReadOptions,
        header: Sequence[str] | None = None,
    ) -> None:
        with _readable():
            self._stored, self._vectors = frame, vectors.vector_sizes(frame)
            self._frame = frame = vectors.unnested(frame, self._vectors)
            schema = frame.collect_schema()
            self._types = schema.dtypes()
            if not self._types:
                raise DataError("There is nothing to read: the table has no columns.")
            super().__init__([clean(name) for name in header or schema.names()], len(schema), [])
            # Each column of a batch has a cost of its own, so wide tables get larger batches.
            rows = min(8 * BLOCK_CELLS // len(schema), 8192)
            self._step = max(BLOCK_CELLS // len(schema), rows, 2000)
            sample = frame.lazy().head(max(BLOCK_CELLS // 8 // len(schema), 100)).collect()
            self.estimated_rows = frame.lazy().select(pl.len()).collect().item()
        if not self.estimated_rows:
            raise DataError("The table has a header but no rows.")
        self._converter = Converter(self, options)
        self.profiles = profile_frame(sample, options.missing_codes)

    def cells(self) -> Iterator[Cells]:
        for frame, lines in self._batches(self._frame):
            yield Cells.of_columns([as_text(column) for column in frame], lines)

    def blocks(self, numeric: Sequence[int], labels: Sequence[int]) -> Iterator[Block]:
        named = ([self.names[index] for index in part] for part in (numeric, labels))
        packed = vectors.one_vector(self._stored, self._vectors, *named)
        for frame, lines in self._batches(self._frame if packed is None else packed):
            if packed is None:
                values, text = self._numbers(frame, numeric, lines), map(frame.to_series, labels)
            else:
                values, text = (
                    frame.to_series(-1).to_numpy(),
                    map(frame.to_series, range(len(labels))),
                )
            done = float(lines[-1] / self.estimated_rows)
            yield Block(values, [as_text(column) for column in text], lines, done)

    def _batches(self, source: Any) -> Iterator[tuple[pl.DataFrame, Any]]:
        start = 1
        with _readable():
            if isinstance(source, pl.DataFrame):
                frames: Any = source.iter_slices(self._step)
            else:
                frames = source.collect_batches(chunk_size=self._step)
            for frame in frames:
                if frame.height:
                    yield frame, np.arange(start, start + frame.height)
                    start += frame.height

    def _numbers(self, frame: pl.DataFrame, columns: Sequence[int], lines: Any) -> Any:
        types = {self._types[index] for index in columns}
        if len(types) == 1 and types.pop() in (pl.Float32, pl.Float64):
            return frame[:, list(columns)].to_numpy()
        values = np.empty((frame.height, len(columns)), order="F")
        written = []
        for at, index in enumerate(columns):
            if self._types[index].is_numeric() or self._types[index] == pl.Boolean:
                values[:, at] = frame.to_series(index).cast(pl.Float64).to_numpy()
            else:
                written.append(at)
        if written:
            indices = [columns[at] for at in written]
            cells = Cells.of_columns([as_text(frame.to_series(index)) for index in indices], lines)
            values[:, written] = self._converter.numbers(cells, indices)
        return values


def profile_frame(sample: pl.DataFrame, codes: Sequence[str]) -> list[Profile]:
    columns = sample.get_columns()
    numeric = [column.cast(pl.Float64) for column in columns if column.dtype.is_numeric()]
    numbers = iter(profile_numbers(pl.DataFrame(numeric).to_numpy()) if numeric else ())
    return [next(numbers) if c.dtype.is_numeric() else _profile_other(c, codes) for c in columns]


def _profile_other(column: pl.Series, codes: Sequence[str]) -> Profile:
    if column.dtype == pl.String:
        return profile_cells(Cells.of_columns([column], np.arange(len(column))), codes)[0]
    profile = profile_labels(as_text(column))
    return profile._replace(kind="date") if column.dtype.is_temporal() else profile


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series([None if x is None else str(x) for x in column.to_list()], dtype=pl.String)
    if column.dtype == pl.Datetime:
        return column.cast(pl.String).str.replace(r"( 00:00:00)?\.0+$", "")
    return column.cast(pl.String)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise DataError(f"The table cannot be read: {str(error).splitlines()[0]}") from None


def read_parquet(paths: Sequence[Path], options: ReadOptions) -> FrameGrid:
    """Files with the same columns. Folders such as year=2024, and pandas' index, become labels."""
    with _readable():
        schemas = [
            pl.scan_parquet(path, glob=False, hive_partitioning=False).collect_schema()
            for path in paths
        ]
        stored = schemas[0]
        # A column may be whole in one part and fractional in the next: join each run of a kind.
        runs = itertools.groupby(zip(paths, schemas, strict=True), key=lambda part: part[1])
        scan = partial(pl.scan_parquet, glob=False, hive_partitioning=len(paths) > 1)
        frame = pl.concat(
            [scan([path for path, _ in run]) for _, run in runs], how="diagonal_relaxed"
        )
        for path, schema in zip(paths, schemas, strict=True):
            if odd := sorted(set(schema) ^ set(stored)):
                raise DataError(f"{paths[0].name} and {path.name} do not share columns {few(odd)}.")
        folders = [name for name in frame.collect_schema() if name not in stored]
        pandas = json.loads(pl.read_parquet_metadata(paths[0]).get("pandas", "{}"))
    index = [name for name in pandas.get("index_columns", ()) if isinstance(name, str)]
    labels = [*folders, *(name for name in index if name in stored and stored[name].is_numeric())]
    as_labels = (pl.col(name).cast(pl.String).cast(pl.Categorical) for name in labels)
    return FrameGrid(frame.with_columns(as_labels), options)


def read_frame(frame: Any, options: ReadOptions) -> FrameGrid:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return FrameGrid(frame, options)
    if hasattr(frame, "iloc"):
        columns, header = from_pandas(frame)
        return FrameGrid(columns, options, header)
    return FrameGrid(pl.DataFrame(frame), options)


def from_pandas(frame: Any) -> tuple[pl.DataFrame, list[str]]:
    """The index, unless it only counts from 0, and then the columns. This needs no PyArrow."""
    index = frame.index
    counts = index.names == [None] and index.equals(type(frame)(index=range(len(index))).index)
    levels = [] if counts else [index.get_level_values(level) for level in range(index.nlevels)]
    columns = [_pandas_text(level).cast(pl.Categorical) for level in levels]
    columns += [_pandas_column(column) for _, column in frame.items()]
    header = ["" if level.name is None else str(level.name) for level in levels]
    header += [str(name) for name in frame.columns]
    return pl.DataFrame({str(i): column for i, column in enumerate(columns)}), header


def _pandas_column(column: Any) -> pl.Series:
    if column.dtype.name == "category":
        return _pandas_text(column).cast(pl.Categorical)
    if column.dtype.kind == "c":
        raise DataError(f"Column {column.name!r} holds complex numbers; PCA needs real ones.")
    if column.dtype.kind not in "fiu":
        return _pandas_text(column)
    if isinstance(column.dtype, np.dtype):
        return pl.Series(column.to_numpy())
    return pl.Series(column.to_numpy(dtype=float, na_value=np.nan))


def _pandas_text(column: Any) -> pl.Series:
    cells = (column if column.dtype.kind == "M" else column.astype(object)).astype(str).tolist()
    text = pl.Series(list(map(str, cells)), dtype=pl.String)  # from pandas 3 on, a NaN stays one
    return text.scatter(np.flatnonzero(column.isna()), None)
