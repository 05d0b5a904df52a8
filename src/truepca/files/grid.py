"""What every format offers: named columns, and blocks of their values."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from truepca.arrays import Array
from truepca.files import limits
from truepca.files.cells import Cells
from truepca.files.names import positional, unique
from truepca.files.notes import Note, quoted
from truepca.files.profiles import Profile, profile_cells

BLOCK_CELLS = 2**20


@dataclass(frozen=True)
class Block:
    values: Any  # a matrix with NaN for missing cells; sparse if the source is
    labels: list[pl.Series]
    lines: Array
    done: float  # the share of the source that has been read
    remarks: list[int] = field(default_factory=list)  # lines left out as not being data


class Grid(ABC):
    """A source of columns, before any is given a role."""

    profiles: list[Profile]
    estimated_rows: int
    decimal: str | None = None  # the decimal mark, where the format settles it
    unit = "Row"  # what `Block.lines` counts
    is_array = False  # whether `matrix` gives its numbers without reading them

    def __init__(self, header: Sequence[str] | None, width: int, notes: Sequence[Note]) -> None:
        limits.check_columns(width)
        self.header = header
        self.names = positional(width) if header is None else unique(header)
        self.notes = list(notes)
        pairs = zip(header or (), self.names, strict=False)
        if renamed := [name for given, name in pairs if given and given != name]:
            self.notes.append(Note("renamed", {"columns": renamed}))

    @abstractmethod
    def blocks(self, numeric: Sequence[int], labels: Sequence[int]) -> Iterator[Block]:
        """Read some columns as numbers and others as text, from the top."""

    def matrix(self, numeric: Sequence[int]) -> Any | None:
        """These columns in their own storage, if the source is an array."""
        return None

    def locate(self, line: int, column: int) -> str:
        return f"{self.unit} {line}, column {quoted(self.names[column])}"

    def survey(self, codes: Sequence[str]) -> None:
        """Read on until each column that starts out empty has shown what it holds."""
        empty = [index for index, profile in enumerate(self.profiles) if profile.kind == "empty"]
        waiting = set(empty)
        for block in self.blocks([], empty) if empty else ():
            for index, text in zip(empty, block.labels, strict=True):
                if index in waiting and len(given := text.drop_nulls()):
                    cells = Cells.of_columns([given], np.arange(len(given)))
                    (profile,) = profile_cells(cells, codes)
                    if profile.kind != "empty":
                        self.profiles[index] = profile._replace(distinct=False)
                        waiting.remove(index)
            if not waiting:
                break
