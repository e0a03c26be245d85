"""Continuous games in one process, check included, against nested calls of SciPy."""

from scipy.optimize import minimize_scalar

import gamespec
from benchmarks.measure import Figure, best_time
from gamespec.resources import GALLERY


def argmax(payoff, high):
    return minimize_scalar(lambda x: -payoff(x), bounds=(0, high), method="bounded").x


def nested_parents():
    def payoff(own, other):
        return 4 * (own + other) - (own + other) ** 2 - own**2

    def reply(a):
        return argmax(lambda b: payoff(b, a), 1)

    return reply(argmax(lambda a: payoff(a, reply(a)), 1))


def nested_chain(firms, before=0.0):
    """The total output, once this many more firms have moved."""
    if not firms:
        return before
    return nested_chain(
        firms - 1, before + argmax(lambda q: (16 - nested_chain(firms - 1, before + q)) * q, 20)
    )


def market(firms, at_once=False):
    moves = [{"player": f"F{i}", "choose": {f"q{i}": [0, 20]}} for i in range(firms)]
    return {
        "kind": "sequential-continuous",
        "players": [move["player"] for move in moves],
        "define": {"margin": "16 - " + " - ".join(f"q{i}" for i in range(firms))},
        "stages": [moves[0], {"simultaneous": moves[1:]}] if at_once else moves,
        "payoffs": [f"margin * q{i}" for i in range(firms)],
    }


def seconds(source, repeats=3):
    def solve():
        assert gamespec.solve(source).status == "solved"

    return best_time(solve, repeats)


def figures(scratch):
    ours, theirs = seconds(GALLERY / "parent-game.yaml", 20), best_time(nested_parents, 20)
    yield Figure("the parent game", ours, "nested `minimize_scalar`", theirs, at_most=50)
    ours, theirs = seconds(market(5)), best_time(lambda: nested_chain(5), 1)
    yield Figure("a chain of 5 firms", ours, "5 nested `minimize_scalar`", theirs, at_most=1 / 3)
    two = seconds(market(2))
    for stages in range(3, 7):
        yield Figure(f"a chain of {stages} firms", seconds(market(stages)), "a chain of 2", two)
    two = seconds(market(3, at_once=True))
    for followers in (5, 10, 20):
        ours = seconds(market(1 + followers, at_once=True))
        yield Figure(f"a leader with {followers} followers", ours, "2 followers", two)
