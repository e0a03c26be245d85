"""The equilibrium near a mix: which plans it uses, and the probabilities that make them tie.

Steps are damped or of least norm, so plans that are copies of each other, or a whole family of
equilibria, do no harm.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from gamespec_fictitious_play.arena import Floats, above_mean, normalised
from gamespec_fictitious_play.equations import Equations

# Gains relative to the size of the payoffs: of mere rounding, and far within the usual tolerance.
EXACT, NEAR = 1e-13, 1e-9


def settle(equations: Equations, start: Floats, steps: int) -> Floats | None:
    """A mix whose regret is at most NEAR, and if possible EXACT."""
    equations = equations.rescaled(start)
    mix, error = _find_support(equations, start, steps)
    if error > 1e-5:
        return None
    shortfalls = -above_mean(equations.payoffs(mix), mix, equations.side_of)
    best, least, tried = None, NEAR, np.zeros(0)
    # A tiny probability may be real, or on its way to 0. The tidier reading is tried first.
    for cutoff in (1e-4, 1e-7, 1e-10, 0):
        kept = np.where(mix > np.maximum(shortfalls, cutoff), mix, 0)
        if np.array_equal(kept, tried) or not (equations.members @ kept).all():
            continue
        tried = kept
        for found in _towards_indifference(equations, normalised(kept, equations.side_of)):
            if (regret := equations.regret(found)) <= least:
                best, least = found, regret
        if least <= EXACT:
            break
    return best


def _find_support(equations: Equations, start: Floats, steps: int) -> tuple[Floats, float]:
    """Drives each plan's probability or its shortfall to 0, and gives what error is left.

    The Fischer-Burmeister function a + b - hypot(a, b) is 0 just where both are at least 0 and one
    is 0. So Levenberg-Marquardt steps on it add and drop plans by themselves.
    """
    count, members = len(start), equations.members

    def residual(point: Floats) -> tuple[Floats, Floats]:
        mix = point[:count]
        shortfalls = point[count:][equations.side_of] - equations.payoffs(mix)
        slack = mix + shortfalls - np.hypot(mix, shortfalls)
        return np.concatenate([slack, members @ mix - 1]), shortfalls

    point = np.concatenate([start, members @ (start * equations.payoffs(start))])
    errors, shortfalls = residual(point)
    damping, history = 1.0, [float(np.linalg.norm(errors))]
    jacobian = np.zeros((len(point), len(point)))
    jacobian[count:, :count] = members
    while history[-1] > 1e-13 and len(history) <= steps:
        if len(history) > 10 and history[-1] > 0.9 * history[-9]:
            break
        mix = point[:count]
        length = np.maximum(np.hypot(mix, shortfalls), 1e-300)
        by_shortfall = (1 - shortfalls / length)[:, None]
        jacobian[:count, :count] = np.diag(1 - mix / length) - by_shortfall * equations.slopes(mix)
        jacobian[:count, count:] = by_shortfall * members.T
        step = _damped_steps(jacobian, errors)
        for _ in range(12):
            trial = point + step(damping * history[-1] ** 2)
            trial_errors, trial_shortfalls = residual(trial)
            if np.linalg.norm(trial_errors) < history[-1]:
                break
            damping *= 8
        else:
            break
        point, errors, shortfalls, damping = trial, trial_errors, trial_shortfalls, damping / 4
        history.append(float(np.linalg.norm(errors)))
    return point[:count], history[-1]


def _damped_steps(jacobian: Floats, errors: Floats) -> Callable[[float], Floats]:
    if np.linalg.norm(errors) > 1e-6:
        normal, descent = jacobian.T @ jacobian, -jacobian.T @ errors
        floor = 1e-14 * normal.diagonal()
        return lambda damping: np.asarray(
            np.linalg.solve(normal + np.diag(damping + floor), descent), float
        )
    # The quicker normal equations square the condition number, and so lose the rarest histories.
    left, singular, right = np.linalg.svd(jacobian)
    return lambda damping: -(singular / (singular**2 + damping + 1e-28) * (errors @ left)) @ right


def _towards_indifference(equations: Equations, mix: Floats) -> Iterator[Floats]:
    """Newton's method on the indifference equations. A plan that falls to 0 is dropped."""
    error = np.inf
    for _ in range(12):
        yield mix
        used = np.flatnonzero(mix)
        gains = above_mean(equations.payoffs(mix), mix, equations.side_of)[used]
        before, error = error, abs(gains).max()
        if error < 1e-16 or error > 0.7 * before:
            break
        members = equations.members[:, used]
        system = np.block(
            [
                [equations.slopes(mix)[np.ix_(used, used)], -members.T],
                [members, np.zeros((len(members),) * 2)],
            ]
        )
        target = np.concatenate([-gains, np.zeros(len(members))])
        mix = mix.copy()
        mix[used] += np.linalg.lstsq(system, target, rcond=1e-12)[0][: len(used)]
        if (mix < 0).any():
            error = np.inf
        mix = normalised(np.maximum(mix, 0), equations.side_of)
