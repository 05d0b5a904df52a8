"""Whether the variables are correlated enough for a PCA: KMO, and Bartlett's test."""

from dataclasses import dataclass
from math import erfc, exp, fsum, lgamma, log, sqrt

import numpy as np

from truepca.arrays import Floats
from truepca.model import Model
from truepca.stats.labelled import Labelled
from truepca.stats.undefined import Undefined
from truepca.stats.variables import variable_names

_NO_CORRELATION = 1e-24  # a sum of squared correlations that is only rounding
_GRADES = ("unacceptable", "miserable", "mediocre", "middling", "meritorious", "marvellous")


@dataclass(frozen=True)
class KMO:
    """The Kaiser–Meyer–Olkin measure of sampling adequacy, from 0 to 1."""

    overall: float
    per_variable: Labelled
    """The column "kmo"; NaN for a constant."""

    @property
    def grade(self) -> str:
        """Kaiser's word for it: one for each tenth from 0.5 up, and "unacceptable" below."""
        return _GRADES[int(np.clip(round(self.overall, 9) * 10 - 4, 0, 5))]

    def __float__(self) -> float:
        return self.overall


@dataclass(frozen=True)
class Bartlett:
    """The test of sphericity: that the variables are all uncorrelated."""

    chisq: float
    df: int
    p_value: float


def obstacle(model: Model) -> Undefined | None:
    """What in the table's shape rules out an invertible correlation matrix."""
    n_varying = int(np.count_nonzero(model.variances))
    if n_varying < 2:
        return Undefined("one_variable")
    if model.n_rows <= n_varying:
        return Undefined("few_rows", {"rows": model.n_rows, "variables": n_varying})
    return None


def invertible(spectrum: Model, has_gaps: bool) -> Model | Undefined:
    """The components of a correlation matrix, less those of constants, if none of them is null."""
    if (found := obstacle(spectrum)) is not None:
        return found
    whole = spectrum.truncate(int(np.count_nonzero(spectrum.variances)))
    return Undefined("singular_estimate" if has_gaps else "singular") if whole.null.any() else whole


def kmo(whole: Model) -> KMO | Undefined:
    """`whole` comes from `invertible`."""
    varying = whole.variances > 0
    vectors, values = whole.components[:, varying], whole.eigenvalues
    plain = _squares_off_diagonal((vectors.T * values) @ vectors)
    partial = _squares_off_diagonal((vectors.T / values) @ vectors)
    if plain.max() <= _NO_CORRELATION:
        return Undefined("uncorrelated")
    each = np.full(whole.n_columns, np.nan)
    each[varying] = plain / np.where(plain > _NO_CORRELATION, plain + partial, np.nan)
    overall = float(plain.sum() / (plain.sum() + partial.sum()))
    return KMO(overall, Labelled("variable", variable_names(whole), {"kmo": each}))


def _squares_off_diagonal(matrix: Floats) -> Floats:
    """For each row of the matrix brought to a unit diagonal, the sum of its other squares."""
    norms = np.sqrt(matrix.diagonal())
    unit = matrix / norms / norms[:, None]
    np.fill_diagonal(unit, 0)
    return np.asarray(np.vecdot(unit, unit))


def bartlett(whole: Model, n: float) -> Bartlett | Undefined:
    """`whole` is as for `kmo`."""
    d = whole.n_components
    if whole.total_weight <= d:
        return Undefined("small_weights", {"total": whole.total_weight})
    chisq = max(0.0, n - 1 - (2 * d + 5) / 6) * max(0.0, -float(np.log(whole.eigenvalues).sum()))
    df = d * (d - 1) // 2
    return Bartlett(chisq, df, chi_square_tail(chisq, df))


def chi_square_tail(chisq: float, df: int) -> float:
    """The closed form for a whole `df`. Importing SciPy's adds a third to a small analysis."""
    if chisq == 0:
        return 1.0
    half, log_half = chisq / 2, log(chisq / 2)
    peak = int(min(half, df / 2))
    reach = 50 + 10 * int(sqrt(peak))  # terms further from the largest are below its rounding
    powers = (i + df % 2 / 2 for i in range(max(0, peak - reach), min(df // 2, peak + reach)))
    terms = (exp(power * log_half - half - lgamma(power + 1)) for power in powers)
    return min(1.0, fsum(terms) + (erfc(sqrt(half)) if df % 2 else 0))
