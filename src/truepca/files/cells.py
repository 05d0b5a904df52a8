"""A rectangle of text cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, SupportsInt

import numpy as np
import polars as pl

from truepca.arrays import Array

_PADDING = " \t\r\n\x00\x1a\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Cells:
    """Cells kept as one flat series, row after row, so that width costs no more than height."""

    text: pl.Series  # stripped; a blank is ""
    width: int
    lines: Array  # where each row stands in its file, from 1
    lengths: Array  # how many fields each row had before it was padded

    @classmethod
    def ragged(cls, fields: pl.Series, lengths: Array, lines: Array, width: int = 0) -> Self:
        """Pad rows of `lengths` fields to one width, which is at least `width`."""
        width = max(width, int(lengths.max(initial=0)))
        if (lengths != width).any():
            offsets = np.arange(width)
            starts = np.cumsum(lengths) - lengths
            index = np.where(offsets < lengths[:, None], starts[:, None] + offsets, len(fields))
            fields = pl.concat([fields, pl.Series([""])]).gather(index.ravel())
        return cls(stripped(fields), width, lines, lengths)

    @classmethod
    def of_columns(cls, columns: Sequence[pl.Series], lines: Array) -> Self:
        text = pl.concat([column.cast(pl.String) for column in columns], rechunk=True)
        order = np.arange(len(text)).reshape(len(columns), len(lines)).T.ravel()
        lengths = np.full(len(lines), len(columns))
        return cls(stripped(text.gather(order)), len(columns), lines, lengths)

    @property
    def height(self) -> int:
        return len(self.lines)

    def shaped(self, flat: pl.Series | Array) -> Array:
        """One value for each cell, as a matrix."""
        return np.asarray(flat).reshape(self.height, self.width)

    def filled(self) -> Array:
        return self.shaped(self.text != "")

    def occupied(self) -> Array:
        """Which rows have any cell filled."""
        return np.asarray(self.filled().any(axis=1))

    def row(self, index: SupportsInt) -> list[str]:
        return self.text.slice(int(index) * self.width, self.width).to_list()

    def column(self, index: SupportsInt) -> pl.Series:
        return self.text.gather_every(self.width, int(index))

    def between(self, start: int, stop: int | None = None) -> "Cells":
        lines = self.lines[start:stop]
        text = self.text.slice(start * self.width, len(lines) * self.width)
        return Cells(text, self.width, lines, self.lengths[start:stop])

    def rows(self, keep: Array) -> "Cells":
        if keep.all():
            return self
        text = self.text.filter(np.repeat(keep, self.width))
        return Cells(text, self.width, self.lines[keep], self.lengths[keep])

    def columns(self, indices: Sequence[int]) -> "Cells":
        if list(indices) == list(range(self.width)):
            return self
        index = np.arange(self.height)[:, None] * self.width + np.asarray(indices, dtype=int)
        lengths = np.full(self.height, len(indices))
        return Cells(self.text.gather(index.ravel()), len(indices), self.lines, lengths)

    def transposed(self, lines: Array) -> "Cells":
        order = self.shaped(np.arange(len(self.text), dtype=np.uint32)).T.ravel()
        return Cells(self.text.gather(order), self.height, lines, np.full(self.width, self.height))


def stripped(text: pl.Series) -> pl.Series:
    return text.fill_null("").str.strip_chars(_PADDING)
