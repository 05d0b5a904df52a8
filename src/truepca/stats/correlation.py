"""The correlations between the variables, read off a model that holds all of their variance."""

import numpy as np

from truepca.arrays import Floats
from truepca.model import Model
from truepca.stats import variables


def correlation_matrix(spectrum: Model) -> Floats | None:
    """None if components are missing or the data was not centred. A constant's are NaN."""
    is_whole = spectrum.n_components == min(spectrum.n_rows, spectrum.n_columns)
    if not (is_whole and spectrum.options.center):
        return None
    directions = variables.correlations(spectrum)
    return np.clip(directions @ directions.T, -1, 1)
