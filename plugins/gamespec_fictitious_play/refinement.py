"""From the mix that play has reached to an equilibrium.

The game is solved among the plans that play has used. Plans that gain against that answer are
added, and so on until none is left.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gamespec_fictitious_play.arena import Arena, Floats, Indices, Tally, normalised
from gamespec_fictitious_play.equations import Equations, OutOfWork, Work
from gamespec_fictitious_play.indifference import GOOD_ENOUGH, settle
from gamespec_fictitious_play.central_path import central_path

MOST_PLANS = 2_500
_MOST_WIDENINGS = 60


@dataclass(frozen=True)
class Refiner:
    arena: Arena
    progress: Callable[[str], None]
    offer: Callable[[Floats], object]
    """Is given each answer on the way, in case none is found that is better."""

    def equilibrium(self, tally: Tally, thorough: bool) -> Floats | None:
        """If `thorough`, it also looks far from the mix of play, which may be cycling."""
        arena = self.arena
        played = tally.counts if tally.rounds else tally.uniform
        plans = np.flatnonzero(played)
        mix = prior = normalised(played, arena.side_of)
        work = Work(thorough, lambda: self.progress(f"refining a mix of {len(plans):,} plans"))
        try:
            for _ in range(_MOST_WIDENINGS):
                if len(plans) > MOST_PLANS:
                    break
                equations = Equations.among(arena, plans, work)
                found = settle(equations, mix[plans])
                if found is None and thorough:
                    found = _from_afar(equations, prior[plans], tally.rounds)
                if found is None:
                    break
                mix = arena.widened(found, plans)
                self.offer(mix)
                gains = arena.gains(mix) / equations.sizes(found)[arena.side_of]
                gains[plans] = 0
                if gains.max() <= GOOD_ENOUGH:
                    return mix
                plans = np.union1d(plans, self._best_outsiders(gains, len(plans)))
        except OutOfWork:
            pass
        return None

    def _best_outsiders(self, gains: Floats, known: int) -> Indices:
        """Of plans that gain alike, the first stands for all: they differ only off the path."""
        chosen = []
        for side in self.arena.sides:
            gainers = side.start + np.flatnonzero(gains[side] > GOOD_ENOUGH)
            _, first = np.unique(gains[gainers].astype(np.float32), return_index=True)
            chosen.append(gainers[first[-max(4, known // 2 // len(self.arena.sides)) :]])
        return np.concatenate(chosen)


def _from_afar(equations: Equations, played: Floats, seed: int) -> Floats | None:
    # Uneven weights keep the path clear of the forks that a symmetry would give it.
    noise = np.random.default_rng(seed).uniform(0.5, 1.5, len(played))
    prior = normalised((played + 1 / len(played)) * noise, equations.side_of)
    for mix in central_path(equations, prior):
        if (found := settle(equations, mix)) is not None:
            return found
    return None
