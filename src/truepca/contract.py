"""What "exact" means: the tolerances for each input type, the sign rule and the null rule."""

from typing import NamedTuple

import numpy as np

from truepca.arrays import Array, Floats

EPSILON = 2.0**-52
EIGENVALUE_FLOOR = 1e-12
"""Below this share of the largest eigenvalue, the tolerance is absolute rather than relative."""

BACKWARD_ERROR = 16 * EPSILON
"""What LAPACK's SVD and eigensolver lose, relative to the norm of their input."""


class Precision(NamedTuple):
    """How finely the input was stored, and the accuracy that is owed on it."""

    name: str
    spacing: float
    eigenvalue_tolerance: float = 1e-8
    residual_tolerance: float = 1e-6
    tie_tolerance: float = 1e-6

    @property
    def is_double(self) -> bool:
        return self.name == "float64"


DOUBLE = Precision("float64", EPSILON)
PRECISIONS = {"float64": DOUBLE} | {
    name: Precision(name, 2.0**-bits, 1e-5, 1e-4, 1e-4)
    for name, bits in (("float32", 23), ("float16", 10), ("bfloat16", 7))
}
_BY_TYPE_CODE = {"f": PRECISIONS["float32"], "e": PRECISIONS["float16"]}


def precision_of(dtype: np.dtype) -> Precision:
    return _BY_TYPE_CODE.get(dtype.char, DOUBLE)


def orient(components: Floats, precision: Precision) -> Floats:
    """Make each row's largest entry positive. Of entries that tie, the first decides."""
    size = np.abs(components)
    tied = np.maximum.reduce(size, 1) * (1 - precision.tie_tolerance) <= size.T
    leaders = components[np.arange(len(size)), tied.argmax(0)]
    oriented: Floats = np.multiply(components, np.sign(leaders)[:, None], order="C")
    return oriented


def null_level(
    components: Floats, magnitudes: Floats, precision: Precision, solver_error: float
) -> Array:
    """The variance along each component that rounding alone would explain.

    `magnitudes` is each column's root mean square, in the units that were decomposed.
    """
    rounding = (precision.spacing * magnitudes) ** 2
    along: Floats = np.einsum("ij,ij,j->i", components, components, rounding)
    return np.maximum(along, solver_error)
