"""Statistics of the scores: rows' contributions, groups, extra variables, the composite score."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.model import Model
from truepca.stats.labelled import Labelled, component_names

_TIED = 1e-13  # of the largest score: equal rows can differ by this much in a blocked product
_NO_SUM = 1e-9  # of the loadings' size: a sum this small has the sign of its rounding


@dataclass(frozen=True, eq=False)
class Groups:
    """Which group each row is in."""

    column: str
    names: tuple[str, ...]
    """In order of first appearance."""
    codes: Array
    """For each row, its group's position in `names`; −1 where the cell is blank."""

    @staticmethod
    def of(labels: Any) -> "Groups":
        """From a Polars series of text."""
        import polars as pl

        names = labels.drop_nulls().unique(maintain_order=True)
        codes = labels.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1)
        return Groups(labels.name, tuple(names), codes.to_numpy())

    @property
    def sizes(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]

    def sums(self, values: Floats) -> Array:
        return np.bincount(self.codes + 1, values, len(self.names) + 1)[1:]


@dataclass(frozen=True)
class Composite:
    """The variance-weighted composite score (综合得分)."""

    weights: Labelled
    """For each component: its "weight", and the "sign" that makes its loadings sum above 0."""
    ranking: Labelled
    """For each row, in the table's order: its "score" and its "rank", with 1 the highest."""


def ratio(above: Floats, below: Floats) -> Floats:
    """NaN where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)


def contributions(scores: Floats, weights: Floats) -> Floats:
    """Each row's part in the variance of each component, in percent."""
    squares = weights[:, None] * scores**2
    return 100 * ratio(squares, squares.sum(axis=0))


def group_centres(scores: Floats, weights: Floats, groups: Groups) -> Floats:
    sums = np.column_stack([groups.sums(weights * column) for column in scores.T])
    return ratio(sums, groups.sums(weights)[:, None])


def group_separation(scores: Floats, weights: Floats, groups: Groups) -> Floats:
    """η²: the share of each component's variance that lies between the groups' centres."""
    weights = weights * (groups.codes >= 0)
    centred = scores - weights @ scores / (weights.sum() or 1)
    centres = np.nan_to_num(group_centres(centred, weights, groups))
    return ratio(groups.sums(weights) @ centres**2, weights @ centred**2)


def correlations(column: Floats, scores: Floats, weights: Floats) -> Floats:
    """Of a column with each component, over the rows in which it has a value."""
    seen = np.isfinite(column) & (weights > 0)
    if not seen.any():
        return np.full(scores.shape[1], np.nan)
    shares = weights[seen] / weights[seen].sum()
    both = np.column_stack([column[seen], scores[seen]])
    both -= both[0].copy()  # so that a constant is exactly 0
    both -= shares @ both
    spreads = np.sqrt(shares @ both**2)
    return ratio((shares * both[:, 0]) @ both[:, 1:], spreads[0] * spreads[1:])


def orientation(loadings: Floats) -> Floats:
    """For each column, the sign that makes its sum positive; where that is 0, its first entry."""
    sums, sizes = loadings.sum(axis=0), np.abs(loadings).sum(axis=0)
    first = (np.abs(loadings) > _NO_SUM * sizes).argmax(axis=0)
    deciding = np.where(np.abs(sums) > _NO_SUM * sizes, sums, loadings[first, range(len(sums))])
    return np.where(deciding < 0, -1.0, 1.0)


def composite(model: Model, scores: Floats, index: str, names: Any) -> Composite:
    signs = orientation(model.components.T)
    weights = model.eigenvalues / (model.eigenvalues.sum() or 1)
    total = scores @ (signs * weights)
    terms = {"weight": weights, "sign": signs.astype(int)}
    return Composite(
        Labelled("component", component_names(len(signs)), terms),
        Labelled(index, names, {"score": total, "rank": _ranks(total)}),
    )


def _ranks(values: Floats) -> Array:
    """1 for the highest. Ties share the best of their places."""
    order = np.argsort(-values)
    is_new = -np.diff(values[order], prepend=np.inf) > _TIED * np.abs(values).max()
    ranks = np.empty(len(values), np.int64)
    ranks[order] = np.maximum.accumulate(np.where(is_new, np.arange(1, len(values) + 1), 0))
    return ranks
