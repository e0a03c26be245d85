"""The path of logit equilibria, from players who ignore payoffs to players who all but optimise.

At precision L, each plays a strategy with a chance in proportion to prior * exp(L * payoff).
The path may bend back, so it is followed by its length: a step along the tangent, then Newton's
method at right angles to it. A point on it holds asinh(log p) for each probability p, and then
log(1 + L). In these terms the path has no sharp corners, even where a chance of 1e-12 matters.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gamespec_nash.expected import ExpectedPayoffs, Floats

_MOST_STEPS = 1500
_HIGHEST_LEVEL = 300.0
_LONGEST_STEP = 1.0
_SHORTEST_STEP = 1e-8
# The orientation flips where a step jumps to another branch, but also where branches truly cross.
_STEP_OVER_A_CROSSING = 1e-5
_NEWTON_STEPS = 6
_CLOSE_ENOUGH = 1e-8
_LEAST_COSINE = 0.9


@dataclass(frozen=True)
class _Place:
    point: Floats
    tangent: Floats
    orientation: float
    newton_steps: int


def logit_path(payoffs: ExpectedPayoffs, prior: Floats) -> Iterator[tuple[Floats, float]]:
    """Profiles along the path with their log(1 + L), for as long as it can be followed."""
    start = np.append(np.arcsinh(np.log(payoffs.normalised(prior))), 0)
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
        step = min(_LONGEST_STEP, step * (2 if here.newton_steps <= 4 else 1.1))
        yield np.exp(np.sinh(here.point[:-1])), float(here.point[-1])


def _corrected(
    payoffs: ExpectedPayoffs, prior: Floats, point: Floats, heading: Floats, step: float
) -> _Place | None:
    """The point of the path beside this one, unless Newton's method is slow to reach it."""
    targets = np.zeros((len(point), 2))
    targets[-1, 1] = 1
    allowed = 0.3 * step + _CLOSE_ENOUGH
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
        if distance < _CLOSE_ENOUGH:
            orientation = np.linalg.slogdet(system).sign
            return _Place(point, tangent / np.linalg.norm(tangent), orientation, count)
    return None


def _equations(payoffs: ExpectedPayoffs, prior: Floats, point: Floats) -> tuple[Floats, Floats]:
    """What is 0 on the path, with its derivatives.

    Each strategy's odds against its player's likeliest must be right, and each mix must sum to 1.
    """
    logs, stretch, precision = np.sinh(point[:-1]), np.cosh(point[:-1]), np.expm1(point[-1])
    profile = np.exp(logs)
    values, slopes = payoffs.at(profile)
    likeliest = [part.start + int(logs[part].argmax()) for part in payoffs.parts]
    rival = np.array(likeliest)[payoffs.owner]
    odds, lead, lead_slopes = logs - np.log(prior), values - values[rival], slopes - slopes[rival]
    gaps = odds - odds[rival] - precision * lead
    identity = np.eye(payoffs.size)
    by_logs = identity - identity[rival] - precision * lead_slopes * profile
    gaps[likeliest] = payoffs.summed(profile)[likeliest] - 1
    by_logs[likeliest] = (payoffs.owner[likeliest, None] == payoffs.owner) * profile
    derivatives = np.column_stack([by_logs * stretch, -(1 + precision) * lead])
    size = np.abs(derivatives).max(axis=1)
    return gaps / size, derivatives / size[:, None]
