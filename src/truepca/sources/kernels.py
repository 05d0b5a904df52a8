"""The inner loops: products of one block, shaped so that BLAS runs them at its best."""

from collections.abc import Iterable
from math import gcd

import numpy as np

from truepca.arrays import Floats

CHUNK_ROWS = 128
PANEL_COLUMNS = 256
"""Up to this many columns, small general products beat BLAS's symmetric one."""

SPARSE_PRODUCT_DENSITY = 0.04
"""Above this share of stored cells, dense blocks multiply faster than sparse ones."""

_SMALL_PRODUCT = 10**6  # m×n×k, up to which OpenBLAS multiplies without packing
_SUM_ROWS = 2 * CHUNK_ROWS
_PANEL_ROWS = 128
_PROBE_EVERY = 32
_UNDERFLOWING = 1e-28  # sums this small are found out by their size, not by the probe


class SquareSum:
    """Adds up BᵀB in float64, whatever type the blocks are multiplied in.

    For float32 it also measures the rounding, on the diagonal of every few blocks. A bound known
    beforehand would have to assume repeated values, which lose thirty times as much as others.
    """

    def __init__(self, width: int, dtype: type) -> None:
        self._width, self._is_probed, self._blocks = width, dtype is np.float32, 0
        # NumPy mirrors the product column by column, which thrashes the cache at round widths.
        padded = width + 16 * (width > PANEL_COLUMNS and width % 32 == 0)
        self._sum = np.zeros((width, padded))
        self._product: Floats = np.zeros((width, padded), dtype)
        self._stack: Floats = np.zeros((0, width, width), dtype)
        self.sums: Floats = np.zeros(width)
        self.probed: Floats = np.zeros((2, width))
        """The error of the probed diagonals, and their true value."""

    def add(self, block: Floats, root: Floats | None = None) -> None:
        """With the roots of the rows' weights, the column sums are kept too."""
        whole = len(block) - len(block) % _SUM_ROWS
        if 0 < whole < len(block) and self._width <= PANEL_COLUMNS:
            for part in (slice(whole), slice(whole, None)):
                self.add(block[part], None if root is None else root[part])
            return
        sums = 0 if root is None else _column_sums(block, root)
        if self._width <= PANEL_COLUMNS and whole and block.flags.c_contiguous:
            self._multiply_in_panels(block)
        else:
            np.matmul(block.T, block, out=self._product[:, : self._width])
        self._sum += self._product
        self.sums += sums
        if self._is_probed and self._blocks % _PROBE_EVERY == 0:
            exact = np.einsum("ij,ij->j", block, block, dtype=np.float64)
            self.probed += np.abs(self._product.diagonal() - exact), exact
            if root is not None and root.any():  # what the correction for the mean will inherit
                error = sums - np.einsum("i,ij->j", root, block, dtype=np.float64)
                self.probed[0] += np.abs(2 * error * sums / (root @ root))
        self._blocks += 1

    def _multiply_in_panels(self, block: Floats) -> None:
        """The upper triangle alone, from products so small that BLAS does not pack them."""
        width = self._width
        step = 8 if width <= 24 else 16 if width <= 48 else 32 if block.itemsize == 4 else 24
        is_deep = 2 * CHUNK_ROWS * step * width <= _SMALL_PRODUCT
        chunks = block.reshape(-1, CHUNK_ROWS * (2 if is_deep else 1), width)
        if len(self._stack) != len(chunks):
            self._stack = np.zeros((len(chunks), width, width), block.dtype)
        for start in range(0, width, step):
            panel = slice(start, start + step)
            np.matmul(
                chunks[:, :, panel].mT, chunks[:, :, start:], out=self._stack[:, panel, start:]
            )
        np.add.reduce(self._stack, out=self._product)

    def matrix(self) -> Floats:
        if self._width > PANEL_COLUMNS:
            return self._sum[:, : self._width]
        return np.where(np.tri(self._width, dtype=bool), self._sum.T, self._sum)


def _column_sums(block: Floats, root: Floats) -> Floats:
    """rootᵀblock. A long sum in float32 drifts, so it is broken into short ones."""
    if block.itemsize == 8:
        return root @ block
    whole = len(block) - len(block) % _SUM_ROWS
    chunks = block[:whole].reshape(-1, _SUM_ROWS, block.shape[1])
    sums: Floats = (root[:whole].reshape(-1, 1, _SUM_ROWS) @ chunks).sum((0, 1), np.float64)
    return sums + root[whole:] @ block[whole:] if whole < len(block) else sums


def measured_rounding(probed: Iterable[Floats]) -> float:
    """The relative error of float32 sums: twice the worst seen, plus the rounding of the terms."""
    error, exact = probed
    worst = np.max(np.abs(error) / np.where(exact > _UNDERFLOWING, exact, 1))
    return float(2 * worst + np.finfo(np.float32).eps)


def times_thin(block: Floats, thin: Floats, out: Floats | None = None) -> Floats:
    """block @ thin, for a matrix of few columns, in pieces that BLAS does not pack."""
    (height, width), count = block.shape, thin.shape[1]
    out = np.empty((height, count), block.dtype) if out is None else out
    most_rows = _SMALL_PRODUCT // max(1, thin.size)
    rows = gcd(height, 1 << max(0, most_rows.bit_length() - 1))
    if 8 <= rows < height and count:
        np.matmul(block.reshape(-1, rows, width), thin, out=out.reshape(-1, rows, count))
    elif (
        most_rows < 8
        and height <= _PANEL_ROWS
        and width >= 4 * (step := _panel_width(block, count))
    ):
        whole = width - width % step
        np.add.reduce(_panels(block, step) @ thin[:whole].reshape(-1, step, count), out=out)
        out += block[:, whole:] @ thin[whole:]
    else:
        np.matmul(block, thin, out=out)
    return out


def thin_times(scores: Floats, block: Floats) -> Floats:
    """scoresᵀ @ block, likewise."""
    (height, width), count = block.shape, scores.shape[1]
    step = _panel_width(block, count)
    if height * count * step > _SMALL_PRODUCT or width < 2 * step:
        return scores.T @ block
    out = np.empty((count, width), block.dtype)
    np.matmul(scores.T, _panels(block, step), out=_panels(out, step))
    out[:, width - width % step :] = scores.T @ block[:, width - width % step :]
    return out


def _panel_width(block: Floats, count: int) -> int:
    return max(64, _SMALL_PRODUCT // max(1, len(block) * count) // 64 * 64)


def _panels(matrix: Floats, step: int) -> Floats:
    """A view of the whole panels of `step` columns, stacked."""
    whole = matrix.shape[1] - matrix.shape[1] % step
    return matrix[:, :whole].reshape(len(matrix), -1, step).swapaxes(0, 1)
