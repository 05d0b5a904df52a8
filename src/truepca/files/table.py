"""A table whose columns have their roles: the one thing that every command reads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from truepca.files.chunk import Chunk, joined
from truepca.files.grid import Grid
from truepca.files.notes import Reading
from truepca.files.numbers import numeric_codes
from truepca.files.options import ReadOptions
from truepca.files.origin import Origin
from truepca.files.roles import assign_roles
from truepca.files.scan import Scan
from truepca.memory import require_memory, usable_memory
from truepca.sources.batches import Batch

_SMALL_CELLS = 2**22


class Table:
    """Rows of measurements, with their names and groups. It can be read any number of times."""

    def __init__(
        self, origin: Origin, grid: Grid, options: ReadOptions, wanted: Sequence[str] | None = None
    ) -> None:
        self._origin, self._grid = origin, grid
        self._roles = roles = assign_roles(grid, options, wanted)
        self._reading: Reading | None = None
        self._whole: Chunk | None = None
        self._altered = False
        self.options = options
        self.name: str = origin.name
        self.paths: tuple[Path, ...] = origin.paths  # the files and folders that it is read from
        self.has_header = grid.header is not None
        self.columns = tuple(grid.names)  # all of them, whatever their role
        self.variables = self._named(roles.variables)
        self.ids = self._named(roles.ids)
        self.groups = self._named(roles.groups)  # those asked for come first
        self.labels = self._named(roles.labels)  # ids, groups and other text
        self.supplementary = self._named(roles.supplementary)
        self.weights = grid.names[roles.weights[0]] if roles.weights else None
        self.estimated_rows = grid.estimated_rows
        self.on_progress: Callable[[float], None] | None = None  # gets the share read

    def _named(self, indices: Sequence[int]) -> tuple[str, ...]:
        return tuple(self._grid.names[index] for index in indices)

    def chunks(self, *, complete: bool = False) -> Iterator[Chunk]:
        """Stream the rows in bounded memory. With `complete`, a missing cell is an error."""
        codes = numeric_codes(self.options.missing_codes)
        scan = Scan(self._grid, self._roles, codes, complete=complete)
        with self._origin.named_errors():
            for chunk in scan:
                if self.on_progress is not None:
                    self.on_progress(scan.done)
                yield chunk
        self._reading, self._altered = scan.reading(), scan.altered

    def load(self, *, complete: bool = False) -> Chunk:
        """All the rows. An array keeps its storage and dtype: a memory map stays one."""
        if self._whole is None or (complete and self.reading().missing_cells):
            matrix = self._grid.matrix(self._roles.variables)
            chunks = self.chunks(complete=complete)
            if matrix is not None:
                parts = [replace(chunk, values=None) for chunk in chunks]
            if matrix is None or self._altered:
                parts, matrix = _gathered(chunks if matrix is None else self.chunks())
            self._whole = joined(parts, matrix)
        return self._whole

    def reading(self) -> Reading:
        """How the table was read. This takes a pass, unless one has been finished."""
        if self._reading is None:
            for _ in self.chunks():
                pass
        assert self._reading is not None
        return self._reading

    @property
    def streams(self) -> bool:
        """Whether the table is better fitted a chunk at a time than loaded."""
        count, rows = len(self.variables), self.estimated_rows
        if rows * count <= _SMALL_CELLS or self._whole is not None or self._grid.is_array:
            return False
        # A stream is fitted through a few count × count matrices, which a wide table undercuts.
        return rows > 4 * count or 8 * rows * count > usable_memory() / 3

    def data(self, *, complete: bool = False) -> Any:
        """What suits the engine: a matrix, or batches that can be read again.

        Batches carry their weights. Those of a matrix are in `sample_weight()`.
        """
        return _Batches(self, complete) if self.streams else self.load(complete=complete).values

    def sample_weight(self) -> Any:
        """The weights to pass along with `data()`."""
        return None if self.streams or self.weights is None else self.load().weights


@dataclass(frozen=True)
class _Batches:
    table: Table
    complete: bool

    def __iter__(self) -> Iterator[Any]:
        for chunk in self.table.chunks(complete=self.complete):
            yield Batch(chunk.values, chunk.weights)


def _gathered(chunks: Iterator[Chunk]) -> tuple[list[Chunk], Any]:
    """Chunks without their values, and those values as one matrix."""
    parts, blocks, size = [], [], 0
    for chunk in chunks:
        parts.append(replace(chunk, values=None))
        blocks.append(chunk.values)
        size += chunk.values.size * chunk.values.dtype.itemsize
        require_memory("Loading this table", size, "The fit command streams it.")
    if len(blocks) == 1:
        return parts, blocks[0]
    if not isinstance(blocks[0], np.ndarray):
        from scipy import sparse

        return parts, sparse.vstack(blocks, format="csr")
    # Each block is let go as it is copied, so the table is never held twice.
    stop = sum(map(len, blocks))
    matrix = np.empty((stop, blocks[0].shape[1]), blocks[0].dtype)
    while blocks:
        block = blocks.pop()
        matrix[stop - len(block) : stop] = block
        stop -= len(block)
    return parts, matrix
