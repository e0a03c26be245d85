"""Timing helpers, and the one form in which every benchmark reports."""

import os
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


def command(words, repeats=3):
    """The best time and the peak memory of a whole command, which must succeed."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL)
        _, status, resources = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, words)
        per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
        runs.append(Usage(time.perf_counter() - start, resources.ru_maxrss / per_megabyte))
    return min(runs, key=lambda usage: usage.seconds)
