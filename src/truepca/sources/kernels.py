"""The inner loop: BᵀB summed over blocks of rows."""

from collections.abc import Iterable

import numpy as np

from truepca.arrays import Floats

CHUNK_ROWS = 128
PANEL_COLUMNS = 256
"""Up to this many columns, small general products beat BLAS's symmetric one."""

_PROBE_EVERY = 32


class SquareSum:
    """Adds up BᵀB in float64, whatever type the blocks are multiplied in.

    For float32 it also measures the rounding, on the diagonal of every few blocks. A bound known
    beforehand would have to assume repeated values, which lose thirty times as much as others.
    """

    def __init__(self, width: int, probe: bool) -> None:
        self._matrix = np.zeros((width, width))
        self._product: Floats | None = None
        self._probe = probe
        self._blocks = 0
        self.probed: Floats = np.zeros((2, width))
        """The error of the probed diagonals, and their true value."""

    def add(self, block: Floats) -> None:
        product = self._multiply(block)
        self._matrix += product
        if self._probe and self._blocks % _PROBE_EVERY == 0:
            exact = np.einsum("ij,ij->j", block, block, dtype=np.float64)
            self.probed += product.diagonal() - exact, exact
        self._blocks += 1

    def _multiply(self, block: Floats) -> Floats:
        """The upper triangle of blockᵀblock; what lies below it is undefined."""
        height, width = block.shape
        if width > PANEL_COLUMNS or height % CHUNK_ROWS or not block.flags.c_contiguous:
            if self._product is None or self._product.ndim != 2:
                self._product = np.empty((width, width), block.dtype)
            product: Floats = np.matmul(block.T, block, out=self._product)
            return product
        # Products this small skip BLAS's packing, and panels skip most of the lower triangle.
        chunks = block.reshape(-1, CHUNK_ROWS, width)
        if self._product is None or self._product.shape != (len(chunks), width, width):
            self._product = np.zeros((len(chunks), width, width), block.dtype)
        step = 8 if width <= 24 else 16 if width <= 48 else 32
        for start in range(0, width, step):
            panel = slice(start, start + step)
            np.matmul(
                chunks[:, :, panel].mT, chunks[:, :, start:], out=self._product[:, panel, start:]
            )
        return np.asarray(np.add.reduce(self._product))

    def matrix(self) -> Floats:
        if len(self._matrix) > PANEL_COLUMNS:
            return self._matrix
        return np.where(np.tri(len(self._matrix), dtype=bool), self._matrix.T, self._matrix)


def measured_rounding(probed: Iterable[Floats]) -> float:
    """The relative error of float32 sums: twice the worst seen, plus the rounding of the terms."""
    error, exact = probed
    worst = np.max(np.abs(error) / np.where(exact > 0, exact, 1))
    return float(2 * worst + np.finfo(np.float32).eps)
