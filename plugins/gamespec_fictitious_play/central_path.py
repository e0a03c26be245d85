"""A way to an equilibrium from anywhere, for when play cycles or has found the wrong plans.

For a small number mu, let each plan's probability times its shortfall below the side's value be mu
times a prior weight. As mu falls from infinity to 0, the solutions form a path from the prior to an
equilibrium (the logarithmic barrier's central path). It may turn back, so it is followed by length.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gamespec_fictitious_play.arena import Floats, above_mean, normalised
from gamespec_fictitious_play.equations import Equations

_MOST_STEPS = 1_500
_LOWEST_MU = 1e-15


def central_path(equations: Equations, prior: Floats) -> Iterator[Floats]:
    """The mix at ever smaller mu."""
    path = _Path(equations.rescaled(prior), prior)
    point = path.start()
    if point is None:
        return
    direction, orientation = path.tangent(point, -np.eye(1, len(point), len(point) - 1)[0])
    stride, due = 0.5, 1e-2
    for _ in range(_MOST_STEPS):
        moved = path.corrected(point + stride * direction, direction)
        turned, sign = (direction, 0.0) if moved is None else path.tangent(moved, direction)
        # A sharp turn, or a change of orientation, may be a jump to another path.
        if moved is None or turned @ direction < 0.8 or (sign != orientation and stride > 1e-4):
            if (stride := stride / 2) < 1e-8:
                break
            continue
        point, direction, orientation, stride = moved, turned, sign, min(stride * 1.5, 30)
        if (mu := np.exp(point[-1])) < due:
            yield path.mix(point)
            due = mu / 100
        if not _LOWEST_MU < mu < 1e30:
            return
    yield path.mix(point)


@dataclass(frozen=True)
class _Path:
    """A point holds the logarithms of the probabilities, and then that of mu."""

    equations: Equations
    prior: Floats

    def start(self) -> Floats | None:
        mu = 100 * (1 + abs(self.equations.payoffs(self.prior)).max())
        point = np.log(np.append(self.prior, mu))
        return self.corrected(point, np.eye(1, len(point), len(point) - 1)[0])

    def mix(self, point: Floats) -> Floats:
        return normalised(np.exp(point[:-1]), self.equations.side_of)

    def corrected(self, point: Floats, direction: Floats) -> Floats | None:
        """The point of the path that lies square to the direction, if Newton's method finds it."""
        limit = 0.5
        for _ in range(6):
            if point[:-1].max() > 1:
                return None
            errors, jacobian = self._linearised(point, direction)
            step = np.linalg.solve(jacobian, -errors)[: len(point)]
            if not (size := abs(step).max()) < limit:
                return None
            point, limit = point + step, size / 2
            if size < 1e-4:
                return point
        return None

    def tangent(self, point: Floats, direction: Floats) -> tuple[Floats, float]:
        """The path's direction, on the same side as the last one, and its orientation."""
        _, jacobian = self._linearised(point, direction)
        tangent = np.linalg.solve(jacobian, np.eye(1, len(jacobian), len(jacobian) - 1)[0])
        tangent = tangent[: len(point)]
        return tangent / np.linalg.norm(tangent), float(np.linalg.slogdet(jacobian)[0])

    def _linearised(self, point: Floats, direction: Floats) -> tuple[Floats, Floats]:
        """The sides' values enter linearly, so they are further unknowns of each step alone."""
        equations, mix = self.equations, np.exp(point[:-1])
        members, count = equations.members, len(mix)
        shortfalls = np.exp(point[-1]) * self.prior / mix
        totals = equations.payoffs(mix) + shortfalls
        errors = above_mean(totals, normalised(mix, equations.side_of), equations.side_of)
        jacobian = np.zeros((count + len(members) + 1,) * 2)
        jacobian[:count, :count] = equations.slopes(mix) * mix - np.diag(shortfalls)
        jacobian[:count, count] = shortfalls
        jacobian[:count, count + 1 :] = -members.T
        jacobian[count:-1, :count] = members * mix
        jacobian[-1, : count + 1] = direction
        return np.concatenate([errors, members @ mix - 1, [0]]), jacobian
