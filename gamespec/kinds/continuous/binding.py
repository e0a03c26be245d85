"""Which bounds and constraints hold an answer in place."""

from __future__ import annotations

from gamespec.kinds.continuous.model import ContinuousGame
from gamespec.kinds.continuous.rules import ANSWER_SLACK, Rules
from gamespec.language.formula.floats import Floats
from gamespec.language.numbers import show


def binding(rules: Rules, path: Floats) -> list[str]:
    """The bounds of real variables, and the constraints, that hold with equality."""
    binds = []
    for move in rules.game.moves:
        for variable in move.variables:
            if variable.whole or variable.fixed is not None:
                continue
            value = path[variable.index].item()
            for sign, bound in ((">=", variable.low), ("<=", variable.high)):
                if abs(value - rules.value(bound, path).item()) <= 1e-12 * abs(value):
                    binds.append(f"{variable.name} {sign} {_one_line(bound.text)}")
        for constraint in move.constraints:
            room = rules.room(constraint, path, ANSWER_SLACK)
            if abs(rules.excess(constraint, path)) <= room:
                binds.append(_one_line(constraint.text))
    return list(dict.fromkeys(binds))


def regime(game: ContinuousGame, path: Floats, binds: list[str]) -> str:
    """Such as "a = 0, b = 1": what binds, and the whole-number choices that are yes or no."""
    switches = [
        f"{variable.name} = {show(path[variable.index].item())}"
        for variable in game.variables
        if variable.whole and variable.fixed is None and variable.high.text.strip() in ("1", "2")
    ]
    equations = [each.replace("<=", "=").replace(">=", "=").replace("==", "=") for each in binds]
    return ", ".join(switches + equations) or "interior"


def _one_line(text: str) -> str:
    return " ".join(text.split())
