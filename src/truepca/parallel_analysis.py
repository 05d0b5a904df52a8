"""Parallel analysis: how large the eigenvalues of uncorrelated data get by chance.

The null model is independent Gaussian columns, each rescaled to have exactly the variance that
was observed. It needs no data, and its cost does not grow with the number of rows.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from truepca.arrays import Array, Floats
from truepca.threads import single_threaded_blas

PERCENTILE = 0.95
_SIMULATED_RANK = 100  # beyond this, the limiting spectrum is within a few percent, and quick
_DRAWS = 200, 2000
_DRAWN_CELLS = 200_000
_SEPARATE_COLUMNS = 128
_NORMAL_95 = 1.645
_TRACY_WIDOM_MARGIN = 1.165  # its 95th percentile, 0.979, in spacings from the first place, −1.771
_GRID = 300
_NEWTON_STEPS = 8
_SMALLEST = 1e-60
_TIE = 1e-9


def thresholds(variances: Floats, n: float, count: int) -> Floats:
    """The 95th percentiles of the first `count` eigenvalues. They do not depend on `count`."""
    freedom = max(1, round(n - 1))
    rank = min(len(variances), freedom)
    if rank == 0:
        return np.zeros(count)
    unit = variances.max()
    falling = np.sort(variances / unit)[::-1]
    if rank <= _SIMULATED_RANK:
        found = _simulated(falling.tobytes(), freedom)[:count]
    else:
        found = _limiting(falling, freedom, min(count, rank))
    return np.pad(found * unit, (0, count - len(found)))


def count_above(values: Floats, line: Floats) -> int:
    """How many eigenvalues are above their thresholds, up to the first that is not."""
    above = (values > line * (1 + _TIE)) & (line > 0)
    return len(values) if above.all() else int(above.argmin())


@lru_cache(maxsize=8)  # a solver asks again as it finds more pairs
def _simulated(packed: bytes, freedom: int) -> Floats:
    """Centred columns of unit length are random directions in n − 1 dimensions."""
    variances = np.frombuffer(packed)
    rank = min(len(variances), freedom)
    is_pooled = len(variances) > _SEPARATE_COLUMNS + 2 * rank
    separate, pooled = np.split(variances, [_SEPARATE_COLUMNS if is_pooled else len(variances)])
    random = np.random.default_rng(0)
    draws = int(np.clip(_DRAWN_CELLS // (rank * len(separate)), *_DRAWS))
    with single_threaded_blas():
        if len(separate) <= freedom:
            columns = _wishart_factor(random, draws, rank, freedom)
        else:
            columns = random.standard_normal((draws, len(separate), rank))
        columns *= np.sqrt(separate / np.vecdot(columns, columns))[..., None]
        gram = columns.mT @ columns
        if pooled.any():
            gram += _pooled_gram(random, draws, rank, pooled)
        values = np.linalg.eigvalsh(gram)[:, ::-1]
    return np.asarray(np.quantile(values, PERCENTILE, axis=0).clip(0))


def _wishart_factor(random: np.random.Generator, draws: int, size: int, freedom: float) -> Floats:
    """Bartlett's triangles L, for which LLᵀ is a sum of `freedom` squared Gaussian vectors."""
    factor = np.tril(random.standard_normal((draws, size, size)), -1)
    diagonal = np.arange(size)
    factor[:, diagonal, diagonal] = np.sqrt(random.chisquare(freedom - diagonal, (draws, size)))
    return factor


def _pooled_gram(random: np.random.Generator, draws: int, size: int, variances: Floats) -> Floats:
    """What many small columns add: one Wishart matrix with the same trace and spread."""
    shares = variances / variances.sum()
    freedom = max(size, (size + 2) / size / (shares @ shares))
    factor = _wishart_factor(random, draws, size, freedom)
    gram: Floats = factor @ factor.mT
    gram *= variances.sum() / np.trace(gram, axis1=1, axis2=2)[:, None, None]
    return gram


def _limiting(variances: Floats, freedom: int, count: int) -> Floats:
    """Each eigenvalue's place in the Marchenko–Pastur law of these variances, plus its scatter.

    The law is traced by the curve w in the upper half plane on which
    x = w (1 + Σ v / (w − v) / freedom) is real (Silverstein and Choi, 1995).
    """
    rank = min(len(variances), freedom)
    law = _Law.of(variances, freedom)
    ranks = _thinned(rank)
    ranks = ranks[: np.searchsorted(ranks, count) + 1]
    w = law.where_above(ranks - 0.5)
    spacing = np.pi * np.abs(w) ** 2 / (freedom * w.imag)
    # Margins are in spacings. Counts of eigenvalues scatter like the root of a logarithm.
    from_edge = np.minimum(ranks, rank + 1 - ranks)
    margin = 0.3 + _NORMAL_95 * np.sqrt(0.38 + np.log(from_edge) / np.pi**2)
    margin[0] = _TRACY_WIDOM_MARGIN
    # An eigenvalue that belongs to one column hardly scatters, since that variance is given.
    alone = np.minimum(law.shares(w.real, w.imag**2) ** 2 @ law.counts, 1)
    margin = np.sqrt(1 - alone) * (margin * (1 - alone) + alone * _NORMAL_95 / np.pi)
    # The law spreads it all the same, about a median that is just over 1/(3 freedom) too low.
    place = law.position(w) * (1 + alone * 0.34 / freedom)
    line = np.minimum.accumulate(np.maximum(place + margin * spacing, _SMALLEST))
    return np.asarray(np.exp(np.interp(np.arange(1, count + 1), ranks, np.log(line))))


def _thinned(last: int) -> Array:
    """1, 2, 3, ... up to `last`, with ever longer steps."""
    return np.unique(np.geomspace(1, last, _GRID).round().astype(int))


class _Law(NamedTuple):
    variances: Floats
    counts: Array
    freedom: int

    @staticmethod
    def of(falling: Floats, freedom: int) -> "_Law":
        ends = _thinned(len(falling))
        sizes = np.diff(ends, prepend=0)
        means = np.add.reduceat(np.maximum(falling, _SMALLEST), ends - sizes) / sizes
        variances, places = np.unique(means, return_inverse=True)
        return _Law(variances, np.bincount(places, sizes), freedom)

    def where_above(self, wanted: Floats) -> Array:
        """By bisection, the points of the curve with that many eigenvalues above them."""
        reach = 1 + np.sqrt(self.counts.sum() / self.freedom)
        unit = self.variances[0]  # steps in arcsinh resolve small variances as finely as large
        low, high = np.arcsinh(np.outer([-reach, reach], np.ones(len(wanted))) / unit)
        for _ in range(40):
            middle = (low + high) / 2
            w = self.curve(unit * np.sinh(middle))
            is_low = self.above(w) > wanted
            low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
        return w

    def shares(self, real: Floats, imaginary_squared: Floats) -> Floats:
        """How much of an eigenvector lies in one column of each variance. They sum to 1."""
        gaps = (real[:, None] - self.variances) ** 2 + imaginary_squared[:, None]
        return self.variances**2 / self.freedom / gaps

    def curve(self, real: Floats) -> Array:
        """Newton's method on the reciprocal of the shares' sum, which rises to the root."""
        height = (1e-12 * self.variances[0]) ** 2 + np.zeros(len(real))
        for _ in range(_NEWTON_STEPS):
            shares = self.shares(real, height)
            total = shares @ self.counts
            slope = shares**2 @ (self.counts * self.freedom / self.variances**2)
            height += np.maximum(total * (total - 1) / slope, 0)
        return np.asarray(real + 1j * np.sqrt(height))

    def above(self, w: Array) -> Floats:
        gaps = w[:, None] - self.variances
        each = np.angle(gaps) + (self.variances / gaps).imag
        turns = each @ self.counts + (self.freedom - self.counts.sum()) * np.angle(w)
        return np.asarray(turns / np.pi)

    def position(self, w: Array) -> Floats:
        pull = self.variances / (w[:, None] - self.variances) @ self.counts
        return np.asarray((w * (1 + pull / self.freedom)).real)
