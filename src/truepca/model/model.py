"""A fitted PCA: an immutable value that maps rows to scores and back."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.contract import Precision, null_level
from truepca.errors import DataError, OptionError
from truepca.model.limits import Limits
from truepca.options import Options, ProgressCallback
from truepca.sources.base import Label, Projection, Source
from truepca.sources.batches import stacked
from truepca.sources.dispatch import as_one_row, as_source
from truepca.sources.names import as_labels, match_columns

if TYPE_CHECKING:
    from truepca.model.imputation import Imputer
    from truepca.model.verification import Verification

_DIRECT_CELLS = 2**16  # up to here, one product beats a walk in blocks
_DOUBLE, _SINGLE = np.dtype(np.float64), np.dtype(np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `truepca.fit` returns. Its arrays are float64 and read-only."""

    mean: Floats
    """What is subtracted from each column: zeros if `center=False`."""
    variances: Floats
    """Each column's variance about `mean`, in its own units."""
    eigenvalues: Floats
    components: Floats
    """One unit vector a row."""
    total_variance: float
    """The sum of all eigenvalues, kept or not."""
    discarded_variance: float
    solver_error: float
    """A variance no larger than this cannot be told from 0."""
    n_rows: int
    total_weight: float
    """The n of the formulas: the sum of the weights, or else `n_rows`."""
    options: Options
    precision: Precision
    solver: str
    columns: tuple[Label, ...] | None = None
    limits: Limits | None = None
    """For flagging outliers. `analyze` and the `fit` command store them."""
    missing_error: float = 0.0
    """The uncertainty that missing cells left in the correlations. `impute` allows for it."""

    def __post_init__(self) -> None:
        for array in (self.mean, self.variances, self.eigenvalues, self.components):
            array.setflags(write=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def n_components(self) -> int:
        return len(self.eigenvalues)

    @property
    def n_columns(self) -> int:
        return len(self.mean)

    @property
    def n_counted(self) -> int:
        """The rows, with those that weigh more than 1 counted as their copies."""
        return max(self.n_rows, round(self.total_weight))

    @property
    def scale(self) -> Floats:
        """What each column is divided by: 1 if it is constant, or if `scale=False`."""
        return _frozen(
            np.sqrt(np.where((self.variances > 0) & self.options.scale, self.variances, 1))
        )

    @property
    def explained_variance_ratio(self) -> Floats:
        return _frozen(self.eigenvalues / (self.total_variance or 1))

    @property
    def noise_variance(self) -> float:
        """The mean of the eigenvalues that were not kept, of the min(n, d) that there are."""
        discarded = min(self.n_counted, self.n_columns) - self.n_components
        return self.discarded_variance / discarded if discarded > 0 else 0.0

    @cached_property
    def null(self) -> Array:
        """For each component, whether its variance is no more than rounding."""
        return _frozen(self.eigenvalues <= self.null_level)

    @property
    def null_level(self) -> Floats:
        """For each component, the variance that rounding alone would explain."""
        columns = self.mean, self.variances, self.scale
        return null_level(self.components, *columns, self.precision, self.solver_error)

    @np.errstate(all="ignore")
    def transform(self, data: Any) -> Any:
        """The scores of some rows, or of one row given as a 1-D array.

        A frame's columns are matched by name. Scores stay on the data's device, are lazy for
        Dask, and are float32 if both the data and the fit were.
        """
        return self._map(data, True)

    @np.errstate(all="ignore")
    def reconstruct(self, scores: Any) -> Any:
        """The rows, in their original units, that some scores stand for."""
        return self._map(scores, False)

    @np.errstate(all="ignore")
    def impute(self, data: Any) -> Any:
        """A dense copy of the rows, with each missing cell set to its mean given the others.

        Of a frame it has the model's columns, in the frame's order.
        """
        if (row := as_one_row(data)) is not None:
            return self.impute(row)[0, ...]
        filled = stacked(self.source_for(data).reduce(self._imputer.filled, list.__add__))
        given = as_labels(
            getattr(data, "column_names" if hasattr(type(data), "column_names") else "columns", ())
        )
        if self.columns and given and given != self.columns:
            return filled[:, np.argsort(match_columns(given, self.columns))]
        return filled

    def covariance(self) -> Floats:
        """The d×d covariance in the columns' own units: the sample's if all components are kept.

        Otherwise `noise_variance` stands in along every direction that was dropped.
        """
        from truepca.model.gaussian import covariance

        return covariance(self)

    def verify(
        self, data: Any, sample_weight: Any = None, progress: ProgressCallback | None = None
    ) -> "Verification":
        """Check, in one pass, that this is the PCA of the data.

        It cannot prove that no larger component was missed.
        """
        from truepca.model.verification import verify

        source = self.source_for(data, sample_weight)
        source.progress = progress
        return verify(self, source)

    def truncate(self, n_components: int) -> "Model":
        """The model of the leading components alone."""
        if not 0 <= n_components <= self.n_components:
            raise OptionError(f"The model has {self.n_components} components, not {n_components}.")
        return replace(
            self,
            eigenvalues=self.eigenvalues[:n_components].copy(),
            components=self.components[:n_components].copy(),
            discarded_variance=self.discarded_variance
            + float(self.eigenvalues[n_components:].sum()),
            options=replace(self.options, n_components=n_components or None),
            limits=None,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an `.npz` file, whole or not at all, for `truepca.load`."""
        from truepca.model.file import save

        save(self, path)

    def source_for(self, data: Any, weights: Any = None) -> Source:
        """The data with the model's columns, in the model's order."""
        source = as_source(data, weights, self.columns)
        if source.n_columns != self.n_columns:
            raise DataError(
                f"The data has {source.n_columns} columns, but the model was fitted on "
                f"{self.n_columns}."
            )
        return source

    def _map(self, data: Any, forward: bool) -> Any:
        if type(data) is np.ndarray and 0 < data.size <= _DIRECT_CELLS and data.ndim in (1, 2):
            dtype = data.dtype
            if dtype is _DOUBLE or dtype is _SINGLE:
                projection = self._projection(forward, dtype is _SINGLE)
                if data.shape[-1] == len(projection.matrix):
                    result = projection(data)
                    flat = result.ravel()
                    if isfinite(flat.dot(flat)):  # otherwise the long way finds the cause
                        return result
        if (row := as_one_row(data)) is not None:
            return self._map(row, forward)[0, ...]
        source = self.source_for(data) if forward else as_source(data)
        if not forward and source.n_columns != self.n_components:
            raise DataError(
                f"The scores have {source.n_columns} columns, but the model has "
                f"{self.n_components} components."
            )
        fill = self._fill if forward and self.options.missing == "impute" else None
        return source.project(self._projection(forward, not source.precision.is_double), fill)

    def _fill(self, rows: Array) -> Floats:
        return self._imputer(rows)

    @cached_property
    def _imputer(self) -> "Imputer":
        from truepca.model.imputation import Imputer

        return Imputer(self)

    def _projection(self, forward: bool, single: bool) -> Projection:
        cache = vars(self)
        key = _PROJECTION_KEYS[forward][single]
        if key not in cache:
            dtype = np.float32 if single and not self.precision.is_double else np.float64
            cache[key] = self._forward(dtype) if forward else self._backward(dtype)
        projection: Projection = cache[key]
        return projection

    def _forward(self, dtype: type) -> Projection:
        matrix = self.components.T
        if self.options.scale:
            matrix = matrix / self.scale[:, None]
        if self.options.whiten:
            matrix = matrix / np.sqrt(np.where(self.null, np.inf, self.eigenvalues))
        if dtype is np.float64 and self.n_columns > 256 and self._has_small_mean():
            return Projection(None, matrix, -self.mean @ matrix, dtype)  # spares a copy of the rows
        return Projection(self.mean, matrix, None, dtype)

    def _has_small_mean(self) -> bool:
        """Whether centring after the product leaves every score right to about twelve digits."""
        least = self.eigenvalues.min(initial=np.inf)
        return bool(np.linalg.norm(self.mean / self.scale) <= 1e3 * np.sqrt(least))

    def _backward(self, dtype: type) -> Projection:
        matrix = self.components * self.scale
        if self.options.whiten:
            matrix *= np.sqrt(self.eigenvalues)[:, None]
        return Projection(None, matrix, self.mean, dtype)

    def __repr__(self) -> str:
        share, shape = self.explained_variance_ratio.sum(), f"{self.n_rows:,}×{self.n_columns:,}"
        return (
            f"<truepca.Model: {self.n_components} component(s) of {shape} "
            f"{'standardised ' if self.options.scale else ''}data, {share:.1%} of the variance, "
            f"solver {self.solver!r}>"
        )

    def _repr_html_(self) -> str:
        from truepca.notebook import summary_html

        scaled = "standardised " * self.options.scale
        fact = f"{self.n_rows:,} rows × {self.n_columns:,} {scaled}columns, solver {self.solver}"
        return summary_html(
            "truepca.Model", [fact], self.eigenvalues, self.explained_variance_ratio
        )


_PROJECTION_KEYS = ("_backward64", "_backward32"), ("_forward64", "_forward32")


def _frozen(array: Array) -> Array:
    array.setflags(write=False)
    return array
