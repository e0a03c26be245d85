"""Games given by a payoff table, for any number of players."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations

import numpy as np

from gamespec.kinds.normal_form import NormalFormGame, Profile
from gamespec.plugin import Candidate, Request, SpecError
from gamespec_fictitious_play.arena import (
    TIED,
    Arena,
    Floats,
    Indices,
    Subgame,
    Tally,
    typical_size,
)
from gamespec_fictitious_play.play import play


def solve(game: NormalFormGame, request: Request) -> Candidate:
    if "plans" in request.options:
        raise SpecError("The option 'plans' is for timing games. Leave it out.")
    units = [float(min(scale, Fraction(sys.float_info.max))) for scale in game.scales]
    arena = TableArena(game.scaled, units)
    return play(arena, request, lambda mix: Profile([mix[side] for side in arena.sides]))


class TableArena(Arena):
    def __init__(self, tables: Sequence[Floats], units: Sequence[float] | Floats) -> None:
        super().__init__(tables[0].shape, list(map(typical_size, tables)), units)
        self.tables = tables

    def payoffs(self, mix: Floats) -> Floats:
        return np.concatenate([self._mean(mix, player) for player in range(len(self.sides))])

    def slopes(self, mix: Floats) -> Floats:
        slopes = np.zeros((len(mix), len(mix)))
        for player, other in permutations(range(len(self.sides)), 2):
            block = self._mean(mix, player, other)
            rows, columns = self.sides[player], self.sides[other]
            shape = slopes[rows, columns].shape
            slopes[rows, columns] = (
                block.reshape(shape) if player < other else block.reshape(shape[::-1]).T
            )
        return slopes

    def subgame(self, plans: Indices) -> Subgame:
        kept = [plans[self.side_of[plans] == i] - side.start for i, side in enumerate(self.sides)]
        return TableArena([table[np.ix_(*kept)] for table in self.tables], self.units)

    def tally(self) -> Tally:
        return _RunningTotals(self) if len(self.sides) == 2 else Tally(self)

    def _mean(self, mix: Floats, player: int, other: int | None = None) -> Floats:
        """The player's table, flat, averaged over the mixes of all but these players."""
        table, kept = self.tables[player], 1
        for i, side in enumerate(self.sides):
            size = side.stop - side.start
            if i in (player, other):
                kept *= size
            elif table.size == kept * size:
                table = table.reshape(kept, size) @ mix[side]
            else:
                table = mix[side] @ table.reshape(kept, size, -1)
        return table.ravel()


class _RunningTotals(Tally):
    """With two players, payoffs are linear in the other's mix: a reply adds one row to them."""

    def __init__(self, arena: TableArena) -> None:
        super().__init__(arena)
        self._by_column = np.ascontiguousarray(arena.tables[0].T)
        self._by_row = arena.tables[1]
        self._first_counts, self._second_counts = (self.counts[side] for side in arena.sides)
        self._restart()

    def best_replies(self) -> Sequence[int | np.intp]:
        return self._first.argmax(), self._second.argmax()

    def add(self, replies: Sequence[int | np.intp]) -> None:
        row, column = replies
        self._first += self._by_column[column]
        self._second += self._by_row[row]
        self._first_counts[row] += 1
        self._second_counts[column] += 1
        self.rounds += 1
        if self.rounds == self._next_restart:
            self._restart()

    def _restart(self) -> None:
        """Works the totals out afresh, before their rounding can outgrow what counts as a tie."""
        self._next_restart = self.rounds + min(self.rounds + 1, 256)
        totals = self.arena.payoffs(self.uniform + self.counts)
        self._first, self._second = (totals[side] for side in self.arena.sides)
        for own, typical in zip((self._first, self._second), self.arena.typical, strict=True):
            # A handicap of one rounding error for each place gives a tie to the first listed.
            own -= TIED * (typical * self._next_restart + abs(own.max())) * np.arange(len(own))
