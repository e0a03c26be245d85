"""Games of timing: what a solver gets, and the two forms of answer that it may return."""

from gamespec.kinds.timing.model import ActingChances, PlanMix, TimingGame

__all__ = ["ActingChances", "PlanMix", "TimingGame"]
