import numpy as np
import pytest

import gamespec


@pytest.fixture
def solve_tables():
    """Solves the game that has these tables, one for each player."""

    def solve(*tables, **arguments):
        players = [f"P{i + 1}" for i in range(len(tables))]
        sizes = np.shape(tables[0])
        spec = {
            "kind": "normal-form",
            "players": players,
            "strategies": {p: f"0..{n - 1}" for p, n in zip(players, sizes, strict=True)},
            "payoffs": list(tables),
        }
        return gamespec.solve(spec, solver="nash", **arguments)

    return solve
