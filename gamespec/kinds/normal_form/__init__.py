"""Games given by a payoff table: what a solver gets, and what it returns."""

from gamespec.kinds.normal_form.model import NormalFormGame, Profile

__all__ = ["NormalFormGame", "Profile"]
