"""Whether a table's columns sample one curve, as the wavelengths of a spectrum do."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from truepca.arrays import Array, Floats
from truepca.model import Model
from truepca.report.names import variable_names

_FEWEST = 30
_MOST_OTHERS = 0.2  # of the columns: a spectrum often comes with a few measured responses
_SMOOTH = 0.9  # the correlation between the loadings of neighbouring variables
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


class Curve(NamedTuple):
    columns: Array
    """The variables that lie along it."""
    places: Floats
    """The number in each one's name or, without such numbers, its position."""
    is_named: bool
    others: Array


def curve_of(model: Model) -> Curve:
    return _curve(tuple(variable_names(model)))


def is_spectrum(model: Model) -> bool:
    """Whether the loadings are smooth along the curve, or its names are a bare scale."""
    curve = curve_of(model)
    if len(curve.columns) < _FEWEST:
        return False
    weights = model.components[0, curve.columns]
    centred = weights - weights.mean()
    if centred[1:] @ centred[:-1] > _SMOOTH * (centred @ centred):
        return True
    is_bare = _NUMBER.fullmatch(str(variable_names(model)[curve.columns[0]]))
    return bool(is_bare and curve.places.min() > 1)  # 0, 1, 2, ... only number the columns


@lru_cache(maxsize=1)  # each plot and table asks, of what may be many thousands of names
def _curve(names: tuple[object, ...]) -> Curve:
    """The names that differ from the middle one only by a number, if those only rise or fall."""
    before, *after = map(re.escape, _NUMBER.split(str(names[len(names) // 2]), maxsplit=1))
    alike = re.compile(f"{before}({_NUMBER.pattern}){''.join(after)}")
    found = (alike.fullmatch(str(name)) for name in names)
    numbers = np.array([float(match[1].replace(",", ".")) if match else np.nan for match in found])
    columns, others = np.flatnonzero(~np.isnan(numbers)), np.flatnonzero(np.isnan(numbers))
    steps = np.diff(numbers[columns])
    if len(others) <= _MOST_OTHERS * len(names) and ((steps > 0).all() or (steps < 0).all()):
        return Curve(columns, numbers[columns], True, others)
    return Curve(np.arange(len(names)), np.arange(1.0, len(names) + 1), False, others[:0])
