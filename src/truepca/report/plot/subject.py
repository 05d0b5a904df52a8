"""What a plot is of: an analysis, or a model with some data, which is made into one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from truepca.analysis import Analysis
from truepca.errors import DataError, DataTypeError, OptionError
from truepca.files import Chunk, ReadOptions, Recipe, open_for_model
from truepca.model import Model
from truepca.report.language import Language
from truepca.stats.retention import retain

Subject: TypeAlias = Analysis | Model


def model_of(subject: Subject) -> Model:
    if isinstance(subject, Analysis):
        return subject.fit
    if not isinstance(subject, Model):
        raise DataTypeError(
            f"A plot needs an Analysis or a Model, not a {type(subject).__name__}. "
            "Pass the result of truepca.analyze or truepca.fit, or a fitted PCA's model_."
        )
    return subject


def analysis_of(subject: Subject, data: Any, group: Any = None) -> Analysis:
    """`group` is the name of a column, or a label for each row."""
    model = model_of(subject)
    if data is not None:
        analysis = _applied(model, data, group if isinstance(group, str) else None)
    elif isinstance(subject, Analysis):
        analysis = subject
    else:
        raise OptionError("A model holds no rows. Pass the data to plot as the second argument.")
    if group is None:
        return analysis
    return replace(analysis, data=_grouped(analysis.data, group, analysis.reading.empty_rows))


def _applied(model: Model, data: Any, group: str | None) -> Analysis:
    table = open_for_model(data, model, Recipe(), ReadOptions(group=() if group is None else group))
    rows = table.load(complete=model.options.missing == "raise")
    variables = tuple(map(str, model.columns or table.variables))
    retention = retain(model, model.n_components, False, 1.0)
    reading = replace(table.reading(), variables=variables)
    named = replace(model, columns=variables)
    return Analysis(table, reading, rows, named, retention)


def _grouped(rows: Chunk, group: Any, empty_rows: int) -> Chunk:
    if isinstance(group, str):
        if group not in rows.labels.columns:
            known = ", ".join(map(repr, rows.labels.columns)) or "none"
            raise OptionError(f"There is no column of labels {group!r}. Those read are: {known}.")
        return replace(rows, group=group)
    labels = [None if _is_blank(label) else str(label) for label in group]
    if len(labels) != len(rows):
        if len(labels) != len(rows) + empty_rows:
            raise DataError(f"group has {len(labels):,} labels for {len(rows):,} rows.")
        labels = [labels[number - 1] for number in rows.numbers]  # empty rows were left out
    column = pl.Series(str(getattr(group, "name", None) or "group"), labels, pl.String)
    others = [other for other in rows.labels if other.name != column.name]
    return replace(rows, labels=pl.DataFrame([*others, column]), group=column.name)


def _is_blank(label: object) -> bool:
    """None, or what NumPy or pandas puts for a missing value."""
    return not isinstance(label, str) and str(label) in ("None", "nan", "NaT", "<NA>")


def how_many(option: str, given: int | None, usual: int, least: int = 1) -> int:
    if given is None:
        return usual
    if not isinstance(given, int | np.integer) or given < least:
        raise OptionError(f"{option} must be a whole number, {least} or more, not {given!r}.")
    return int(given)


def chosen(model: Model, components: int | Sequence[int] | None, default: int) -> list[int]:
    """The positions of some components, which users number from 1."""
    if components is None:
        return list(range(min(default, model.n_components)))
    numbers = np.atleast_1d(components).tolist()
    valid = all(type(number) is int and 1 <= number <= model.n_components for number in numbers)
    if not (numbers and valid and len(set(numbers)) == len(numbers)):
        raise OptionError(
            f"components must be different numbers from 1 to {model.n_components}, "
            f"not {components!r}."
        )
    return [number - 1 for number in numbers]


def chosen_plane(
    subject: Subject, components: int | Sequence[int] | None
) -> tuple[Model, list[int]]:
    """Two components, or one for a line, and a model that has them even if they were not kept."""
    model = model_of(subject)
    whole = subject.spectrum if isinstance(subject, Analysis) and components is not None else model
    pair = chosen(whole, components, 2)
    if len(pair) > 2:
        raise OptionError(f"A plane has two components, not {len(pair)}.")
    return model if max(pair) < model.n_components else whole.truncate(max(pair) + 1), pair


def axis_title(model: Model, index: int, say: Language) -> str:
    return say("plot.axis", number=index + 1, share=model.explained_variance_ratio[index])
