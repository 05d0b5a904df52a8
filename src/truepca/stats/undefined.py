"""Why a statistic has no value for this data, in a form that a report can translate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

REASONS = {
    "one_variable": "it needs at least two variables that vary",
    "few_rows": "it needs more rows ({rows:,}) than variables ({variables:,})",
    "singular": "some variables are linear combinations of others",
    "singular_estimate": "with these cells missing, the estimated correlation matrix is singular",
    "uncorrelated": "the variables are exactly uncorrelated",
    "too_large": "it needs every eigenvalue, and the table is too large for that",
    "too_few_rows": "it needs at least {least:,} rows",
    "small_weights": "a weight counts rows, and the weights sum to only {total:.3g}",
    "no_variance": "no variable varies",
    "one_component": "it needs at least two components",
    "no_groups": "no column groups the rows",
    "one_group": "it needs at least two groups of two or more rows",
    "many_groups": "there are {groups:,} groups, and it takes at most {most:,}",
}


@dataclass(frozen=True)
class Undefined:
    """Stands in for a statistic. It is false, and prints as the reason."""

    code: str
    """A key of `REASONS`."""
    params: Mapping[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return False

    def __str__(self) -> str:
        return REASONS[self.code].format_map(self.params)

    def __repr__(self) -> str:
        return f"<undefined: {self}>"
