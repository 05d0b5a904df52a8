"""The interface between data and solvers.

In this package B stands for the data less a centre, each row times the root of its weight. No
source forms B whole. Whatever holds the data, results are NumPy arrays in float64.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from truepca.arrays import Array, Floats
from truepca.contract import Precision
from truepca.options import ProgressCallback
from truepca.sources.moments import Centre, Moments

Label: TypeAlias = str | int
Result = TypeVar("Result")


class Square(NamedTuple):
    """A matrix times its own transpose, with what bounds its rounding error."""

    matrix: Floats
    spread: Floats
    """The diagonal as it was summed, before any correction for the mean."""
    rounding: float
    """Entry (i, j) is right to about rounding × √(spread[i] × spread[j])."""


class Applied(NamedTuple):
    """The outcome of one pass with the scores Y = BV."""

    sums: Floats
    """The weighted sum of each column of scores."""
    squares: Floats
    """The diagonal of YᵀY."""
    product: Floats
    """BᵀY."""

    def merge(self, other: "Applied") -> "Applied":
        return Applied(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class Projection:
    """The map x ↦ (x − before) @ matrix + after, with its terms ready in the result's type."""

    def __init__(
        self, before: Floats | None, matrix: Floats, after: Floats | None, dtype: type
    ) -> None:
        self.before, self.matrix, self.after, self.dtype = before, matrix, after, dtype
        if dtype is not np.float64:
            self.matrix = matrix.astype(dtype, order="C")
            if before is not None:
                self.before = before.astype(dtype)
                after = (self.before - before) @ matrix + (0 if after is None else after)
            self.after = None if after is None else after.astype(dtype)

    def __call__(self, rows: Array) -> Floats:
        """Apply the map to rows that are few enough to need no blocks."""
        result: Floats = np.dot(rows if self.before is None else rows - self.before, self.matrix)
        if self.after is not None:
            result += self.after
        return result


class Source(ABC):
    """Rows of numbers, held in any way."""

    n_columns: int
    precision: Precision
    columns: tuple[Label, ...] | None = None
    progress: ProgressCallback | None = None
    rereadable = True
    summarise_up_to = 2000
    """With more columns, data in parts is worth a pass to count its rows and make a plan."""

    def sparse_entries(self, n_rows: int) -> int | None:
        """How many cells of that many rows are stored, if the data is sparse."""
        return None

    @abstractmethod
    def reduce(
        self, work: Callable[[Any], Result], merge: Callable[[Result, Result], Result]
    ) -> Result:
        """Call `work` on each part, a `Tiled` source, and merge the results. One pass."""

    @abstractmethod
    def moments(self) -> Moments:
        """Each column's mean and squared deviations."""

    @abstractmethod
    def apply(self, centre: Centre, vectors: Floats, rough: bool = False) -> Applied:
        """Bᵀ(BV). With `rough`, it may be worked out in float32."""

    @abstractmethod
    def project(self, projection: Projection, fill: "Filler | None" = None) -> Any:
        """Map every row. The result lives where the data does."""


Filler: TypeAlias = Callable[[Array], Floats]
"""Returns a copy of some rows with an estimate in each missing cell."""
