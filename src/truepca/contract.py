"""What "exact" means: the tolerances for each input type, the sign rule and the null rule."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from truepca.arrays import Floats

EPSILON = 2.0**-52
EIGENVALUE_FLOOR = 1e-12
"""Below this share of the largest eigenvalue, the tolerance is absolute rather than relative."""

BACKWARD_ERROR = 16 * EPSILON
"""What LAPACK's SVD and eigensolver lose, relative to the norm of their input."""


class Precision(NamedTuple):
    """How finely the input was stored, and the accuracy that is owed on it."""

    name: str
    spacing: float | tuple[float, ...]
    """The relative rounding of the values; one for each column, if their types differ."""
    eigenvalue_tolerance: float = 1e-8
    residual_tolerance: float = 1e-6
    tie_tolerance: float = 1e-6

    @property
    def is_double(self) -> bool:
        return self.name == "float64"

    def merge(self, other: "Precision") -> "Precision":
        """For rows of both kinds: the finer promise, and the coarser rounding."""
        if self == other:
            return self
        spacing = np.maximum(self.spacing, other.spacing).tolist()
        finer = min(self, other, key=lambda kind: PRECISIONS[kind.name].spacing)
        return finer._replace(spacing=tuple(spacing) if isinstance(spacing, list) else spacing)


DOUBLE = Precision("float64", EPSILON)
PRECISIONS = {"float64": DOUBLE} | {
    name: Precision(name, 2.0**-bits, 1e-5, 1e-4, 1e-4)
    # Half types are for storage, and rounded once. Float32 has usually been computed in as well.
    for name, bits in (("float32", 23), ("float16", 11), ("bfloat16", 8))
}
_BY_TYPE_CODE = {"f": PRECISIONS["float32"], "e": PRECISIONS["float16"]}


def precision_of(dtype: np.dtype) -> Precision:
    return _BY_TYPE_CODE.get(dtype.char, DOUBLE)


def precision_of_columns(precisions: list[Precision]) -> Precision:
    kinds = set(precisions)
    if len(kinds) == 1:
        return precisions[0]
    return reduce(Precision.merge, kinds)._replace(spacing=tuple(p.spacing for p in precisions))  # type: ignore[misc]


def orient(components: Floats, precision: Precision) -> Floats:
    """Make each row's largest entry positive. Of entries that tie, the first decides."""
    size = np.abs(components, order="C")
    tied = size >= np.maximum.reduce(size, 1, keepdims=True) * (1 - precision.tie_tolerance)
    leaders = components[np.arange(len(size)), tied.argmax(1)]
    oriented: Floats = np.multiply(components, np.sign(leaders)[:, None], out=size)
    return oriented


def null_level(
    components: Floats,
    mean: Floats,
    variances: Floats,
    scale: Floats | float,
    precision: Precision,
    solver_error: float,
) -> Floats:
    """The variance along each component that rounding alone would explain."""
    rounding = (np.hypot(mean, np.sqrt(variances)) * precision.spacing / scale) ** 2
    return np.maximum(variance_along(components, rounding), solver_error)


def variance_along(directions: Floats, variances: Floats) -> Floats:
    """The variance along each unit row, of independent columns with these variances."""
    return np.asarray(np.einsum("ij,ij,j->i", directions, directions, variances))
