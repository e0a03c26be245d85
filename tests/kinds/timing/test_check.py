import random

import numpy as np
import pytest

import gamespec
from gamespec.kinds.timing import ActingChances, PlanMix, check_states
from tests.kinds.timing import replay
from tests.kinds.timing.games import CURATION, check, first, game_of, spec


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_plans_is_judged_as_by_brute_force(seed):
    rules = replay.any_rules(random.Random(seed), players=1 if seed < 3 else None)
    game, generator = game_of(rules.spec), np.random.default_rng(seed)
    mixes = np.zeros((game.roles, game.plan_count))
    for mix in mixes:
        np.add.at(mix, generator.integers(len(mix), size=5), generator.dirichlet(np.ones(5)))
    answer = check(game, PlanMix(np.minimum(mixes, 1)))
    played = replay.mixes_of(rules, answer.details)
    values = [replay.mix_value(rules, played, player) for player in range(rules.n)]
    gains = [replay.best_value(rules, played, role) - values[role] for role in range(game.roles)]
    assert list(answer.payoffs.values()) == pytest.approx(values, abs=1e-9)
    assert answer.regret == pytest.approx(max(gains), abs=1e-9)
    assert answer.solved == (max(gains) < 1e-9)
    assert np.allclose(answer.rank_times, replay.rank_times(rules, played))


@pytest.mark.parametrize("seed", range(40))
def test_any_chances_of_acting_are_judged_as_by_brute_force(seed):
    named = seed % 3 == 0
    rules = replay.any_rules(random.Random(seed), named, True, players=2 if named else None)
    game = game_of(rules.spec)
    chances = np.random.default_rng(seed).choice([0, 0.2, 0.7, 1], (game.roles, *game.state_shape))
    chances[:, -1] = 1
    answer = check(game, ActingChances(chances))
    strategy = replay.chance_of_acting(rules, answer.details)
    values, gains = zip(
        *(replay.subgame_values(rules, strategy, p) for p in range(rules.n)), strict=True
    )
    assert list(answer.payoffs.values()) == pytest.approx(values, abs=1e-9)
    assert answer.regret == pytest.approx(max(gains), abs=1e-9)
    assert answer.solved == (max(gains) < 1e-9)
    assert np.allclose(np.sum(answer.rank_times, axis=1), 1)


def test_both_forms_of_one_equilibrium_give_the_same_times_of_moves():
    source = spec(3, "1..15", CURATION)
    by_plans, by_states = (
        first(gamespec.solve(source, solver))
        for solver in ("fictitious-play", "backward-induction")
    )
    assert np.allclose(by_plans["rank_times"], by_states["rank_times"], atol=1e-9)
    assert np.allclose(by_plans["player_times"]["P1"], np.mean(by_states["rank_times"], axis=0))


def test_a_fault_in_a_state_that_play_never_reaches_is_found():
    source = spec(3, "1..15", CURATION)
    chances = gamespec.solve(source, "backward-induction").equilibria[0].policy.chances.copy()
    chances[0, 1, 0, 2] = 1
    answer = check(game_of(source), ActingChances(chances))
    assert not answer.solved
    assert answer.payoffs["P1"] == pytest.approx(0.183722347279)
    assert answer.regret == pytest.approx((1 - (2 / 3) ** 0.5) * 13 / 15)
    assert "at time 2, when 2 players have acted" in answer.check


def test_each_state_is_judged_on_its_own_scale():
    source = spec(2, "1..40", "(-1 if tied == 2 else rank == 1) * 0.1^time")
    game = game_of(source)
    chances = gamespec.solve(source, "backward-induction").equilibria[0].policy.chances.copy()
    assert check(game, ActingChances(chances)).solved
    chances[0, 30, 0, 0] = 0.9
    assert not check(game, ActingChances(chances)).solved
    assert check(game, ActingChances(chances), tolerance=1e-20).solved


def test_an_equilibrium_among_plans_only_is_approximate_and_says_why():
    result = gamespec.solve(spec(3, "1..9", "3*rank - time"), "fictitious-play")
    assert result.status == "approximate"
    assert "equilibrium among plans only" in result.warnings[0]


@pytest.mark.parametrize("change", ["{}*1e-200", "{}*1e200", "{} + 10^18", "{} - 1e9"])
def test_shifting_or_rescaling_one_player_changes_no_status(change):
    source = spec(["A", "B"], "1..8", [change.format("time/rank"), "time/rank"], observed=False)
    assert gamespec.solve(source).status == "solved"
    assert gamespec.solve(source, options={"refine": False, "iterations": 300}).status != "solved"
    assert gamespec.solve(source | {"observed": True}, "backward-induction").status == "solved"


@pytest.mark.parametrize(
    "policy",
    [
        None,
        PlanMix("nonsense"),
        PlanMix([[0.5, 0.5]]),
        PlanMix([[0.5, 0.5, 0.5]]),
        PlanMix([[1.5, -0.5, 0]]),
        PlanMix([[np.nan, 0.5, 0.5]]),
        ActingChances(np.ones((1, 3, 2))),
        ActingChances(np.full((1, 3, 1, 2), np.nan)),
        ActingChances(np.zeros((1, 3, 1, 2))),
    ],
)
def test_what_is_not_a_policy_is_refused(policy):
    with pytest.raises(ValueError, match=r"policy|plans"):
        check(game_of(spec(2, "1..3", "time")), policy)


def test_players_who_see_nothing_cannot_act_by_state():
    with pytest.raises(ValueError, match="observe"):
        check(
            game_of(spec(2, "1..3", "time", observed=False)), ActingChances(np.ones((1, 3, 1, 2)))
        )


def test_a_long_list_of_states_is_cut_to_the_likeliest_unless_asked_for(monkeypatch):
    monkeypatch.setattr(check_states, "MOST_LISTED_CHANCES", 20)
    source = spec(2, "1..9", "time / rank - previous / 9")
    result = gamespec.solve(source, "backward-induction")
    (answer,) = result.equilibria
    assert len(answer.states) == 10
    assert (answer.states[0]["time"], answer.states[0]["acted"]) == (1, 0)
    assert "--full" in result.warnings[-1]
    assert len(check(game_of(source), answer.policy, full=True).states) == 9 + 36
