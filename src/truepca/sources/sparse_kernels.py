"""The inner loops for sparse blocks, shaped around what SciPy's are quick and slow at."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from truepca.arrays import Array, Floats

_MOST_VECTORS_ONE_BY_ONE = 3  # SciPy's loop for one vector is four times as quick as that for two
_COMMON_DENSITY = 0.15
_LEAST_COMMON_SHARE = 0.15


class Split(NamedTuple):
    """A block whose common columns are held dense, where BLAS multiplies them far faster."""

    rest: Any
    common: Array
    dense: Floats


def split_if_quicker(block: Any) -> Any:
    """Counts of words and genes have much of their entries in a few columns."""
    counts = np.bincount(block.indices, minlength=block.shape[1])
    is_common = counts > _COMMON_DENSITY * block.shape[0]
    if counts[is_common].sum() <= _LEAST_COMMON_SHARE * len(block.data):
        return block
    common = np.flatnonzero(is_common)
    rest = with_values(block, block.data * ~is_common[block.indices])
    rest.indices, rest.indptr = block.indices.copy(), block.indptr.copy()
    rest.eliminate_zeros()
    return Split(rest.copy(), common, block[:, common].toarray())


def times_thin(block: Any, thin: Floats) -> Floats:
    if isinstance(block, Split):
        product = times_thin(block.rest, thin)
        product += block.dense @ thin[block.common]
        return product
    if 0 < thin.shape[1] <= _MOST_VECTORS_ONE_BY_ONE:
        return np.array([block @ vector for vector in thin.T]).T
    return np.asarray(block @ thin)


def thin_times(scores: Floats, block: Any) -> Floats:
    """scoresᵀ @ block."""
    if isinstance(block, Split):
        product = thin_times(scores, block.rest)
        product[:, block.common] += scores.T @ block.dense
        return product
    return times_thin(transposed(block), scores).T


def with_values(block: Any, values: Array) -> Any:
    """The same pattern with other values."""
    return compressed(type(block), block.shape, values, block.indices, block.indptr)


def transposed(block: Any) -> Any:
    kind = sp.csc_array if block.format == "csr" else sp.csr_array
    return compressed(kind, block.shape[::-1], block.data, block.indices, block.indptr)


def compressed(
    kind: type, shape: tuple[int, int], values: Array, indices: Array, starts: Array
) -> Any:
    """A matrix on these very arrays. SciPy's constructor would copy those that are slices."""
    matrix = kind(shape)
    matrix.data, matrix.indices, matrix.indptr = values, indices, starts
    return matrix
