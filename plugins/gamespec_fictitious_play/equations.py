"""A few plans' payoffs and their derivatives, in units that suit Newton's method."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gamespec_fictitious_play.arena import Arena, Floats, Indices, Subgame, above_mean

_QUICK_WORK, _THOROUGH_WORK, _COSTLY_WORK = 2e9, 3e10, 3e9
_STEPS_AT_ANY_SIZE = 200


class OutOfWork(Exception):
    """This attempt at refinement has had its share."""


class Work:
    """An allowance of Newton steps, weighed by their size, so that no answer depends on a clock."""

    def __init__(self, progress: Callable[[str], None]) -> None:
        self._progress = progress
        self._spent = self._limit = self._steps_left = 0.0

    def renew(self, thorough: bool) -> None:
        self._limit = self._spent + (_THOROUGH_WORK if thorough else _QUICK_WORK)
        self._steps_left = _STEPS_AT_ANY_SIZE * thorough

    @property
    def was_costly(self) -> bool:
        return self._spent > _COSTLY_WORK

    def spend(self, plans: int) -> None:
        self._progress(f"refining a mix of {plans:,} plans")
        self._spent += (plans + 120) ** 3
        self._steps_left -= 1
        if self._spent > self._limit and self._steps_left < 0:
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
        scale = np.where(spread > 1e-12 * self._typical, spread, self._typical)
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
