"""Every operation, written once for data that can hand over any rectangle of itself."""

from collections.abc import Callable, Iterator
from math import isfinite
from typing import Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.sources import checks
from truepca.sources.base import Applied, Filler, Projection, Result, Source, Square
from truepca.sources.blocks import EVERY, Block, BlockReader, Strips, add_up, spans
from truepca.sources.kernels import SquareSum, measured_rounding, times_thin
from truepca.sources.moments import UNDERFLOWED, Centre, Moments

DOUBLE_SUM_ROUNDING = 1e-13
"""The most that long float64 sums lose, which they do when the same value recurs."""

_LIVE_SQUARE, _MOST_DEAD_COLUMNS = 1e-8, 8
_LONGEST_ROW = 2**16
_SMALLEST_SINGLE_SQUARE = 1e-28  # below this, float32 products start to underflow


class Tiled(BlockReader, Source):
    """A subclass supplies `tile`, and overrides the rest where its storage offers a faster way."""

    holds_bytes = False

    def reduce(
        self, work: Callable[[Any], Result], merge: Callable[[Result, Result], Result]
    ) -> Result:
        return work(self)

    @property
    def _is_flat(self) -> bool:
        """Whether the data is better walked in strips of columns than in blocks of rows."""
        return self.n_columns > 8 * self.n_rows and self.sparse_entries(self.n_rows) is None

    def moments(self) -> Moments:
        origin = self.origin()
        if self._is_flat:
            return self._checked_moments(origin, *self._sums_by_strips(origin))

        def work(rows: Iterator[slice]) -> tuple[Block, ...]:
            blocks = self.thin_blocks(rows, origin, np.float64)
            return add_up((root @ block, self.column_squares(block)) for block, root in blocks)

        sums, squares = self.total("moments", work, self.thin_spans(1, np.float64))
        return self._checked_moments(origin, sums, squares)

    def _sums_by_strips(self, origin: Floats) -> Floats:
        """For rows so long that even a few of them would not fit a cache."""
        sums = np.empty((2, self.n_columns))

        def work(columns: Iterator[slice]) -> None:
            for _ in self._summing(self.column_blocks(columns, origin, None, np.float64), sums):
                pass

        self.run("moments", work, self.strips())
        return sums

    def _summing(self, strips: Strips, sums: Floats) -> Strips:
        """Pass the strips on, noting each column's sum and sum of squares."""
        root = self.put(np.ones(self.n_rows) if self.weights is None else np.sqrt(self.weights))
        for span, block in strips:
            sums[:, span] = self.get(root @ block), self.get(self.column_squares(block))
            yield span, block

    def cross(self, rough: bool = False, is_scaled: bool = False) -> tuple[Moments, Square]:
        """The moments and, about the mean, BᵀB. `rough` allows float32 products."""
        origin = self.origin()
        if rough and self.multiplies_in_single:
            sums, square = self.cross_about(origin, np.float32)
            mean_squares = square.spread / (self.weight or 1)
            lost = np.flatnonzero(~_holds_in_single(mean_squares, sums))
            # Embeddings have a few dead columns, near 1e-33. Unscaled, they count for nothing.
            is_negligible = not is_scaled and _LIVE_SQUARE < mean_squares.max() < np.inf
            if len(lost) <= (_MOST_DEAD_COLUMNS if is_negligible else 0):
                for column in lost.tolist():
                    strip = iter([slice(column, column + 1)])
                    exact = np.empty((2, self.n_columns))
                    next(self._summing(self.column_blocks(strip, origin, None, np.float64), exact))
                    sums[column], square.spread[column] = exact[:, column]
                    square.matrix[column, column] = square.spread[column]
                return self.recentre(origin, sums, square)
        return self.recentre(origin, *self.cross_about(origin, np.float64))

    def cross_about(self, origin: Floats, dtype: type, height: int = 0) -> tuple[Floats, Square]:
        """The column sums of B and BᵀB, with `origin` for the centre."""

        def work(rows: Iterator[slice]) -> tuple[Block, ...]:
            square = self.square_sum(self.n_columns, dtype)
            for block, root in self.row_blocks(rows, origin, dtype):
                square.add(block, root)
            return square.sums, square.matrix(), square.probed

        rows = spans(self.n_rows, height or self.square_depth(self.n_columns, self.n_rows, dtype))
        sums, matrix, probed = self.total("covariance", work, rows, self.n_columns**2)
        return sums, _square(matrix, probed, dtype)

    def recentre(self, origin: Floats, sums: Floats, square: Square) -> tuple[Moments, Square]:
        """Move a cross-product from `origin` to the mean, in place."""
        moments = self._checked_moments(origin, sums, square.spread)
        for rows in spans(self.n_columns, 64):  # in strips, to need no second d×d matrix
            square.matrix[rows] -= sums[rows, None] * moments.mean.offset
        return moments, square

    def cross_in(self, centre: Centre, basis: Floats) -> Floats:
        """(BV)ᵀ(BV). Projecting first keeps variances that BᵀB rounds away."""

        def work(rows: Iterator[slice]) -> tuple[Block, ...]:
            scored = self._scored(rows, centre, basis, np.float64)
            return add_up((scores.T @ scores,) for _, _, scores in scored)

        width = basis.shape[1]
        return self.total("refinement", work, self.thin_spans(width, np.float64), width**2)[0]

    def apply(self, centre: Centre, vectors: Floats, rough: bool = False) -> Applied:
        if self.n_columns > _LONGEST_ROW and self._is_flat:
            return self._apply_by_strips(centre, vectors)
        dtype = np.float32 if rough and self.multiplies_in_single else np.float64

        def work(rows: Iterator[slice]) -> tuple[Block, ...]:
            return add_up(
                (root @ scores, self.column_squares(scores), self.thin_times(scores, block))
                for block, root, scores in self._scored(rows, centre, vectors, dtype)
            )

        rows = self.thin_spans(vectors.shape[1], dtype)
        sums, squares, product = self.total("product", work, rows, vectors.size)
        rest = centre.seen_from(self.thin_origin(centre.origin, dtype))
        return Applied(sums, squares, (product - sums[:, None] * rest).T)

    def _apply_by_strips(self, centre: Centre, vectors: Floats) -> Applied:
        """Two passes, but no thread holds whole rows or sums as large as the vectors."""

        def work(columns: Iterator[slice]) -> tuple[Block, ...]:
            strips = self.column_blocks(columns, centre.origin, None, np.float64)
            return add_up((block @ self.put(vectors[span]),) for span, block in strips)

        root = np.ones(self.n_rows) if self.weights is None else np.sqrt(self.weights)
        scores = self.total("scores", work, self.strips())[0]
        scores -= np.outer(root, centre.offset @ vectors)
        sums, product = root @ scores, self.combine_rows(centre.origin, scores)
        product -= np.outer(sums, centre.offset)
        return Applied(sums, (scores**2).sum(axis=0), product.T)

    def thin_origin(self, wanted: Floats, dtype: type) -> Floats:
        """What `thin_blocks` can subtract, given the wish. The caller corrects for the rest."""
        return wanted if self.precision.is_double else wanted.astype(dtype).astype(np.float64)

    def _scored(
        self, rows: Iterator[slice], centre: Centre, vectors: Floats, dtype: type
    ) -> Iterator[tuple[Block, Block, Block]]:
        """Blocks less an origin, their root weights, and their scores about the true centre."""
        origin = self.thin_origin(centre.origin, dtype)
        rest = self.put(centre.seen_from(origin) @ vectors, dtype)
        vectors = self.put(vectors, dtype)
        for block, root in self.thin_blocks(rows, origin, dtype):
            scores = self.times_thin(block, vectors)
            scores -= rest if self.weights is None else root[:, None] * rest
            yield block, root, scores

    def gram(
        self, origin: Floats, factors: Floats | None, basis: Floats | None, rough: bool = False
    ) -> Square:
        """BBᵀ with each column times its factor; with a basis U, (UᵀB)(UᵀB)ᵀ.

        Unless `origin` is zero the caller finishes the centring, so any other origin may be used.
        """
        if rough and self.multiplies_in_single:
            square = self._gram(origin, factors, basis, np.float32)
            if _holds_in_single(square.spread / self.n_columns, np.ones(len(square.spread))).all():
                return square
        return self._gram(origin, factors, basis, np.float64)

    def moments_and_gram(self) -> tuple[Moments, Square]:
        """Both from one pass. The caller finishes the centring."""
        origin, sums = self.origin(), np.empty((2, self.n_columns))
        square = self._gram(origin, None, None, np.float64, sums)
        return self._checked_moments(origin, *sums), square

    def _gram(
        self,
        origin: Floats,
        factors: Floats | None,
        basis: Floats | None,
        dtype: type,
        sums: Floats | None = None,
    ) -> Square:
        size = self.n_rows if basis is None else basis.shape[1]
        rotation = None if basis is None else self.put(basis)

        def work(columns: Iterator[slice]) -> tuple[Block, ...]:
            square = self.square_sum(size, dtype)
            strips = self.column_blocks(columns, origin, factors, dtype)
            for _, block in strips if sums is None else self._summing(strips, sums):
                square.add(block.T if rotation is None else block.T @ rotation)
            return square.matrix(), square.probed

        columns = spans(self.n_columns, self.square_depth(self.n_rows, self.n_columns, dtype))
        matrix, probed = self.total("Gram matrix", work, columns, size**2)
        return _square(matrix, probed, dtype)

    def apply_gram(
        self, origin: Floats, factors: Floats | None, vectors: Floats, rough: bool = False
    ) -> Floats:
        """What `gram` forms, times a few vectors. The caller finishes the centring likewise."""
        dtype = np.float32 if rough and self.multiplies_in_single else np.float64
        left = self.put(vectors, dtype)

        def there_and_back(span: slice, block: Block) -> Block:
            combined = self.thin_times(left, block).T
            if factors is not None:
                combined = combined * self.put(factors[span, None] ** 2, dtype)
            return self.times_thin(block, combined)

        def work(columns: Iterator[slice]) -> tuple[Block, ...]:
            strips = self.thin_column_blocks(columns, origin, dtype)
            return add_up((there_and_back(*strip),) for strip in strips)

        columns = self.thin_strips(origin, vectors.shape[1], dtype)
        return self.total("product", work, columns, vectors.size)[0]

    def combine_rows(self, origin: Floats, mixtures: Floats) -> Floats:
        """UᵀB. Sparse data may use another origin, as for `gram`."""
        result = np.empty((mixtures.shape[1], self.n_columns))
        left = self.put(mixtures)

        def work(columns: Iterator[slice]) -> None:
            for span, block in self.thin_column_blocks(columns, origin, np.float64):
                result[:, span] = self.get(self.thin_times(left, block))

        self.run("components", work, self.thin_strips(origin, len(result), np.float64))
        return result

    def centred_rows(self) -> tuple[Moments, Floats]:
        """The moments and, about the mean, the whole of B. For small data."""
        if self.n_rows == 0:
            zeros = np.zeros(self.n_columns)
            return Moments(0, 0, Centre.at(zeros), zeros), np.zeros((0, self.n_columns))
        values = self.get(self.tile(EVERY, EVERY))
        weights = self.weights
        origin = values[0 if weights is None else weights.argmax()].astype(np.float64)
        rows = np.subtract(values, origin, dtype=np.float64, order="C")
        offset = (np.add.reduce(rows) if weights is None else weights @ rows) / (self.weight or 1)
        rows -= offset
        if weights is not None:
            rows *= np.sqrt(weights)[:, None]
        squares = np.vecdot(rows.T, rows.T)
        listed = squares.tolist()
        if not isfinite(sum(listed)):
            raise self.fault()
        if 0 in listed:
            squares[(squares == 0) & rows.any(axis=0)] = UNDERFLOWED
        return Moments(self.n_rows, self.weight, Centre(origin, offset), squares), rows

    def project(self, projection: Projection, fill: Filler | None = None) -> Any:
        result: Floats = np.empty((self.n_rows, projection.matrix.shape[1]), projection.dtype)
        matrix = np.ascontiguousarray(projection.matrix)

        def work(rows: Iterator[slice]) -> None:
            for span, block in self.shifted_rows(rows, projection.before, projection.dtype):
                mapped = times_thin(block, matrix, result[span])
                if projection.after is not None:
                    mapped += projection.after
                self.repair(mapped, span, projection, fill)

        self.run("projection", work, self.thin_spans(matrix.shape[1], projection.dtype))
        return result

    def repair(
        self, mapped: Floats, span: slice, projection: Projection, fill: Filler | None
    ) -> None:
        """A bad cell spoils its whole row of results. Fill it in and redo the row, or name it."""
        if isfinite(mapped[:, :1].sum()):
            return
        spoiled = ~np.isfinite(mapped[:, 0])
        if fill is not None:
            mapped[spoiled] = projection(fill(self.get(self.tile(span, EVERY))[spoiled]))
        if not np.isfinite(mapped[spoiled]).all():
            raise self.fault(allow_missing=fill is not None)

    def _checked_moments(self, origin: Floats, sums: Floats, squares: Floats) -> Moments:
        # A NaN or an infinity shows in the sums, so no pass is spent on looking for one.
        if not isfinite(squares.sum()):
            raise self.fault()
        return Moments.from_sums(self.n_rows, self.weight, origin, sums, squares)

    def fault(self, allow_missing: bool = False) -> Exception:
        """The error that explains a result that is not finite."""
        for span in spans(self.n_rows, max(1, self.block_bytes // (8 * self.n_columns))):
            values = self.get(self.tile(span, EVERY))
            bad = np.isinf(values) if allow_missing else ~np.isfinite(values)
            if bad.any():
                row, column = divmod(int(bad.argmax()), self.n_columns)
                return checks.bad_cell(values[row, column], span.start + row, column, self.columns)
        return checks.too_large()

    def square_sum(self, width: int, dtype: type) -> SquareSum:
        return SquareSum(width, dtype)


def _square(matrix: Floats, probed: Floats, dtype: type) -> Square:
    rounding = measured_rounding(probed) if dtype is np.float32 else DOUBLE_SUM_ROUNDING
    return Square(matrix, matrix.diagonal().copy(), rounding)


def _holds_in_single(mean_squares: Floats, sums: Floats) -> Array:
    constant = (mean_squares == 0) & (sums == 0)
    in_range = (mean_squares > _SMALLEST_SINGLE_SQUARE) & (mean_squares < np.inf)
    return np.asarray(constant | in_range)
