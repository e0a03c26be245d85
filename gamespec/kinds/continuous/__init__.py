"""Games in which players choose numbers in stages. See docs/kinds/sequential-continuous.md."""

from gamespec.kinds.continuous.model import Constraint, ContinuousGame, Move, Variable
from gamespec.kinds.continuous.policy import ContinuousPolicy

__all__ = ["Constraint", "ContinuousGame", "ContinuousPolicy", "Move", "Variable"]
