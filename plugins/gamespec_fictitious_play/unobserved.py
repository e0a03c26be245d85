"""Timing games in which nobody sees anything, so that a plan is one time.

A player who acts at a time finds each other player *before*, *beside* or *after* it, with chances
that are cumulative sums of the mix. Where payoffs use `previous`, each earlier time has a *case*
of its own: that all who are before have acted by then. It carries the amount by which the payoff
changes from that previous time to the next, so the cases add up to the payoff.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gamespec.kinds.timing import TimingGame
from gamespec_fictitious_play.arena import Arena, Floats, Indices, Subgame, typical_size


class UnobservedArena(Arena):
    def __init__(self, game: TimingGame) -> None:
        count = len(game.times)
        time, before = np.arange(count), np.arange(count)
        if game.uses_previous:
            time, before = np.nonzero(np.tri(count, dtype=bool))
            time, before = time[(before > 0) | (time == 0)], before[(before > 0) | (time == 0)]
        payoffs = np.array([_changes(game, role, time, before) for role in range(game.roles)])
        super().__init__(
            [count] * game.roles, list(map(typical_size, payoffs)), np.ones(game.roles)
        )
        self._cases = _Cases(game, time, before, payoffs)

    def payoffs(self, mix: Floats) -> Floats:
        return self._cases.payoffs(mix)

    def subgame(self, plans: Indices) -> Subgame:
        cases = self._cases
        kept = np.isin(cases.time, plans % len(cases.game.times))
        few = _Cases(cases.game, cases.time[kept], cases.before[kept], cases.table[:, kept])
        return _FewTimes(self, few, plans)


def _changes(game: TimingGame, role: int, time: Indices, before: Indices) -> Floats:
    acting, players = game.acting(role), len(game.players)
    table = acting[time, np.maximum(before - 1, 0) * game.uses_previous]
    more = before < time
    table[more] -= acting[time[more], before[more]]
    return np.asarray(table * np.tri(players)[::-1])


@dataclass(frozen=True)
class _Cases:
    game: TimingGame
    time: Indices
    before: Indices
    """Those who are before the player have acted at one of the first so many times."""
    table: Floats
    """By [role, case, how many are before, how many are beside]."""

    def payoffs(self, mix: Floats) -> Floats:
        chances, count = self._chances(mix), len(self.game.times)
        if self.game.identical:
            worth = self._alike(self.table[0], chances[0])[None]
        else:
            roles = np.arange(self.game.roles)
            others = np.array([np.delete(roles, role) for role in roles])
            worth = _one_by_one(self.table, chances[others])
        return np.concatenate([np.bincount(self.time, row, count) for row in worth], dtype=float)

    def slopes(self, mix: Floats, role: int, other: int) -> Floats:
        """By [case, before, beside or after], the worth with one other player placed there."""
        chances, table = self._chances(mix), self.table[role]
        placed = np.stack([table[:, 1:, :-1], table[:, :-1, 1:], table[:, :-1, :-1]])
        if self.game.identical:
            return (len(self.game.players) - 1) * self._alike(placed, chances[0])
        return _one_by_one(placed, np.delete(chances, [role, other], axis=0)[None])

    def _chances(self, mix: Floats) -> Floats:
        """By [role, before, beside or after, case]."""
        mixes = mix.reshape(self.game.roles, -1)
        earlier, later = np.zeros((2, *mixes.shape))
        earlier[:, 1:] = np.cumsum(mixes[:, :-1], axis=1)
        later[:, :-1] = np.cumsum(mixes[:, :0:-1], axis=1)[:, ::-1]
        return np.stack([earlier[:, self.before], mixes[:, self.time], later[:, self.time]], axis=1)

    def _alike(self, table: Floats, chances: Floats) -> Floats:
        """The mean over identical players, who fall into the three places multinomially."""
        others = np.arange(table.shape[-1])
        before, beside, after = chances[:, :, None] ** others
        ways = self.game.ways[others[-1], others, None] * self.game.ways[others[::-1]][:, others]
        # By [case, before, beside], as a view: those who are after are all the rest.
        padded = np.concatenate([after[:, ::-1], np.zeros_like(after[:, 1:])], axis=1)
        rest = np.lib.stride_tricks.sliding_window_view(padded, len(others), axis=1)
        by_before = np.einsum("...cij,cij,ij,cj->...ci", table, rest, ways, beside)
        return np.asarray(np.vecdot(by_before, before))


def _one_by_one(tables: Floats, chances: Floats) -> Floats:
    """The mean of each table over its other players, whose chances lie along the second axis."""
    for other in range(chances.shape[1]):
        before, beside, after = chances[:, other, :, :, None, None].swapaxes(0, 1)
        tables = (
            before * tables[..., 1:, :-1]
            + beside * tables[..., :-1, 1:]
            + after * tables[..., :-1, :-1]
        )
    return tables[..., 0, 0]


@dataclass(frozen=True)
class _FewTimes:
    arena: Arena
    cases: _Cases
    plans: Indices

    def payoffs(self, mix: Floats) -> Floats:
        return self.cases.payoffs(self.arena.widened(mix, self.plans))[self.plans]

    def slopes(self, mix: Floats) -> Floats:
        cases, wide = self.cases, self.arena.widened(mix, self.plans)
        game, count = cases.game, len(cases.game.times)
        side, time = np.divmod(self.plans, count)
        slopes = np.zeros((len(mix), len(mix)))
        for role, other in np.ndindex(game.roles, game.roles):
            if role == other and (not game.identical or len(game.players) == 1):
                continue
            before, beside, after = cases.slopes(wide, role, other)
            own, theirs = time[side == role, None], time[side == other]
            # A case counts another player as before if its time is among the first `cases.before`.
            cell = cases.time * count + cases.before
            earlier = np.bincount(cell, before, count**2).reshape(count, count)[own[:, 0], ::-1]
            earlier = np.cumsum(earlier, axis=1)[:, ::-1][:, np.minimum(theirs + 1, count - 1)]
            level = [np.bincount(cases.time, each, count)[own] for each in (beside, after)]
            block = np.select([theirs < own, theirs == own], [earlier, level[0]], level[1])
            slopes[np.ix_(side == role, side == other)] = block
        return slopes
