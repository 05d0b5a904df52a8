"""Open a table. The format is told from the content, so a wrong extension does no harm."""

import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from truepca.errors import DataError, DataTypeError, OptionError
from truepca.files import frames, matrices
from truepca.files.delimited import DelimitedGrid
from truepca.files.grid import Grid
from truepca.files.notes import few
from truepca.files.options import ReadOptions
from truepca.files.origin import Origin, in_natural_order
from truepca.files.table import Table
from truepca.files.text import unpacked
from truepca.files.transpose import TextGrid, transpose
from truepca.sources.parts import on_host

_PARQUET = re.compile(rb"PAR1(?![ -~\t\r\n]{4})")  # PAR1 may also name a column
_PACKED_BINARY = (b"PAR1\x15", b"\x93NUMPY", b"\x89HDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FOREIGN = {
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"$FL2": "an SPSS file",
    b"MATLAB 5.0": "a MATLAB file",
    b"MATLAB 7.3": "a MATLAB file",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b'{"': "JSON",
    b"[{": "JSON",
    b"version https://git-lfs": "a Git LFS pointer",
}


def open_table(source: Any, options: ReadOptions | None = None) -> Table:
    """Open a path, "-" for standard input, a frame or an array. Only the first rows are read."""
    origin = origin_of(source)
    with origin.named_errors():
        return Table(origin, *open_grid(source, origin, options or ReadOptions()))


def origin_of(source: Any) -> Origin:
    return Origin.of(source) if isinstance(source, str | os.PathLike) else Origin()


def open_grid(source: Any, origin: Origin, options: ReadOptions) -> tuple[Grid, ReadOptions]:
    """The columns of a source, and the options that are left to apply to them."""
    grid = (
        _of_files(origin.paths, options) if origin.paths else _in_memory(on_host(source), options)
    )
    if isinstance(grid, matrices.MatrixGrid):
        return grid.transposed() if options.transpose else grid, options
    if options.transpose:
        grid, options = transpose(grid, options)
    grid.survey(options.missing_codes)
    return grid, options


def _in_memory(source: Any, options: ReadOptions) -> TextGrid | matrices.MatrixGrid:
    if hasattr(source, "tocsr") or isinstance(source, np.ndarray):
        return matrices.MatrixGrid(source)
    if any(hasattr(source, mark) for mark in ("iloc", "collect_schema", "__arrow_c_stream__")):
        return frames.read_frame(source, options)
    try:
        return matrices.MatrixGrid(np.asarray(source, dtype=float))
    except (TypeError, ValueError) as error:
        raise DataTypeError(f"Expected a path, a frame or an array of numbers: {error}") from None


def _of_files(paths: tuple[Path, ...], options: ReadOptions) -> TextGrid | matrices.MatrixGrid:
    if len(paths) == 1 and paths[0].is_dir():
        return _of_folder(paths[0], options)
    if len(paths) > 1:
        return _of_pattern(paths, options)
    path, start = paths[0], _start(paths[0])
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _of_archive(path, options)
    if options.sheet is not None:
        raise OptionError("--sheet applies only to a workbook.")
    if _PARQUET.match(start):
        return frames.read_parquet(paths, options)
    for magic, read in (
        (b"\x93NUMPY", matrices.read_npy),
        (b"\x89HDF", matrices.read_h5ad),
        (b"%%MatrixMarket", matrices.read_matrix_market),
    ):
        if start.startswith(magic):
            return read(path)
    for magic, kind in _FOREIGN.items():
        if start.startswith(magic):
            raise DataError(f"This is {kind}. Save the table as CSV, .xlsx or Parquet.")
    return DelimitedGrid(path, options)


def _start(path: Path) -> bytes:
    with unpacked(path) as (stream, raw):
        start = stream.read(32)
    if stream is not raw and start.startswith(_PACKED_BINARY):
        raise DataError("Only text is read from a compressed file. Unpack this one first.")
    return start


def _of_pattern(paths: tuple[Path, ...], options: ReadOptions) -> TextGrid:
    parts = [
        part
        for path in paths
        if path.name != "_SUCCESS"  # Spark's mark of a finished job
        for part in (_parquet_in(path) if path.is_dir() else [path])
    ]
    others = [part.name for part in parts if not _PARQUET.match(_start(part))]
    if others or not parts:
        names = others or [path.name for path in paths]
        raise DataError(f"Only Parquet files can be read together, not {few(names)}.")
    return frames.read_parquet(list(dict.fromkeys(parts)), options)


def _of_archive(path: Path, options: ReadOptions) -> TextGrid | matrices.MatrixGrid:
    from truepca.files.sheets import read_workbook

    try:
        if zipfile.is_zipfile(path) and _start(path).startswith(b"PK"):
            with zipfile.ZipFile(path) as archive:
                names = archive.namelist()
            if any(name.endswith(".npy") for name in names):
                return matrices.read_npz(path)
            if not any(name == "content.xml" or name.startswith("xl/") for name in names):
                raise DataError(f"This is a zip archive of {few(names)}. Unpack it first.")
        return read_workbook(path, options)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise DataError(f"The file is damaged: {error}.") from None


def _of_folder(folder: Path, options: ReadOptions) -> TextGrid | matrices.MatrixGrid:
    counts = sorted(folder.glob("*matrix.mtx*"))
    if len({path.name.removesuffix(".gz") for path in counts}) > 1:
        raise DataError(f"The folder holds several matrices: {few([p.name for p in counts])}.")
    if counts:
        return matrices.read_10x(counts[0])
    if not (parts := _parquet_in(folder)):
        raise DataError(
            "This folder holds neither Parquet files nor a 10x matrix.mtx. Name a file."
        )
    return frames.read_parquet(parts, options)


def _parquet_in(folder: Path) -> tuple[Path, ...]:
    return in_natural_order(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq", ".parq")
        and path.is_file()
        and not any(part.startswith((".", "_")) for part in path.relative_to(folder).parts)
    )
