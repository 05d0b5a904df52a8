"""A model read as a Gaussian (probabilistic PCA): its covariance, precision and density."""

from typing import Any

import numpy as np

from truepca.arrays import Floats
from truepca.contract import variance_along
from truepca.memory import require_memory
from truepca.model.model import Model
from truepca.sources.blocks import EVERY, spans
from truepca.sources.tiled import Tiled

_SMALLEST = 1e-305


def covariance(model: Model) -> Floats:
    along = np.maximum(model.eigenvalues, model.noise_variance)
    return _with_spectrum(model, along, model.noise_variance, model.scale)


def precision(model: Model) -> Floats:
    along, noise = _positive_spectrum(model)
    return _with_spectrum(model, 1 / along, 1 / noise, 1 / model.scale)


def log_density(model: Model, data: Any) -> Floats:
    """Each row's log-likelihood, with no d×d matrix formed."""
    along, noise = _positive_spectrum(model)
    dropped = model.n_columns - model.n_components
    log_volume = np.log(along).sum() + dropped * np.log(noise) + 2 * np.log(model.scale).sum()

    def distances(part: Tiled) -> list[Floats]:
        found: list[Floats] = []
        for span in spans(part.n_rows, max(64, 2**17 // part.n_columns)):
            rows = part.get(part.tile(span, EVERY)).astype(np.float64)
            if not np.isfinite(rows).all():
                if model.options.missing == "raise" or np.isinf(rows).any():
                    raise part.fault(allow_missing=model.options.missing != "raise")
                rows = model.impute(rows)
            rows = (rows - model.mean) / model.scale
            scores = rows @ model.components.T
            distance = scores**2 @ (1 / along)
            if dropped:
                rows -= scores @ model.components
                distance += np.vecdot(rows, rows) / noise
            found.append(distance)
        return found

    squared = np.concatenate(model.source_for(data).reduce(distances, list.__add__))
    density: Floats = -0.5 * (squared + log_volume + model.n_columns * np.log(2 * np.pi))
    return density


def _positive_spectrum(model: Model) -> tuple[Floats, float]:
    """The variances along the components and elsewhere. Rounding stands in for those that are 0."""
    noise = max(model.noise_variance, model.solver_error, _SMALLEST)
    # Pieced together from pairs of columns, a covariance has small eigenvalues that are mere error.
    doubt = model.missing_error * variance_along(model.components, model.variances / model.scale**2)
    floor = np.maximum(np.maximum(model.null_level, noise), doubt)
    if model.n_components < model.n_columns and len(doubt):
        noise = max(noise, float(doubt.min()))
    return np.maximum(model.eigenvalues, floor), noise


def _with_spectrum(model: Model, along: Floats, elsewhere: float, units: Floats) -> Floats:
    """The matrix with these eigenvalues along the components and in all other directions."""
    width = model.n_columns
    require_memory(f"A {width:,}×{width:,} matrix", 8 * width**2, "Work with the components.")
    if model.n_components == width:
        elsewhere = 0.0
    directions = model.components * units
    matrix: Floats = (directions.T * (along - elsewhere)) @ directions
    matrix.flat[:: width + 1] += elsewhere * units**2
    return matrix
