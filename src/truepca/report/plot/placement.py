"""Find room for boxes beside their points. Lengths are typographic points."""

from typing import NamedTuple

import numpy as np

from truepca.arrays import Array, Floats

_RADII = np.repeat([3.5, 9, 16, 25, 36, 50, 68], 16)
_ANGLES = np.tile(np.arange(16) * np.pi / 8, 7)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_SIDES = np.clip(_DIRECTIONS * 1.5, -1, 1)  # which edge or corner of the box faces its point
_ALONG_LEADER = np.linspace(0.15, 0.95, 9)[:, None]
_PADDING = np.array([1.5, 0.75])
_LEADER_FROM = 8
_CELL = 3.0

# What a place costs, as the distance that a name would rather move.
_PER_COVERED_CELL = 3.0
_TURNING_BACK = 9.0
_CROSSING_A_NAME = 60.0


class Spot(NamedTuple):
    centre: Floats
    leader_end: Floats | None


def place(
    anchors: Floats, sizes: Floats, headings: Floats, obstacles: Floats, frame: Floats
) -> list[Spot | None]:
    """Give each box in turn its cheapest free place inside the frame, or None.

    A heading is the direction that a box prefers; zero means any. No two boxes overlap.
    """
    crowd = _Crowd(obstacles, frame)
    lows, highs = np.empty((0, 2)), np.empty((0, 2))
    kept_clear = anchors
    spots: list[Spot | None] = []
    for anchor, size, heading in zip(anchors, sizes, headings, strict=True):
        half = size / 2 + _PADDING
        ends = anchor + _RADII[:, None] * _DIRECTIONS
        centres = ends + _SIDES * half
        low, high = centres - half, centres + half
        free = (low >= frame[:2]).all(1) & (high <= frame[2:]).all(1)
        free &= ~_overlaps(low, high, lows, highs)
        if not free.any():
            spots.append(None)
            continue
        leaders = anchor + _ALONG_LEADER * (ends - anchor)[:, None]
        samples = leaders.reshape(-1, 2)
        crosses = _overlaps(samples, samples, lows, highs).reshape(len(ends), -1).any(1)
        cost = _RADII + _PER_COVERED_CELL * crowd.covered(low, high)
        cost += _CROSSING_A_NAME * crosses
        cost += _CROSSING_A_NAME * _overlaps(low, high, kept_clear, kept_clear)
        cost -= _TURNING_BACK * _DIRECTIONS @ heading / (np.hypot(*heading) or 1)
        best = np.where(free, cost, np.inf).argmin()
        lows, highs = np.vstack([lows, low[best]]), np.vstack([highs, high[best]])
        is_far = _RADII[best] >= _LEADER_FROM
        if is_far:
            kept_clear = np.vstack([kept_clear, leaders[best]])
        spots.append(Spot(centres[best], ends[best] if is_far else None))
    return spots


def _overlaps(low: Floats, high: Floats, other_lows: Floats, other_highs: Floats) -> Array:
    """For each box, whether it meets any of the others."""
    across = (low[:, :1] < other_highs[:, 0]) & (high[:, :1] > other_lows[:, 0])
    upright = (low[:, 1:] < other_highs[:, 1]) & (high[:, 1:] > other_lows[:, 1])
    return np.asarray((across & upright).any(1))


class _Crowd:
    """Counts the occupied cells under any box, from a table of running sums."""

    def __init__(self, points: Floats, frame: Floats) -> None:
        self._corner = frame[:2]
        self._shape = np.ceil((frame[2:] - frame[:2]) / _CELL).astype(int) + 1
        occupied = np.zeros(self._shape + 1)
        x, y = self._cells(points).T
        occupied[x + 1, y + 1] = 1
        self._sums = occupied.cumsum(0).cumsum(1)

    def _cells(self, points: Floats) -> Array:
        return np.clip((points - self._corner) // _CELL, 0, self._shape - 1).astype(int)

    def covered(self, low: Floats, high: Floats) -> Floats:
        (left, bottom), (right, top) = self._cells(low).T, self._cells(high).T + 1
        sums = self._sums
        return np.asarray(
            sums[right, top] - sums[left, top] - sums[right, bottom] + sums[left, bottom]
        )
