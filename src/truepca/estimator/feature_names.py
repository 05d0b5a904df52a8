"""scikit-learn's rules for column names, in its wording, for every kind of data."""

import warnings

import numpy as np

from truepca.arrays import Array
from truepca.errors import DataError
from truepca.sources.base import Label

Names = tuple[Label, ...] | None
_MOST_LISTED = 5


def feature_names(columns: Names) -> Array | None:
    """Names count as feature names only if all of them are text."""
    if columns is None or not all(isinstance(name, str) for name in columns):
        return None
    return np.array(columns, dtype=object)


def check_names(found: Names, fitted: Names) -> None:
    if found == fitted:
        return
    had_names, has_names = feature_names(fitted) is not None, feature_names(found) is not None
    if had_names and not has_names:
        message = "X does not have valid feature names, but PCA was fitted with feature names"
        warnings.warn(message, stacklevel=4)
    elif has_names and not had_names:
        warnings.warn("X has feature names, but PCA was fitted without feature names", stacklevel=4)
    elif found and fitted:  # whole numbers too, which scikit-learn lets through in any order
        differences = _listed("unseen at fit time", set(found) - set(fitted))
        differences += _listed("seen at fit time, yet now missing", set(fitted) - set(found))
        raise DataError(
            "The feature names should match those that were passed during fit.\n"
            + (differences or "Feature names must be in the same order as they were in fit.\n")
        )


def _listed(heading: str, names: set[Label]) -> str:
    shown = sorted(map(str, names))[:_MOST_LISTED] + ["..."] * (len(names) > _MOST_LISTED)
    return f"Feature names {heading}:\n" + "".join(f"- {name}\n" for name in shown) if names else ""
