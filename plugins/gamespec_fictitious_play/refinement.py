"""From the mix that play has reached to an equilibrium.

The game is solved among the plans that play has used. Plans that gain against that answer are
added, and so on until none is left.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from gamespec_fictitious_play.arena import Arena, Floats, Indices, Tally, normalised
from gamespec_fictitious_play.central_path import central_path
from gamespec_fictitious_play.equations import Equations, OutOfWork, Work
from gamespec_fictitious_play.indifference import EXACT, NEAR, settle

_MOST_WIDENINGS = 60


class Refiner:
    """`offer` is given each answer on the way, in case no better one is found."""

    def __init__(
        self, arena: Arena, progress: Callable[[str], None], offer: Callable[[Floats], object]
    ) -> None:
        self._arena, self._offer, self._work = arena, offer, Work(progress)
        self._near: Floats | None = None
        self._unfinished: tuple[Floats, Indices] | None = None

    def equilibrium(self, tally: Tally, thorough: bool) -> Floats | None:
        """If `thorough`, it also looks far from the mix of play, which may be cycling."""
        self._work.renew(thorough)
        played = normalised(tally.counts if tally.rounds else tally.uniform, self._arena.side_of)
        try:
            # A step that overflows is rejected like any other that does not help.
            with np.errstate(all="ignore"):
                found = self._search(played, tally.rounds if thorough else None)
            self._unfinished = None
        except OutOfWork:
            found = None
        except np.linalg.LinAlgError:
            found = self._unfinished = None
        # The last few digits are worth another try only while that is cheap.
        return self._near if found is None and self._work.was_costly else found

    def _search(self, played: Floats, seed: int | None) -> Floats | None:
        arena = self._arena
        mix, plans = self._unfinished or (played, np.flatnonzero(played))
        for widening in range(_MOST_WIDENINGS):
            if len(plans) > arena.largest_subgame:
                break
            equations = Equations.among(arena, plans, self._work)
            found = settle(equations, mix[plans], steps=30)
            if found is None and seed is not None:
                found = _from_afar(equations, played[plans], seed)
            if found is None:
                break
            mix = arena.widened(found, plans)
            self._offer(mix)
            gains = arena.gains(mix) / equations.sizes(found)[arena.side_of]
            if gains.max() <= EXACT:
                return mix
            if gains.max() <= NEAR:
                self._near = mix
            gains[plans] = -np.inf
            if gains.max() <= (100 * EXACT if self._work.was_costly else EXACT):
                break
            plans = np.union1d(plans, self._newcomers(gains, len(plans), widening))
            # If the work runs out, the next attempt goes on from here.
            self._unfinished = mix, plans
        return None

    def _newcomers(self, gains: Floats, known: int, widening: int) -> Indices:
        most = max(4, known // 2 // len(self._arena.sides))
        # Where each new plan only shows the need for the next, the runners-up come along.
        runners_up = min(most, 2**widening // 32)
        chosen = []
        for side in self._arena.sides:
            order = side.start + np.argsort(-gains[side], kind="stable")
            gainers = order[gains[order] > EXACT]
            # Of plans that gain alike, the first stands for all: most differ only off the path.
            _, first = np.unique(gains[gainers].astype(np.float32), return_index=True)
            chosen += [gainers[first[-most:]], order[:runners_up]]
        return np.concatenate(chosen)


def _from_afar(equations: Equations, played: Floats, seed: int) -> Floats | None:
    # Uneven weights keep the path clear of the forks that a symmetry would give it.
    noise = np.random.default_rng(seed).uniform(0.5, 1.5, len(played))
    prior = normalised((played + 1 / len(played)) * noise, equations.side_of)
    for mix in central_path(equations, prior):
        if (found := settle(equations, mix, steps=8)) is not None:
            return found
    return None
