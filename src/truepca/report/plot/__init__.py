"""The plots. Each takes an `Analysis`, or a `Model` and its data, and returns its axes.

Components are numbered from 1. Without `ax`, a plot makes a figure that pyplot does not track.
"""

from truepca.report.plot.comparison import after, before, before_after
from truepca.report.plot.distances import outliers
from truepca.report.plot.planes import biplot, correlation_circle, scores
from truepca.report.plot.rebuilt import reconstruction
from truepca.report.plot.variance import scree
from truepca.report.plot.weights import contributions, loadings

__all__ = [
    "after",
    "before",
    "before_after",
    "biplot",
    "contributions",
    "correlation_circle",
    "loadings",
    "outliers",
    "reconstruction",
    "scores",
    "scree",
]
