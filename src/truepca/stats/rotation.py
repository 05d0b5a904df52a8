"""Varimax: turn the kept components so that each variable loads on few of them."""

from dataclasses import dataclass

import numpy as np

from truepca.arrays import Floats
from truepca.errors import ConvergenceError
from truepca.model import Model
from truepca.stats import variables
from truepca.stats.labelled import Labelled, component_names
from truepca.stats.scores import orientation
from truepca.stats.undefined import Undefined
from truepca.threads import single_threaded_blas

_SETTLED = 1e-11
_MOST_STEPS = 20_000
_STILL_RISING = 1e-9
_NO_LOADING = 1e-12  # of a variable's spread: its direction is then only rounding


@dataclass(frozen=True)
class Rotation:
    """Rotated components RC1, RC2, ..., by falling variance, with loadings of positive sum."""

    loadings: Labelled
    variance: Labelled
    """For each: "variance" (the sum of squared loadings), "share" and "cumulative"."""
    matrix: Labelled
    """The unrotated loadings times this are the rotated ones."""
    score_coefficients: Labelled


def rotate(model: Model) -> Rotation | Undefined:
    real = np.flatnonzero(~model.null)
    if len(real) < 2:
        return Undefined("one_component")
    loadings = variables.loadings(model)[:, real]
    lengths = np.linalg.norm(loadings, axis=1)
    counted = (lengths > _NO_LOADING * np.sqrt(model.variances) / model.scale) & (lengths > 0)
    matrix = varimax(loadings[counted] / lengths[counted, None])  # Kaiser's normalisation
    sums = ((loadings @ matrix) ** 2).sum(axis=0)
    order = np.argsort(-sums, kind="stable")
    matrix = (matrix * orientation(loadings @ matrix))[:, order]
    shares = sums[order] / model.total_variance
    names = component_names(len(real), "RC")
    variance = {"variance": sums[order], "share": shares, "cumulative": np.cumsum(shares)}
    return Rotation(
        variables.by_variable(model, loadings @ matrix, "RC"),
        Labelled("component", names, variance),
        Labelled.of_matrix("component", [f"PC{place + 1}" for place in real], names, matrix),
        variables.by_variable(model, variables.score_coefficients(model)[:, real] @ matrix, "RC"),
    )


@single_threaded_blas()  # thousands of small products
def varimax(loadings: Floats) -> Floats:
    """The rotation at which the variance of the squared loadings has a maximum."""
    k = loadings.shape[1]
    # Symmetric loadings, such as those of two variables, start at a minimum. A nudge leaves it.
    rotation = _nearest_rotation(np.eye(k) + 1e-4 * np.random.default_rng(0).normal(size=(k, k)))
    damping, last, gain = 0.0, -np.inf, np.inf
    for _ in range(_MOST_STEPS):
        turned = loadings @ rotation
        squares = turned * turned
        gradient = loadings.T @ (turned * (squares - squares.mean(axis=0))) / len(loadings)
        criterion = float(np.vdot(gradient, rotation))
        gain, last = criterion - last, criterion
        previous, rotation = rotation, _nearest_rotation(gradient + damping * rotation)
        if np.abs(rotation - previous).max() < _SETTLED:
            return rotation
        damping = damping or 0.25 / k**2  # full steps can swing about the maximum for ever
    if abs(gain) > _STILL_RISING * last:
        raise ConvergenceError(f"Varimax did not settle with {k} components. Keep fewer.")
    return rotation


def _nearest_rotation(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)
