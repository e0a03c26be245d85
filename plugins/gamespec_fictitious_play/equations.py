"""A few plans' payoffs and their derivatives, in units that suit Newton's method."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gamespec_fictitious_play.arena import Arena, Floats, Indices, Subgame, above_mean

# Counted in steps rather than seconds, so that every machine gives the same answer.
_QUICK_WORK, _THOROUGH_WORK = 1e10, 3e11
_SMALLEST_STEP = 250**3


class OutOfWork(Exception):
    """This attempt at refinement has had its share."""


class Work:
    """An allowance for linear algebra. A step costs the cube of the number of plans."""

    def __init__(self, thorough: bool, report: Callable[[], None]) -> None:
        self._left = _THOROUGH_WORK if thorough else _QUICK_WORK
        self._report = report

    def spend(self, plans: int) -> None:
        self._report()
        self._left -= max(plans**3, _SMALLEST_STEP)
        if self._left < 0:
            raise OutOfWork


@dataclass(frozen=True)
class Equations:
    side_of: Indices
    members: Floats
    """By [side, plan], whether the plan is that side's."""
    _subgame: Subgame
    _typical: Floats
    _scale: Floats
    _work: Work

    @staticmethod
    def among(arena: Arena, plans: Indices, work: Work) -> Equations:
        side_of, typical = arena.side_of[plans], arena.typical
        members = np.eye(len(arena.sides))[:, side_of]
        return Equations(side_of, members, arena.subgame(plans), typical, typical[side_of], work)

    def rescaled(self, mix: Floats) -> Equations:
        """With each side's unit the amount by which its payoffs differ around this mix."""
        slopes = self._subgame.slopes(mix)
        slopes = slopes - ((self.members * mix) @ slopes)[self.side_of]
        gains = above_mean(self._subgame.payoffs(mix), mix, self.side_of)
        spread = self.members @ (mix * (abs(slopes) @ mix + abs(gains)))
        scale = np.where(spread > 1e-6 * self._typical, spread, self._typical)
        return replace(self, _scale=scale[self.side_of])

    def payoffs(self, mix: Floats) -> Floats:
        return self._subgame.payoffs(mix) / self._scale

    def slopes(self, mix: Floats) -> Floats:
        self._work.spend(len(mix))
        return self._subgame.slopes(mix) / self._scale[:, None]

    def sizes(self, mix: Floats) -> Floats:
        """For each side, the size of the terms of its payoff, to which rounding is relative."""
        terms = abs(self._subgame.slopes(mix)) @ mix + abs(self._subgame.payoffs(mix))
        return np.asarray(np.maximum(self.members @ (mix * terms), 1e-3 * self._typical))

    def regret(self, mix: Floats) -> float:
        """The largest gain, relative to `sizes`."""
        gains = above_mean(self._subgame.payoffs(mix), mix, self.side_of)
        return float((gains / self.sizes(mix)[self.side_of]).max())
