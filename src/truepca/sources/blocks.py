"""Walk data in blocks that fit a cache, centred and weighted on the way, on several threads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import starmap
from math import ceil
from operator import iadd
from typing import Any, TypeAlias

import numpy as np

from truepca.arrays import Array, Floats
from truepca.options import Progress, ProgressCallback
from truepca.sources.base import Result
from truepca.sources.kernels import CHUNK_ROWS, PANEL_COLUMNS, thin_times, times_thin
from truepca.threads import share

EVERY = slice(None)
Block: TypeAlias = Any
"""A piece of the data in its own library. It has `@` and `.T`."""
Strips: TypeAlias = Iterator[tuple[slice, Block]]

_SCRATCH_BYTES = 2**28  # all threads' private sums together


def spans(length: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, length)) for start in range(0, length or 1, step)]


def even_step(length: int, most: int, unit: int) -> int:
    """A multiple of `unit`, near `most`, that cuts a length into one piece or an even number."""
    pieces = ceil(length / most)
    return unit * max(1, ceil(length / (pieces + pieces % 2 if pieces > 1 else 1) / unit))


def add_up(terms: Iterable[tuple[Block, ...]]) -> tuple[Block, ...]:
    """Sum tuples of arrays, into the first where its arrays can be written to (JAX's cannot)."""
    remaining = iter(terms)
    totals = next(remaining, ())
    for term in remaining:
        totals = tuple(starmap(iadd, zip(totals, term, strict=True)))
    return totals


def nearest_to_mean(sample: Floats) -> Floats:
    """For each column, the value in the sample that lies nearest to the sample's mean.

    As an origin it leaves constants at exactly 0 and whole numbers whole, which a mean would not.
    """
    if len(sample) == 1:
        return np.array(sample[0])
    nearest = np.abs(sample - sample.mean(axis=0)).argmin(axis=0)
    origin: Floats = sample[nearest, np.arange(sample.shape[1])]
    return origin


class BlockReader(ABC):
    """The walk for data whose tiles are NumPy arrays."""

    n_rows: int
    n_columns: int
    weights: Floats | None = None
    progress: ProgressCallback | None = None
    block_bytes = 2**21
    most_threads = 256
    multiplies_in_single = True

    @abstractmethod
    def tile(self, rows: slice, columns: slice) -> Block:
        """A dense rectangle of the values as they are stored. Callers never write to it."""

    def put(self, array: Array, dtype: type = np.float64) -> Block:
        """Bring a small array to where the data is."""
        return np.ascontiguousarray(array, dtype)

    def get(self, block: Block) -> Array:
        """Bring a result back."""
        return block  # type: ignore[no-any-return]

    @property
    def weight(self) -> float:
        return self.n_rows if self.weights is None else self._weight_sum

    @cached_property
    def _weight_sum(self) -> float:
        return float(np.sum(self.weights))  # type: ignore[arg-type]

    def sample_positions(self, most: int) -> Array:
        """Rows spread evenly over the weight."""
        count = min(most, max(1, self.n_rows // 64))
        marks = (np.arange(count) + 0.5) / count
        if self.weights is None or self.weight == 0:
            return (marks * self.n_rows).astype(np.intp)
        reached = np.cumsum(self.weights)
        return np.asarray(reached.searchsorted(marks * reached[-1]))

    def sample(self, positions: Array) -> Array:
        rows = [self.get(self.tile(slice(row, row + 1), EVERY)) for row in positions.tolist()]
        return np.concatenate(rows)

    def origin(self) -> Floats:
        """A point near the mean. Subtracting it first is what keeps sums of squares accurate."""
        return nearest_to_mean(self.sample(self.sample_positions(32)).astype(np.float64))

    def run(
        self,
        stage: str,
        work: Callable[[Iterator[slice]], Result],
        pieces: list[slice],
        scratch: int = 1,
    ) -> list[Result]:
        """One pass. `scratch` is how many numbers each thread keeps for itself."""
        progress, total = self.progress, pieces[-1].stop

        def report(done: float) -> None:
            if progress:
                progress(Progress(stage, round(done * total), total))

        # With huge sums, one walker and a threaded BLAS use the cores without the copies.
        affordable = _SCRATCH_BYTES // (8 * scratch or 1)
        threads = min(self.most_threads, affordable if affordable >= 4 else 1)
        return share(work, pieces, threads, report)

    def total(
        self,
        stage: str,
        work: Callable[[Iterator[slice]], tuple[Block, ...]],
        pieces: list[slice],
        scratch: int = 1,
    ) -> list[Floats]:
        totals = add_up(self.run(stage, work, pieces, scratch))
        return [np.asarray(self.get(total), np.float64) for total in totals]

    def square_depth(self, width: int, length: int, dtype: type) -> int:
        """How many lines of a given width to multiply by themselves at a time."""
        if width <= PANEL_COLUMNS:
            deepest = 3 * self.block_bytes // 2 // (width * np.dtype(dtype).itemsize)
        else:  # each block ends with a pass over the width² sums, so it has to be deep
            deepest = max(1024, min(4 * width, 3072), self.block_bytes // (8 * width))
        return even_step(length, deepest, 2 * CHUNK_ROWS)

    def thin_spans(self, width: int, dtype: type) -> list[slice]:
        """Blocks of rows for a product with `width` vectors."""
        lines = self.block_bytes // (max(self.n_columns, width) * np.dtype(dtype).itemsize)
        # The vectors are read again for each block, so a block should have more rows than that.
        lines = max(lines, min(4 * width, 128), min(width, 512))
        unit = min(2 * CHUNK_ROWS, 1 << max(0, lines.bit_length() - 2))
        return spans(self.n_rows, even_step(self.n_rows, lines, unit))

    def strips(self) -> list[slice]:
        """Blocks of columns, for data with few rows."""
        return spans(self.n_columns, max(256, self.block_bytes // (8 * self.n_rows)))

    def thin_blocks(
        self, rows: Iterator[slice], origin: Floats, dtype: type
    ) -> Iterator[tuple[Block, Block]]:
        """As `row_blocks`, for products with a few vectors. These need not be dense."""
        return self.row_blocks(rows, origin, dtype)

    def thin_strips(self, origin: Floats, width: int, dtype: type) -> list[slice]:
        """Blocks of columns for a product with `width` vectors."""
        return self.strips()

    def thin_column_blocks(self, columns: Iterator[slice], origin: Floats, dtype: type) -> Strips:
        """Those blocks of B. They need not be dense, nor use the origin, unless that is zero."""
        return self.column_blocks(columns, origin, None, dtype)

    def row_blocks(
        self, rows: Iterator[slice], origin: Floats, dtype: type
    ) -> Iterator[tuple[Block, Block]]:
        """Blocks of B with the roots of their weights. Each is valid until the next."""
        root: Block = None
        for span, block in self.shifted_rows(rows, origin, dtype):
            if self.weights is not None:
                root = self.put(np.sqrt(self.weights[span]), dtype)
                block *= root[:, None]
            elif root is None or root.shape[0] != block.shape[0]:
                root = self.put(np.ones(block.shape[0]), dtype)
            yield block, root

    def shifted_rows(
        self, rows: Iterator[slice], origin: Floats | None, dtype: type
    ) -> Iterator[tuple[slice, Block]]:
        shift = self.shifter(dtype)
        subtracted = self.put(origin) if origin is not None and self._shifts(origin) else None
        for span in rows:
            yield span, shift(self.tile(span, EVERY), subtracted)

    def _shifts(self, origin: Floats) -> bool:
        """With nothing to subtract or weigh, the stored values serve as they are."""
        return self.weights is not None or bool(origin.any())

    def column_blocks(
        self, columns: Iterator[slice], origin: Floats, factors: Floats | None, dtype: type
    ) -> Iterator[tuple[slice, Block]]:
        shift = self.shifter(dtype)
        root = None if self.weights is None else self.put(np.sqrt(self.weights)[:, None], dtype)
        shifts = factors is not None or self._shifts(origin)
        for span in columns:
            block = shift(self.tile(EVERY, span), self.put(origin[span]) if shifts else None)
            if factors is not None:
                block *= self.put(factors[span], dtype)
            if root is not None:
                block *= root
            yield span, block

    def shifter(self, dtype: type) -> Callable[[Block, Block], Block]:
        """A function that returns a tile less an origin, for one thread's use."""
        return _Shifter(dtype)

    def times_thin(self, block: Block, thin: Block) -> Block:
        return times_thin(block, thin) if isinstance(block, np.ndarray) else block @ thin

    def thin_times(self, scores: Block, block: Block) -> Block:
        return thin_times(scores, block) if isinstance(block, np.ndarray) else scores.T @ block

    def column_squares(self, block: Block) -> Block:
        return np.einsum("ij,ij->j", block, block)


class _Shifter:
    """Subtracts into one buffer, which stays in cache from block to block."""

    def __init__(self, dtype: type) -> None:
        self._buffer: Floats = np.empty(0, dtype)
        self._origin: Floats | None = None
        self._repeated = self._buffer

    def __call__(self, tile: Array, origin: Floats | None) -> Floats:
        if origin is None and tile.dtype == self._buffer.dtype and tile.itemsize in tile.strides:
            return tile
        if self._buffer.size < tile.size:
            self._buffer = np.empty(tile.size, self._buffer.dtype)
        by_column = abs(tile.strides[0]) < abs(tile.strides[1])
        block = self._buffer[: tile.size].reshape(tile.shape, order="F" if by_column else "C")
        if origin is not None and tile.itemsize >= 4 and not np.can_cast(tile.dtype, block.dtype):
            return np.asarray(np.subtract(tile, origin, out=block, casting="unsafe"))  # then round
        if origin is None or tile.dtype != block.dtype:
            np.copyto(block, tile, casting="unsafe")  # faster than casting inside the subtraction
            tile = block
        if origin is None:
            return block
        # NumPy pays for each row that it starts, so short rows are joined into long ones.
        is_short = tile.shape[1] <= 128 and len(tile) % CHUNK_ROWS == 0 and tile.flags.c_contiguous
        length = len(origin) * (CHUNK_ROWS // 4 if is_short else 1)
        if self._origin is not origin or len(self._repeated) != length:
            self._origin = origin
            self._repeated = np.tile(origin.astype(block.dtype), length // len(origin))
        if is_short:
            np.subtract(tile.reshape(-1, length), self._repeated, out=block.reshape(-1, length))
        else:
            np.subtract(tile, self._repeated, out=block)
        return block
