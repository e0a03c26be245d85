"""Rounds of play: each side replies to the average of all that went before."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gamespec.plugin import Candidate, Request
from gamespec_fictitious_play.arena import Arena, Floats
from gamespec_fictitious_play.refinement import Refiner

_FIRST_REFINEMENT = 100
_RECORDS_PER_DECADE = 20
_ROUNDS_PER_REPORT = 20


@dataclass
class _Best:
    """The mix with the least regret so far."""

    arena: Arena
    mix: Floats
    regret: float = math.inf
    refined: bool = False

    def offer(self, mix: Floats, refined: bool = True) -> float:
        regret = self.arena.regret(mix)
        if regret < self.regret:
            self.mix, self.regret, self.refined = mix, regret, refined
        return regret


def play(arena: Arena, request: Request, policy: Callable[[Floats], Any]) -> Candidate:
    """`policy` makes the kind's policy of a mix."""
    total, refine = request.options["iterations"], request.options["refine"]
    tally = arena.tally()
    best, history, interrupted = _Best(arena, tally.mix()), [], False
    refiner, due = Refiner(arena, request.progress, best.offer), min(_FIRST_REFINEMENT, total)
    try:
        for stop in _stops(total):
            while tally.rounds < stop:
                request.progress(f"round {tally.rounds + 1:,} of {total:,}{_so_far(best)}")
                for _ in range(min(stop - tally.rounds, _ROUNDS_PER_REPORT)):
                    tally.add(tally.best_replies())
            regret = best.offer(tally.mix(), refined=False)
            if stop > 0:
                history.append({"round": stop, "regret": regret})
            if refine and stop >= due:
                thorough = stop == total or due > _FIRST_REFINEMENT
                if (found := refiner.equilibrium(tally, thorough)) is not None:
                    best.mix, best.refined = found, True
                    break
                due = min(4 * due, total)
    except KeyboardInterrupt:
        interrupted = True
        best.offer(tally.mix(), refined=False)
    mix = best.mix if refine or interrupted else tally.mix()
    diagnostics = {"rounds": tally.rounds, "refined": best.refined, "history": history}
    return Candidate([policy(mix)], diagnostics=diagnostics, interrupted=interrupted)


def _so_far(best: _Best) -> str:
    return f", least regret so far {best.regret:.3g}" if best.regret < math.inf else ""


def _stops(total: int) -> list[int]:
    """The rounds after which the regret is recorded: evenly spread on a logarithmic axis."""
    steps = range(math.ceil(_RECORDS_PER_DECADE * math.log10(max(total, 1))))
    return sorted({min(round(10 ** (i / _RECORDS_PER_DECADE)), total) for i in steps} | {total})
