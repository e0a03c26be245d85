"""A limit of work that is the same on every machine."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

_STEPS_BETWEEN_REPORTS = 500_000


class OutOfWork(Exception):
    """The limit has been passed."""


@dataclass
class Work:
    """Counts steps, of which one is about an operation on a small Python integer."""

    progress: Callable[[str], None]
    limit: float = math.inf
    done: float = 0
    _next_report: float = 0

    def spend(self, steps: float) -> None:
        self.done += steps
        if self.done > self.limit:
            raise OutOfWork
        if self.done >= self._next_report:
            self._next_report = self.done + _STEPS_BETWEEN_REPORTS
            of = f" of at most {self.limit / 1e6:,.0f}" if self.limit < math.inf else ""
            self.progress(f"{self.done / 1e6:,.0f}{of} million steps")


def multiplying(bits: int) -> float:
    """The steps that it takes to multiply or divide integers of this length."""
    return 1 + bits / 200 + (bits / 350) ** 2
