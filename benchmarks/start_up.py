"""The fixed cost of one run."""

import sys

from benchmarks.measure import GAMESPEC, Figure, command
from gamespec.resources import GALLERY


def figures(scratch):
    ours = command([*GAMESPEC, "solve", GALLERY / "entry-deterrence.yaml"], repeats=9)
    scipy = command([sys.executable, "-c", "import scipy.optimize"], repeats=9)
    work = "`gamespec solve` of a small tree"
    yield Figure(work, ours.seconds, "`import scipy.optimize`", scipy.seconds, at_most=0.9)
