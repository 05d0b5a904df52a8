"""An iterable of arrays, sparse matrices or frames, read a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from truepca.errors import DataError
from truepca.options import Progress
from truepca.sources import checks
from truepca.sources.base import Filler, Label, Projection, Result
from truepca.sources.partitioned import Partitioned
from truepca.sources.parts import as_part, host_weights
from truepca.sources.tiled import Tiled


@dataclass(frozen=True)
class Batch:
    """Rows together with their weights, for a stream whose weights arrive as it is read."""

    values: Any
    weights: Any = None


class Batches(Partitioned):
    """An iterator can be read once; any other iterable starts again at each pass."""

    summarise_up_to = 6000  # a pass may mean parsing a file, so it takes more to justify several

    def __init__(
        self, batches: Iterable[Any], weights: Any, wanted: tuple[Label, ...] | None
    ) -> None:
        self._batches = batches
        self._weights = None if weights is None else host_weights(weights, None)
        self.rereadable = not isinstance(batches, Iterator)
        self._wanted = wanted
        unread = iter(batches)
        try:
            first = next(unread)
        except StopIteration:
            raise DataError(
                "The data has no batches. An iterator that has been read once is empty."
            ) from None
        with naming_batch(0):
            part = as_part(_unpack(first).values, wanted=wanted)
        self.n_columns, self.precision, self.columns = part.n_columns, part.precision, part.columns
        self._entries_per_million = part.sparse_entries(10**6)
        if self._entries_per_million is not None:
            self.summarise_up_to = 1000  # a summary is dense, whatever went into it
        self._rows: int | None = None
        # The look at the first batch begins the first pass, so nothing is read twice.
        self._begun: Iterator[Any] | None = chain(iter([first]), unread)

    def sparse_entries(self, n_rows: int) -> int | None:
        return self._entries_per_million and self._entries_per_million * n_rows // 10**6

    def reduce(
        self, work: Callable[[Any], Result], merge: Callable[[Result, Result], Result]
    ) -> Result:
        total: Result | None = None
        for result in self._map(work):
            total = result if total is None else merge(total, result)
        if total is None:
            raise checks.no_rows()
        return total

    def project(self, projection: Projection, fill: Filler | None = None) -> Any:
        results = list(self._map(lambda part: part.project(projection, fill)))
        return stacked(results or [np.empty((0, projection.matrix.shape[1]))])

    def _map(self, work: Callable[[Tiled], Result]) -> Iterator[Result]:
        batches, self._begun = self._begun, None
        if batches is None and not self.rereadable:
            raise DataError("This needs a second pass, and an iterator can be read only once.")
        rows = 0
        for position, item in enumerate(batches or self._batches):
            with naming_batch(position, rows):
                part = self._part(_unpack(item), rows)
                if part.n_rows == 0:
                    continue
                result = work(part)
            yield result
            rows += part.n_rows
            if self.progress:
                self.progress(Progress("batches", rows, None))
        if self._rows not in (None, rows):
            raise DataError(
                f"The batches had {self._rows} rows on one pass and {rows} on the next. "
                "This job reads them more than once: pass a list."
            )
        self._rows = rows
        if self._weights is not None and rows != len(self._weights):
            raise DataError(f"sample_weight has {len(self._weights)} weights for {rows} rows.")

    def _part(self, batch: Batch, first_row: int) -> Tiled:
        part = as_part(batch.values, batch.weights, self._wanted or self.columns)
        check_like(part, self.n_columns, None if self._wanted else self.columns, batch.values)
        part.columns = self.columns = self.columns or part.columns
        if self._weights is not None:
            weights = host_weights(self._weights[first_row : first_row + part.n_rows], part.n_rows)
            part.weights = weights if part.weights is None else weights * part.weights
        return part


def stacked(arrays: list[Any]) -> Any:
    """The rows of all the arrays as one, on their device."""
    if len(arrays) == 1:
        return arrays[0]
    if isinstance(arrays[0], np.ndarray):
        return np.concatenate(arrays)
    import array_api_compat

    return array_api_compat.array_namespace(*arrays).concat(arrays)


def _unpack(item: Any) -> Batch:
    return item if isinstance(item, Batch) else Batch(item)


def check_like(part: Tiled, n_columns: int, columns: tuple[Label, ...] | None, raw: Any) -> None:
    """Refuse a batch whose columns differ from those of the first, even by having more."""
    width = raw.shape[1] if columns and hasattr(raw, "shape") else part.n_columns
    if width != n_columns:
        raise DataError(f"It has {width} columns, but the first batch has {n_columns}.")


@contextmanager
def naming_batch(position: int, first_row: int | None = None) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        start = f", which starts at row {first_row}" if first_row else ""
        raise type(error)(f"In batch {position} (counting from 0){start}: {error}") from None
