"""Block Lanczos with thick restarts, fully reorthogonalised. Vectors are rows throughout."""

import numpy as np

from truepca.arrays import Floats
from truepca.contract import BACKWARD_ERROR
from truepca.solvers.convergence import Goal, Operator, may_hide_copies, progress_towards


def basis_size(count: int, block: int) -> int:
    """The most vectors held at once."""
    return max(3 * count, count + 128) + 8 * block


def leading_pairs(
    operator: Operator,
    goal: Goal,
    block: int,
    start: Floats | None = None,
    locked: Floats | None = None,
) -> tuple[Floats, Floats]:
    """The leading eigenvalues and eigenvectors, orthogonal to `locked`.

    A few more than asked for may follow, less accurate. Fewer come back if the rest are lost in
    the noise of the first: lock those and call again. `start` must be near the answer.
    """
    locked = np.zeros((0, operator.size)) if locked is None else locked
    while True:
        values, vectors, complete = _iterate(operator, goal, block, start, locked)
        if complete:
            return values, vectors
        # A block finds no more copies of an eigenvalue than it has vectors.
        block, start = min(4 * block, goal.k + 2), None


def _iterate(
    operator: Operator, goal: Goal, block: int, start: Floats | None, locked: Floats
) -> tuple[Floats, Floats, bool]:
    space = _Space(operator, goal.k, block, start, locked)
    next_look = goal.k
    while True:
        space.grow()
        if space.used < next_look and not space.is_full and not space.is_everything:
            continue
        values, mixtures, residuals = space.ritz_pairs()
        group = space.used + 1 if space.is_everything else max(2, space.block - 2)
        found, shortfall = progress_towards(values, residuals, goal, operator, group)
        if shortfall <= 1:
            is_complete = space.block >= goal.k or not may_hide_copies(
                values, residuals, goal, operator, group, found
            )
            return values[:found], space.vectors(mixtures[:, :found]), is_complete
        if space.is_full:
            space.restart(values, mixtures)
        # A look costs an eigendecomposition, so far from the goal some steps go without.
        steps = min(np.log10(shortfall) / 1.5, space.used**2 / (8 * operator.size))
        next_look = space.used + space.block * (1 + int(steps))


class _Space:
    """An orthonormal basis that grows by blocks, and the operator's matrix in that basis."""

    def __init__(
        self, operator: Operator, count: int, block: int, start: Floats | None, locked: Floats
    ) -> None:
        self._operator, self._count, self._locked = operator, count, locked
        self._random = np.random.default_rng(0)
        self._room = operator.size - len(locked)
        self.block = min(self._room, block if start is None else len(start))
        capacity = min(self._room, basis_size(count, self.block))
        self._basis: Floats = np.empty((capacity, operator.size), operator.dtype)
        self._projected = np.zeros((capacity, capacity))
        if start is None:
            start = self._random.random((self.block, operator.size)) - 0.5
        self._remainder, self._scale = _without(start.astype(np.float64), locked), 1.0
        self._next: Floats | None = None
        self._latest = slice(0, 0)
        self.used = 0

    @property
    def is_everything(self) -> bool:
        return self.used == self._room

    @property
    def is_full(self) -> bool:
        return min(self.used + self.block, self._room) > len(self._basis)

    def grow(self) -> None:
        newest, self._next = self._next_block() if self._next is None else self._next, None
        # A block's image lies along its neighbours alone. Rounding along the rest is cleared later.
        neighbours = slice(self._latest.start, self.used + len(newest))
        self._latest, self.used = slice(self.used, neighbours.stop), neighbours.stop
        self._basis[self._latest] = newest
        image = _without(self._operator(newest), self._locked)
        weights = image.astype(self._basis.dtype, copy=False) @ self._basis[neighbours].T
        self._projected[self._latest] = 0
        self._projected[self._latest, neighbours] = weights
        self._remainder, self._scale = image - weights @ self._basis[neighbours], _norm(image)

    def ritz_pairs(self) -> tuple[Floats, Floats, Floats]:
        """Falling estimates of eigenvalues, their mixtures of the basis, and their residuals."""
        values, mixtures = np.linalg.eigh(self._projected[: self.used, : self.used])
        values, mixtures = values[::-1], mixtures[:, ::-1]
        ends = mixtures[self._latest].T
        squares = np.vecdot(ends, ends @ (self._remainder @ self._remainder.T))
        return values, mixtures, np.sqrt(np.abs(squares)) * (not self.is_everything)

    def vectors(self, mixtures: Floats) -> Floats:
        return mixtures.T.astype(self._basis.dtype) @ self._basis[: self.used]

    def restart(self, values: Floats, mixtures: Floats) -> None:
        """Make room by keeping only the best estimates."""
        self._next = self._next_block()
        keep = (self._count + len(self._basis) - self.block) // 2
        self._basis[:keep] = self.vectors(mixtures[:, :keep])
        self._projected[:keep, :keep] = np.diag(values[:keep])
        self._latest, self.used = slice(0, keep), keep

    def _next_block(self) -> Floats:
        count = min(len(self._remainder), self._room - self.used)
        bases = [self._locked, self._basis[: self.used]]
        return _orthonormal(self._remainder, bases, count, self._scale, self._random)


def _norm(rows: Floats) -> float:
    return float(np.sqrt(np.vecdot(rows, rows).max()))


def _without(rows: Floats, basis: Floats) -> Floats:
    return rows - (basis @ rows.T.astype(basis.dtype, copy=False)).T @ basis if len(basis) else rows


def _orthonormal(
    rows: Floats, bases: list[Floats], count: int, scale: float, random: np.random.Generator
) -> Floats:
    """`count` orthonormal rows that span what the given ones have outside the bases.

    Where those are no more than rounding, next to `scale`, random directions take their place.
    """
    squares, mixtures = np.linalg.eigh(rows @ rows.T)
    if count == len(rows) and squares[0] > 1e-12 * max(squares[-1], 1e-8 * scale**2):
        unit = (mixtures / np.sqrt(squares)).T @ rows
        for basis in bases:
            unit = _without(unit, basis)
        squares, mixtures = np.linalg.eigh(unit @ unit.T)
        if squares[0] > 0.5:  # little was cleared, so once was enough
            straight: Floats = (mixtures / np.sqrt(squares)).T @ unit
            return straight
    for basis in bases:
        rows = _without(rows, basis)
    _, lengths, rows = np.linalg.svd(rows, full_matrices=False)
    rows, lost = rows[:count], lengths[:count] <= BACKWARD_ERROR / 8 * scale
    rows[lost] = random.standard_normal((np.count_nonzero(lost), rows.shape[1]))
    for _ in range(2):
        for basis in bases:
            rows = _without(rows, basis)
        rows = np.linalg.qr(rows.T).Q.T
    return rows
