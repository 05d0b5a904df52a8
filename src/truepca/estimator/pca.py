"""`PCA`: the engine behind scikit-learn's interface."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import NotFittedError

from truepca.arrays import Floats
from truepca.errors import DataError, OptionError
from truepca.estimator.feature_names import check_names, feature_names
from truepca.estimator.state import State
from truepca.model import Model, gaussian
from truepca.options import ComponentChoice, Options
from truepca.sources.base import Source
from truepca.sources.batches import naming_batch
from truepca.sources.dispatch import as_source

_SVD_SOLVERS = "auto", "full", "covariance_eigh", "arpack", "randomized"


def _fitted(read: Callable[[Model], Any], doc: str) -> Any:
    """A value read from the model, in the type that scikit-learn would give it."""

    def attribute(estimator: "PCA") -> Any:
        with _as_unfitted():
            value = read(estimator.model_)
        return value if isinstance(value, int) else np.array(value, estimator._state.dtype)[()]

    return property(attribute, doc=doc)


def _editable(field: str, doc: str) -> Any:
    """An array that, as in scikit-learn, can be edited to change what `transform` does."""

    def attribute(estimator: "PCA") -> Floats:
        with _as_unfitted():
            return estimator._fitted_state().lend(field)

    return property(attribute, lambda pca, value: pca._fitted_state().assign(field, value), doc=doc)


@contextmanager
def _as_unfitted() -> Iterator[None]:
    """With too few rows so far, an attribute does not exist yet. `hasattr` must be able to tell."""
    try:
        yield
    except (DataError, OptionError) as error:
        raise NotFittedError(str(error)) from None


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Exact principal component analysis, in place of `sklearn.decomposition.PCA`.

    `n_components`, `center`, `scale`, `whiten`, `ddof` and `missing` are those of `truepca.fit`.
    The other parameters are accepted so that existing code runs, and have no effect: the answer
    is always exact, and the caller's data is never changed.
    """

    def __init__(
        self,
        n_components: ComponentChoice = None,
        *,
        center: bool = True,
        scale: bool = False,
        whiten: bool = False,
        ddof: float = 1,
        missing: str = "raise",
        copy: bool = True,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.center = center
        self.scale = scale
        self.whiten = whiten
        self.ddof = ddof
        self.missing = missing
        self.copy = copy
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state

    components_ = _editable("components", "The principal axes, one a row.")
    explained_variance_ = _editable("eigenvalues", "The eigenvalues.")
    explained_variance_ratio_ = _fitted(
        lambda model: model.explained_variance_ratio, "Each component's share of the variance."
    )
    singular_values_ = _fitted(
        lambda model: np.sqrt(model.eigenvalues) * np.sqrt(model.total_weight - model.options.ddof),
        "The singular values of the centred data.",
    )
    mean_ = _editable("mean", "What is subtracted from each column.")
    scale_ = _fitted(lambda model: model.scale, "What each column is divided by.")
    noise_variance_ = _fitted(lambda model: model.noise_variance, "The mean dropped eigenvalue.")
    n_components_ = _fitted(lambda model: model.n_components, "How many components were kept.")
    n_samples_ = _fitted(lambda model: model.n_rows, "How many rows were fitted.")
    _n_features_out = n_components_

    @property
    def model_(self) -> Model:
        """The `truepca.Model`, which can be verified and saved."""
        return self._fitted_state().model

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the components of X. `y` is ignored."""
        self._fit(X, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fit, and return the scores of X."""
        source = self._fit(X, sample_weight, read_again=True)
        return self._cast(self.model_.transform(source), source)

    @np.errstate(all="ignore")
    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Add a batch of any size. The result is that of one fit on all the rows so far."""
        earlier = self._state if self.__sklearn_is_fitted__() else None
        with naming_batch(earlier.batches if earlier else 0):
            source = self._matching(X, sample_weight) if earlier else as_source(X, sample_weight)
            state = self._new_state(source)
            state.add(source, earlier)
        self._adopt(state, source)
        return self

    def transform(self, X: Any) -> Any:
        """The scores of X."""
        source = self._matching(X)
        return self._cast(self.model_.transform(source), source)

    def inverse_transform(self, X: Any) -> Any:
        """The rows that the scores X stand for."""
        if self.model_.n_components == 0:
            return np.tile(self.mean_, (len(X), 1))
        source = as_source(X)
        return self._cast(self.model_.reconstruct(source), source)

    def score_samples(self, X: Any) -> Floats:
        """Each row's log-likelihood under probabilistic PCA."""
        source = self._matching(X)
        dtype = self._state.dtype if source.precision.name == "float32" else np.float64
        return gaussian.log_density(self.model_, source).astype(dtype)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows."""
        return float(self.score_samples(X).mean(dtype=np.float64))

    def get_covariance(self) -> Floats:
        """The covariance under probabilistic PCA."""
        return self.model_.covariance().astype(self._state.dtype, copy=False)

    def get_precision(self) -> Floats:
        """The inverse of `get_covariance()`."""
        return gaussian.precision(self.model_).astype(self._state.dtype, copy=False)

    def _fit(self, X: Any, sample_weight: Any, read_again: bool = False) -> Source:
        source = as_source(X, sample_weight)
        if read_again and not source.rereadable:
            raise DataError(
                "fit_transform reads the data twice, and an iterator can be read only once. "
                "Pass a list, or call fit and then transform."
            )
        state = self._new_state(source)
        state.fit(source)
        self._adopt(state, source)
        return source

    def _new_state(self, source: Source) -> State:
        if self.svd_solver not in _SVD_SOLVERS:
            raise OptionError(f"svd_solver must be one of {_SVD_SOLVERS}, not {self.svd_solver!r}.")
        count = self.n_components
        keeps_none = count is not False and isinstance(count, Integral) and int(count) == 0
        options = Options(
            1 if keeps_none else count,
            self.center,
            self.scale,
            self.whiten,
            self.ddof,
            self.missing,
        )
        return State(source, options, keeps_none)

    def _adopt(self, state: State, source: Source) -> None:
        """Nothing changes until the work has succeeded, so an error leaves the estimator whole."""
        self._state, self.n_features_in_ = state, source.n_columns
        self.__dict__.pop("feature_names_in_", None)
        if (names := feature_names(state.columns)) is not None:
            self.feature_names_in_ = names

    def _fitted_state(self) -> State:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This PCA instance is not fitted yet. Call 'fit' first.")
        return self._state

    def _matching(self, X: Any, sample_weight: Any = None) -> Source:
        """X as a source, provided that it has the fitted columns in their order."""
        fitted, source = self._fitted_state().columns, as_source(X, sample_weight)
        check_names(source.columns, fitted)
        if source.n_columns != self.n_features_in_:
            raise DataError(
                f"X has {source.n_columns} features, but PCA is expecting {self.n_features_in_} "
                "features as input."
            )
        return source

    def _cast(self, result: Any, source: Source) -> Any:
        is_widened = source.precision.name != "float32" or self._state.dtype is np.float64
        if is_widened and isinstance(result, np.ndarray):
            return result.astype(np.float64, copy=False)
        return result

    def __sklearn_is_fitted__(self) -> bool:
        return "_state" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.missing == "impute"
        return tags
