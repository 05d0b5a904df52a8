"""Check a model against data, by a route that shares no decomposition with the fit."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from truepca.arrays import Floats
from truepca.contract import EIGENVALUE_FLOOR, EPSILON
from truepca.missing.estimate import Observed
from truepca.model.model import Model
from truepca.sources.base import Applied, Source
from truepca.sources.checks import MissingCellError, column_name
from truepca.sources.moments import Centre, Moments
from truepca.sources.tiled import Tiled
from truepca.sources.view import Columns

_SUBJECTS = {
    "eigenpairs": "component",
    "eigenvalues": "component",
    "order": "component",
    "orthonormality": "component",
    "mean": "column",
    "variances": "column",
}


@dataclass(frozen=True)
class Check:
    """One comparison, at its worst place."""

    name: str
    error: float
    tolerance: float
    where: str = ""

    @property
    def ok(self) -> bool:
        return self.error <= self.tolerance

    def __str__(self) -> str:
        place = f" at {self.where}" if self.where and not self.ok else ""
        verdict = "ok    " if self.ok else "FAILED"
        return (
            f"{verdict} {self.name:<15} error {self.error:.1e}{place} (limit {self.tolerance:.0e})"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Verification:
    """True when every check passed."""

    checks: tuple[Check, ...]
    residuals: Floats
    """‖Cv − λv‖ / λ₁ for each pair."""
    eigenvalue_errors: Floats
    """How far each eigenvalue is from the variance of its scores, relative to it."""

    @property
    def ok(self) -> bool:
        return not self.failed

    @property
    def failed(self) -> tuple[str, ...]:
        return tuple(check.name for check in self.checks if not check.ok)

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "failed": list(self.failed),
            "checks": [vars(check) | {"ok": check.ok} for check in self.checks],
            "residuals": self.residuals.tolist(),
            "eigenvalue_errors": self.eigenvalue_errors.tolist(),
        }

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        verdict = "is" if self.ok else "is NOT"
        return "\n".join([f"The model {verdict} the PCA of this data.", *map(str, self.checks)])


@np.errstate(all="ignore")
def verify(model: Model, source: Source) -> Verification:
    # The fit gave constant columns no weight. If they vary here, the check of variances says so.
    factors = 1 / model.scale if not model.options.scale else (model.variances > 0) / model.scale
    vectors = (model.components * factors).T
    moments, (sums, squares, product) = _measured(model, source, vectors)
    columns = Columns.of(moments, model.options, source.columns)
    if model.options.center:  # from the stored mean, which is rounded, to the data's own
        product = product - np.outer(moments.mean.seen_from(model.mean), sums)
        squares = squares - sums * (sums / moments.weight)
    images = product.T * factors / columns.divisor
    return compare(model, columns, images, squares / columns.divisor)


def _measured(model: Model, source: Source, vectors: Floats) -> tuple[Moments, Applied]:
    centre, may_lack = Centre.at(model.mean), model.options.missing == "impute"
    if source.rereadable or not may_lack:
        try:
            return source.reduce(partial(_measure, centre, vectors), _merge)
        except MissingCellError:
            if not may_lack:
                raise
    observed = source.reduce(Observed.of, Observed.merge)
    summary = observed.estimate(model.options.ddof, source.columns).summary
    # The factor's rows are about the mean. One more row carries the mean's own distance.
    rows, root = summary.factor(), np.sqrt(summary.moments.weight)
    rows[-1] = root * summary.moments.mean.seen_from(model.mean)
    scores = rows @ vectors
    return summary.moments, Applied(root * scores[-1], (scores**2).sum(axis=0), rows.T @ scores)


def _measure(centre: Centre, vectors: Floats, part: Tiled) -> tuple[Moments, Applied]:
    return part.moments(), part.apply(centre, vectors)


def _merge(one: tuple[Moments, Applied], other: tuple[Moments, Applied]) -> tuple[Moments, Applied]:
    return one[0].merge(other[0]), one[1].merge(other[1])


def compare(
    model: Model, columns: Columns, images: Floats, score_variances: Floats
) -> Verification:
    """`images` holds Cv for each component v, as rows."""
    values, vectors = model.eigenvalues, model.components
    fine, coarse = model.precision.eigenvalue_tolerance, model.precision.residual_tolerance
    largest = values.max(initial=0)
    sizes = np.maximum(values, EIGENVALUE_FLOOR * largest)
    residuals = np.linalg.norm(_relative(images - values[:, None] * vectors, largest), axis=1)
    eigenvalue_errors = _relative(score_variances - values, sizes)
    mean_gaps = np.abs(columns.centre.seen_from(model.mean)) - 2 * EPSILON * np.abs(model.mean)
    total = np.array([columns.total_variance])
    errors = {
        "eigenpairs": (residuals, coarse),
        "eigenvalues": (eigenvalue_errors, fine),
        "order": (_relative(np.maximum(np.diff(values, prepend=largest), 0), sizes), fine),
        "orthonormality": (
            np.abs(vectors @ vectors.T - np.eye(len(values))).max(1, initial=0),
            fine,
        ),
        "mean": (_relative(np.maximum(mean_gaps, 0), np.sqrt(columns.variances)), coarse),
        "variances": (_relative(columns.variances - model.variances, model.variances), coarse),
        "total variance": (_relative(total - model.total_variance, model.total_variance), fine),
    }
    checks = tuple(_worst(name, *measured, model) for name, measured in errors.items())
    return Verification(checks, residuals, eigenvalue_errors)


def _relative(gaps: Floats, sizes: Floats | float) -> Floats:
    """|gap| / size, kept finite for JSON. No gap is no error, even at size 0."""
    ratios = np.where(gaps == 0, 0, np.abs(gaps) / sizes)
    return np.asarray(np.fmin(ratios, 1e99))


def _worst(name: str, errors: Floats, tolerance: float, model: Model) -> Check:
    if len(errors) == 0:
        return Check(name, 0.0, tolerance)
    place, where = int(errors.argmax()), ""
    if _SUBJECTS.get(name) == "component":
        where = f"PC{place + 1}"
    elif name in _SUBJECTS:
        where = column_name(place, model.columns)
    return Check(name, float(errors[place]), tolerance, where)
