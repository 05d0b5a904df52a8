"""Column means and squared deviations that merge without loss."""

from typing import NamedTuple

import numpy as np

from truepca.arrays import Floats


class Centre(NamedTuple):
    """A point held as a sum of two, since one float cannot hold the mean of timestamps."""

    origin: Floats
    offset: Floats

    @staticmethod
    def at(point: Floats) -> "Centre":
        return Centre(point, np.zeros_like(point))

    def seen_from(self, origin: Floats) -> Floats:
        return (self.origin - origin) + self.offset


class Moments(NamedTuple):
    n_rows: int
    weight: float
    mean: Centre
    squares: Floats
    """The weighted sum of squared deviations from the mean."""

    @staticmethod
    def from_sums(
        n_rows: int, weight: float, origin: Floats, sums: Floats, squares: Floats
    ) -> "Moments":
        """From the weighted sums of (x − origin) and of its square."""
        offset = sums / (weight or 1)
        deviations = np.maximum(squares - sums * offset, 0)
        if not squares.all():
            deviations[(squares == 0) & (sums != 0)] = UNDERFLOWED
        return Moments(n_rows, weight, Centre(origin, offset), deviations)

    def step_to(self, other: "Moments") -> Floats:
        """The row whose outer product is the scatter between the two means."""
        weight = self.weight * (other.weight / (self.weight + other.weight or 1))
        step: Floats = np.sqrt(weight) * (other.mean.seen_from(self.mean.origin) - self.mean.offset)
        return step

    def merge(self, other: "Moments") -> "Moments":
        if other.weight > self.weight:  # an origin near the bulk of the weight loses least
            return other.merge(self)
        weight = self.weight + other.weight
        origin, offset = self.mean
        moved = offset + (other.mean.seen_from(origin) - offset) * (other.weight / (weight or 1))
        squares = self.squares + other.squares + self.step_to(other) ** 2
        return Moments(self.n_rows + other.n_rows, weight, Centre(origin, moved), squares)


UNDERFLOWED = 1e-310
"""Stands for squares too small for float64, so that their column is not taken for a constant."""
