"""Tables that are one array: .npy, sparse .npz, Matrix Market, 10x folders, .h5ad, memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from truepca.errors import DataError, DataTypeError, MissingExtraError, TruePCAError
from truepca.files import limits
from truepca.files.frames import as_text, from_pandas, profile_frame
from truepca.files.grid import BLOCK_CELLS, Block, Grid
from truepca.files.names import clean, positional
from truepca.files.notes import Note, few, quoted
from truepca.files.profiles import Profile
from truepca.files.text import unpacked


class MatrixGrid(Grid):
    """The columns of a matrix, followed by those of `side`, which describe its rows."""

    is_array = True

    def __init__(
        self, values: Any, header: Sequence[str] | None = None, side: pl.DataFrame | None = None
    ) -> None:
        self._values = values = _checked(values)
        self._side = side = pl.DataFrame() if side is None else side
        self.estimated_rows, self._count = values.shape
        limits.check_columns(self._count)
        self._own_header = header
        if side.width:
            header = [*(header or positional(self._count)), *side.columns]
        super().__init__(header and [clean(name) for name in header], self._count + side.width, [])
        self.profiles = [Profile("number")] * self._count + [
            profile._replace(kind="annotation") if profile.kind == "number" else profile
            for profile in profile_frame(side, ())
        ]

    def transposed(self) -> "MatrixGrid":
        if Note("transposed") in self.notes:  # the format itself has its samples in columns
            return self
        names = as_text(self._side.to_series(0)).to_list() if self._side.width else None
        side = pl.DataFrame({"name": self._own_header}) if self._own_header else None
        grid = MatrixGrid(self._values.T, names, side)
        grid.notes.append(Note("transposed"))
        return grid

    def matrix(self, numeric: Sequence[int]) -> Any:
        return self._columns(slice(None), numeric)

    def blocks(self, numeric: Sequence[int], labels: Sequence[int]) -> Iterator[Block]:
        rows = self.estimated_rows
        stored = max(self._values.size, 1)  # for a sparse matrix, the cells that are not zero
        step = max(4 * BLOCK_CELLS * rows // stored, 1)
        for start in range(0, rows, step):
            part = slice(start, min(start + step, rows))
            text = [as_text(self._column(part, index)) for index in labels]
            lines = np.arange(part.start, part.stop) + 1
            yield Block(self._columns(part, numeric), text, lines, part.stop / rows)

    def _column(self, rows: slice, index: int) -> pl.Series:
        if index >= self._count:
            return self._side.to_series(index - self._count)[rows]
        values = self._values[rows, [index]]
        return pl.Series((values if isinstance(values, np.ndarray) else values.toarray()).ravel())

    def _columns(self, rows: slice, indices: Sequence[int]) -> Any:
        values = self._values if rows == slice(None) else self._values[rows]
        index = np.asarray(indices, dtype=int)
        if (index >= self._count).any():
            inside = index < self._count
            extra = [self._side_numbers(rows, int(i)) for i in index[~inside]]
            order = np.argsort(np.argsort(~inside, kind="stable"))
            return _beside(values[:, index[inside]], np.column_stack(extra))[:, order]
        if len(index) and (np.diff(index) == 1).all():
            return values if len(index) == self._count else values[:, index[0] : index[-1] + 1]
        return values[:, index]

    def _side_numbers(self, rows: slice, index: int) -> Any:
        column = self._column(rows, index)
        if not column.dtype.is_numeric():
            raise DataTypeError(f"Column {quoted(self.names[index])} does not hold numbers.")
        return column.cast(pl.Float64).to_numpy()


def _beside(left: Any, right: Any) -> Any:
    if isinstance(left, np.ndarray):
        return np.hstack([left, right])
    from scipy import sparse

    return sparse.hstack([left, right], format="csr")


def _checked(values: Any) -> Any:
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.result_type(values.dtype, "f4")), np.nan)
    if values.ndim != 2 or 0 in values.shape:
        raise DataError(f"The array has shape {values.shape}; PCA needs rows and columns.")
    if values.dtype.kind not in "fiub":
        raise DataTypeError(f"The array holds {values.dtype} values; PCA needs real numbers.")
    if isinstance(values, np.ndarray):
        return np.asarray(values) if isinstance(values, np.matrix) else values
    from scipy import sparse

    return sparse.csr_array(values)


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    """These libraries raise almost any exception for a damaged file."""
    try:
        yield
    except (TruePCAError, MemoryError, PermissionError):
        raise
    except Exception as error:
        raise DataError(f"This cannot be read as {kind}: {error}") from None


def read_npy(path: Path) -> MatrixGrid:
    with _reading("a .npy array of numbers"):
        return MatrixGrid(np.load(path, mmap_mode="r", allow_pickle=False))


def read_npz(path: Path) -> MatrixGrid:
    with _reading("a .npz file"), np.load(path, allow_pickle=False) as archive:
        if "format" in archive and "shape" in archive:
            from scipy import sparse

            matrix = sparse.load_npz(path).tocsr()
            matrix.check_format()
            return MatrixGrid(matrix)
        if len(archive) == 1:
            return MatrixGrid(archive[archive.files[0]])
        if "components" in archive:
            raise DataError("This is a model, not a table. The model comes first: MODEL FILE.")
        raise DataError(
            f"This holds several arrays ({few(archive.files)}). Save the one to analyse as .npy."
        )


def _matrix_market(path: Path) -> Any:
    from scipy.io import mmread

    with _reading("Matrix Market"), unpacked(path) as (stream, _):
        return mmread(stream, spmatrix=False)


def read_matrix_market(path: Path) -> MatrixGrid:
    grid = MatrixGrid(_matrix_market(path))
    if path.name.startswith("matrix.mtx") and any(path.parent.glob("barcodes.tsv*")):
        grid.notes.append(Note("part_of_10x"))
    return grid


def read_10x(matrix: Path) -> MatrixGrid:
    """Cell Ranger stores a cell in each column; here cells are the rows."""
    values = _matrix_market(matrix).T
    barcodes = _side_file(matrix, ("barcodes",), values.shape[0])
    features = _side_file(matrix, ("features", "genes"), values.shape[1])
    names = [row[1] if len(row) > 1 else row[0] for row in features]
    grid = MatrixGrid(values, names, pl.DataFrame({"barcode": [row[0] for row in barcodes]}))
    grid.notes.append(Note("transposed"))
    return grid


def _side_file(matrix: Path, stems: tuple[str, ...], count: int) -> list[list[str]]:
    prefix = matrix.name.partition("matrix.mtx")[0]
    names = [f"{prefix}{stem}.tsv{suffix}" for stem in stems for suffix in ("", ".gz")]
    path = next((p for name in names if (p := matrix.with_name(name)).is_file()), None)
    if path is None:
        raise DataError(f"The folder has {matrix.name} but no {names[0]} beside it.")
    with _reading(path.name), unpacked(path) as (stream, _):
        rows = [line.split("\t") for line in stream.read().decode().splitlines() if line]
    if len(rows) != count:
        raise DataError(f"{path.name} has {len(rows):,} lines, but the matrix needs {count:,}.")
    return rows


def read_h5ad(path: Path) -> MatrixGrid:
    """Read X and its annotations, and none of the other layers."""
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        raise MissingExtraError("Reading .h5ad", "h5ad") from None
    with _reading("an .h5ad file with a matrix X"), h5py.File(path, "r") as file:
        values, obs, var = (read_elem(file[key]) for key in ("X", "obs", "var"))
        if isinstance(obs, np.ndarray):  # the layout from before anndata 0.7
            from anndata import read_h5ad as read_whole

            whole = read_whole(path)
            values, obs, var = whole.X, whole.obs, whole.var
        side, header = from_pandas(obs.rename_axis(obs.index.name or "index"))
        side.columns = header
        return MatrixGrid(values, [str(name) for name in var.index], side)
