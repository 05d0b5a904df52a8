"""The ellipse that would hold a share of a group's rows, were they Gaussian."""

import numpy as np

from truepca.arrays import Floats

COVERAGE = 0.95
_FEWEST_ROWS = 4  # with fewer, the shape is chance
_ANGLES = np.linspace(0, 2 * np.pi, 73)


def ellipse(x: Floats, y: Floats, weights: Floats | None = None) -> Floats | None:
    """Points along the outline, a row each; None for too few rows."""
    if (len(x) if weights is None else np.count_nonzero(weights)) < _FEWEST_ROWS:
        return None
    points = np.array([x, y])
    spreads, axes = np.linalg.eigh(np.cov(points, aweights=weights))
    # The quantile of χ² with two degrees of freedom has this closed form.
    radii = np.sqrt(-2 * np.log1p(-COVERAGE) * np.maximum(spreads, 0))
    circle = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    return np.asarray(np.average(points, axis=1, weights=weights) + (circle * radii) @ axes.T)
