"""Lemke and Howson's complementary pivoting, for any game of two players."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count, cycle, islice

from gamespec_nash.polytope import Polytope
from gamespec_nash.tableau import FloatTableau, Stuck, Tableau
from gamespec_nash.work import Work

Supports = tuple[list[int], list[int]]

_GUESSES = 5
_PATHS_A_ROUND = 16
# Rounding can send a path round in circles, so floats get only this many rounds.
_FLOAT_ROUNDS = 12


def equilibrium_supports(first: Polytope, second: Polytope, work: Work) -> Iterator[Supports]:
    """Rows and columns that hold an equilibrium: a few guesses in floats, then exact answers."""

    def in_floats(label: int, pivots: int) -> Supports | None:
        guides = FloatTableau(first.floats, work), FloatTableau(second.floats, work)
        try:
            return _follow(*guides, label, pivots)
        except Stuck:
            return [], []

    def exactly(label: int, pivots: int) -> Supports | None:
        return _follow(Tableau(first.matrix, work), Tableau(second.matrix, work), label, pivots)

    labels = sum(first.matrix.shape)
    yield from islice(_ends(in_floats, labels, range(_FLOAT_ROUNDS)), _GUESSES)
    yield from _ends(exactly, labels, count())


def _ends(
    follow: Callable[[int, int], Supports | None], labels: int, rounds: Iterator[int] | range
) -> Iterator[Supports]:
    """Paths differ enormously in length, so it tries many briefly before it tries any for long."""
    starts = cycle(range(labels))
    for doublings in rounds:
        for label in islice(starts, min(labels, _PATHS_A_ROUND)):
            if (supports := follow(label, (10 + labels // 4) << doublings)) is not None:
                yield supports


def _follow(first: Tableau, second: Tableau, dropped: int, pivots: int) -> Supports | None:
    """The end of the path that leaves the origin by dropping a label, if it is near enough.

    Labels are numbered as the first tableau's variables, and the second has the two halves swapped.
    """
    rows, columns = len(first.zeros), len(second.zeros)
    label, in_first = dropped, dropped < rows
    for _ in range(pivots):
        if in_first:
            label = first.bring_in(label)
        else:
            label = (second.bring_in((label + columns) % (rows + columns)) + rows) % (
                rows + columns
            )
        if label == dropped:
            return first.supports()
        in_first = not in_first
    return None
