"""A game as expressions, and what all the searches share: goals, the tie rule and the budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from gamespec.kinds.continuous import ContinuousGame, Move
from gamespec.plugin import Request
from gamespec_stackelberg.calculus import Calculus, bits
from gamespec_stackelberg.graph import Flags, Floats, Ints
from gamespec_stackelberg.pieces import END, Pieces

SLACK = 1e-13
# With this few histories at hand, a search can afford to look everywhere.
FEW = 4
# What one call costs, in points, however few it is given.
_CALL = 1500
# A point counts for more where the formulas are longer than this.
_USUAL_EXPRESSIONS = 300


class Outcome(NamedTuple):
    """How the game ends after each history. `points` has a row for each variable."""

    points: Floats
    pieces: Ints
    gaps: Floats
    """0 where the play is feasible; else how far the nearest play misses, or inf if unknown."""


class Step(Protocol):
    """Makes some choices, and has the later steps make the rest."""

    depth: int
    """How many searches are nested from here on."""
    breadth: int
    """Roughly how many plays they try for each history."""

    def solve(self, points: Floats) -> Outcome: ...


@dataclass(frozen=True)
class Goal:
    """Maximise the objective, with every constraint at most 0. Ties go by `favours`, in order."""

    objective: int
    constraints: tuple[int, ...] = ()
    favours: tuple[Goal, ...] = ()
    spite: bool = False
    """As a favour: prefer that the constraints fail."""
    move: Move | None = None
    """The move whose own goal it is, if any."""


class OverBudget(Exception):
    """The search has done all the work that it may."""


class Problem:
    """It is also the step after the last move. Use it with NumPy's warnings off."""

    depth, breadth = 0, 1

    def __init__(self, game: ContinuousGame, request: Request) -> None:
        self.game, self.progress = game, request.progress
        self.graph = graph = Calculus()
        self.pieces = Pieces(graph)
        self.count = len(game.variables)
        self.budget, self.work = float(request.options["budget"]) * 1e6, 0.0
        self.unsettled: list[Sequence[Move]] = []
        """The stages in which, after some history, no equilibrium was found."""
        indices = {str(variable.name): variable.index for variable in game.variables}
        self.payoffs = [graph.load(payoff, indices) for payoff in game.payoffs]
        self.whole = [variable.whole for variable in game.variables]
        self.bounds: list[tuple[int, int]] = []
        self.constraints: dict[Move, dict[int, Any]] = {}
        """Each move's constraints, with the text that states them."""
        self.mirrors: dict[int, int] = {}
        """An equation is two constraints; this gives the second from the first."""
        for move in game.moves:
            self._load(move, indices)
        self.all_constraints = [c for each in self.constraints.values() for c in each]
        everything = bits(range(self.count))
        degrees = [graph.degree(payoff, everything) for payoff in self.payoffs]
        at_zero = graph.evaluate(self.payoffs, np.zeros(self.count))
        self.risky = [
            p for p, d in zip(self.payoffs, degrees + at_zero, strict=True) if not abs(d) < np.inf
        ]
        """The payoffs that are not polynomials, and so may be undefined somewhere."""
        limits = [*self.all_constraints, *sum(self.bounds, ())]
        linear = all(graph.degree(limit, everything) <= 1 for limit in limits)
        self._weight = max(1, len(graph.ops) / _USUAL_EXPRESSIONS)
        self.quadratic = linear and max(degrees) <= 2

    def solve(self, points: Floats) -> Outcome:
        self.spend(points.shape[1])
        gaps = np.zeros(points.shape[1])
        if self.risky:
            gaps[np.isnan(self.graph.evaluate(self.risky, points)).any(axis=0)] = np.inf
        return Outcome(points, np.full(len(gaps), END), gaps)

    @cached_property
    def extents(self) -> Floats:
        from gamespec_stackelberg.extent import extents

        return extents(self)

    def spend(self, points: float) -> None:
        before, self.work = self.work, self.work + (points + _CALL) * self._weight
        if self.work > self.budget:
            raise OverBudget
        if before // 1e6 < self.work // 1e6:
            self.progress(f"{self.work // 1e6:.0f} million points tried")

    def goal(self, move: Move, using: int) -> Goal:
        """The mover's goal while the variables in `using` are open."""
        return Goal(
            self.graph.ordinal(self.payoffs[move.player], using),
            tuple(self.constraints[move]),
            self.favours(using, move),
            move=move,
        )

    def favours(self, using: int, own: Move | None = None) -> tuple[Goal, ...]:
        """The tie rule: the players' goals in the order in which they first move."""
        graph, found = self.graph, []
        for player in dict.fromkeys(move.player for move in self.game.moves):
            theirs = [m for m in self.game.moves if m.player == player and m is not own]
            # Later moves keep to their own constraints anyway.
            earlier = [m for m in theirs if not using & bits(v.index for v in m.variables)]
            limits = tuple(c for m in earlier for c in self.constraints[m] if graph.uses[c] & using)
            payoff = graph.ordinal(self.payoffs[player], using)
            if own is not None and player == own.player:
                found += [Goal(0, limits)] if limits else []
            elif payoff or limits:
                spite = not self.game.optimistic
                found.append(Goal(graph.negate(payoff) if spite else payoff, limits, spite=spite))
        return tuple(found)

    def interval(self, variable: int, points: Floats) -> tuple[Floats, Floats]:
        low, high = self.graph.evaluate(self.bounds[variable], points)
        return (np.ceil(low - 1e-9), np.floor(high + 1e-9)) if self.whole[variable] else (low, high)

    def edges(self, variable: int) -> list[int]:
        """The variable's finite bounds, as constraints."""
        graph, (low, high) = self.graph, self.bounds[variable]
        own = graph.variable(variable)
        pairs = [(low, graph.subtract(low, own)), (high, graph.subtract(own, high))]
        return [edge for end, edge in pairs if abs(graph.constants.get(end, 0)) < np.inf]

    def gaps(self, constraints: Sequence[int], points: Floats, slack: float = SLACK) -> Floats:
        """By how much each point breaks the constraints, beyond rounding."""
        if not constraints:
            return np.zeros(points.shape[1:])
        values = self.graph.evaluate([*constraints, *map(self.graph.size, constraints)], points)
        excess, size = values[: len(constraints)], values[len(constraints) :]
        broken = ~(excess <= slack * finite(size))
        gaps: Floats = np.where(broken, np.where(excess > 0, excess, np.inf), 0).sum(axis=0)
        return gaps

    def judge(self, goal: Goal, outcome: Outcome) -> tuple[Floats, Floats, Floats]:
        """Each play's value (-inf if it is infeasible), the size of its terms, and its gap."""
        nodes = (goal.objective, self.graph.size(goal.objective))
        values, sizes = self.graph.evaluate(nodes, outcome.points)
        gaps = outcome.gaps + self.gaps(goal.constraints, outcome.points)
        gaps[np.isnan(values)] = np.inf
        return np.where(gaps > 0, -np.inf, values), finite(sizes), gaps

    def favourite(self, favours: Iterable[Goal], owners: Ints, points: Floats) -> Ints:
        """For each owner in order, the position of the point that the tie rule prefers."""
        left = np.argsort(owners, kind="stable")
        for goal in favours:
            if not (owners[left[1:]] == owners[left[:-1]]).any():
                break
            if goal.constraints:
                holds = self.gaps(goal.constraints, points[:, left], 1e-11) == 0
                left = left[near_best(owners[left], 1.0 * (holds != goal.spite), 0.0)]
            nodes = (goal.objective, self.graph.size(goal.objective))
            values, sizes = self.graph.evaluate(nodes, points[:, left])
            values[np.isnan(values)] = -np.inf
            left = left[near_best(owners[left], values, 1e-12 * finite(sizes))]
        return left[starts_of(owners[left])]

    def best(self, goal: Goal, owners: Ints, outcome: Outcome, noise: float) -> tuple[Ints, Floats]:
        """For each owner, the position of its best play (or least infeasible), and the gap."""
        values, sizes, gaps = self.judge(goal, outcome)
        order = np.argsort(owners, kind="stable")
        order = order[near_best(owners[order], -gaps[order], 0.0)]
        order = order[near_best(owners[order], values[order], noise * sizes[order])]
        chosen = order[self.favourite(goal.favours, owners[order], outcome.points[:, order])]
        return chosen, gaps[chosen]

    def best_plays(self, goal: Goal, owners: Ints, outcome: Outcome, noise: float) -> Outcome:
        """The plays that `best` picks, with gaps that count the goal's constraints too."""
        chosen, gaps = self.best(goal, owners, outcome, noise)
        return taken(outcome, chosen)._replace(gaps=gaps)

    def _load(self, move: Move, indices: dict[str, int]) -> None:
        graph = self.graph
        found = self.constraints[move] = {}
        for variable in move.variables:
            self.bounds.append(
                (graph.load(variable.low, indices), graph.load(variable.high, indices))
            )
            # A range that depends on earlier choices may turn out empty.
            if variable.low.variables or variable.high.variables:
                found |= dict.fromkeys(self.edges(variable.index), variable.name)
            if variable.fixed is not None:
                self.bounds[-1] = (graph.constant(variable.fixed),) * 2
        for constraint in move.constraints:
            left, right = (
                graph.load(constraint.left, indices),
                graph.load(constraint.right, indices),
            )
            found[graph.subtract(left, right)] = constraint.text
            if constraint.equality:
                self.mirrors[graph.subtract(left, right)] = graph.subtract(right, left)
                found[graph.subtract(right, left)] = constraint.text


def finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0.0)


def starts_of(owners: Ints) -> Ints:
    """Where each run of equal owners begins."""
    first = np.ones(len(owners), bool)
    first[1:] = owners[1:] != owners[:-1]
    return np.flatnonzero(first)


def near_best(owners: Ints, values: Floats, noise: Floats | float) -> Flags:
    """Which values may be their owner's greatest, given their noise. Owners come in order."""
    if not len(owners):
        return np.zeros(0, bool)
    sure = np.full(owners[-1] + 1, -np.inf)
    np.maximum.at(sure, owners, values - noise)
    return values + noise >= sure[owners]


def highest(owners: Ints, heights: Floats, among: Ints, most: int) -> Ints:
    """Of the positions given, each owner's highest few."""
    among = among[np.lexsort((-heights[among], owners[among]))]
    ranks = np.arange(len(among)) - np.searchsorted(owners[among], owners[among])
    return among[ranks < most]


def taken(outcome: Outcome, positions: Ints | Flags) -> Outcome:
    return Outcome(outcome.points[:, positions], outcome.pieces[positions], outcome.gaps[positions])


def joined(outcomes: Sequence[Outcome]) -> Outcome:
    return Outcome(*(np.concatenate(parts, axis=-1) for parts in zip(*outcomes, strict=True)))


def put(outcome: Outcome, positions: Ints | Flags, other: Outcome) -> None:
    for whole, part in zip(outcome, other, strict=True):
        whole[..., positions] = part


def in_parts(solve: Callable[[Floats], Outcome], points: Floats, most: int) -> Outcome:
    """The outcome, a few histories at a time, which keeps memory small."""
    parts = np.array_split(points, -(-points.shape[1] // most), axis=1)
    return joined([solve(part) for part in parts])
