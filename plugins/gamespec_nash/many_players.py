"""An equilibrium of a game of three or more players."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gamespec.kinds.normal_form import NormalFormGame
from gamespec_nash.expected import ExpectedPayoffs, Floats
from gamespec_nash.logit import logit_path
from gamespec_nash.refinement import refinements

_PATHS = 8
_FIRST_LEVEL = 3.0
_LEVELS_BETWEEN_TRIES = 0.7
# An equilibrium further than this from the path is probably not the one that it leads to.
_NEAR = 0.02


@dataclass(frozen=True)
class PathEnd:
    mixes: list[Floats]
    is_equilibrium: bool


def follow_logit_path(game: NormalFormGame, progress: Callable[[str], None]) -> PathEnd:
    """Where ties block the path from even odds, a path from random odds gets round them."""
    payoffs = ExpectedPayoffs(_in_step(game.scaled))
    random = np.random.default_rng(0)
    prior = np.ones(payoffs.size)
    ends = []
    for _ in range(_PATHS):
        with np.errstate(all="ignore"):
            profile, is_equilibrium = _follow(payoffs, prior, progress)
        if is_equilibrium:
            return PathEnd([profile[part] for part in payoffs.parts], True)
        ends.append(profile)
        prior = random.uniform(0.2, 1, payoffs.size)
    closest = min(ends, key=lambda profile: _regret(payoffs, profile))
    return PathEnd([closest[part] for part in payoffs.parts], False)


def _in_step(tables: Sequence[Floats]) -> list[Floats]:
    """Rescaled so that all players mind their ordinary losses equally, whatever their worst is."""
    usual = [-np.quantile(table[table < 0], 0.75) if table.any() else 1 for table in tables]
    return [table * (min(usual) / loss) for table, loss in zip(tables, usual, strict=True)]


def _follow(
    payoffs: ExpectedPayoffs, prior: Floats, progress: Callable[[str], None]
) -> tuple[Floats, bool]:
    profile, due = prior, _FIRST_LEVEL
    further_off = None
    for profile, level in logit_path(payoffs, prior):
        progress(f"logit path, at precision {np.expm1(level):.3g}")
        if level >= due:
            due = level + _LEVELS_BETWEEN_TRIES
            for found in refinements(payoffs, profile):
                if np.abs(found - profile).max() < _NEAR:
                    return found, True
                further_off = found
    profile = payoffs.normalised(profile)
    for found in refinements(payoffs, profile):
        return found, True
    return (profile, False) if further_off is None else (further_off, True)


def _regret(payoffs: ExpectedPayoffs, profile: Floats) -> float:
    values, _ = payoffs.at(profile)
    return float(payoffs.regrets(profile, values).max())
