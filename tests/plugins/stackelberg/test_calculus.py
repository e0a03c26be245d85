"""The solver's expressions, against the language's own evaluation and finite differences."""

import numpy as np
import pytest

import gamespec
from gamespec_stackelberg.calculus import Calculus

FORMULAS = [
    "x^3*y - x/y + 2^x + x^y + y^-2",
    "sqrt(x*y) + exp(-x) + log(x) + log2(x + y) + log10(x*x)",
    "sin(x*y) - cos(x) + tan(x/4)",
    "max(x, y)*min(x^2, 1) + abs(x - 1) + (x if x > y else -2*x) + (not x > 1)",
    "x % 0.7 + x // 0.3 + floor(x)*x + ceil(y)",
    "[x, 2*x, x^2][floor(y)] + table[floor(x)][floor(y/2)]*x",
    "log(x - 1) + 0*sqrt(y - 1)",
]


@pytest.mark.parametrize("text", FORMULAS)
def test_values_and_slopes(text):
    spec = {
        "kind": "sequential-continuous",
        "players": ["A", "B"],
        "parameters": {"table": [[1, 2], [3], [5, 6]]},
        "stages": [{"player": "A", "choose": {"x": [1.5, 1.5], "y": [1.25, 1.25]}}],
        "payoffs": {"B": text},
    }
    formula = gamespec.solve(spec).equilibria[0].policy.game.payoffs[1]
    x, y = points = np.random.default_rng(0).uniform(0.2, 2.9, (2, 200))
    with np.errstate(all="ignore"):
        graph = Calculus()
        node = graph.load(formula, {"x": 0, "y": 1})
        value, slope = graph.evaluate([node, graph.slope(node, 0)], points)
    above, below = (formula.floats({"x": x + step, "y": y}) for step in (1e-6, -1e-6))
    defined = ~np.isnan(value)
    np.testing.assert_allclose(value, formula.floats({"x": x, "y": y}), rtol=1e-13)
    np.testing.assert_allclose(slope[defined], ((above - below) / 2e-6)[defined], 1e-5, 1e-7)
