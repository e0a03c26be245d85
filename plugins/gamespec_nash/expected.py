"""What each strategy earns against a profile, and how that changes with the profile.

A profile is one flat array here: the first player's probabilities, then the second's, and so on.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class ExpectedPayoffs:
    def __init__(self, tables: Sequence[Floats]) -> None:
        self._tables = [np.moveaxis(table, i, 0).copy() for i, table in enumerate(tables)]
        self._shape = tables[0].shape
        edges = list(accumulate(self._shape, initial=0))
        self.size = edges[-1]
        self.parts = [slice(*ends) for ends in pairwise(edges)]
        self.owner = np.repeat(np.arange(len(tables)), self._shape)

    def summed(self, values: Floats) -> Floats:
        """For each strategy, the sum over its player's strategies."""
        return np.add.reduceat(values, [part.start for part in self.parts])[self.owner]

    def largest(self, values: Floats) -> Floats:
        """For each strategy, the largest among its player's strategies."""
        return np.maximum.reduceat(values, [part.start for part in self.parts])[self.owner]

    def normalised(self, weights: Floats) -> Floats:
        return weights / self.summed(weights)

    def regrets(self, profile: Floats, values: Floats) -> Floats:
        """For each strategy, what its player gains by a best reply, given what each one earns."""
        return self.summed(profile * (self.largest(values) - values))

    def at(self, profile: Floats) -> tuple[Floats, Floats]:
        """The payoff of each strategy, and its derivative by each probability."""
        values, slopes = np.empty(self.size), np.zeros((self.size, self.size))
        for own, table in zip(self.parts, self._tables, strict=True):
            others = [part for part in self.parts if part != own]
            # The joint probabilities of the players before each of the others.
            earlier = [np.ones(1)]
            for part in others[:-1]:
                earlier.append(np.outer(earlier[-1], profile[part]).ravel())
            for part, weights in zip(reversed(others), reversed(earlier), strict=True):
                table = table.reshape(len(table), len(weights), -1)
                slopes[own, part] = weights @ table
                table = table @ profile[part]
            values[own] = table.ravel()
        return values, slopes
