"""The eigenvectors of the n×n Gram matrix, carried over to the columns: for wide data."""

import numpy as np

from truepca.arrays import Floats
from truepca.contract import BACKWARD_ERROR
from truepca.solvers.base import Request, Spectrum
from truepca.solvers.refinement import refined_spectrum
from truepca.sources.view import View


def solve(view: View, request: Request) -> Spectrum:
    # Centred rows sum to 0. That eigenvalue is known, and needs no pass to refine it.
    bounded = request._replace(needed=lambda values: min(request.needed(values), view.rank_bound))
    of_rows = refined_spectrum(
        lambda rough: view.gram(rough=rough), lambda basis: view.gram(basis).matrix, bounded, view
    )
    return carried_over(of_rows, view, request)


def carried_over(of_rows: Spectrum, view: View, request: Request) -> Spectrum:
    """From eigenvectors of AAᵀ, which mix the rows, to those of AᵀA."""
    values, mixtures, error = of_rows
    values = values[: view.rank_bound]
    # A mixture of rows with no variance is rounding noise, and points nowhere.
    count = min(request.needed(values), np.count_nonzero(values > error))
    rows = view.combine_rows(mixtures[:count].T, values[:count].min(initial=np.inf))
    return Spectrum(values, _orthonormal(rows), error)


def _orthonormal(rows: Floats) -> Floats:
    """Gram–Schmidt in order, which clears small components of what large ones leaked into them."""
    rows /= np.sqrt(np.vecdot(rows, rows))[:, None]
    overlaps = rows @ rows.T
    departure = np.abs(overlaps - np.eye(len(rows))).sum(axis=1).max(initial=0)
    if departure <= BACKWARD_ERROR * len(rows):
        return rows
    if departure < 0.5:
        straight: Floats = np.linalg.inv(np.linalg.cholesky(overlaps)) @ rows
        return straight
    return np.linalg.qr(rows.T).Q.T
