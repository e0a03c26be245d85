import random
from fractions import Fraction
from math import comb

import numpy as np
import pytest
from numpy.polynomial import polynomial

import gamespec
from tests.kinds.timing import replay
from tests.kinds.timing.games import CURATION, first, spec


def solve(*arguments, **more):
    return gamespec.solve(spec(*arguments, **more), "backward-induction")


@pytest.mark.parametrize("seed", range(80))
def test_answers_are_subgame_perfect_by_brute_force(seed):
    named = seed % 3 == 0
    rules = replay.any_rules(random.Random(seed), named, True, players=2 if named else None)
    result = gamespec.solve(rules.spec, "backward-induction")
    answer = first(result)
    assert result.status == "solved"
    for player, name in enumerate(rules.names):
        value, gain = replay.subgame_values(rules, replay.chance_of_acting(rules, answer), player)
        assert answer["payoffs"][name] == pytest.approx(value, abs=1e-9)
        assert gain < 1e-9


def one_state(gains):
    """The answer where acting at first gains `gains[m]` over waiting, if m others act."""
    numbers = {"gains": [str(gain) for gain in gains]}
    payoffs = "gains[tied - 1] if time == 1 else 0"
    result = solve(len(gains), "1..2", payoffs, parameters=numbers)
    assert result.status == "solved"
    return first(result)["hazard"]["P1"][0][0], bool(result.warnings)


def gains_with_roots(roots, others):
    """Bernstein coefficients of the product of (root - q)."""
    powers = polynomial.polyfromroots(np.array(list(map(Fraction, roots)), object))
    return [
        (-1) ** len(roots)
        * sum(Fraction(comb(m, j), comb(others, j)) * c for j, c in enumerate(powers[: m + 1]))
        for m in range(others + 1)
    ]


@pytest.mark.parametrize("others", [3, 40])
@pytest.mark.parametrize(
    ("roots", "several"),
    [
        (["1/3"], False),
        (["1e-12"], False),
        (["0.999999"], False),
        (["1/5", "1/2", "9/10"], True),
        (["0.3", "0.3001"], True),
        (["1/3", "1/3"], True),
        (["1/2", "1/2", "3/4"], True),
        (["1/2", "1/2", "1/2"], False),
    ],
)
def test_the_lowest_root_is_taken_with_a_warning_if_there_are_others(roots, several, others):
    chance, warned = one_state(gains_with_roots(roots, others))
    assert chance == pytest.approx(float(Fraction(roots[0])), rel=1e-9)
    assert warned == several


@pytest.mark.parametrize(
    ("gains", "chance", "several"),
    [
        ([-1, -2], 0, False),
        ([1, 2], 1, False),
        ([-1, 1], 0, True),
        ([0, 0, 0], 0, True),
        ([0, -1], 0, False),
        ([1, 0, 0, 0], 1, False),
        ([1, "-0.9", 1], 1, False),
        ([-1, 2, -1], 0, True),
        ([-1, "0.9", -1], 0, False),
        ([1, "-0.001", 1] + [0] * 60, 1, False),
    ],
)
def test_waiting_or_acting_for_certain(gains, chance, several):
    assert one_state(gains) == (chance, several)


def test_a_tie_that_rounding_hides_still_counts_as_one():
    result = solve(2, "1..2", "sqrt(2)^2 if time == 1 else 2")
    assert first(result)["hazard"]["P1"][0] == [0, 1]
    assert "several equilibria" in result.warnings[0]


def test_huge_late_costs_do_not_blur_early_choices():
    result = solve(2, "1..90", "3 * (time == 2) - exp(time) / 100")
    assert first(result)["hazard"]["P1"][0][:2] == [0, 1]


def two_by_two(a, b):
    """Each player's payoffs if both wait, it alone acts, the other alone acts, and both act."""
    payoffs = [f"{x}[1 + 2*(tied == 2) if time == 1 else 2*(tied == 1)]" for x in "ab"]
    result = solve(["A", "B"], "1..2", payoffs, parameters={"a": a, "b": b})
    assert result.status == "solved"
    return list(first(result)["states"][0]["chances"].values()), bool(result.warnings)


@pytest.mark.parametrize(
    ("a", "b", "chances", "several"),
    [
        ([1, 0, 0, 5], [1, 0, 0, 5], [0, 0], True),
        ([0, 1, 0, -1], [0, 1, 0, -3], [1 / 4, 1 / 2], True),
        ([1, 0, 0, 1], [0, 1, 2, 0], [1 / 3, 1 / 2], False),
        ([0, 1, 0, 1], [0, 1, 0, 1], [1, 1], False),
        ([0, 1, 2, 3], [0, 0, 1, 1], [1, 1], True),
        ([0, 4, 2, 3], [0, 0, 1, 1], [1, 0], True),
    ],
)
def test_named_players_take_the_quietest_equilibrium_then_the_first_one_s_favourite(
    a, b, chances, several
):
    assert two_by_two(a, b) == (pytest.approx(chances), several)


def test_states_name_the_time_the_count_and_the_previous_time():
    states = first(solve(2, [0.5, 2], "time + previous"))["states"]
    assert states == [
        {"time": 0.5, "acted": 0, "previous": None, "chances": {"P1": 0, "P2": 0}},
        {"time": 2, "acted": 0, "previous": None, "chances": {"P1": 1, "P2": 1}},
        {"time": 2, "acted": 1, "previous": 0.5, "chances": {"P1": 1, "P2": 1}},
    ]


def test_a_war_of_attrition_among_many_steps_meets_its_closed_form():
    result = solve(2, "0..120", "5 - previous if rank == 2 else -time")
    assert first(result)["payoffs"]["P1"] == pytest.approx((6 - 26**0.5) / 2, abs=1e-12)


def test_a_hundred_voters():
    answer = first(solve(100, "1..40", CURATION))
    assert answer["regret"] < 1e-14
    assert np.shape(answer["hazard"]["P1"]) == (100, 40)


@pytest.mark.parametrize(
    ("arguments", "more", "reason"),
    [
        ((2, "1..3", "time"), {"observed": False}, "do not observe"),
        ((["A", "B", "C"], "1..3", "time"), {}, "write players: 3"),
        ((1000, "1..1000", "time"), {}, "the limit of 400,000,000"),
    ],
)
def test_what_it_cannot_take_is_declined_with_the_reason(arguments, more, reason):
    with pytest.raises(gamespec.SpecError, match=reason):
        solve(*arguments, **more)


def test_the_limit_on_states_is_the_user_s(run, write):
    path = write("{kind: simultaneous-timing, players: 9, times: 1..9, payoffs: time}")
    refused = run("solve", path, "--max-states", 72)
    assert refused.exit_code == 1
    assert "73 states" in refused.output
    assert run("solve", path, "--max-states", 73).exit_code == 0
