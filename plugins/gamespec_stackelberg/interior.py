"""A last move of several real variables with smooth formulas: climbs from many starts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gamespec_stackelberg.barrier import Barrier
from gamespec_stackelberg.calculus import bits
from gamespec_stackelberg.graph import Flags, Floats, Ints
from gamespec_stackelberg.pieces import END, UNKNOWN, groups
from gamespec_stackelberg.problem import Goal, Outcome, Problem, in_parts
from gamespec_stackelberg.region import Region, shares

_NOISE = 1e-13
_MOST_HISTORIES = 1000


class Interior:
    depth = 2

    def __init__(self, problem: Problem, goal: Goal, variables: Sequence[int]) -> None:
        self.problem, self.goal = problem, goal
        self.region = Region(problem, variables, goal.constraints)
        self.barrier = Barrier(self.region, goal.objective, problem.count)
        self.concave = is_concave(problem, goal, variables)
        self._shares = shares(len(variables), 32 if self.concave else 160)

    def solve(self, points: Floats) -> Outcome:
        count = points.shape[1]
        if count > _MOST_HISTORIES:
            return in_parts(self, points, _MOST_HISTORIES)
        samples = self.region.spread(points, self._shares)
        scales = self.barrier.scales(samples, count)
        values, _, gaps = self.problem.judge(self.goal, self.problem.solve(samples))
        ranking = np.lexsort((-values.reshape(count, -1), gaps.reshape(count, -1)))
        starts = self._starts(points, ranking)
        owners = np.repeat(np.arange(count), starts.shape[1] // count)
        climbed = self.barrier.climb(starts, scales[:, owners])
        best_samples = samples[:, ranking[:, 0] + np.arange(count) * ranking.shape[1]]
        peaks = self._settled(self.region, climbed.points, climbed.active)
        found = np.hstack([best_samples, peaks])
        best, gaps = self._best(np.concatenate([np.arange(count), owners]), found)
        found = found[:, best]
        flat = np.zeros(count, bool)
        flat[owners[climbed.flat]] = True
        if self.goal.favours and (ties := np.flatnonzero(flat & (gaps == 0))).size:
            found[:, ties] = self._break_ties(found[:, ties])
        return Outcome(found, self._pieces(found, gaps), gaps)

    def _starts(self, points: Floats, ranking: Ints) -> Floats:
        """The centre if there is one peak; else the best samples, and others far and wide."""
        count, size = ranking.shape
        if self.concave:
            return self.region.spread(points, np.full((len(self._shares), 1), 0.45))
        best, others = (12, 24) if count <= 32 else (4, 5)
        wide = np.tile(np.arange(size - others, size), (count, 1))
        picks = np.hstack([ranking[:, :best], wide]).ravel() + np.repeat(
            np.arange(count) * size, best + others
        )
        # Off the bounds, and off any line of symmetry, on which a climb would stay.
        inward = (
            0.02 + 0.96 * self._shares + 0.01 * np.sin(np.arange(len(self._shares)) + 1)[:, None]
        )
        return self.region.spread(points, inward)[:, picks]

    def _settled(self, region: Region, points: Floats, active: Flags) -> Floats:
        """Exactly on the active constraints, unless that makes things worse."""
        exact = region.project(points, active, rounds=4)
        points = region.confine(points)
        before, _, gaps_before = self.problem.judge(self.goal, self.problem.solve(points))
        after, sizes, gaps = self.problem.judge(self.goal, self.problem.solve(exact))
        moved = (abs(exact - points)[region.variables] / region.units(points)).max(axis=0)
        worse = (gaps > gaps_before) | ((after < before - 1e-10 * sizes) & (moved > 1e-9))
        return np.where(worse, points, exact)

    def _best(self, owners: Ints, points: Floats) -> tuple[Ints, Floats]:
        return self.problem.best(self.goal, owners, self.problem.solve(points), _NOISE)

    def _break_ties(self, points: Floats) -> Floats:
        """Climb again for the favoured player, among the points that are as good for the mover."""
        count = points.shape[1]
        floors = self.problem.graph.evaluate([self.goal.objective], points)
        extended = np.vstack([points, floors])
        found = [points]
        for barrier in self._for_favourite:
            scales = barrier.scales(self.region.spread(extended, self._shares), count)
            middle = self.region.spread(extended, np.full((len(self._shares), 1), 0.45))
            climbed = barrier.climb(0.9 * extended + 0.1 * middle, scales)
            found.append(barrier.region.project(climbed.points, climbed.active, rounds=4)[:-1])
        tried = np.hstack(found)
        return tried[:, self._best(np.tile(np.arange(count), len(found)), tried)[0]]

    @cached_property
    def _for_favourite(self) -> list[Barrier]:
        problem, graph, first = self.problem, self.problem.graph, self.goal.favours[0]
        as_good = graph.subtract(graph.variable(problem.count), self.goal.objective)
        limits = [*self.goal.constraints, as_good]
        aims = [(first.objective, limits if first.spite else [*limits, *first.constraints])]
        aims += [(constraint, limits) for constraint in first.constraints if first.spite]
        return [
            Barrier(Region(problem, self.region.variables, kept), objective, problem.count + 1)
            for objective, kept in aims
        ]

    def _pieces(self, points: Floats, gaps: Floats) -> Ints:
        graph, pieces, region = self.problem.graph, self.problem.pieces, self.region
        found = np.full(len(gaps), UNKNOWN)
        if not self.sloped:
            return found
        values = graph.evaluate(region.constraints, points)
        sizes = graph.evaluate([graph.size(c) for c in region.constraints], points)
        sets, labels = np.unique(values >= -1e-11 * sizes, axis=1, return_inverse=True)
        for label, where in groups(np.where(gaps == 0, labels.ravel(), -1)):
            if label >= 0:
                active = [c for c, on in zip(region.constraints, sets[:, label], strict=True) if on]
                key, example = tuple(active), points[:, where][:, 0]
                if key not in self._known:
                    equations = pieces.along(self.goal.objective, active, region.variables, example)
                    self._known[key] = pieces.piece(region.variables, equations, END, example)
                found[where] = self._known[key]
        return found

    sloped = True
    """Whether an earlier step makes use of the pieces."""

    @cached_property
    def _known(self) -> dict[tuple[int, ...], int]:
        return {}


def is_concave(problem: Problem, goal: Goal, variables: Sequence[int]) -> bool:
    """Whether the formulas show that every local peak is a global one."""
    graph, own = problem.graph, bits(variables)

    def curves_up(node: int) -> bool:
        if graph.degree(node, own) > 2:
            return False
        cells = [graph.slope(graph.slope(node, v), w) for v in variables for w in variables]
        if not all(cell in graph.constants for cell in cells):
            return False
        matrix = np.reshape([graph.constants[cell] for cell in cells], (len(variables), -1))
        scale = np.sqrt(np.where(matrix.diagonal(), abs(matrix.diagonal()), 1))
        return bool(np.linalg.eigvalsh(matrix / scale / scale[:, None]).min() >= -1e-13)

    return all(map(curves_up, [graph.negate(goal.objective), *goal.constraints]))
