"""T² and Q as they would be had each row been left out, where fitting again is too dear.

A fitted row has drawn the mean, the scale and the components towards itself. The last matters
most with many columns: a new row scores lower on a weak component than a fitted one does.
"""

from typing import Any

import numpy as np

from truepca.arrays import Floats
from truepca.model import Model
from truepca.stats.distances import Distances, dense_spans
from truepca.stats.rows import Standardised, has_gaps, is_sparse

_PAIRED_ROWS, _PAIRED_CELLS = 512, 2**22
_ALONE = 1e-6  # a row that leaves a column less of its variance is the only one to vary in it


def without_influence(
    model: Model, rows: Any, weights: Floats, fitted: Distances
) -> tuple[Floats, Floats]:
    n = model.total_weight / weights.mean()
    values = np.where(model.null, np.inf, model.eigenvalues)
    squares = fitted.scores**2
    lengths = squares.sum(axis=1) + fitted.q
    own_pull = (fitted.q * weights / (np.mean(fitted.q * weights) or 1))[:, None]
    kept = squares / (1 + own_pull * _pull(model, rows, fitted, n)) ** 2
    t2, q = kept @ (1 / values), fitted.q + (squares - kept).sum(axis=1)
    # Sherman and Morrison's formula takes the row out of the variances along the components.
    share = weights / model.total_weight
    t2 /= np.maximum(1 - share * fitted.t2, 1 / n)
    if model.options.center:
        t2, q = t2 / (1 - 1 / n) ** 2, q / (1 - 1 / n) ** 2
    if model.options.scale:
        q += (_rescaled_lengths(model, rows, n) - lengths) * q / np.where(lengths > 0, lengths, 1)
    return t2, q


def _pull(model: Model, rows: Any, fitted: Distances, n: float) -> Floats:
    """By how much a typical row inflates its own score on each component.

    What the model leaves out is taken as even noise with the same sum and sum of squares of
    variances. In that spiked model, a variance ℓ is seen as ℓ(1 + γ/(ℓ − 1)), with the noise as 1
    and γ its dimensions over n, and a fitted score is 1 + γ/(ℓ − 1) times a new one.
    """
    count = min(_PAIRED_ROWS, max(32, _PAIRED_CELLS // model.n_columns))
    chosen = np.unique(np.linspace(0, len(fitted.q) - 1, count).astype(int))
    scores = fitted.scores[chosen]
    overlaps = Standardised(model, rows[chosen]).gram() - scores @ scores.T
    total = model.discarded_variance
    # Centring alone gives fitted residuals an overlap of about −1/n of their length.
    squared = np.mean((overlaps[np.triu_indices(len(chosen), 1)] + total / n) ** 2)
    if not (total > 0 and squared > 0):
        return np.zeros(model.n_components)
    noise = squared / total
    gamma = total / noise / n
    excess = np.maximum(model.eigenvalues / noise - 1 - gamma, 2 * np.sqrt(gamma))
    spike = (excess + np.sqrt(np.maximum(excess**2 - 4 * gamma, 0))) / 2
    return np.asarray(gamma / spike)


def _rescaled_lengths(model: Model, rows: Any, n: float) -> Floats:
    """Squared lengths, with each cell scaled by its column's spread over the other rows."""

    def rescaled(z: Floats) -> Floats:
        squares = z * z
        left = 1 - squares * (n / (n - 1) ** 2)
        return np.asarray(squares * ((n - 2) / (n - 1)) / np.where(left > _ALONE, left, np.inf))

    in_one = is_sparse(rows) and not has_gaps(rows)
    pieces = [slice(None)] if in_one else dense_spans(*rows.shape)
    return np.concatenate([Standardised(model, rows[span]).sums(rescaled) for span in pieces])
