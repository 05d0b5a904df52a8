"""T² and Q as they would be had each row been left out, where fitting again is too dear.

A fitted row has drawn the mean, the scale and the components towards itself. The last matters
most with many columns: a new row scores lower on a weak component than a fitted one does.
"""

from typing import Any

import numpy as np

from truepca.arrays import Floats
from truepca.contract import EPSILON
from truepca.model import Model
from truepca.stats.distances import Distances, dense_spans
from truepca.stats.rows import Standardised, has_gaps, is_sparse
from truepca.stats.variables import score_variances

_PAIRED_ROWS, _PAIRED_CELLS = 512, 2**22
_ALONE = 1e-6  # a row that leaves a column less of its variance is the only one to vary in it


class Influence:
    """That of some of a model's own rows, whose distances are `fitted`."""

    def __init__(self, model: Model, rows: Any, weights: Floats, fitted: Distances) -> None:
        self._model, self._rows, self._weights, self._fitted = model, rows, weights, fitted
        self._n = model.total_weight / float(weights.mean())
        self.pull = _pull(model, rows, fitted, self._n)

    def removed(self) -> tuple[Floats, Floats]:
        """T² and Q."""
        model, fitted, n = self._model, self._fitted, self._n
        squares, loads = fitted.scores**2, fitted.q * self._weights
        shrunk = squares / (1 + np.outer(loads / (loads.mean() or 1), self.pull)) ** 2
        t2 = shrunk @ (1 / score_variances(model))
        q = fitted.q + (squares - shrunk).sum(axis=1)
        # Sherman and Morrison's formula takes the row out of the variances along the components.
        t2 /= np.maximum(1 - self._weights / model.total_weight * fitted.t2, 1 / n)
        if model.options.center:
            t2, q = t2 / (1 - 1 / n) ** 2, q / (1 - 1 / n) ** 2
        if model.options.scale:
            lengths = squares.sum(axis=1) + fitted.q
            q *= _rescaled_lengths(model, self._rows, n) / np.where(lengths > 0, lengths, 1)
        return t2, q


def _pull(model: Model, rows: Any, fitted: Distances, n: float) -> Floats:
    """By how much a typical row inflates its own score on each component.

    What the model leaves out is taken as even noise with the same sum and sum of squares of
    variances. In that spiked model, a variance ℓ is seen as ℓ(1 + γ/(ℓ − 1)), with the noise as 1
    and γ its dimensions over n, and a fitted score is 1 + γ/(ℓ − 1) times a new one.
    """
    if (total := model.discarded_variance) <= EPSILON * model.total_variance:
        return np.zeros(model.n_components)
    count = min(_PAIRED_ROWS, max(32, _PAIRED_CELLS // model.n_columns))
    chosen = np.unique(np.linspace(0, len(fitted.q) - 1, count).astype(int))
    scores = fitted.scores[chosen]
    overlaps = Standardised(model, rows[chosen]).gram() - scores @ scores.T
    # Centring alone gives fitted residuals an overlap of about −1/n of their length.
    squared = np.mean((overlaps[np.triu_indices(len(chosen), 1)] / total + 1 / n) ** 2)
    noise, gamma = total * max(squared, EPSILON), 1 / max(squared, EPSILON) / n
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
