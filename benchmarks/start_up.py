"""The fixed cost of one run."""

import sys

from benchmarks.measure import GAMESPEC, Figure, command
from gamespec.resources import GALLERY


def figures(scratch):
    solve = [*GAMESPEC, "solve", GALLERY / "entry-deterrence.yaml"]
    import_ = [sys.executable, "-c", "import scipy.optimize"]
    # In turns, so that a slow spell of the machine falls on both.
    turns = [[command(words, 1).seconds for words in (solve, import_)] for _ in range(9)]
    ours, scipy = map(min, zip(*turns, strict=True))
    work = "`gamespec solve` of a small tree"
    yield Figure(work, ours, "`import scipy.optimize`", scipy, at_most=0.9)
