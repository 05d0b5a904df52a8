"""Which variables to show when there are too many."""

from collections.abc import Sequence

import numpy as np

from truepca.arrays import Array
from truepca.model import Model
from truepca.report.spectra import curve_of, is_spectrum
from truepca.stats.labelled import largest


def spread_over(length: int, most: int) -> Array:
    """Evenly spaced positions, with the first and the last."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(int)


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
        curve = curve_of(model)
        others = curve.others[: count // 3]
        along = curve.columns[spread_over(len(curve.columns), count - len(others))]
        return np.union1d(others, along)
    return leading_variables(model, components, count)
