"""What the components mean: their relation to each variable, and the variance that they hold."""

import numpy as np

from truepca.arrays import Floats
from truepca.model import Model
from truepca.stats.labelled import Labelled, component_names


def variable_names(model: Model) -> tuple[str | int, ...]:
    return model.columns or tuple(range(model.n_columns))


def by_variable(model: Model, values: Floats, prefix: str = "PC") -> Labelled:
    """Label a matrix with a row a variable and a column a component."""
    columns = component_names(values.shape[1], prefix)
    return Labelled.of_matrix("variable", variable_names(model), columns, values)


def loadings(model: Model) -> Floats:
    """Each eigenvector times the standard deviation of its scores."""
    return model.components.T * np.sqrt(model.eigenvalues)


def correlations(model: Model) -> Floats:
    """Of each variable with each component. A constant has none."""
    spreads = np.sqrt(model.variances) / model.scale
    return np.clip(loadings(model) / np.where(spreads > 0, spreads, np.nan)[:, None], -1, 1)


def score_variances(model: Model) -> Floats:
    """The eigenvalues as divisors: those of null components are infinite."""
    return np.where(model.null, np.inf, model.eigenvalues)


def score_coefficients(model: Model) -> Floats:
    """What turns the variables, as analysed, into scores of unit variance."""
    return model.components.T / np.sqrt(score_variances(model))


def variance_table(spectrum: Model, noise: Floats | None) -> Labelled:
    shares = spectrum.explained_variance_ratio
    columns = {
        "eigenvalue": spectrum.eigenvalues,
        "share": shares,
        "cumulative": np.minimum(np.cumsum(shares), 1),
        "noise": np.full(len(shares), np.nan) if noise is None else noise,
    }
    return Labelled("component", component_names(len(shares)), columns)


def reconstruction_error(spectrum: Model) -> Labelled:
    """What the first k components leave out, for each k."""
    # Summed from the small end, where a difference from the total would be all rounding.
    later = np.append(spectrum.eigenvalues[1:], spectrum.discarded_variance)
    left = np.cumsum(later[::-1])[::-1]
    per_cell = (1 - spectrum.options.ddof / spectrum.total_weight) / spectrum.n_columns
    columns = {"lost": left / (spectrum.total_variance or 1), "rmse": np.sqrt(left * per_cell)}
    return Labelled("k", range(1, len(left) + 1), columns)
