"""The SVD of the centred data: for inputs so small that nothing else is quicker."""

import numpy as np

from truepca.contract import BACKWARD_ERROR
from truepca.solvers.base import Request, Spectrum
from truepca.sources.view import View


def solve(view: View, request: Request) -> Spectrum:
    _, singular_values, vectors = np.linalg.svd(view.matrix(), full_matrices=False)
    values = singular_values * singular_values / view.columns.divisor
    return Spectrum(values, vectors, BACKWARD_ERROR**2 * float(values[0]) if len(values) else 0.0)
