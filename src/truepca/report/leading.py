"""Which variables to show when there are too many, and whether they form a curve."""

import re
from collections.abc import Sequence

import numpy as np

from truepca.arrays import Array, Floats
from truepca.model import Model
from truepca.stats.labelled import largest

_FEWEST_IN_A_CURVE = 30
_SMOOTH = 0.9  # the correlation between the loadings of neighbouring variables
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def variable_names(model: Model) -> Sequence[object]:
    return model.columns or [f"V{number}" for number in range(1, model.n_columns + 1)]


def leading_variables(model: Model, components: Sequence[int], count: int) -> Array:
    """The variables that weigh most, taken from each component in turn, without constants."""
    weights = np.abs(model.components[list(components)])
    ranked = np.column_stack([largest(row, count) for row in weights]).ravel()
    distinct = ranked[np.sort(np.unique(ranked, return_index=True)[1])]
    varying: Array = distinct[model.variances[distinct] > 0]
    return (varying if len(varying) else distinct)[:count]


def shown_variables(model: Model, components: Sequence[int], count: int) -> Array:
    """All the variables if they are few, evenly spaced ones of a spectrum, or else the leading."""
    if model.n_columns <= count:
        return np.arange(model.n_columns)
    if is_spectrum(model):
        return np.linspace(0, model.n_columns - 1, count).round().astype(int)
    return leading_variables(model, components, count)


def is_spectrum(model: Model) -> bool:
    """Whether the columns sample one curve: the loadings are smooth, or the names are a scale."""
    if model.n_columns < _FEWEST_IN_A_CURVE:
        return False
    centred = model.components[0] - model.components[0].mean()
    if centred[1:] @ centred[:-1] > _SMOOTH * (centred @ centred):
        return True
    names = variable_names(model)
    if not all(_NUMBER.fullmatch(str(name).replace(",", ".")) for name in names):
        return False
    places = wavelengths(model)
    return places is not None and places.min() > 1  # 0, 1, 2, ... only number the columns


def wavelengths(model: Model) -> Floats | None:
    """The number in each variable's name, if all have one and they only rise or only fall."""
    found = [_NUMBER.search(str(name).replace(",", ".")) for name in variable_names(model)]
    numbers = np.array([float(match[0]) if match else np.nan for match in found])
    steps = np.diff(numbers)
    return numbers if (steps > 0).all() or (steps < 0).all() else None
