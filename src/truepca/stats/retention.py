"""Fit enough components to apply every rule, and choose how many to keep."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from truepca import parallel_analysis, selection
from truepca.arrays import Floats
from truepca.model import Model
from truepca.options import ComponentChoice
from truepca.stats.undefined import Undefined

DEFAULT = "default"
"""Parallel analysis, but with at least two components, so that there is a plane to draw."""
USUAL_FRACTION = 0.85
LEADING = 50
"""How many components are found when the whole spectrum is too dear."""
_WHOLE_RANK, _WHOLE_CELLS = 2000, 2**23
_FEWEST_ROWS = 3

Fit: TypeAlias = Callable[[ComponentChoice], Model]
"""Fits the table with that choice of components."""

REASONS = {
    "asked": "as asked",
    "all": "all of them",
    "auto": "those that stand out from noise in parallel analysis",
    "kaiser": "those above the mean eigenvalue (Kaiser's rule)",
    "fraction": "the fewest that explain {fraction:.4g}% of the variance",
    "mle": "the most likely number (Minka's rule)",
    "at_least_one": "the fewest possible, though none passes the rule",
    "plane": "to have a plane to draw",
    "capped": "the most that are kept by default for a table of this size",
}


class Verdict(NamedTuple):
    """What one rule says."""

    components: int
    at_least: bool = False
    """Whether the rule was not yet satisfied by the last eigenvalue found."""

    def __str__(self) -> str:
        return f"{self.components}{' or more' * self.at_least}"


@dataclass(frozen=True)
class Retention:
    """How many components were kept, and why."""

    kept: int
    reason: str
    """A key of `REASONS`. Its parameter `fraction` is in percent."""
    rules: Mapping[str, Verdict | Undefined]
    """By "auto" (how many stand out; may be 0), "kaiser", "fraction" and "mle"."""
    fraction: float
    """The share of the variance that the rule "fraction" was given."""
    noise: Floats | None
    """Parallel analysis's threshold for each eigenvalue found; None where it is undefined."""
    effective_rows: float
    """The sum of the weights, less what missing cells cost."""

    def __str__(self) -> str:
        return f"{self.kept} kept: {REASONS[self.reason].format(fraction=100 * self.fraction)}"


def has_whole_spectrum(n_rows: int, n_columns: int) -> bool:
    rank = min(n_rows, n_columns)
    return rank <= LEADING or (rank <= _WHOLE_RANK and rank * n_columns <= _WHOLE_CELLS)


def fit_spectrum(
    fit: Fit, shape: tuple[int, int], choice: ComponentChoice, is_default: bool
) -> Model:
    """Every component if that is cheap; otherwise the leading ones, and all that are asked for."""
    n_rows, n_columns = shape
    is_impossible = choice == "mle" and n_rows < n_columns
    if is_impossible or (type(choice) is int and choice > min(n_rows, n_columns)):
        return fit(choice)  # the engine words the refusal
    if has_whole_spectrum(n_rows, n_columns):
        return fit(None)
    if is_default or type(choice) is int:
        return fit(max(LEADING, choice) if type(choice) is int else LEADING)
    asked = fit(None if choice == "mle" else choice)
    return asked if asked.n_components >= LEADING else fit(LEADING)


def retain(
    spectrum: Model,
    choice: ComponentChoice,
    is_default: bool,
    observed: float,
    fit: Fit | None = None,
) -> Retention:
    """`observed` is what share of the rows the missing cells leave; see `effective_share`."""
    fraction = choice if isinstance(choice, float) else USUAL_FRACTION
    values = np.where(spectrum.null, 0, spectrum.eigenvalues)
    rank = int(np.count_nonzero(values))
    varying = (spectrum.variances / spectrum.scale**2)[spectrum.variances > 0]
    is_whole = len(values) == min(spectrum.n_rows, spectrum.n_columns) or rank < len(values)

    def verdict(count: int, unsettled: bool) -> Verdict:
        return Verdict(min(count, rank), unsettled and not is_whole)

    n = spectrum.total_weight * observed
    noise = _noise(spectrum, varying, n)
    auto: Verdict | Undefined
    if isinstance(noise, Undefined):
        auto = noise
    else:
        standing_out = parallel_analysis.count_above(values, noise)
        auto = verdict(standing_out, standing_out == rank)
    kaiser = selection.kaiser(values, spectrum.total_variance, len(varying))
    share = (
        rank if fraction == 1 else selection.for_fraction(values, spectrum.total_variance, fraction)
    )
    rules = {
        "auto": auto,
        "kaiser": verdict(kaiser, kaiser == rank),
        "fraction": verdict(share, share > rank),
        "mle": _mle(fit, spectrum, values, len(varying), is_whole),
    }
    kept, reason = _choose(choice, is_default, rules, len(values), rank)
    line = None if isinstance(noise, Undefined) else noise
    return Retention(kept, reason, rules, fraction, line, n)


def _noise(spectrum: Model, varying: Floats, n: float) -> Floats | Undefined:
    if len(varying) < 2:
        return Undefined("one_variable")
    if spectrum.n_rows < _FEWEST_ROWS:
        return Undefined("too_few_rows", {"least": _FEWEST_ROWS})
    if spectrum.total_weight < _FEWEST_ROWS:
        return Undefined("small_weights", {"total": spectrum.total_weight})
    return parallel_analysis.thresholds(varying, max(n, _FEWEST_ROWS), spectrum.n_components)


def _mle(
    fit: Fit | None, spectrum: Model, values: Floats, n_varying: int, is_whole: bool
) -> Verdict | Undefined:
    if n_varying < 2:
        return Undefined("one_variable")
    if spectrum.n_rows < spectrum.n_columns:
        return Undefined("few_rows", {"rows": spectrum.n_rows, "variables": spectrum.n_columns})
    if spectrum.total_weight < n_varying:
        return Undefined("small_weights", {"total": spectrum.total_weight})
    if not is_whole:
        return Undefined("too_large")
    if spectrum.missing_error and fit:  # the engine allows for the scatter of such eigenvalues
        return Verdict(fit("mle").n_components)
    # A constant's eigenvalue of 0 would say that there is no noise, and so keep every component.
    return Verdict(selection.mle(values[:n_varying], spectrum.total_weight))


def _choose(
    choice: ComponentChoice,
    is_default: bool,
    rules: Mapping[str, Verdict | Undefined],
    found: int,
    rank: int,
) -> tuple[int, str]:
    if choice is None:
        return found, "all"
    if type(choice) is int:
        return choice, "asked"
    rule = choice if isinstance(choice, str) else "fraction"
    verdict = rules[rule]
    count, at_least = (0, False) if isinstance(verdict, Undefined) else verdict
    if is_default and count < 2 <= rank:
        return 2, "plane"
    if count == 0:
        return 1, "at_least_one"
    return count, "capped" if is_default and at_least else rule
