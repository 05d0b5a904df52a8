"""What a solver is asked for, and what it returns."""

from collections.abc import Callable
from typing import NamedTuple

from truepca.arrays import Floats


class Request(NamedTuple):
    k: int | None
    """How many pairs are wanted, where that is known beforehand."""
    needed: Callable[[Floats], int]
    """How many are wanted, given the leading eigenvalues. It may be more than were given."""
    most_products: int = 0
    """An iterative solver gives up after this many products with a vector."""
    most_pairs: int = 0
    """It also gives up if more pairs are needed than this, which is all that memory holds."""


class Spectrum(NamedTuple):
    """Leading eigenpairs in falling order. Those that the request needs meet the contract."""

    values: Floats
    vectors: Floats
    """One a row. There may be fewer than values, and none for a variance of 0."""
    error: float
    """A variance no larger than this cannot be told from 0."""


class GaveUpError(Exception):
    """An iteration used up its budget. The engine then turns to a direct solver, if one fits."""
