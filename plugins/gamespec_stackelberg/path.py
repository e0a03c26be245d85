"""The play that the answer reports: round where it can be, and honest about limits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from gamespec.kinds.continuous import Move, Variable
from gamespec.plugin import SpecError, show
from gamespec_stackelberg.graph import Floats
from gamespec_stackelberg.problem import Goal, Outcome, Problem, finite

Replies = Callable[[Floats], Outcome]


class Stage:
    """One stage of the path. Points are single columns, and `replies` plays the later stages."""

    def __init__(self, problem: Problem, moves: Sequence[Move], replies: Replies) -> None:
        self.problem, self.moves, self.replies = problem, moves, replies
        self.rows = [variable.index for move in moves for variable in move.variables]
        self.warnings: list[str] = []

    def finish(self, point: Floats) -> Floats:
        """The point with round choices, if those are as good. SpecError if a payoff has no limit."""
        problem = self.problem
        for move in self.moves:
            for variable in move.variables:
                if variable.fixed is None:
                    self._look_outward(move, variable, point)
        neat = point.copy()
        for row in range(self.rows[0], problem.count):
            neat[row] = _rounded(
                point[row].item(), *(e.item() for e in problem.interval(row, neat))
            )
        if (neat[self.rows] == point[self.rows]).all():
            return point
        probes = np.repeat(point, 2, axis=1)
        probes[self.rows] += 1e-3 * self._units(point) * [-1, 1]
        outcome = self.replies(np.hstack([neat, self._confined(probes)]))
        for move in self.moves:
            values = self._values(move, outcome)
            here, size = self._here(move, point)
            swing = abs(finite(values[1:] - here)).max()
            if not values[0] >= here - 1e-11 * size - 1e-6 * swing:
                self._look_inward(move, point, neat)
                return point
        if self._breaks_earlier(outcome.points[:, :1]) > self._breaks_earlier(point):
            return point
        return outcome.points[:, :1]

    def note_edges(self, point: Floats) -> None:
        """Under pessimistic ties, a payoff that drops next to the choice drops at the limit too."""
        if self.problem.game.optimistic or self.warnings or self.rows[-1] + 1 == self.problem.count:
            return
        for move in self.moves:
            for variable in move.variables:
                if variable.fixed is None and not variable.whole:
                    probes = np.repeat(point, 4, axis=1)
                    unit = self._units(point)[self.rows.index(variable.index)]
                    probes[variable.index] += unit * [-1e-9, 1e-9, -1e-6, 1e-6]
                    outcome = self.replies(self._confined(probes))
                    here, size = self._here(move, point)
                    drops = here - self._values(move, outcome)
                    leaps = (drops[:2] > 0.5 * drops[2:]) & (drops[:2] > 1e-7 * size)
                    if (leaps & np.isfinite(drops[:2])).any():
                        value = show(point[variable.index].item())
                        self._warn(move, f"{variable.name} nears {value}")

    def _look_outward(self, move: Move, variable: Variable, point: Floats) -> None:
        """Follow a choice toward an infinite end of its interval."""
        row, at = variable.index, point[variable.index].item()
        for end in self.problem.interval(row, point):
            if np.isfinite(end) or at * end.item() <= 0:
                continue
            probes = np.repeat(point, 4, axis=1)
            # Other variables that have run off with this one keep their proportions.
            along = [r for r in self.rows if r == row or (abs(point[r]) > 1e9 and abs(at) > 1e9)]
            probes[along] *= [1e-6, 1e-3, 1, 1e3]
            values = self._values(move, self.replies(self._confined(probes)))
            rises = np.diff(values)
            way = f"{variable.name} {'rises' if at > 0 else 'falls'}"
            if values[2] == np.inf or (rises[2] > 0 and rises[2] >= 0.99 * rises[1] > 0):
                bound = "an upper" if at > 0 else "a lower"
                raise self._unbounded(move, variable, way, f"Give {variable.name} {bound} bound.")
            smooth = self.problem.graph.is_smooth([self.problem.payoffs[move.player]], -1)
            if rises[2] >= 0 and values[2] > values[0] and (smooth or abs(at) > 1e9):
                self._warn(move, f"{way} without end")

    def _look_inward(self, move: Move, point: Floats, limit: Floats) -> None:
        """The round point is worse than those next to it, so the best is only approached."""
        distance = abs(point - limit)[self.rows, 0] / self._units(point)[:, 0]
        own = [v for v in move.variables if distance[self.rows.index(v.index)]]
        if not own:
            return
        variable = max(own, key=lambda v: distance[self.rows.index(v.index)])
        row, probes = variable.index, np.repeat(point, 3, axis=1)
        unit = self._units(point)[self.rows.index(row)]
        probes[row] = limit[row] + np.sign(point[row] - limit[row]) * unit * [1e-4, 1e-7, 1e-10]
        first, second = np.diff(self._values(move, self.replies(self._confined(probes))))
        way = f"{variable.name} nears {show(limit[row].item())}"
        if np.isfinite(first) and second >= 0.99 * first > 0:
            raise self._unbounded(
                move, variable, way, f"Keep {variable.name} away from it by a bound."
            )
        jump = self._here(move, point)[0] - self._values(move, self.replies(limit.copy()))[0]
        undefined = np.isnan(self.problem.graph.evaluate(self.problem.payoffs, limit)).any()
        if undefined or 1e-3 * abs(first) < jump < np.inf:
            self._warn(move, way)

    def _unbounded(self, move: Move, variable: Variable, way: str, advice: str) -> SpecError:
        who = self.problem.game.players[move.player]
        return variable.name.error(
            f"{who}'s payoff grows without limit as {way}, so no choice is best. {advice}"
        )

    def _warn(self, move: Move, way: str) -> None:
        self.warnings.append(
            f"{self.problem.game.players[move.player]}'s best payoff is approached as {way}, but "
            "never reached. The answer is a choice that comes close to it."
        )

    def _values(self, move: Move, outcome: Outcome) -> Floats:
        goal = Goal(self.problem.payoffs[move.player], tuple(self.problem.constraints[move]))
        return self.problem.judge(goal, outcome)[0]

    def _here(self, move: Move, point: Floats) -> tuple[float, float]:
        graph, payoff = self.problem.graph, self.problem.payoffs[move.player]
        value, size = graph.evaluate((payoff, graph.size(payoff)), point)
        return value.item(), finite(size).item()

    def _breaks_earlier(self, point: Floats) -> bool:
        constraints = [c for each in self.problem.constraints.values() for c in each]
        return bool(self.problem.gaps(constraints, point, 1e-10).item())

    def _units(self, point: Floats) -> Floats:
        widths = np.array(
            [np.subtract(*self.problem.interval(row, point)[::-1]) for row in self.rows]
        )
        return np.minimum(widths, np.maximum(abs(point[self.rows]), np.minimum(widths, 1)))

    def _confined(self, points: Floats) -> Floats:
        for row in self.rows:
            value = points[row].round() if self.problem.whole[row] else points[row]
            points[row] = np.clip(value, *self.problem.interval(row, points))
        return points


def _rounded(value: float, low: float, high: float) -> float:
    """A bound, 0, a short decimal or a simple fraction, if one is within the search's error."""
    if value in (low, high) or not np.isfinite(value):
        return value
    room = 1e-11 * max(abs(value), 0.1 * min(high - low, 1) if high - low < np.inf else 1e-6)
    simple = float(Fraction(value).limit_denominator(10_000))
    for option in (low, high, 0.0, float(f"{value:.8g}"), simple):
        if abs(option - value) <= room and low <= option <= high:
            return option
    return value
