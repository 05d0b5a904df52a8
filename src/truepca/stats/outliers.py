"""Rows judged against a model's limits, with the columns to blame."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from truepca.arrays import Array, Floats
from truepca.errors import OptionError
from truepca.model import Model
from truepca.sources.tiled import Tiled
from truepca.stats.blame import Blame, blame
from truepca.stats.distances import Distances, measure_part, stacked_fields
from truepca.stats.labelled import Labelled, largest
from truepca.stats.limits import rounding_q
from truepca.stats.variables import variable_names

LISTED = 10
"""This many of the most unusual rows are explained, even if none is flagged."""


class Suspect(NamedTuple):
    """A column that makes a row unusual."""

    column: str | int
    share: float
    """How much of the row's squared distance would go if that cell alone were corrected."""
    too_high: bool
    """Whether the cell is above what the row's other cells predict."""

    def __str__(self) -> str:
        return f"{self.column} ({'high' if self.too_high else 'low'}, {self.share:.0%})"


class UnusualRow(NamedTuple):
    position: int
    """From 0, among the rows judged."""
    name: Any
    t2: float
    q: float
    t2_flagged: bool
    q_flagged: bool
    blame: tuple[Suspect, ...]
    severity: float

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"blame": [suspect._asdict() for suspect in self.blame]}


@dataclass(frozen=True, eq=False, repr=False)
class Outliers:
    """T² and Q for some rows, and the limits that they were held to."""

    t2: Floats
    q: Floats
    t2_limit: float | None
    q_limit: float | None
    """None also where the components leave no residual."""
    severity: Floats
    """The larger of T² and Q, each over its limit or, with no limits, over its mean."""
    _flags: tuple[Array, Array]
    _explained: Array
    _blame: Blame
    _columns: tuple[str | int, ...]
    _index: str
    _names: Any
    _lacks_limits: bool

    @property
    def t2_flagged(self) -> Array:
        return self._checked(self._flags[0])

    @property
    def q_flagged(self) -> Array:
        return self._checked(self._flags[1])

    @property
    def flagged(self) -> Array:
        """For each row, whether it is beyond either limit."""
        return np.asarray(self.t2_flagged | self.q_flagged)

    def _checked(self, flags: Array) -> Array:
        if self._lacks_limits:  # no flag at all would read as "all is well"
            raise OptionError(
                "The model has no limits, so no row can be flagged. Add them with "
                "truepca.with_limits(model, rows), passing the rows that it was fitted on."
            )
        return flags

    @cached_property
    def table(self) -> Labelled:
        """Every row: "T2", "Q", "flagged", and for a flagged row "blame_1" to "blame_3"."""
        flagged = self.flagged
        columns: dict[str, Array] = {"T2": self.t2, "Q": self.q, "flagged": flagged}
        names = np.array([*self._columns, None], dtype=object)
        shown = flagged[self._explained]
        for rank, places in enumerate(self._blame.columns.T, 1):
            columns[f"blame_{rank}"] = np.full(len(flagged), None)
            columns[f"blame_{rank}"][self._explained[shown]] = names[places[shown]]
        return Labelled(self._index, self._names, columns)

    def most_unusual(self, count: int = LISTED) -> list[UnusualRow]:
        """Worst first, from among the flagged rows and the ten most unusual, flagged or not."""
        found = []
        for place in largest(self.severity[self._explained], count):
            row = int(self._explained[place])
            suspects = zip(*(array[place].tolist() for array in self._blame), strict=True)
            blamed = (Suspect(self._columns[at], *rest) for at, *rest in suspects if at >= 0)
            t2, q = self.t2.item(row), self.q.item(row)
            flags = self._flags[0].item(row), self._flags[1].item(row)
            found.append(
                UnusualRow(
                    row, self._names[row], t2, q, *flags, tuple(blamed), self.severity.item(row)
                )
            )
        return found

    def __repr__(self) -> str:
        flagged = "no limits" if self.t2_limit is None else f"{self.flagged.sum():,} flagged"
        return (
            f"{len(self.t2):,} rows; {flagged}. The most unusual:\n{listing(self.most_unusual())}"
        )


def listing(rows: list[UnusualRow]) -> Labelled:
    """The rows as a table to read."""
    columns = {
        "T2": [row.t2 for row in rows],
        "Q": [row.q for row in rows],
        "beyond": [" ".join(["T2"] * row.t2_flagged + ["Q"] * row.q_flagged) for row in rows],
        "blame": [", ".join(map(str, row.blame)) for row in rows],
    }
    return Labelled("row", [row.name for row in rows], columns)


class _Part(NamedTuple):
    t2: Floats
    q: Floats
    severity: Floats
    t2_flagged: Array
    q_flagged: Array


def judge(
    model: Model,
    data: Any,
    *,
    fitted: bool = False,
    weights: Floats | None = None,
    index: str = "row",
    names: Any = None,
    distances: Distances | None = None,
) -> Outliers:
    """One pass over data of any kind. `distances` saves it, for data that is in one piece.

    Among fitted rows, those whose `weights` are 0 drew nothing towards them, and are judged as new.
    """
    limits = _limits(model, fitted)
    units, units_if_new = _units(model, *limits), _units(model, *_limits(model, False))

    def work(part: Tiled) -> list[tuple[_Part, Array, Blame]]:
        _, t2, q = distances or measure_part(model, part)
        is_new = False if part.weights is None else part.weights == 0
        by_t2 = t2 / np.where(is_new, units_if_new[0], units[0])
        by_q = q / np.where(is_new, units_if_new[1], units[1])
        found = _Part(
            t2, q, np.maximum(by_t2, by_q), (by_t2 > 1) & any(limits), (by_q > 1) & any(limits)
        )
        flagged = int(np.count_nonzero(found.t2_flagged | found.q_flagged))
        explained = np.sort(largest(found.severity, max(LISTED, flagged)))
        return [(found, explained, blame(model, part, explained, q))]

    results = model.source_for(data, weights).reduce(work, list.__add__)
    parts, explained, blamed = zip(*results, strict=True)
    starts = np.cumsum([0, *(len(part.t2) for part in parts[:-1])])
    t2, q, severity, t2_flagged, q_flagged = stacked_fields(parts)
    return Outliers(
        t2,
        q,
        *limits,
        severity,
        (t2_flagged, q_flagged),
        np.concatenate([rows + start for rows, start in zip(explained, starts, strict=True)]),
        Blame(*stacked_fields(blamed)),
        variable_names(model),
        index,
        range(len(t2)) if names is None else names,
        model.limits is None and not fitted,
    )


def _limits(model: Model, fitted: bool) -> tuple[float | None, float | None]:
    if (limits := model.limits) is None:
        return None, None
    return (limits.fitted_t2, limits.fitted_q) if fitted else (limits.t2, limits.q)


def _units(model: Model, t2_limit: float | None, q_limit: float | None) -> tuple[float, float]:
    mean_q = max(model.discarded_variance, rounding_q(model))
    return t2_limit or model.n_components, q_limit or (np.inf if t2_limit else mean_q)


@dataclass
class Tally:
    """What is kept of a stream of judged rows: counts, and the most unusual of them."""

    rows: int = 0
    flagged: int = 0
    t2_flagged: int = 0
    q_flagged: int = 0
    t2_limit: float | None = None
    q_limit: float | None = None
    worst: list[UnusualRow] = field(default_factory=list)

    def add(self, found: Outliers) -> None:
        self.t2_limit, self.q_limit = found.t2_limit, found.q_limit
        latest = (row._replace(position=row.position + self.rows) for row in found.most_unusual())
        self.worst = sorted([*self.worst, *latest], key=lambda row: -row.severity)[:LISTED]
        self.rows += len(found.t2)
        self.flagged += int(found.flagged.sum())
        self.t2_flagged += int(found.t2_flagged.sum())
        self.q_flagged += int(found.q_flagged.sum())

    def to_dict(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "flagged_rows": self.flagged,
            "t2": {"limit": self.t2_limit, "flagged_rows": self.t2_flagged},
            "q": {"limit": self.q_limit, "flagged_rows": self.q_flagged},
            "unusual_rows": [row.to_dict() for row in self.worst],
        }
