"""The path of logit equilibria, from players who ignore payoffs to players who all but optimise.

At precision L, each plays a strategy with a chance in proportion to prior * exp(L * payoff).
A point on the path is a profile followed by log(1 + L). The path may bend back, so it is followed
by its length: a step along the tangent, then Newton's method at right angles to it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gamespec_nash.expected import ExpectedPayoffs, Floats

_MOST_STEPS = 1500
_HIGHEST_LEVEL = 300.0
_LONGEST_STEP = 1.0
_SHORTEST_STEP = 1e-11
# The orientation flips where a step jumps to another branch, but also where branches truly cross.
_STEP_OVER_A_CROSSING = 1e-5
_NEWTON_STEPS = 5
_LEAST_COSINE = 0.9


@dataclass(frozen=True)
class _Place:
    point: Floats
    tangent: Floats
    orientation: float
    newton_steps: int


def logit_path(payoffs: ExpectedPayoffs, prior: Floats) -> Iterator[tuple[Floats, float]]:
    """Profiles along the path with their log(1 + L), for as long as it can be followed."""
    start = np.append(prior / payoffs.summed(prior), 0)
    here = _corrected(payoffs, prior, start, np.append(np.zeros(payoffs.size), 1), 1)
    step = 0.1
    for _ in range(_MOST_STEPS):
        if here is None or step < _SHORTEST_STEP or here.point[-1] > _HIGHEST_LEVEL:
            return
        there = _corrected(payoffs, prior, here.point + step * here.tangent, here.tangent, step)
        if (
            there is None
            or there.tangent @ here.tangent < _LEAST_COSINE
            or (there.orientation != here.orientation and step > _STEP_OVER_A_CROSSING)
        ):
            step /= 2
            continue
        here = there
        step = min(_LONGEST_STEP, step * (2 if here.newton_steps <= 3 else 1.1))
        yield here.point[:-1], float(here.point[-1])


def _corrected(
    payoffs: ExpectedPayoffs, prior: Floats, point: Floats, heading: Floats, step: float
) -> _Place | None:
    """The point of the path beside this one, unless Newton's method is slow to reach it."""
    targets = np.zeros((len(point), 2))
    targets[-1, 1] = 1
    allowed = 0.3 * step
    for count in range(1, _NEWTON_STEPS + 1):
        targets[:-1, 0], slopes = _equations(payoffs, prior, point)
        system = np.vstack([slopes, heading])
        try:
            correction, tangent = np.linalg.solve(system, targets).T
        except np.linalg.LinAlgError:
            return None
        distance = float(np.linalg.norm(correction))
        if not distance <= allowed:
            return None
        point, allowed = point - correction, distance / 2
        if distance < 1e-5 * step + 1e-14 and np.abs(targets[:, 0]).max() < 1e-4:
            orientation = np.linalg.slogdet(system).sign
            return _Place(point, tangent / np.linalg.norm(tangent), orientation, count)
    return None


def _equations(payoffs: ExpectedPayoffs, prior: Floats, point: Floats) -> tuple[Floats, Floats]:
    """How far the profile is from the logit reply to it, with the derivatives."""
    profile, precision = point[:-1], np.expm1(point[-1])
    values, slopes = payoffs.at(profile)
    values -= payoffs.largest(values)
    reply = prior * np.exp(precision * values)
    reply /= payoffs.summed(reply)
    exponents = np.column_stack([precision * slopes, (1 + precision) * values])
    reply_slopes = reply[:, None] * (exponents - payoffs.summed(reply[:, None] * exponents))
    return profile - reply, np.eye(payoffs.size, len(point)) - reply_slopes
