"""Refusals of bad input, worded once for every kind of data.

Some wording is what scikit-learn's estimator checks search for.
"""

from typing import Any

import numpy as np

from truepca.arrays import Floats
from truepca.errors import DataError, DataTypeError
from truepca.sources.base import Label

_SUM_ROUNDING = 1e-5  # shares meant to sum to 1 miss it by up to this much, in float32


class MissingCellError(DataError):
    """The data has a NaN. A fit with missing="impute" takes this as its cue."""


def column_name(position: int, columns: tuple[Label, ...] | None) -> str:
    return f"column {position}" if columns is None else f"column {columns[position]!r}"


def bad_cell(value: float, row: int, column: int, columns: tuple[Label, ...] | None) -> DataError:
    place = f"row {row}, {column_name(column, columns)} (counting from 0)"
    if np.isnan(value):
        return MissingCellError(
            f"The data has a missing value (NaN) at {place}. "
            "Fit with missing='impute', or drop or fill such rows."
        )
    return DataError(f"The data has an infinite value ({value}) at {place}. Correct or drop it.")


def no_rows() -> DataError:
    return DataError("The data has no rows (0 samples).")


def too_large() -> DataError:
    return DataError(
        "The values are too large: their squares or scores overflow. Divide the data by a constant."
    )


def not_real(what: str, kind: object) -> DataTypeError:
    if "complex" in str(kind).lower():
        return DataTypeError(
            f"Complex data not supported: {what} has type {kind}. "
            "Pass the real and imaginary parts as separate columns."
        )
    return DataTypeError(
        f"PCA needs real numbers, but {what} has type {kind}. Convert it or leave it out."
    )


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise DataError(
            f"The data must be a 2-D table of rows and columns, but its shape is {shape}. Reshape "
            "your data: X.reshape(-1, 1) is one column, X.reshape(1, -1) one row, and "
            "X.reshape(len(X), -1) one row an image."
        )
    if shape[1] == 0:
        raise DataError(
            f"The data has no columns: 0 feature(s) (shape={shape}) while a minimum of 1 is "
            "required."
        )


def check_divisor(n_rows: int, weight: float, ddof: float) -> None:
    if n_rows == 0:
        raise no_rows()
    if weight == 0:
        raise DataError("Every sample weight is zero. Give at least one row a positive weight.")
    if weight > ddof * (1 + _SUM_ROUNDING):
        return
    if weight == n_rows:
        raise DataError(
            f"The data has only {n_rows} row(s) ({n_rows} sample(s)), and a variance with "
            f"ddof={ddof} needs more. Rows are observations: transpose the data if need be."
        )
    raise DataError(
        f"The weights sum to {weight:g}, which is not above ddof={ddof}. A weight counts copies of "
        "a row; for weights that are shares, use ddof=0."
    )


def as_weights(weights: Any, n_rows: int | None) -> Floats:
    """Check row weights. `n_rows` is None where the rows have yet to be counted."""
    try:
        given = np.asarray(weights)
        values = given.astype(
            np.float64, casting="unsafe" if given.dtype == object else "same_kind", copy=False
        )
        if type(weights) is not np.ndarray and np.ma.is_masked(weights):
            values = np.where(np.ma.getmaskarray(weights), np.nan, values)
    except (TypeError, ValueError) as error:
        raise DataTypeError(f"sample_weight must hold real numbers: {error}") from None
    if values.ndim == 0 and n_rows is not None:
        values = np.full(n_rows, values)
    if values.ndim != 1 or n_rows not in (None, len(values)):
        rows = "" if n_rows is None else f" ({n_rows})"
        raise DataError(
            f"sample_weight needs one weight for each row{rows}, but its shape is {values.shape}."
        )
    valid = (values >= 0) & (values < np.inf)
    if not valid.all():
        row = int(valid.argmin())
        raise DataError(
            f"sample_weight must be finite and not negative, but it is {values[row]} at row {row} "
            "(counting from 0)."
        )
    return values
