"""The scikit-learn estimator."""

from truepca.estimator.pca import PCA

__all__ = ["PCA"]
