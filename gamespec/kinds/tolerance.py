"""How much regret still counts as solved."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gamespec.language.numbers import Number, to_float

_SHARE_OF_SPREAD = 1e-6
_ROUNDING = 64 * float(np.finfo(np.float64).eps)


def allowed_regret(
    tolerance: Number | None, spread: ArrayLike, magnitude: ArrayLike
) -> NDArray[np.float64]:
    """The largest gain that an answer in floats may leave to a player, at each decision.

    `spread` is the range of the player's finite payoffs over its alternatives there, and
    `magnitude` is the size of the numbers that were rounded to get them. An exact answer has
    no use for this: its regret must not exceed `tolerance or 0`.
    """
    default = np.maximum(np.multiply(spread, _SHARE_OF_SPREAD), np.abs(magnitude) * _ROUNDING)
    return np.asarray(default if tolerance is None else np.full_like(default, to_float(tolerance)))
