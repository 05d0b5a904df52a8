"""Seeded tables with a known structure."""

import numpy as np


class Factors:
    """Rows that are a few strong factors plus noise. Each call draws fresh ones."""

    def __init__(self, width, rank=3, tails="gaussian", seed=0):
        self._random = np.random.default_rng(seed)
        self._mixing = self._random.normal(size=(rank, width)) / np.arange(1, rank + 1)[:, None]
        self._tails = tails

    def precision(self):
        """The true one, up to a factor."""
        return np.linalg.inv(self._mixing.T @ self._mixing + np.eye(self._mixing.shape[1]) / 4)

    def __call__(self, n_rows):
        rank, width = self._mixing.shape
        shape = n_rows, rank + width
        if self._tails == "cells":
            draws = self._random.standard_t(3, shape)
        else:
            draws = self._random.standard_normal(shape)
        if self._tails == "rows":
            draws /= np.sqrt(self._random.chisquare(4, (n_rows, 1)) / 4)
        return draws[:, :rank] @ self._mixing + 0.5 * draws[:, rank:] + 3


def noise(n_rows, width, seed=0):
    return np.random.default_rng(seed).standard_normal((n_rows, width))


def with_holes(values, share, seed=0):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)
