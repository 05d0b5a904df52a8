"""A table, its model and their statistics, as one value."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from truepca import engine
from truepca.arrays import Floats
from truepca.files import Chunk, Reading, Table
from truepca.model import Model, Verification
from truepca.model.limits import Limits
from truepca.notebook import summary_html
from truepca.sources.dispatch import as_source
from truepca.stats import adequacy, classification, limits, outliers, rotation, variables
from truepca.stats import scores as row_stats
from truepca.stats.distances import Distances, measure
from truepca.stats.labelled import Labelled, component_names
from truepca.stats.retention import Retention, has_whole_spectrum
from truepca.stats.rows import dense
from truepca.stats.sample import sample_of
from truepca.stats.undefined import Undefined


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `truepca.analyze` returns. Each statistic is worked out when it is first read.

    Tables are `Labelled`, with columns PC1, PC2, ... unless they say otherwise. A statistic that
    the data does not allow is an `Undefined`, and one that was not asked for is None.
    """

    table: Table
    """What was read, as `files.save_model` needs it."""
    reading: Reading
    """How the table was read."""
    data: Chunk
    """The rows as read: `values` (an array with NaN where missing, or CSR), `names`, `labels`."""
    spectrum: Model
    """Every component that was found: all of them or, for a large table, the leading ones."""
    retention: Retention
    """How many components were kept, why, and what each rule says."""
    rotate: str | None = None
    classify: bool = False
    confidence: float = limits.CONFIDENCE

    @property
    def name(self) -> str:
        """The file's name, for titles."""
        return self.table.name

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that were read; none for a frame or an array."""
        return self.table.paths

    @property
    def n_components(self) -> int:
        return self.retention.kept

    @property
    def n_rows(self) -> int:
        return len(self.data)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.reading.variables

    @property
    def constant_variables(self) -> tuple[str, ...]:
        return tuple(self.variables[place] for place in np.flatnonzero(self.fit.variances == 0))

    @property
    def scaled(self) -> bool:
        return self.spectrum.options.scale

    @cached_property
    def fit(self) -> Model:
        """The model of the kept components, without the limits, which take time."""
        return self.spectrum.truncate(self.n_components)

    @cached_property
    def model(self) -> Model:
        """The model of the kept components, with limits for new rows."""
        found = self.limits
        return self.fit if isinstance(found, Undefined) else replace(self.fit, limits=found)

    @cached_property
    def verification(self) -> Verification:
        """The check of the kept eigenpairs against the data."""
        return self.fit.verify(self.data.values, self.data.weights)

    # The components

    @cached_property
    def eigenvalues(self) -> Labelled:
        """Every component found: "eigenvalue", "share", "cumulative", and "noise".

        The last is the threshold of parallel analysis.
        """
        return variables.variance_table(self.spectrum, self.retention.noise)

    @cached_property
    def reconstruction_error(self) -> Labelled:
        """By k: the share of the variance "lost", and the "rmse" of a cell as analysed."""
        return variables.reconstruction_error(self.spectrum)

    # The variables

    @cached_property
    def components(self) -> Labelled:
        """The unit eigenvectors, a column each."""
        return variables.by_variable(self.fit, self.fit.components.T)

    @cached_property
    def loadings(self) -> Labelled:
        """Each eigenvector times the root of its eigenvalue."""
        return variables.by_variable(self.fit, variables.loadings(self.fit))

    @cached_property
    def correlations(self) -> Labelled:
        """Of each variable with each component; NaN for a constant."""
        return variables.by_variable(self.fit, variables.correlations(self.fit))

    @cached_property
    def variable_cos2(self) -> Labelled:
        """The share of each variable's variance that each component holds."""
        return variables.by_variable(self.fit, self.correlations.values**2)

    @cached_property
    def variable_contributions(self) -> Labelled:
        """Each variable's part in each component, in percent."""
        return variables.by_variable(self.fit, 100 * self.fit.components.T**2)

    @cached_property
    def communalities(self) -> Labelled:
        """The "communality": the share of each variable's variance in the kept components."""
        shares = np.minimum(self.variable_cos2.values.sum(axis=1), 1)
        return Labelled("variable", self.variables, {"communality": shares})

    @cached_property
    def score_coefficients(self) -> Labelled:
        """What turns the variables, as analysed, into scores of unit variance."""
        return variables.by_variable(self.fit, variables.score_coefficients(self.fit))

    @cached_property
    def supplementary(self) -> Labelled | None:
        """The correlations of the supplementary variables with the components."""
        if not self.table.supplementary:
            return None
        columns = self.data.supplementary.T
        found = [row_stats.correlations(c, self._distances.scores, self._weights) for c in columns]
        return self._by_component("variable", self.table.supplementary, np.array(found))

    @cached_property
    def rotation(self) -> rotation.Rotation | Undefined | None:
        return None if self.rotate is None else rotation.rotate(self.fit)

    @cached_property
    def kmo(self) -> adequacy.KMO | Undefined:
        whole = self._correlation_model
        return whole if isinstance(whole, Undefined) else adequacy.kmo(whole)

    @cached_property
    def bartlett(self) -> adequacy.Bartlett | Undefined:
        whole = self._correlation_model
        if isinstance(whole, Undefined):
            return whole
        return adequacy.bartlett(whole, self.retention.effective_rows)

    # The rows

    @cached_property
    def row_names(self) -> Any:
        """A Polars series of text: each row's id, or else its number from 1."""
        return self.data.names

    @cached_property
    def scores(self) -> Labelled:
        """As `model.transform` gives them, so of unit variance with `whiten`."""
        scores = self._distances.scores
        return self._by_row(scores / self._spreads if self.fit.options.whiten else scores)

    @cached_property
    def rotated_scores(self) -> Labelled | None:
        """RC1, RC2, ..., each of unit variance."""
        if not isinstance(self.rotation, rotation.Rotation):
            return None
        unit = (self._distances.scores / self._spreads)[:, ~self.fit.null]
        return self._by_row(unit @ self.rotation.matrix.values, "RC")

    @cached_property
    def row_cos2(self) -> Labelled:
        """The share of each row's squared distance from the centre that each component holds."""
        squares = self._distances.scores**2
        lengths = squares.sum(axis=1) + self._distances.q
        return self._by_row(row_stats.ratio(squares, lengths[:, None]))

    @cached_property
    def row_contributions(self) -> Labelled:
        """Each row's part in each component, in percent."""
        return self._by_row(row_stats.contributions(self._distances.scores, self._weights))

    @cached_property
    def composite(self) -> row_stats.Composite:
        names = self.row_names
        return row_stats.composite(self.fit, self._distances.scores, names.name, names)

    @cached_property
    def limits(self) -> Limits | Undefined:
        """The limits for new rows, with the rate of false alarms that was measured."""
        sample = sample_of(as_source(self.data.values, self.data.weights))
        return limits.limits_for(self.fit, sample, self.confidence)

    @cached_property
    def outliers(self) -> outliers.Outliers:
        """T², Q, flags and blame for the table's own rows."""
        names = self.row_names
        return outliers.judge(
            self.model,
            self.data.values,
            fitted=True,
            weights=self.data.weights,
            index=names.name,
            names=names,
            distances=self._distances,
        )

    def original(self, rows: Any = slice(None), columns: Any = slice(None)) -> Floats:
        """Some of the cells as read, by position, as an array with NaN where missing."""
        return np.asarray(dense(self.data.values[rows][:, columns]), np.float64)

    def reconstructed(self, rows: Any = slice(None), columns: Any = slice(None)) -> Floats:
        """The same cells from the kept components alone, in their original units."""
        directions = (self.fit.components * self.fit.scale)[:, columns]
        return np.asarray(self._distances.scores[rows] @ directions + self.fit.mean[columns])

    # The groups

    @cached_property
    def groups(self) -> row_stats.Groups | None:
        """Each row's group, if a column groups the rows."""
        labels = self.data.groups
        return None if labels is None else row_stats.Groups.of(labels)

    @cached_property
    def group_centres(self) -> Labelled | None:
        """The weighted mean of each group's scores."""
        if (groups := self.groups) is None:
            return None
        centres = row_stats.group_centres(self.scores.values, self._weights, groups)
        return self._by_component(groups.column, groups.names, centres)

    @cached_property
    def group_separation(self) -> Labelled | None:
        """The "eta2" of each component: the share of its variance that lies between the groups."""
        if self.groups is None:
            return None
        shares = row_stats.group_separation(self._distances.scores, self._weights, self.groups)
        return Labelled("component", component_names(len(shares)), {"eta2": shares})

    @cached_property
    def classification(self) -> classification.Classification | Undefined | None:
        if not self.classify:
            return None
        if self.groups is None:
            return Undefined("no_groups")
        return classification.classify(
            self.spectrum, self.data.values, self._weights, self.scores.values, self.groups
        )

    @cached_property
    def _distances(self) -> Distances:
        return measure(self.fit, self.data.values)

    @property
    def _weights(self) -> Floats:
        return np.ones(self.n_rows) if self.data.weights is None else self.data.weights

    @property
    def _spreads(self) -> Floats:
        return np.sqrt(variables.score_variances(self.fit))

    @cached_property
    def _correlation_model(self) -> Model | Undefined:
        """Every component of the correlation matrix of the variables that vary."""
        whole, options = self.spectrum, self.spectrum.options
        if (obstacle := adequacy.obstacle(whole)) is not None:
            return obstacle
        if not has_whole_spectrum(whole.n_rows, whole.n_columns):
            return Undefined("too_large")
        if not (options.scale and options.center):
            options = replace(options, scale=True, center=True)
            whole = engine.fit(
                self.data.values, options, sample_weight=self.data.weights, columns=whole.columns
            )
        return adequacy.invertible(whole, self.reading.missing_cells > 0)

    def _by_component(self, index: str, rows: Any, values: Floats, prefix: str = "PC") -> Labelled:
        return Labelled.of_matrix(index, rows, component_names(values.shape[1], prefix), values)

    def _by_row(self, values: Floats, prefix: str = "PC") -> Labelled:
        return self._by_component(self.row_names.name, self.row_names, values, prefix)

    def __repr__(self) -> str:
        share = self.fit.explained_variance_ratio.sum()
        return (
            f"<truepca.Analysis of {self.n_rows:,} rows × {len(self.variables):,} "
            f"{'standardised ' * self.scaled}variables: {share:.1%} of the variance; "
            f"{self.retention}>\n{self.eigenvalues.take(slice(self.n_components + 2))}"
        )

    def _repr_html_(self) -> str:
        scaled, aside = "standardised " * self.scaled, list(self.reading.set_aside.items())
        facts = [
            f"{self.n_rows:,} rows × {len(self.variables):,} {scaled}variables",
            *(f"Set aside: {name} ({reason})" for name, reason in aside[:5]),
            *[f"Set aside: {len(aside) - 5:,} more"] * (len(aside) > 5),
            *map(str, self.reading.hints),
            f"Components: {self.retention}",
        ]
        title = f"truepca.Analysis {self.name}".rstrip()
        return summary_html(title, facts, self.fit.eigenvalues, self.fit.explained_variance_ratio)
