"""From data with missing cells to a summary of the complete data that it most plausibly is."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from truepca.arrays import Floats
from truepca.contract import Precision
from truepca.memory import require_memory
from truepca.missing import wide
from truepca.missing.pairwise import Pairwise, check_observed, shifted_to_first_seen
from truepca.sources import checks
from truepca.sources.base import Label
from truepca.sources.blocks import EVERY
from truepca.sources.dense import Dense
from truepca.sources.moments import Centre, Moments
from truepca.sources.summary import Summary
from truepca.sources.tiled import Tiled


class Estimate(NamedTuple):
    summary: Summary
    error: float = 0.0
    """About how far the missing cells leave the correlation matrix from that of the whole data."""


class Observed(NamedTuple):
    """What is known of some rows. Like a `Summary`, it merges exactly and in any order."""

    precision: Precision
    complete: Summary | None = None
    """Of the parts that lack nothing, so that complete data gets the ordinary fit."""
    holed: Pairwise | None = None
    held: tuple[tuple[Floats, Floats], ...] = ()
    """The values and weights themselves, for as long as there are fewer rows than columns."""

    @staticmethod
    def of(part: Tiled) -> "Observed":
        if part.n_rows < part.n_columns:
            require_memory(
                "Filling missing cells", 40 * part.n_rows * part.n_columns, "Use fewer columns."
            )
            values = np.array(part.get(part.tile(EVERY, EVERY)), np.float64)
            if np.isinf(values).any():
                raise part.fault(allow_missing=True)
            weights = np.ones(part.n_rows) if part.weights is None else part.weights.copy()
            return Observed(part.precision, held=((values, weights),))
        if not shows_gaps(part):
            try:
                return Observed(part.precision, complete=Summary.of(part))
            except checks.MissingCellError:
                pass
        return Observed(part.precision, holed=Pairwise.of(part))

    def merge(self, other: "Observed") -> "Observed":
        precision = self.precision.merge(other.precision)
        complete = [summary for summary in (self.complete, other.complete) if summary]
        holed = [pairwise for pairwise in (self.holed, other.holed) if pairwise]
        merged = Observed(
            precision,
            reduce(Summary.merge, complete) if complete else None,
            reduce(Pairwise.merge, holed) if holed else None,
            self.held + other.held,
        )
        if merged.held and sum(len(rows) for rows, _ in merged.held) >= merged.held[0][0].shape[1]:
            return merged._replace(held=()).merge(Observed.of(merged._held_rows()))
        return merged

    def _held_rows(self) -> Dense:
        values, weights = (np.concatenate(arrays) for arrays in zip(*self.held, strict=True))
        rows = Dense(values)
        rows.weights, rows.precision = weights, self.precision
        return rows

    def estimate(self, ddof: float, names: tuple[Label, ...] | None) -> Estimate:
        complete, holed = (
            [self.complete] if self.complete else [],
            [self.holed] if self.holed else [],
        )
        if self.held:
            rows = self._held_rows()
            if not np.isnan(rows.values).any():
                complete.append(Summary.of(rows))
            elif complete or holed:
                holed.append(Pairwise.of(rows))
            else:
                return _from_wide(rows, ddof, names)
        if not holed:
            return Estimate(reduce(Summary.merge, complete))
        pairwise = reduce(Pairwise.merge, [*holed, *map(Pairwise.of_summary, complete)])
        return _from_pairs(pairwise, self.precision, ddof, names)


def shows_gaps(part: Tiled) -> bool:
    """A glance at a few rows, which spares most data with gaps a pass that is bound to fail."""
    return bool(np.isnan(part.sample(part.sample_positions(32))).any())


def _from_pairs(
    pairwise: Pairwise, precision: Precision, ddof: float, names: tuple[Label, ...] | None
) -> Estimate:
    n_rows, weight, origin, counts, _, _ = pairwise
    checks.check_divisor(n_rows, weight, ddof)
    offsets = pairwise.offsets(names)
    products = pairwise._replace(origin=np.zeros_like(origin)).about(offsets).products
    covariance = products / _divisors(counts, weight, ddof)
    deviations = np.sqrt(np.maximum(covariance.diagonal(), 0))
    varying = np.flatnonzero(deviations)
    among, units = np.ix_(varying, varying), deviations[varying]
    root = _root_of_nearest(np.clip(covariance[among] / units / units[:, None], -1, 1))
    factor = np.zeros((len(root), len(origin)))
    factor[:, varying] = root * units * np.sqrt(weight - ddof)
    moments = Moments(n_rows, weight, Centre(origin, offsets), deviations**2 * (weight - ddof))
    # A correlation from m of n rows differs from that of all n with a variance near 1/m − 1/n.
    n = max(n_rows, weight)
    noise = weight / np.maximum(counts[among], weight / n) - 1
    error = float(np.sqrt(max(noise.sum(), 0) / n / max(len(varying), 1)))
    return Estimate(Summary(moments, precision, None, (factor,), len(factor)), error)


def _divisors(counts: Floats, weight: float, ddof: float) -> Floats:
    """count − ddof, kept positive where few rows share a pair of columns."""
    least = counts * min(0.5, 1 - ddof / weight)
    return np.where(counts > 0, np.maximum(counts - ddof, least), np.inf)


def _root_of_nearest(correlations: Floats) -> Floats:
    """Rows R for which RᵀR is a true correlation matrix near one that was pieced together.

    Negative eigenvalues become 0. The variance that this adds is taken evenly off the rest:
    rescaling alone would take it mostly from the leading ones, which are the best known.
    """
    if len(correlations) == 0:
        return correlations
    values, vectors = np.linalg.eigh(correlations)
    excess = (np.cumsum(values[::-1]) - len(values)) / np.arange(1, len(values) + 1)
    values = values - max(excess.max(), 0)
    root: Floats = (vectors[:, values > 0] * np.sqrt(values[values > 0])).T
    return np.asarray(root / np.linalg.norm(root, axis=0))


def _from_wide(rows: Dense, ddof: float, names: tuple[Label, ...] | None) -> Estimate:
    assert rows.weights is not None
    checks.check_divisor(rows.n_rows, rows.weight, ddof)
    values, weights = rows.values[rows.weights > 0], rows.weights[rows.weights > 0]
    origin, shifted, absent = shifted_to_first_seen(values, weights)
    counts = weights @ ~absent
    check_observed(counts, names)
    offsets = weights @ shifted / counts
    shifted -= offsets
    shifted[absent] = 0
    deviations = np.sqrt(weights @ shifted**2 / _divisors(counts, rows.weight, ddof))
    shifted /= np.where(deviations > 0, deviations, 1)
    shifted[absent] = np.nan
    factor = wide.completed(shifted, weights) if len(values) > 1 else np.zeros_like(shifted)
    factor -= weights @ factor / rows.weight
    factor *= np.sqrt(weights)[:, None]
    norms, squares = np.linalg.norm(factor, axis=0), deviations**2 * (rows.weight - ddof)
    factor *= np.sqrt(squares) / np.where(norms > 0, norms, 1)
    if not np.isfinite(squares.sum()):
        raise checks.too_large()
    moments = Moments(rows.n_rows, rows.weight, Centre(origin, offsets), squares)
    return Estimate(Summary(moments, rows.precision, None, (factor,), len(factor)))
