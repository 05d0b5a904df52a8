"""Rows judged against a model's limits, with the columns to blame."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from truepca.arrays import Array, Floats
from truepca.model import Model
from truepca.sources.tiled import Tiled
from truepca.stats.blame import Blame, blame
from truepca.stats.distances import Distances, dense_spans, measure_part
from truepca.stats.labelled import Labelled, largest
from truepca.stats.limits import rounding_q
from truepca.stats.rows import stored_rows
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


class UnusualRow(NamedTuple):
    position: int
    """From 0, among the rows judged."""
    name: Any
    t2: float
    q: float
    t2_flagged: bool
    q_flagged: bool
    blame: tuple[Suspect, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Outliers:
    """T² and Q for some rows. A limit is None where there is none, and then flags nothing."""

    t2: Floats
    q: Floats
    t2_limit: float | None
    q_limit: float | None
    severity: Floats
    """The larger of T² and Q, each over its limit or, with no limits, over its mean."""
    _explained: Array
    _blame: Blame
    _columns: tuple[str | int, ...]
    _index: str
    _names: Any

    @property
    def t2_flagged(self) -> Array:
        return self.t2 > (np.inf if self.t2_limit is None else self.t2_limit)

    @property
    def q_flagged(self) -> Array:
        return self.q > (np.inf if self.q_limit is None else self.q_limit)

    @property
    def flagged(self) -> Array:
        """For each row, whether it is beyond either limit."""
        return np.asarray(self.t2_flagged | self.q_flagged)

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
        t2_flagged, q_flagged = self.t2_flagged, self.q_flagged
        found = []
        for place in largest(self.severity[self._explained], count):
            row = int(self._explained[place])
            suspects = zip(*(array[place].tolist() for array in self._blame), strict=True)
            blamed = (Suspect(self._columns[at], *rest) for at, *rest in suspects if at >= 0)
            statistics = self.t2.item(row), self.q.item(row)
            flags = bool(t2_flagged[row]), bool(q_flagged[row])
            found.append(UnusualRow(row, self._names[row], *statistics, *flags, tuple(blamed)))
        return found

    def __repr__(self) -> str:
        worst = self.table.take([row.position for row in self.most_unusual(5)])
        return f"{self.flagged.sum():,} of {len(self.t2):,} rows flagged. Most unusual:\n{worst}"


class _Part(NamedTuple):
    t2: Floats
    q: Floats
    explained: Array
    blame: Blame


def judge(
    model: Model,
    data: Any,
    *,
    fitted: bool = False,
    index: str = "row",
    names: Any = None,
    distances: Distances | None = None,
) -> Outliers:
    """One pass over data of any kind. `distances` saves it, for data that is in one piece."""
    limits = _limits(model, fitted)
    units = _units(model, *limits)

    def work(part: Tiled) -> list[_Part]:
        _, t2, q = distances or measure_part(model, part)
        severity = np.maximum(t2 / units[0], q / units[1])
        flagged = np.count_nonzero(severity >= 1) if any(limits) else 0
        explained = np.sort(largest(severity, max(LISTED, int(flagged))))
        runs = (explained[span] for span in dense_spans(len(explained), model.n_columns))
        blamed = Blame.joined([blame(model, stored_rows(part, run)) for run in runs])
        return [_Part(t2, q, explained, blamed)]

    parts = model.source_for(data).reduce(work, list.__add__)
    starts = np.cumsum([0, *(len(part.t2) for part in parts[:-1])])
    t2, q = np.concatenate([p.t2 for p in parts]), np.concatenate([p.q for p in parts])
    return Outliers(
        t2,
        q,
        *limits,
        np.maximum(t2 / units[0], q / units[1]),
        np.concatenate([part.explained + start for part, start in zip(parts, starts, strict=True)]),
        Blame.joined([part.blame for part in parts]),
        variable_names(model),
        index,
        range(len(t2)) if names is None else names,
    )


def _limits(model: Model, fitted: bool) -> tuple[float | None, float | None]:
    if (limits := model.limits) is None:
        return None, None
    return (limits.fitted_t2, limits.fitted_q) if fitted else (limits.t2, limits.q)


def _units(model: Model, t2_limit: float | None, q_limit: float | None) -> tuple[float, float]:
    mean_q = max(model.discarded_variance, rounding_q(model))
    return t2_limit or model.n_components, q_limit or (np.inf if t2_limit else mean_q)
