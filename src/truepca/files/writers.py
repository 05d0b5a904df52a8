"""Write rows a part at a time, in the format that the file's name asks for."""

import gzip
import itertools
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import polars as pl

from truepca.arrays import Array
from truepca.atomic import atomic_path
from truepca.errors import OptionError
from truepca.files.names import FORMULA_START, unique

Part: TypeAlias = tuple[pl.DataFrame, Array]  # labels, which may have no columns, and numbers
Writer: TypeAlias = Callable[[Path, Iterator[pl.DataFrame]], None]

_NUMBER = r"^[+-][0-9]*\.?[0-9]+([eE][+-]?[0-9]+)?$"


def write_rows(path: Path | None, names: Sequence[str], parts: Iterable[Part]) -> None:
    """Write labels and then the columns `names`. With no path, CSV goes to standard output."""
    if path is not None and path.suffix.lower() == ".npy":
        _write_npy(path, (values for _, values in parts))
    else:
        write_frames(path, (_frame(labels, values, names) for labels, values in parts))


def write_frames(path: Path | None, frames: Iterable[pl.DataFrame]) -> None:
    """Write frames of one schema, at least one, as one table that appears whole or not at all."""
    if path is None:
        _csv_to(sys.stdout.buffer, iter(frames), ",")
        sys.stdout.buffer.flush()
    else:
        _writer(path)(path, iter(frames))


def check_format(path: Path) -> None:
    """Refuse, before any work is done, a name that asks for no known format."""
    if path.suffix.lower() != ".npy":
        _writer(path)


def _writer(path: Path) -> Writer:
    name = path.name.lower()
    if name.endswith((".parquet", ".pq")):
        return _write_parquet
    if name.endswith(".xlsx"):
        return _write_xlsx
    text = name.removesuffix(".gz")
    if text.endswith((".csv", ".tsv", ".txt")) or (path.exists() and not path.is_file()):
        return partial(_write_csv, separator="\t" if text.endswith((".tsv", ".txt")) else ",")
    raise OptionError(
        f"{path}: the name of the output must end in .csv, .tsv, .csv.gz, .parquet, .xlsx or .npy."
    )


def _frame(labels: pl.DataFrame, values: Array, names: Sequence[str]) -> pl.DataFrame:
    numbers = pl.DataFrame(np.asfortranarray(values), schema=list(names), orient="row")
    if not labels.width:
        return numbers
    spare = unique([*names, *labels.columns])[len(names) :]
    return pl.DataFrame([*map(pl.Series.alias, labels, spare), *numbers])


def _write_csv(path: Path, frames: Iterator[pl.DataFrame], separator: str) -> None:
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() != ".gz":
            return _csv_to(file, frames, separator)
        with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
            return _csv_to(packed, frames, separator)


def _csv_to(stream: Any, frames: Iterator[pl.DataFrame], separator: str) -> None:
    for position, frame in enumerate(frames):
        texts = [name for name, kind in frame.schema.items() if kind == pl.String]
        safe = frame.with_columns(_as_text(frame[name]) for name in texts) if texts else frame
        if position == 0:
            header = _as_text(pl.Series(frame.columns)).to_frame().transpose()
            stream.write(header.write_csv(include_header=False, separator=separator).encode())
        # Through Python's stream, so that a full disk or a closed pipe raises its own error.
        stream.write(safe.write_csv(include_header=False, separator=separator).encode())


def _as_text(cells: pl.Series) -> pl.Series:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    risky = cells.str.contains(f"^{FORMULA_START}")
    if not risky.any():
        return cells
    return ("'" + cells).zip_with(risky & ~cells.str.contains(_NUMBER), cells).alias(cells.name)


def _write_parquet(path: Path, frames: Iterator[pl.DataFrame]) -> None:
    """Polars cannot append to a Parquet file, so the parts are spooled and then joined."""
    with (
        atomic_path(path) as scratch,
        tempfile.TemporaryDirectory(prefix=".truepca-", dir=scratch.parent) as spool,
    ):
        parts: list[Path] = []
        try:
            for frame in frames:
                parts.append(Path(spool, f"{len(parts)}.parquet"))
                frame.write_parquet(parts[-1], compression="uncompressed", statistics=False)
            table = pl.scan_parquet(parts, glob=False, hive_partitioning=False)
            table.sink_parquet(scratch, compression="snappy", row_group_size=_group(parts[0]))
        except pl.exceptions.PolarsError as error:
            raise OSError(f"{path} cannot be written: {error}") from None


def _group(part: Path) -> int:
    """Rows in a row group, which a writer holds in memory."""
    return max(2**21 // len(pl.scan_parquet(part, glob=False).collect_schema()), 256)


def _write_xlsx(path: Path, frames: Iterator[pl.DataFrame]) -> None:
    from truepca.files.workbook import new_workbook, write_row

    with new_workbook(path) as book:
        sheet, first = book.add_worksheet(), next(frames)
        sheet.freeze_panes(1, 0)
        write_row(sheet, 0, first.columns, book.add_format({"bold": True}))
        rows = (row for frame in itertools.chain([first], frames) for row in frame.iter_rows())
        for number, row in enumerate(rows, 1):
            write_row(sheet, number, row)


def _write_npy(path: Path, parts: Iterator[Array]) -> None:
    """The header has room for any count of rows, and is filled in at the end."""
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        first, rows = next(parts), 0
        _npy_header(file, first, rows)
        for values in itertools.chain([first], parts):
            file.write(np.ascontiguousarray(values, dtype=first.dtype).data)
            rows += len(values)
        file.seek(0)
        _npy_header(file, first, rows)


def _npy_header(file: IO[bytes], like: Array, rows: int) -> None:
    header = {"descr": like.dtype.str, "fortran_order": False, "shape": (rows, like.shape[1])}
    np.lib.format.write_array_header_1_0(file, header)
