"""SciPy's sparse matrices. The mean is taken off the products, so zeros stay unstored."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp

from truepca.arrays import Array, Floats
from truepca.contract import precision_of
from truepca.sources import checks, sparse_kernels
from truepca.sources.base import Filler, Projection, Square
from truepca.sources.blocks import EVERY, Block, Strips, add_up, nearest_to_mean, spans
from truepca.sources.kernels import SPARSE_PRODUCT_DENSITY
from truepca.sources.moments import Moments
from truepca.sources.sparse_kernels import compressed, split_if_quicker, transposed, with_values
from truepca.sources.tiled import DOUBLE_SUM_ROUNDING, Tiled

_ENTRIES_PER_BLOCK = 2**20
_SCORES_PER_BLOCK = 2**24
_ENTRIES_FOR_THREADS = 2**17


class Sparse(Tiled):
    def __init__(self, matrix: Any) -> None:
        checks.check_shape(matrix.shape)
        if matrix.dtype.kind not in "fiub":
            raise checks.not_real("the data", matrix.dtype)
        self.matrix = sp.csr_array(matrix)
        if not self.matrix.has_canonical_format:
            self.matrix = self.matrix.copy()
            self.matrix.sum_duplicates()
        self.n_rows, self.n_columns = map(int, matrix.shape)
        self.stored = int(self.matrix.nnz)
        self.precision = precision_of(matrix.dtype)
        self._blocks: dict[tuple[int, int, type], tuple[Any, Floats]] = {}
        self._transposes: dict[bool, Sparse] = {}
        self._may_split = self.stored > _ENTRIES_FOR_THREADS

    def sparse_entries(self, n_rows: int) -> int:
        return self.stored * n_rows // max(self.n_rows, 1)

    def tile(self, rows: slice, columns: slice) -> Array:
        part = self.matrix[rows] if columns == EVERY else self._by_column[rows, columns]
        return np.asarray(part.toarray())

    @cached_property
    def _by_column(self) -> Any:
        return self.matrix.tocsc()

    def origin(self) -> Floats:
        return self._origin

    @cached_property
    def _origin(self) -> Floats:
        """Zero, but for columns that are mostly stored anyway.

        Only those can have a mean that dwarfs their spread, and so lose digits to a correction.
        """
        sample = self.matrix[self.sample_positions(256)]
        counts = np.bincount(sample.indices, minlength=self.n_columns)
        filled = np.flatnonzero(counts > 0.75 * sample.shape[0])
        origin = np.zeros(self.n_columns)
        if len(filled):
            origin[filled] = nearest_to_mean(sample[:, filled].toarray().astype(np.float64))
        return origin

    def sample_positions(self, most: int) -> Array:
        # A few rows would make any column look filled, so a short matrix is sampled whole.
        if self.n_rows > 64 * most:
            return super().sample_positions(most)
        rows = np.arange(self.n_rows) if self.weights is None else np.flatnonzero(self.weights)
        return rows[:: max(1, len(rows) // most)]

    def thin_origin(self, wanted: Floats, dtype: type) -> Floats:
        return self._origin

    def thin_spans(self, width: int, dtype: type) -> list[slice]:
        entries = max(_ENTRIES_PER_BLOCK, 32 * self.n_columns)  # each block yields d×width sums
        count = max(self.stored // entries, self.n_rows * max(width, 64) // _SCORES_PER_BLOCK)
        is_shared = self.stored * min(width, 4) > 4 * _ENTRIES_FOR_THREADS
        count = 4 * (count // 4 + 1) if is_shared or count > 1 else 1
        marks = np.linspace(0, self.stored + self.n_rows, count + 1)
        edges = np.searchsorted(self.matrix.indptr + np.arange(self.n_rows + 1), marks)
        return [slice(*pair) for pair in pairwise(np.unique(edges).tolist())] or [slice(0, 0)]

    def thin_blocks(
        self, rows: Iterator[slice], origin: Floats, dtype: type
    ) -> Iterator[tuple[Block, Block]]:
        for span in rows:
            key = span.start, span.stop, dtype
            if key not in self._blocks:  # kept, since an iterative solver comes back many times
                block, root = self._weighted(span, dtype, self._origin)
                # Only an iteration asks for float32, and only its many products repay a split.
                is_repaid = dtype is np.float32 and self._may_split
                self._blocks[key] = split_if_quicker(block) if is_repaid else block, root
            yield self._blocks[key]

    def thin_strips(self, origin: Floats, width: int, dtype: type) -> list[slice]:
        return self._transpose(origin).thin_spans(width, dtype)

    def thin_column_blocks(self, columns: Iterator[slice], origin: Floats, dtype: type) -> Strips:
        transpose = self._transpose(origin)
        for span in columns:
            block, _ = next(transpose.thin_blocks(iter([span]), transpose.origin(), dtype))
            yield span, transposed(block)

    def _transpose(self, origin: Floats) -> "Sparse":
        """Bᵀ, about the zero origin if that is what is wanted, and otherwise about our own."""
        is_shifted = bool(self._origin.any() and origin.any())
        if is_shifted not in self._transposes:
            rows, _ = self._weighted(slice(0, self.n_rows), np.float64, self._origin * is_shifted)
            self._transposes[is_shifted] = transpose = Sparse(transposed(rows))
            transpose._origin, transpose._may_split = np.zeros(self.n_rows), False
        return self._transposes[is_shifted]

    def _weighted(self, span: slice, dtype: type, origin: Floats) -> tuple[Any, Floats]:
        block = self._shifted(span, origin)
        root = np.ones(block.shape[0]) if self.weights is None else np.sqrt(self.weights[span])
        values = block.data
        if self.weights is not None:
            values = values * np.repeat(root, np.diff(block.indptr))
        return with_values(block, values.astype(dtype, copy=False)), root.astype(dtype)

    def _shifted(self, span: slice, origin: Floats) -> Any:
        starts = self.matrix.indptr[span.start : span.stop + 1]
        entries, shape = slice(starts[0], starts[-1]), (len(starts) - 1, self.n_columns)
        values, indices = self.matrix.data[entries], self.matrix.indices[entries]
        block = compressed(sp.csr_array, shape, values, indices, starts - starts[0])
        if not origin.any():
            return block
        return block - sp.csr_array(np.ones((block.shape[0], 1))) @ sp.csr_array(origin[None])

    def times_thin(self, block: Block, thin: Block) -> Block:
        return sparse_kernels.times_thin(block, thin)

    def thin_times(self, scores: Block, block: Block) -> Block:
        return sparse_kernels.thin_times(scores, block)

    def column_squares(self, block: Block) -> Block:
        if not sp.issparse(block):
            return super().column_squares(block)
        return self.thin_times(np.ones((block.shape[0], 1)), with_values(block, block.data**2))[0]

    def cross_about(self, origin: Floats, dtype: type, height: int = 0) -> tuple[Floats, Square]:
        if self.stored > SPARSE_PRODUCT_DENSITY * self.n_rows * self.n_columns:
            return super().cross_about(origin, dtype, height)

        def work(rows: Iterator[slice]) -> tuple[Block, ...]:
            blocks = self.thin_blocks(rows, origin, np.float64)
            return add_up((root @ block, (block.T @ block).toarray()) for block, root in blocks)

        sums, matrix = self.total("covariance", work, self.thin_spans(1, dtype), self.n_columns**2)
        return sums, Square(
            matrix, matrix.diagonal().copy(), _rounding(np.bincount(self.matrix.indices))
        )

    def gram(
        self, origin: Floats, factors: Floats | None, basis: Floats | None, rough: bool = False
    ) -> Square:
        is_sparse = self.stored <= SPARSE_PRODUCT_DENSITY * self.n_rows * self.n_columns
        if basis is not None or not is_sparse:
            return super().gram(origin, factors, basis, rough)
        rows, _ = self._weighted(slice(0, self.n_rows), np.float64, self._origin * origin.any())
        if factors is not None:
            rows = with_values(rows, rows.data * factors[rows.indices] ** 2)
        matrix, columns = np.empty((self.n_rows, self.n_rows)), self._transpose(origin).matrix

        def work(pieces: Iterator[slice]) -> None:
            for span in pieces:
                matrix[span] = (rows[span] @ columns).toarray()

        self.run("Gram matrix", work, spans(self.n_rows, 256))
        return Square(matrix, matrix.diagonal().copy(), _rounding(np.diff(rows.indptr)))

    def moments_and_gram(self) -> tuple[Moments, Square]:
        moments = self.moments()
        return moments, self.gram(moments.mean.origin + moments.mean.offset, None, None)

    def project(self, projection: Projection, fill: Filler | None = None) -> Any:
        result: Floats = np.empty((self.n_rows, projection.matrix.shape[1]), projection.dtype)
        matrix = np.ascontiguousarray(projection.matrix, np.float64)
        if not np.isfinite(self._origin).all():
            self._origin = np.zeros(self.n_columns)
        rest = (self._origin - (0 if projection.before is None else projection.before)) @ matrix
        rest += 0 if projection.after is None else projection.after

        def work(rows: Iterator[slice]) -> None:
            for span in rows:
                mapped = self.times_thin(self._shifted(span, self._origin), matrix)
                np.add(mapped, rest, out=result[span])

        self.run("projection", work, self.thin_spans(matrix.shape[1], np.float64))
        if not np.isfinite(result[:, :1]).all():
            for span in spans(self.n_rows, max(1, self.block_bytes // self.n_columns)):
                self.repair(result[span], span, projection, fill)
        return result

    def fault(self, allow_missing: bool = False) -> Exception:
        values = self.matrix.data
        bad = np.flatnonzero(np.isinf(values) if allow_missing else ~np.isfinite(values))
        if len(bad) == 0:
            return checks.too_large()
        row = int(np.searchsorted(self.matrix.indptr, bad[0], side="right")) - 1
        return checks.bad_cell(values[bad[0]], row, int(self.matrix.indices[bad[0]]), self.columns)


def _rounding(terms: Array) -> float:
    """A sparse product adds its terms one after another, so long sums lose more than BLAS's."""
    return DOUBLE_SUM_ROUNDING * max(1, min(int(terms.max(initial=0)), _ENTRIES_PER_BLOCK) / 2000)
