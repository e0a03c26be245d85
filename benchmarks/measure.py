"""Timing helpers, and the one form in which every benchmark reports."""

import subprocess
import sys
import time
from dataclasses import dataclass

GAMESPEC = [sys.executable, "-m", "gamespec"]


@dataclass(frozen=True)
class Figure:
    """`ours` against `baseline`, measured in the same run. `at_most` is the ratio's target."""

    work: str
    ours: float
    against: str
    baseline: float
    at_most: float | None = None
    unit: str = "s"

    @property
    def ratio(self):
        return self.ours / self.baseline


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


def best_time(function, repeats=3):
    """The shortest of several calls, in seconds: other load can only ever add time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


# A child's peak memory starts from its parent's, so a small process starts the command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def command(words, repeats=3):
    """The best time and the peak memory of a whole command, which must succeed."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, words)]
    runs = [Usage(*map(float, subprocess.check_output(launch).split())) for _ in range(repeats)]
    return min(runs, key=lambda usage: usage.seconds)
