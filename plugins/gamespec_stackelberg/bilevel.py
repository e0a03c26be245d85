"""A leader and a follower with smooth formulas, through the follower's optimality conditions.

With the follower's active constraints fixed, the leader's problem is an ordinary smooth one. Its
solutions are only suggestions: each is held against the follower's true, global reply.
"""

from __future__ import annotations

import heapq
from itertools import count

import numpy as np

from gamespec_stackelberg.calculus import bits
from gamespec_stackelberg.cloud import Cloud
from gamespec_stackelberg.graph import ZERO, Flags, Floats
from gamespec_stackelberg.newton import distinct_columns
from gamespec_stackelberg.problem import Outcome, Problem, Step, finite, joined, taken
from gamespec_stackelberg.region import Region, shares

_SAMPLES = 400
_LINEAR_NODES, _NODES = 2500, 150
_CUTS = 6


def applies(problem: Problem) -> bool:
    """With one variable each, the search along a line is both surer and quicker."""
    game, graph = problem.game, problem.graph
    if [len(stage) for stage in game.stages] != [1, 1] or problem.count < 3 or any(problem.whole):
        return False
    formulas = [*problem.payoffs, *sum(problem.bounds, ())]
    formulas += [c for each in problem.constraints.values() for c in each]
    return graph.is_smooth(formulas, bits(range(problem.count)))


class Bilevel:
    """A point of its programs holds the choices, then a multiplier for each follower's limit."""

    def __init__(self, problem: Problem, leader: Step, follower: Step) -> None:
        from gamespec_stackelberg.program import Program

        self.problem, self.leader, self.follower = problem, leader, follower
        first, second = problem.game.moves
        self.own, self.theirs = ([v.index for v in move.variables] for move in (first, second))
        self.goal = problem.goal(first, bits(range(problem.count)))
        self.reply_goal = problem.goal(second, bits(self.theirs))
        self.cloud = Cloud(problem, self.goal, self.own, follower, bits(self.theirs))
        self._everything = Region(
            problem, range(problem.count), self.goal.constraints + self.reply_goal.constraints
        )
        self._spread = self._everything.spread(
            np.zeros((problem.count, 1)), 0.9999 * shares(problem.count, 200)
        )
        limits = Region(problem, self.theirs, self.reply_goal.constraints).constraints
        self._limits = [c for c in limits if problem.graph.uses[c] & bits(self.theirs)]
        self._terms = self._conditions([c for c in limits if c not in self._limits])
        ends = np.array(
            [[problem.graph.constants.get(end, np.nan) for end in pair] for pair in problem.bounds]
        )
        prices = len(self._limits)
        self._low = np.concatenate([np.fmax(ends[:, 0], -np.inf), np.zeros(prices)])
        self._high = np.concatenate([np.fmin(ends[:, 1], np.inf), np.full(prices, np.inf)])
        self._objective = self._scaled(self.goal.objective)
        self._program = lambda extra=(): Program(
            problem,
            self._objective,
            [*self._terms, *extra],
            np.concatenate([self._units, np.ones(prices)]),
        )
        self.program = self._program()
        unconditioned = self._terms.copy()
        unconditioned[prices : prices + len(self.theirs)] = [ZERO] * len(self.theirs)
        self._cornered = Program(problem, self._objective, unconditioned, self.program.units)

    def solve(self, start: Floats) -> Outcome:
        samples = self._sample(start)
        found = [] if isinstance(self.leader, Cloud) else [self.leader.solve(start)]
        pool = joined([*found, samples])
        suggested = self._from_seeds(pool)
        found += [suggested, self._branch_and_bound(self._best(joined([suggested, pool])))]
        best = self._best(joined([*found, samples]), 1e-11)
        if isinstance(self.leader, Cloud) and not self._is_exact:
            rounds = 8 if self.problem.game.optimistic else 30
            refined = self.cloud.refine(joined([best, *found, samples]), 1, 3, rounds)
            best = self._best(joined([best, self._from_seeds(refined), refined]), 1e-11)
        return best

    def confirm(self, points: Floats) -> Outcome:
        """The follower's reply to each point, which is the one suggested if the tie rule allows."""
        pool = joined([self.follower.solve(points), self.problem.solve(points.copy())])
        owners = np.tile(np.arange(points.shape[1]), 2)
        best, gaps = self.problem.best(self.reply_goal, owners, pool, 1e-13)
        return taken(pool, best)._replace(gaps=gaps)

    @property
    def _is_exact(self) -> bool:
        return self.program.linear and self.problem.game.optimistic and self._exhausted

    def _sample(self, start: Floats) -> Outcome:
        """Across the bounds, at every scale, and again where the follower proves to have replies."""
        own, spread = self.own, self.cloud.region.spread(start, shares(len(self.own), _SAMPLES))
        corner = self.cloud.region.confine(start.copy())
        shrunk = corner + (spread[:, -60:] - corner) * np.logspace(-0.5, -6, 60)
        first = self.cloud.play(np.hstack([spread, shrunk, self._everything.project(self._spread)]))
        answered = first.points[own][:, first.gaps == 0]
        if not answered.size or (first.gaps == 0).mean() > 0.8:
            return first
        low, high = (end(answered, axis=1, keepdims=True) for end in (np.min, np.max))
        units = self._units[own, None]
        margin = 0.2 * units * ((high - low) / units).max()
        again = start.repeat(_SAMPLES // 2, axis=1)
        again[own] = low - margin + (high - low + 2 * margin) * shares(len(own), _SAMPLES // 2, 1)
        return joined([first, self.cloud.play(again)])

    def _conditions(self, others: list[int]) -> list[int]:
        """The follower's limits, then its zero slopes, then every other constraint."""
        problem, graph = self.problem, self.problem.graph
        self._units = self._everything.units(self._spread).max(axis=1)
        limits = [self._scaled(limit) for limit in self._limits]
        lagrangian = self._scaled(self.reply_goal.objective)
        for i, limit in enumerate(limits):
            lagrangian = graph.subtract(
                lagrangian, graph.multiply(graph.variable(problem.count + i), limit)
            )
        slopes = [
            graph.multiply(graph.slope(lagrangian, v), graph.constant(self._units[v]))
            for v in self.theirs
        ]
        rest = [c for c in (*others, *self.goal.constraints) if c not in problem.mirrors.values()]
        self._equations = [c in problem.mirrors for c in rest]
        return limits + slopes + [self._scaled(c) for c in rest]

    def _scaled(self, node: int) -> int:
        graph = self.problem.graph
        values = graph.evaluate([node], self._spread)[0]
        values = values[np.isfinite(values)]
        spread = np.subtract(*np.percentile(values, [90, 10])) if values.size else 0
        return graph.multiply(node, graph.constant(1 / (spread or abs(values).max(initial=0) or 1)))

    def _best(self, outcome: Outcome, noise: float = 1e-13) -> Outcome:
        owners = np.zeros(len(outcome.gaps), np.intp)
        best, gaps = self.problem.best(self.goal, owners, outcome, noise)
        return taken(outcome, best)._replace(gaps=gaps)

    def _piece(self, active: Flags, idle: Flags, extra: int = 0) -> tuple[Flags, Floats, Floats]:
        """The tight rows and the bounds where these limits bind, and those have no multiplier."""
        tight = np.zeros(len(self._terms) + extra, bool)
        tight[: len(active)] = active
        tight[len(active) : len(self._terms)] = [True] * len(self.theirs) + self._equations
        high = self._high.copy()
        high[self.problem.count :][idle] = 0
        return tight, self._low, high

    def _with_prices(self, choices: Floats, active: Flags) -> Floats:
        from scipy.optimize import nnls

        point = np.concatenate([choices, np.zeros(len(active))])
        if active.any():
            rows = 1 + len(active) + np.arange(len(self.theirs))
            columns = self.problem.count + np.flatnonzero(active)
            matrix = self.program.slopes(point)[np.ix_(rows, columns)]
            point[columns] = nnls(matrix, -finite(self.program.values(point)[rows]), maxiter=1000)[
                0
            ]
        return point

    def _seeds(self, samples: Outcome) -> list[int]:
        """The best sample of each active set; then others far from those, feasible or not."""
        samples_open = np.flatnonzero(samples.gaps == 0)
        if not samples_open.size:
            return []
        points = samples.points[:, samples_open]
        values, _, gaps = self.problem.judge(self.goal, taken(samples, samples_open))
        hopes = self.problem.graph.evaluate([self.goal.objective], points)[0]
        labels = distinct_columns(1 * self._active(points))[1]
        spans = (
            np.minimum(np.ptp(points, axis=1), self._units)[:, None] + 1e-6 * self._units[:, None]
        )
        seeds: list[int] = []
        by_merit, by_hope = np.lexsort((-values, gaps)), np.argsort(-hopes)
        for order, most_alike, most in ((by_merit, 1, 24), (by_merit, 3, 34), (by_hope, 5, 44)):
            for i in order:
                alike = [j for j in seeds if labels[i] == labels[j]]
                if len(seeds) < most and len(alike) < most_alike:
                    distances = abs((points[:, alike] - points[:, [i]]) / spans).max(axis=0)
                    seeds += [i] * bool((distances > 0.2).all())
        return [int(seed) for seed in samples_open[seeds]]

    def _active(self, points: Floats) -> Flags:
        return self.problem.graph.evaluate(self._terms[: len(self._limits)], points) > -1e-8

    def _from_seeds(self, samples: Outcome) -> Outcome:
        graph, points, seeds = self.problem.graph, samples.points, self._seeds(samples)
        active = self._active(points)
        walked = [self._walk(points[:, i], active[:, i]) for i in seeds]
        found = [(point, binding, i) for (point, binding), i in zip(walked, seeds, strict=True)]
        if not found:
            return self._best(samples)
        suggested = np.array([point[: self.problem.count] for point, _, _ in found]).T
        confirmed = self.confirm(suggested)
        outcomes = [confirmed]
        hopes = graph.evaluate([self.goal.objective], suggested)[0]
        for k in np.argsort(-hopes)[:3]:
            best, size, _ = self.problem.judge(self.goal, self._best(joined(outcomes)))
            if hopes[k] > best[0] + 1e-9 * size[0]:
                outcomes += self._retreat(points[:, found[k][2]], *found[k][:2])
        return joined(outcomes)

    def _walk(self, choices: Floats, active: Flags) -> tuple[Floats, Flags]:
        """The best point of a piece, and on into the next piece for as long as that gains."""
        point, height, kept = self._with_prices(choices, active), -np.inf, active
        for _ in range(4):
            found = self.program.solve(point, *self._piece(active, ~active))
            if found is None and height == -np.inf and active.sum() >= len(self.theirs):
                # Where the follower's region shrinks to a point, no multipliers exist.
                piece = self._piece(active, np.ones_like(active))
                if (found := self._cornered.solve(point, *piece)) is not None:
                    return self._cornered.polished(found, *piece), active
            if found is None or (values := self.program.values(found))[0] <= height + 1e-10:
                break
            point, height, kept = found, values[0], active
            border = (values[1 : len(active) + 1] > -1e-8) & (found[self.problem.count :] < 1e-8)
            if not border.any():
                break
            active = active ^ border
        return self.program.polished(point, *self._piece(kept, ~kept)), kept

    def _retreat(self, seed: Floats, point: Floats, active: Flags) -> list[Outcome]:
        """The follower has a better reply to the point: ask that it gain nothing by such replies."""
        problem, graph, objective = self.problem, self.problem.graph, self.reply_goal.objective
        choices, cuts = point[: problem.count], []
        back = choices[:, None] + np.outer(seed - choices, np.logspace(-11, -0.3, 24))
        outcomes = [self.cloud.play(back), self.confirm(choices[:, None])]
        for _ in range(_CUTS if problem.game.optimistic else 0):
            rival = outcomes[-1].points[:, 0]
            if outcomes[-1].gaps[0] or (abs(rival - choices) < 1e-7 * self._units).all():
                break
            theirs = graph.substitute(objective, {v: rival[v] for v in self.theirs})
            cuts.append(self._scaled(graph.subtract(theirs, objective)))
            program, piece = self._program(cuts), self._piece(active, ~active, len(cuts))
            if (found := program.solve(self._with_prices(seed, active), *piece)) is None:
                break
            choices = program.polished(found, *piece)[: problem.count]
            outcomes.append(self.confirm(choices[:, None]))
        return outcomes

    def _branch_and_bound(self, best: Outcome) -> Outcome:
        """Each limit either binds or has no multiplier. This is exact if all is linear."""
        problem, program, size = self.problem, self.program, len(self._limits)
        nothing, tickets = np.zeros(size, bool), count()
        waiting = [
            (
                -np.inf,
                next(tickets),
                nothing,
                nothing,
                self._with_prices(best.points[:, 0], nothing),
            )
        ]
        for _ in range(_LINEAR_NODES if program.linear else _NODES):
            floor = problem.graph.evaluate([self._objective], best.points).item()
            floor = floor + 1e-9 if best.gaps[0] == 0 else -np.inf
            if not waiting or -waiting[0][0] <= floor:
                waiting = []
                break
            _, _, active, idle, start = heapq.heappop(waiting)
            point = program.solve(start, *self._piece(active, idle))
            if point is None or (values := program.values(point))[0] <= floor:
                continue
            clash = np.minimum(-values[1 : size + 1], point[problem.count :]) * ~active
            if clash.max(initial=0) < 1e-8:
                exact = program.polished(point, *self._piece(active, idle))
                best = self._best(joined([best, self.confirm(exact[: problem.count, None])]))
                continue
            one = np.arange(size) == clash.argmax()
            for child in ((active | one, idle), (active, idle | one)):
                heapq.heappush(waiting, (-values[0], -next(tickets), *child, point))
        self._exhausted = not waiting
        return best
