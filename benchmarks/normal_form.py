"""Payoff tables, beside QuantEcon once it has compiled its code."""

import numpy as np
from quantecon import game_theory

import gamespec
from benchmarks.measure import Figure, best_time

ROUNDS = 10_000


def both_forms(first, second):
    """One game, loaded here and in QuantEcon."""
    rows, columns = first.shape
    spec = {
        "kind": "normal-form",
        "players": ["Row", "Column"],
        "strategies": {"Row": f"1..{rows}", "Column": f"1..{columns}"},
        "payoffs": [first, second],
    }
    players = game_theory.Player(first), game_theory.Player(second.T)
    return gamespec.load(spec), game_theory.NormalFormGame(players)


def fictitious_play(random):
    spec, game = both_forms(*random.random((2, 200, 200)))
    options = {"iterations": ROUNDS, "refine": False}
    play = game_theory.FictitiousPlay(game)
    start = (np.full(200, 1 / 200),) * 2
    play.play(actions=start, num_reps=10)
    return Figure(
        f"{ROUNDS:,} rounds of fictitious play on a 200 x 200 game",
        best_time(lambda: gamespec.solve(spec, "fictitious-play", options=options), 5),
        "QuantEcon's `FictitiousPlay`",
        best_time(lambda: play.play(actions=start, num_reps=ROUNDS), 5),
        at_most=0.4,
    )


def all_equilibria(random):
    ours = theirs = 0
    for _ in range(5):
        spec, game = both_forms(*random.random((2, 12, 12)))
        count = len(game_theory.vertex_enumeration(game))
        assert gamespec.solve(spec, all=True).count == count
        ours += best_time(lambda spec=spec: gamespec.solve(spec, all=True))
        theirs += best_time(lambda game=game: game_theory.vertex_enumeration(game))
    return Figure(
        "all equilibria of a random 12 x 12 game, exactly (mean of five games)",
        ours / 5,
        "QuantEcon's `vertex_enumeration`, in floats",
        theirs / 5,
        at_most=5,
    )


def figures(scratch):
    yield all_equilibria(np.random.default_rng(0))
    yield fictitious_play(np.random.default_rng(0))
