"""A game as play and refinement see it, whatever its kind."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# Payoffs that differ by less than this share of their size are tied.
TIED = 256 * float(np.finfo(np.float64).eps)


class Subgame(Protocol):
    """A few of an arena's plans. It takes their probabilities; all others have none."""

    def payoffs(self, mix: Floats) -> Floats: ...

    def slopes(self, mix: Floats) -> Floats:
        """The derivative of each plan's payoff by each plan's probability."""


class Arena(ABC):
    """Sides, each with its plans: one side for a player, or one for all identical players.

    A *mix* holds the probabilities of the plans of all sides, end to end.
    """

    largest_subgame = 2_500

    def __init__(self, sizes: Sequence[int], typical: ArrayLike, units: ArrayLike) -> None:
        self.sides = [slice(*ends) for ends in pairwise([0, *accumulate(sizes)])]
        self.side_of = np.repeat(np.arange(len(sizes)), sizes)
        self.typical = np.asarray(typical, np.float64)
        """For each side, the usual size of a payoff, by which to tell rounding from a gain."""
        self.units = np.asarray(units, np.float64)
        """For each side, what a payoff of 1 here is worth in the game."""

    @abstractmethod
    def payoffs(self, mix: Floats) -> Floats:
        """What each plan earns against the mix."""

    @abstractmethod
    def subgame(self, plans: Indices) -> Subgame:
        """`plans` are positions in a mix, listed side by side, with some for every side."""

    def tally(self) -> Tally:
        return Tally(self)

    def widened(self, mix: Floats, plans: Indices) -> Floats:
        """The mix over all plans that stands for one over these."""
        wide = np.zeros(len(self.side_of))
        wide[plans] = mix
        return wide

    def gains(self, mix: Floats) -> Floats:
        return above_mean(self.payoffs(mix), mix, self.side_of)

    def regret(self, mix: Floats) -> float:
        """The most that any side gains by another plan, in the game's units."""
        return max(0.0, float((self.gains(mix) * self.units[self.side_of]).max()))


class Restricted(Arena):
    """An arena in which only some plans may be played. They are listed side by side."""

    def __init__(self, whole: Arena, plans: Indices) -> None:
        super().__init__(np.bincount(whole.side_of[plans]).tolist(), whole.typical, whole.units)
        self._whole, self._plans, self.largest_subgame = whole, plans, whole.largest_subgame

    def payoffs(self, mix: Floats) -> Floats:
        return self._whole.payoffs(self._whole.widened(mix, self._plans))[self._plans]

    def subgame(self, plans: Indices) -> Subgame:
        return self._whole.subgame(self._plans[plans])


class Tally:
    """The record of play: the uniform mix with the weight of one round, and every reply since."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.rounds = 0
        self.counts = np.zeros(len(arena.side_of))
        self.uniform = normalised(np.ones(len(arena.side_of)), arena.side_of)

    def mix(self) -> Floats:
        # Not by the number of rounds, which is off by one if Ctrl-C comes in mid-round.
        return normalised(self.uniform + self.counts, self.arena.side_of)

    def best_replies(self) -> Sequence[int | np.intp]:
        """For each side, the first of its plans that are best to within rounding."""
        payoffs = self.arena.payoffs((self.uniform + self.counts) / (self.rounds + 1))
        replies = []
        for side, size in zip(self.arena.sides, self.arena.typical.tolist(), strict=True):
            best = payoffs[side].max()
            replies.append((payoffs[side] >= best - TIED * (size + abs(best))).argmax())
        return replies

    def add(self, replies: Sequence[int | np.intp]) -> None:
        """One round, with each side's reply given by its position among that side's plans."""
        for side, reply in zip(self.arena.sides, replies, strict=True):
            self.counts[side.start + reply] += 1
        self.rounds += 1


def normalised(weights: Floats, side_of: Indices) -> Floats:
    return weights / np.bincount(side_of, weights)[side_of]


def above_mean(payoffs: Floats, mix: Floats, side_of: Indices) -> Floats:
    """What each plan earns above its side's mix."""
    return payoffs - np.bincount(side_of, mix * payoffs)[side_of]


def typical_size(payoffs: Floats) -> float:
    """A smallish size, so that a few huge penalties do not make all other payoffs look tied."""
    sizes = abs(payoffs[payoffs != 0])
    return float(np.partition(sizes, len(sizes) // 4)[len(sizes) // 4]) if len(sizes) else 1.0
