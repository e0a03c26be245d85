"""A primal-dual interior-point method that climbs from many starts at once.

SciPy's optimisers take one problem a call, and a reply is wanted after thousands of histories.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gamespec_stackelberg.graph import ZERO, Flags, Floats
from gamespec_stackelberg.problem import finite
from gamespec_stackelberg.region import Region

_ITERATIONS = 70
_LONGEST_STEP = 0.25


class Climbed(NamedTuple):
    points: Floats
    active: Flags
    flat: Flags
    """The objective does not curve along the active constraints, so other points may tie."""


class _State(NamedTuple):
    """Every array ends in one column for each climb that is still going."""

    number: Floats
    points: Floats
    previous: Floats
    units: Floats
    scales: Floats
    slacks: Floats
    prices: Floats
    barrier: Floats


class Barrier:
    """Maximises over a region. Points have `rows` rows, and its multipliers follow those."""

    def __init__(self, region: Region, objective: int, rows: int) -> None:
        self.region, self.objective = region, objective
        graph, variables = region.problem.graph, region.variables
        self._terms = [graph.negate(objective), *region.constraints]
        lagrangian = ZERO
        for i, term in enumerate(self._terms):
            lagrangian = graph.add(lagrangian, graph.multiply(graph.variable(rows + i), term))
        self._nodes = [
            *self._terms,
            *(graph.slope(term, v) for term in self._terms for v in variables),
            *(graph.slope(graph.slope(lagrangian, min(v, w)), max(v, w))
              for v in variables for w in variables),
            graph.size(objective),
        ]  # fmt: skip

    def scales(self, samples: Floats, histories: int) -> Floats:
        """One over the range of the objective and each constraint, among each history's samples."""
        values = self.region.problem.graph.evaluate(self._terms, samples)
        values = np.where(np.isfinite(values), values, np.nan).reshape(len(values), histories, -1)
        ranges = np.fmax.reduce(values, axis=2) - np.fmin.reduce(values, axis=2)
        sizes = np.fmax.reduce(abs(values), axis=2)
        return 1 / np.where(ranges > 1e-14 * sizes, ranges, np.where(sizes > 0, sizes, 1))

    def climb(self, points: Floats, scales: Floats) -> Climbed:
        region, count = self.region, points.shape[1]
        limits = finite(region.problem.graph.evaluate(region.constraints, points)) * scales[1:]
        slacks = np.where(limits < -1e-4, -limits, np.maximum(limits, 0.03))
        barrier = np.full(count, 3e-3)
        state = _State(
            np.arange(count) + 0.0, points.copy(), points[region.variables], region.units(points),
            scales, slacks, barrier / slacks, barrier,
        )  # fmt: skip
        found = Climbed(points.copy(), np.zeros(slacks.shape, bool), np.zeros(count, bool))
        for iteration in range(_ITERATIONS):
            region.problem.spend(len(state.number) * 2)
            state, done, curvature = self._step(state)
            done |= iteration == _ITERATIONS - 1
            if done.any():
                ended = state.number[done].astype(np.intp)
                slacks, prices = state.slacks[:, done], state.prices[:, done]
                found.points[:, ended] = state.points[:, done]
                found.active[:, ended] = (slacks < 1e-6) & (prices > 0.01 * slacks)
                found.flat[ended] = curvature[done] < 1e-6
                if done.all():
                    break
                state = _State(*(array[..., ~done] for array in state))
        return found

    def _step(self, state: _State) -> tuple[_State, Flags, Floats]:
        _, points, previous, units, scales, slacks, prices, barrier = state
        variables, terms = self.region.variables, len(self._terms)
        n = len(variables)
        weights = np.concatenate([scales[:1], scales[1:] * prices])
        values = self.region.problem.graph.evaluate(self._nodes, np.concatenate([points, weights]))
        lost = ~np.isfinite(values[:-1]).all(axis=0)
        values[:, lost] = 0
        misses = values[1:terms] * scales[1:] + slacks
        slopes = values[terms : terms * (n + 1)].reshape(terms, n, -1) * units * scales[:, None]
        normals, stiffness = slopes[1:], prices / slacks
        matrix = values[terms * (n + 1) : -1].reshape(n, n, -1) * units * units[:, None]
        matrix += np.einsum("ijb,ikb->jkb", normals * stiffness[:, None], normals)
        push = barrier / slacks + stiffness * misses
        move, curvature = _solve_convexified(matrix, -slopes[0] - (normals * push[:, None]).sum(0))
        slack_move = -misses - (normals * move).sum(axis=1)
        price_move = barrier / slacks - prices - stiffness * slack_move
        here = points[variables]
        # Beyond the guessed width of an infinite interval, steps may grow with the distance.
        longest = np.maximum(_LONGEST_STEP, 3 * (abs(here) / units - 1) * self._endless(points))
        length = np.minimum(_room(slacks, slack_move), (longest / abs(move)).min(axis=0))
        length[lost] = 0
        price_length = np.where(lost, 0, _room(prices, price_move))
        points[variables] = np.where(lost, (here + previous) / 2, here + length * move * units)
        slacks, prices = slacks + length * slack_move, prices + price_length * price_move
        gap = (slacks * prices).sum(axis=0) / max(len(slacks), 1)
        stride = abs(move).max(axis=0)
        shrink = np.clip((1 - np.minimum(length, price_length)) ** 2, 0.03, 0.8)
        barrier = np.maximum(shrink * gap, np.minimum(gap, 0.01 * stride**2))
        enough = 1e-15 * np.clip(finite(values[-1]) * scales[0], 1e-9, 1)
        done = (gap < enough) & ((stride < 1e-9) | (gap < 1e-4 * enough))
        done |= (length < 1e-9) & (stride < 1e3) | (prices.max(axis=0, initial=0) > 1e13)
        done = done & ~lost | ~(abs(points[variables]) < 1e13 * units).all(axis=0)
        previous = np.where(lost, previous, here)
        changed = {"slacks": slacks, "prices": prices, "barrier": barrier, "previous": previous}
        return state._replace(**changed), done, curvature

    def _endless(self, points: Floats) -> Floats:
        problem = self.region.problem
        return np.array([[len(problem.edges(v)) < 2] for v in self.region.variables], float)


def _room(values: Floats, moves: Floats) -> Floats:
    """The longest step, up to 1, that keeps the values positive."""
    return 0.995 / np.maximum((-moves / values).max(axis=0, initial=0), 0.995)


def _solve_convexified(matrix: Floats, right: Floats) -> tuple[Floats, Floats]:
    """Cholesky's method with every pivot made positive. Also gives the least pivot."""
    size = len(right)
    floors = 1e-15 * abs(matrix[range(size), range(size)]) + 1e-30
    pivots = np.empty_like(right)
    for j in range(size):
        column = matrix[j + 1 :, j]
        least = np.where(
            matrix[j, j] > 0, floors[j], floors[j] + abs(column).max(axis=0, initial=0)
        )
        pivots[j] = np.maximum(abs(matrix[j, j]), least)
        factors = column / pivots[j]
        matrix[j + 1 :, j + 1 :] -= factors[:, None] * column
        right[j + 1 :] -= factors * right[j]
        matrix[j + 1 :, j] = factors
    right /= pivots
    for j in range(size - 2, -1, -1):
        right[j] -= (matrix[j + 1 :, j] * right[j + 1 :]).sum(axis=0)
    return finite(right), pivots.min(axis=0)
