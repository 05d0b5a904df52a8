"""Complete data that has fewer rows than columns, where pairs of columns share too few rows."""

import numpy as np

from truepca.arrays import Floats

_MOST_STEPS = 60
_SETTLED = 1e-3  # standard deviations by which the filled cells still move


def completed(standardised: Floats, weights: Floats) -> Floats:
    """Fill the cells from the components that stand above the noise, and refit until they settle.

    The noise that filled cells lack is made up for in the residuals of the observed ones, so
    that the small eigenvalues are not understated.
    """
    absent = np.isnan(standardised)
    rows = np.where(absent, 0, standardised)
    places = np.flatnonzero(absent)
    counted = weights[places // rows.shape[1]]
    for _ in range(_MOST_STEPS):
        signal = _signal(rows, weights)
        estimates = signal.take(places)
        change = estimates - rows.take(places)
        rows.put(places, estimates)
        if len(places) == 0 or np.average(change**2, weights=counted) <= _SETTLED**2:
            break
    rows -= signal
    rows /= np.sqrt(weights @ ~absent / weights.sum())
    rows += signal
    return rows


def _signal(rows: Floats, weights: Floats) -> Floats:
    """The rows with each component shrunk by the noise edge's share of it."""
    n, d = rows.shape
    averaging = weights / weights.sum()
    centring = (np.eye(n) - averaging) * np.sqrt(weights)[:, None]
    values, vectors = np.linalg.eigh(centring @ (rows @ rows.T) @ centring.T)
    # Marchenko and Pastur's law places the largest eigenvalue of noise relative to the median.
    real = values[values > 1e-12 * values[-1]]  # so that repeating a row equals weighting it
    ratio = min(1, len(real) / d)
    edge = np.median(real) * (1 + np.sqrt(ratio)) ** 2 / (1 - ratio / 3) if len(real) else 0
    strong = values > edge
    shrunk = vectors[:, strong] * (1 - edge / values[strong]) / np.sqrt(weights)[:, None]
    mixtures = np.vstack([vectors[:, strong].T @ centring, averaging])
    signal: Floats = np.column_stack([shrunk, np.ones(n)]) @ (mixtures @ rows)
    return signal
