"""Turn `n_components` into a count, for one fit."""

import numpy as np

from truepca import parallel_analysis, selection
from truepca.arrays import Floats
from truepca.contract import null_level, variance_along
from truepca.errors import OptionError
from truepca.options import Options
from truepca.solvers.base import Spectrum
from truepca.sources.view import View


def fixed_count(options: Options, n_rows: int, n_columns: int) -> int | None:
    """How many pairs the solver must find, if that can be known before it starts."""
    choice, most = options.n_components, min(n_rows, n_columns)
    if type(choice) is int:
        if choice > most:
            limit = f"{n_columns} column(s)" if most == n_columns else f"{n_rows} row(s)"
            raise OptionError(
                f"n_components={choice} is too many: data with {limit} has at most {most} "
                f"(n_features={n_columns})."
            )
        return choice
    if choice == "mle" and n_rows < n_columns:
        raise OptionError(
            f"n_components='mle' needs at least as many rows ({n_rows}) as columns ({n_columns}). "
            "Use 'auto', a fraction or a count."
        )
    return most if choice in (None, "mle", 1.0) else None


class Choice:
    """Applies the rule to whatever leading eigenvalues a solver has so far."""

    def __init__(self, view: View, count: int | None) -> None:
        self._view, self._count, self._rule = view, count, view.options.n_components
        self._thresholds: Floats | None = None

    def needed(self, values: Floats) -> int:
        """How many pairs the rule takes; more than `len(values)` if those do not settle it."""
        if self._count is not None:
            return self._count
        total = self._view.columns.total_variance
        if isinstance(self._rule, float):
            return selection.for_fraction(values, total, self._rule)
        if self._rule == "kaiser":
            standing_out = selection.kaiser(values, total, self._view.width)
        else:
            standing_out = self._above_noise(values[: self._view.rank_bound])
        return max(1, standing_out + (standing_out == len(values)))

    def kept(self, spectrum: Spectrum) -> int:
        """The final count. A rule keeps at least one component, and otherwise no null one."""
        if self._count is not None and not isinstance(self._rule, float | str):
            return self._count
        if self._count is None:
            return max(
                1, min(self.needed(spectrum.values), int(np.sum(spectrum.values > spectrum.error)))
            )
        rank = self._rank(spectrum)
        if self._rule != "mle":
            return max(1, rank)
        values = np.pad(spectrum.values[:rank], (0, self._view.width - rank))
        return selection.mle(self._pooled(values, spectrum.vectors), self._observations())

    def _pooled(self, values: Floats, vectors: Floats) -> Floats:
        """Level the last eigenvalues, where they differ by no more than missing cells explain."""
        view = self._view
        if not view.missing_error:
            return values
        values = values.copy()
        doubt = 2 * view.missing_error * variance_along(vectors, self._variances())
        tail_means = np.cumsum(values[::-1])[::-1] / np.arange(len(values), 0, -1)
        is_level = (values - tail_means)[: len(doubt)] <= doubt
        start = min(int(np.append(is_level, True).argmax()), int(np.count_nonzero(values)) - 1)
        values[start:] = tail_means[start]
        return values

    def _variances(self) -> Floats:
        """Of the columns as they are decomposed."""
        columns = self._view.columns
        variances = columns.variances[columns.variances > 0]
        return variances if columns.scale is None else np.ones_like(variances)

    def _observations(self) -> float:
        weight = self._view.columns.weight
        if weight < 2 <= self._view.columns.n_rows:
            raise OptionError(
                f"n_components={self._rule!r} takes the sum of the weights, {weight:g}, for the "
                "number of rows. Rescale the weights to sum to that number, or give a count."
            )
        return weight

    def _above_noise(self, values: Floats) -> int:
        if len(values) == 0:
            return 0
        if self._thresholds is None or len(self._thresholds) < len(values):
            # Missing cells add to the chance correlations, just as having fewer rows would.
            n = 1 / (1 / self._observations() + self._view.missing_error**2 / self._view.width)
            self._thresholds = parallel_analysis.thresholds(self._variances(), n, len(values))
        return parallel_analysis.count_above(values, self._thresholds[: len(values)])

    def _rank(self, spectrum: Spectrum) -> int:
        view, columns = self._view, self._view.columns
        scale = 1 if columns.scale is None else columns.scale
        vectors, mean = view.with_constants(spectrum.vectors), columns.centre.origin
        level = null_level(vectors, mean, columns.variances, scale, view.precision, spectrum.error)
        real = np.flatnonzero(spectrum.values[: len(level)] > level)
        return int(real[-1]) + 1 if len(real) else 0
