"""Sums over the rows where both of two columns are observed. They merge exactly, in any order."""

from collections.abc import Iterator
from functools import reduce
from itertools import chain
from typing import NamedTuple

import numpy as np

from truepca.arrays import Array, Floats
from truepca.errors import DataError
from truepca.memory import require_memory
from truepca.sources import checks
from truepca.sources.base import Label
from truepca.sources.blocks import EVERY, add_up, spans
from truepca.sources.summary import Summary
from truepca.sources.tiled import Tiled


class Pairwise(NamedTuple):
    """With z = x − origin, entry (i, j) sums over the rows that have both columns i and j."""

    n_rows: int
    weight: float
    origin: Floats
    counts: Floats
    """Of w."""
    sums: Floats
    """Of w zᵢ."""
    products: Floats
    """Of w zᵢ zⱼ."""

    @staticmethod
    def of(part: Tiled) -> "Pairwise":
        width = part.n_columns
        require_room(width)

        def work(rows: Iterator[slice]) -> list[Pairwise]:
            total: list[Pairwise] = []
            for span in rows:
                weights = None if part.weights is None else part.weights[span]
                block = Pairwise.of_rows(part.get(part.tile(span, EVERY)), weights)
                total = [total[0].merge(block) if total else block]
            return total

        pieces = spans(part.n_rows, max(2048, 2**18 // width))
        totals = part.run("pairs", work, pieces, 6 * width**2)
        first = reduce(Pairwise.merge, chain.from_iterable(totals))
        if not np.isfinite(first.products.trace()):
            raise part.fault(allow_missing=True)
        return first

    @staticmethod
    def of_rows(values: Floats, weights: Floats | None) -> "Pairwise":
        origin, shifted, absent = shifted_to_first_seen(values, weights)
        root = np.ones(len(values)) if weights is None else np.sqrt(weights)
        if weights is not None:
            shifted *= root[:, None]
        # Start from the sums over all rows, and take off those of the rows that lack a column.
        holed = np.flatnonzero(absent.any(axis=0))
        holes = absent[:, holed] * root[:, None]
        weight, lacking = float(root @ root), root @ holes
        sums = np.repeat((root @ shifted)[:, None], len(origin), axis=1)
        sums[:, holed] -= shifted.T @ holes
        counts = np.full(sums.shape, weight)
        counts[holed] -= lacking[:, None]
        counts[:, holed] -= lacking
        counts[np.ix_(holed, holed)] += holes.T @ holes
        counts[counts < 1e-12 * weight] = 0
        return Pairwise(len(values), weight, origin, counts, sums, shifted.T @ shifted)

    @staticmethod
    def of_summary(summary: Summary) -> "Pairwise":
        moments, factor = summary.moments, summary.factor()
        (origin, offset), width = moments.mean, factor.shape[1]
        about_mean = Pairwise(
            moments.n_rows,
            moments.weight,
            np.zeros(width),
            np.full((width, width), float(moments.weight)),
            np.zeros((width, width)),
            factor.T @ factor,
        )
        return about_mean.about(-offset)._replace(origin=origin)

    def about(self, origin: Floats) -> "Pairwise":
        """The same sums with another origin."""
        step = self.origin - origin
        sums = self.sums + step[:, None] * self.counts
        products = self.products + step[:, None] * self.sums.T + sums * step
        return self._replace(origin=origin, sums=sums, products=products)

    def merge(self, other: "Pairwise") -> "Pairwise":
        is_seen = self.counts.diagonal() > 0
        origin = np.where(is_seen, self.origin, other.origin)
        mine, theirs = self if is_seen.all() else self.about(origin), other.about(origin)
        totals = add_up([theirs[4:], mine[4:]])
        counts = mine.counts + theirs.counts
        return Pairwise(
            self.n_rows + other.n_rows, self.weight + other.weight, origin, counts, *totals
        )

    def offsets(self, names: tuple[Label, ...] | None) -> Floats:
        """Each column's observed mean, less the origin."""
        check_observed(self.counts.diagonal(), names)
        return np.asarray(self.sums.diagonal() / self.counts.diagonal())


def shifted_to_first_seen(values: Array, weights: Floats | None) -> tuple[Floats, Floats, Array]:
    """Each column's first value that counts; the values less that, 0 where absent; where absent."""
    absent = np.isnan(values)
    unusable = absent if weights is None else absent | (weights == 0)[:, None]
    first = values[unusable.argmin(axis=0), np.arange(values.shape[1])].astype(np.float64)
    origin = np.where(np.isnan(first), 0, first)
    shifted = values - origin
    np.copyto(shifted, 0, where=absent)
    return origin, shifted, absent


def check_observed(counts: Floats, names: tuple[Label, ...] | None) -> None:
    if not counts.all():
        name = checks.column_name(int(counts.argmin()), names)
        raise DataError(f"Every value of {name} is missing. Leave the column out.")


def require_room(width: int) -> None:
    require_memory(
        f"Estimating the covariance of {width:,} columns with missing cells",
        12 * 8 * width**2,
        "Use fewer columns, or drop or fill the missing cells first.",
    )
