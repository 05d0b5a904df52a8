"""The eigenvectors of the d×d covariance: for more rows than columns."""

from truepca.solvers.base import Request, Spectrum
from truepca.solvers.refinement import refined_spectrum
from truepca.sources.view import View


def solve(view: View, request: Request) -> Spectrum:
    return refined_spectrum(view.covariance, view.covariance_in, request, view)
