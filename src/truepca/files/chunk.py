"""Some rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from truepca.arrays import Array, Floats


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows, without those that hold no measurement."""

    values: Any  # rows × variables, NaN where missing; CSR if the source is sparse
    labels: pl.DataFrame  # the columns that name or group the rows, as text; may have none
    numbers: Array  # each row's position among the table's rows, from 1
    lines: Array  # each row's line in the file
    weights: Floats | None
    supplementary: Floats  # rows × supplementary columns
    ids: tuple[str, ...]  # the columns of `labels` that name the rows
    group: str | None  # the column of `labels` that groups them

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def names(self) -> pl.Series:
        """A name for each row: its id columns joined, or else its number."""
        numbers = pl.Series("row", self.numbers).cast(pl.String)
        if not self.ids:
            return numbers
        parts = [self.labels[name] for name in self.ids]
        joined = pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()
        return joined.zip_with(joined.fill_null("") != "", numbers).alias(" ".join(self.ids))

    @property
    def groups(self) -> pl.Series | None:
        """Each row's group, null where the cell is blank; None if no column groups the rows."""
        return None if self.group is None else self.labels[self.group]

    def take(self, rows: Array | slice) -> "Chunk":
        """The rows given by a mask, by indices or by a slice."""
        index = np.arange(len(self))[rows]
        return replace(
            self,
            values=self.values[rows],
            labels=self.labels[index] if self.labels.width else self.labels,
            numbers=self.numbers[rows],
            lines=self.lines[rows],
            weights=None if self.weights is None else self.weights[rows],
            supplementary=self.supplementary[rows],
        )


def joined(chunks: Sequence[Chunk], values: Any) -> Chunk:
    """One chunk of all the rows, around their already joined `values`."""
    weights = [chunk.weights for chunk in chunks if chunk.weights is not None]
    return replace(
        chunks[0],
        values=values,
        labels=pl.concat([chunk.labels for chunk in chunks]),
        numbers=np.concatenate([chunk.numbers for chunk in chunks]),
        lines=np.concatenate([chunk.lines for chunk in chunks]),
        weights=np.concatenate(weights) if weights else None,
        supplementary=np.concatenate([chunk.supplementary for chunk in chunks]),
    )
