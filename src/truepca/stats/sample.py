"""A seeded random sample of rows, in bounded memory, from one matrix or from a stream."""

from collections.abc import Iterable, Iterator
from typing import Any
from zlib import crc32

import numpy as np

from truepca.arrays import Floats
from truepca.sources.base import Source
from truepca.sources.batches import Batch
from truepca.sources.parts import as_part
from truepca.sources.tiled import Tiled
from truepca.stats.rows import dense, is_sparse, stored_rows

_MOST_ROWS, _ENOUGH_ROWS, _FEWEST_ROWS = 20_000, 4000, 100
_USUAL_CELLS, _MOST_CELLS, _COPIED_CELLS = 2**21, 2**24, 2**25


class Sample:
    """Each row draws a number, and the lowest are kept: the same rows, however they are batched.

    Rows of no weight are passed over.
    """

    def __init__(self, seed: int = 0) -> None:
        self.n_rows = 0
        self.seen = 0
        """How many of the rows have any weight."""
        self._random = np.random.default_rng(seed)
        self._held: list[tuple[Floats, Any, Floats]] = []
        self._bar = 1.0
        self._size = _MOST_ROWS
        self._only_part: tuple[Tiled, Floats] | None = None

    def add(self, part: Tiled) -> int:
        """Returns how many rows have been seen."""
        weights = np.ones(part.n_rows) if part.weights is None else part.weights
        keys = np.where(weights > 0, self._random.random(part.n_rows), np.inf)
        self._only_part = None if self.n_rows else (part, weights)
        self.n_rows += part.n_rows
        self.seen += int(np.count_nonzero(weights))
        self._size = min(self._size, _size_for(_stored_per_row(part)))
        self._lower_bar([keys, *(held[0] for held in self._held)])
        chosen = np.flatnonzero(keys <= self._bar)
        self._held.append((keys[chosen], stored_rows(part, chosen), weights[chosen]))
        if sum(len(held[0]) for held in self._held) > 1.5 * self._size:
            self._compact()
        return self.seen

    def merge(self, later: "Sample") -> "Sample":
        """The sample of both lots of rows, which must have drawn their numbers independently."""
        both = Sample()
        both.n_rows, both.seen = self.n_rows + later.n_rows, self.seen + later.seen
        both._size, both._bar = min(self._size, later._size), min(self._bar, later._bar)
        both._held = self._held + later._held
        both._lower_bar([held[0] for held in both._held])
        both._compact()
        return both

    def watching(self, batches: Iterable[Batch]) -> Iterable[Batch]:
        """The same batches, which fill this sample as they are first read through."""
        return _Watched(self, batches)

    def rows(self) -> tuple[Any, Floats]:
        """The rows in their original order, and their weights."""
        self._compact()
        return self._held[0][1:]

    def whole(self) -> tuple[Any, Floats] | None:
        """Every row that has weight, if they are all at hand and few enough to copy."""
        if len(self.rows()[1]) == self.seen:
            return self.rows()
        if self._only_part is None:
            return None
        part, weights = self._only_part
        if part.n_rows * _stored_per_row(part) > _COPIED_CELLS:
            return None
        return stored_rows(part, np.flatnonzero(weights)), weights[weights > 0]

    def _lower_bar(self, keys: list[Floats]) -> None:
        every = np.concatenate(keys)
        if len(every) > self._size:
            self._bar = min(self._bar, float(np.partition(every, self._size - 1)[self._size - 1]))

    def _compact(self) -> None:
        if len(self._held) > 1:
            kept = [[array[held[0] <= self._bar] for array in held] for held in self._held]
            keys, rows, weights = zip(*kept, strict=True)
            self._held = [(np.concatenate(keys), _stacked(rows), np.concatenate(weights))]


def sample_of(source: Source) -> Sample:
    """Of a source that gives its parts one after another, in this process."""
    sample = Sample()
    source.reduce(sample.add, max)
    return sample


def scattered_sample_of(source: Source) -> Sample:
    """Of a source whose parts are worked on at once, or by other processes."""
    return source.reduce(_sample_of_part, Sample.merge)


def _sample_of_part(part: Tiled) -> Sample:
    # A part does not know its place in the table, so its first rows seed it.
    sample = Sample(crc32(dense(stored_rows(part, slice(0, min(8, part.n_rows)))).tobytes()))
    sample.add(part)
    sample._only_part = None  # only the sample leaves a worker
    return sample


class _Watched:
    def __init__(self, sample: Sample, batches: Iterable[Batch]) -> None:
        self._sample, self._batches, self._added = sample, batches, 0

    def __iter__(self) -> Iterator[Batch]:
        for position, batch in enumerate(self._batches):
            if position == self._added:
                self._sample.add(as_part(batch.values, batch.weights))
                self._added += 1
            yield batch


def _size_for(width: int) -> int:
    enough = min(_ENOUGH_ROWS, _MOST_CELLS // width)
    return max(_FEWEST_ROWS, enough, min(_MOST_ROWS, _USUAL_CELLS // width))


def _stacked(parts: tuple[Any, ...]) -> Any:
    if not any(map(is_sparse, parts)):
        return np.concatenate(parts)
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")


def _stored_per_row(part: Tiled) -> int:
    entries = part.sparse_entries(1)
    return part.n_columns if entries is None else max(entries, 1)
