"""From a profile near an equilibrium to the equilibrium, by solving its indifference equations."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from gamespec.kinds.normal_form import NormalFormGame
from gamespec_nash.expected import ExpectedPayoffs, Floats
from gamespec_nash.polytope import Mix

# A strategy is taken to be in use if its probability is this share of its player's largest.
_SHARES = (3e-2, 1e-3, 1e-6, 1e-12, 1e-24, 1e-100)
_NEWTON_STEPS = 40
_LONGEST_STEP = 10.0
_SUPPORT_CHANGES = 3
_ROUNDING = 1e-13
_VANISHED = 1e-10
_DENOMINATORS = (100, 10**4, 10**6)


def refinements(payoffs: ExpectedPayoffs, profile: Floats) -> Iterator[Floats]:
    """Equilibria to within rounding, from each plausible guess at the strategies in use."""
    tried: set[bytes] = set()
    for share in _SHARES:
        support = profile >= share * payoffs.largest(profile)
        for _ in range(_SUPPORT_CHANGES):
            if support.tobytes() in tried:
                break
            tried.add(support.tobytes())
            if (found := _indifferent(payoffs, profile, support)) is None:
                break
            support = found > _VANISHED * profile
            found = payoffs.normalised(found * support)
            if _is_equilibrium(payoffs, found):
                yield found
                break


def _is_equilibrium(payoffs: ExpectedPayoffs, profile: Floats) -> bool:
    values, _ = payoffs.at(profile)
    # The size of the payoffs in play, which a ruinous but unused strategy does not inflate.
    stakes = payoffs.summed(profile * np.abs(values))
    return bool((payoffs.regrets(profile, values) <= _ROUNDING * stakes).all())


def _indifferent(
    payoffs: ExpectedPayoffs, start: Floats, support: NDArray[np.bool_]
) -> Floats | None:
    """Weights on the support that leave each player indifferent within it. Some may be negative.

    Each step is the shortest that fits, so a continuum of solutions does no harm.
    """
    profile = payoffs.normalised(start * support)
    used = np.flatnonzero(support)
    owner = payoffs.owner[used]
    # Each strategy is compared with its player's first, whose own equation is the sum of the mix.
    first = used[np.searchsorted(owner, owner)]
    sums, same_player = used == first, owner[:, None] == owner
    # Steps are measured in shares of each probability, so that a tiny one is found as closely.
    units, longest = profile[used], _LONGEST_STEP
    for _ in range(_NEWTON_STEPS):
        values, slopes = payoffs.at(profile)
        gaps = np.where(sums, same_player @ profile[used] - 1, values[used] - values[first])
        system = (
            np.where(sums[:, None], same_player, (slopes[used] - slopes[first])[:, used]) * units
        )
        size = np.maximum(np.abs(system).max(axis=1), np.abs(gaps))
        size[size == 0] = 1
        step = np.linalg.lstsq(system / size[:, None], gaps / size)[0]
        length = np.abs(step).max()
        if not length < longest:
            break
        profile[used] -= step * units
        longest = 0.9 * length
    return profile if (payoffs.largest(profile) > _ROUNDING).all() else None


def in_fractions(game: NormalFormGame, mixes: list[Floats]) -> list[Mix] | None:
    """An exact equilibrium in simple fractions that these mixes round to, if there is one."""
    for denominator in _DENOMINATORS if game.exact else ():
        rounded = [_rounded(mix, denominator) for mix in mixes]
        if all(_is_best_reply(game, rounded, player) for player in range(len(mixes))):
            return rounded
    return None


def _rounded(mix: Floats, denominator: int) -> Mix:
    near = {i: Fraction(p).limit_denominator(denominator) for i, p in enumerate(mix.tolist()) if p}
    total = sum(near.values()) or 1
    return {i: p / total for i, p in near.items() if p}


def _is_best_reply(game: NormalFormGame, mixes: list[Mix], player: int) -> bool:
    if not all(mixes):
        return False
    table = np.moveaxis(game.payoffs[player].values, player, 0)
    others = mixes[:player] + mixes[player + 1 :]
    values = table[np.ix_(range(len(table)), *map(list, others))].astype(object)
    for mix in reversed(others):
        values = values @ np.array(list(mix.values()), object)
    return bool((values[list(mixes[player])] == values.max()).all())
