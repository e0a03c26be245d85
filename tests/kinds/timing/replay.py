"""The rules of a timing game, played out by brute force in plain Python.

A history is a tuple of (time, players who acted then). Times are 0, 1, ... A strategy gives the
chance of acting for a history and a time.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, permutations, product


@dataclass
class Rules:
    spec: dict
    names: list
    times: int
    payoff: object
    observed: bool

    @property
    def n(self):
        return len(self.names)

    def earns(self, player, history, time, group):
        """For acting in a group, on average over its orders."""
        acted = sum(len(earlier) for _, earlier in history)
        total = 0
        for order in permutations(group):
            place = order.index(player)
            previous = history[-1][0] if history and place == 0 else time
            total += self.payoff(player, time, acted + place + 1, len(group), previous)
        return total / math.factorial(len(group))

    def waiting(self, history):
        return [p for p in range(self.n) if not any(p in group for _, group in history)]

    def plans(self):
        return list(product(range(self.times), repeat=self.n - 1 if self.observed else 1))

    def plan_acts(self, player, plan, history, time):
        if not self.observed:
            return time == plan[0]
        if self.waiting(history) == [player]:
            left = range(time, self.times)
            return time == max(left, key=lambda t: self.earns(player, history, t, (player,)))
        return time >= plan[self.n - len(self.waiting(history))]


def random_rules(random, players, times, named=False, observed=True, uses=(), spread=9):
    """Payoffs are sums of random tables. A small `spread` gives many exact ties."""
    names = [f"N{i}" if named else f"P{i + 1}" for i in range(players)]
    tables, formulas = {}, []
    for role in range(players if named else 1):
        terms = []
        for variable in ("time", *uses):
            rows = players + 1 if variable == "tied" else times
            tables[f"{variable}{role}"] = [
                [random.randint(-spread, spread) for _ in range(players)] for _ in range(rows)
            ]
            terms.append(f"{variable}{role}[{variable}][rank - 1]")
        formulas.append(" + ".join(terms))

    def payoff(player, time, rank, tied, previous):
        values = {"time": time, "tied": tied, "previous": previous}
        role = player if named else 0
        return sum(tables[f"{v}{role}"][values[v]][rank - 1] for v in ("time", *uses))

    spec = {
        "kind": "simultaneous-timing",
        "players": names if named else players,
        "times": f"0..{times - 1}",
        "observed": observed,
        "parameters": tables,
        "payoffs": formulas if named else formulas[0],
    }
    return Rules(spec, names, times, payoff, observed)


def any_rules(random, named=None, observed=None, players=None):
    players = players or random.choice([2, 2, 3, 3, 3, 4])
    return random_rules(
        random,
        players,
        times=random.randint(2, {1: 4, 2: 7, 3: 4, 4: 3}[players]),
        named=random.random() < 0.4 if named is None else named,
        observed=random.random() < 0.7 if observed is None else observed,
        uses=[v for v in ("tied", "previous") if random.random() < 0.4],
        spread=random.choice([1, 3, 9, 1000]),
    )


def mixes_of(rules, equilibrium):
    """Each player's {plan: probability}, from the JSON result."""
    plans = equilibrium["plans"]
    return [
        {tuple(entry["plan"]): entry["probability"] for entry in plans.get(name) or plans["P1"]}
        for name in rules.names
    ]


def play_out(rules, plans):
    """The history to which one plan for each player leads."""
    history = ()
    for time in range(rules.times):
        acts = (p for p in rules.waiting(history) if rules.plan_acts(p, plans[p], history, time))
        if group := tuple(acts):
            history += ((time, group),)
    return history


def _profiles(mixes):
    for entries in product(*(mix.items() for mix in mixes)):
        yield [plan for plan, _ in entries], math.prod(chance for _, chance in entries)


def plan_value(rules, mixes, player, plan):
    total = 0
    for plans, chance in _profiles([*mixes[:player], {plan: 1}, *mixes[player + 1 :]]):
        history = play_out(rules, plans)
        step = next(i for i, (_, group) in enumerate(history) if player in group)
        total += chance * rules.earns(player, history[:step], *history[step])
    return total


def mix_value(rules, mixes, player):
    return sum(chance * plan_value(rules, mixes, player, p) for p, chance in mixes[player].items())


def best_plan_value(rules, mixes, player):
    return max(plan_value(rules, mixes, player, plan) for plan in rules.plans())


def rank_times(rules, mixes):
    chances = [[0] * rules.times for _ in range(rules.n)]
    for plans, chance in _profiles(mixes):
        in_order = [time for time, group in play_out(rules, plans) for _ in group]
        for rank, time in enumerate(in_order):
            chances[rank][time] += chance
    return chances


def best_value(rules, mixes, player):
    """Over all strategies: the player chooses afresh after everything that it can see."""
    if not rules.observed:
        return best_plan_value(rules, mixes, player)

    def best(history, time, profiles):
        by_group = defaultdict(list)
        others = [p for p in rules.waiting(history) if p != player]
        for plans, chance in profiles:
            group = tuple(p for p in others if rules.plan_acts(p, plans[p], history, time))
            by_group[group].append((plans, chance))
        act = sum(
            rules.earns(player, history, time, (*group, player)) * sum(c for _, c in alike)
            for group, alike in by_group.items()
        )
        if time == rules.times - 1:
            return act
        wait = sum(
            best(history + ((time, group),) * bool(group), time + 1, alike)
            for group, alike in by_group.items()
        )
        return max(act, wait)

    return best((), 0, list(_profiles([*mixes[:player], {None: 1}, *mixes[player + 1 :]])))


def chance_of_acting(rules, equilibrium):
    """The strategies in the `hazard` or the `states` of a JSON result."""
    states = {
        (state["time"], state["acted"], state["previous"]): state["chances"]
        for state in equilibrium.get("states", ())
    }

    def chance(player, history, time):
        acted = rules.n - len(rules.waiting(history))
        if "hazard" in equilibrium:
            return equilibrium["hazard"]["P1"][acted][time]
        found = states.get((time, acted, None)) or states[time, acted, history[-1][0]]
        return found[rules.names[player]]

    return chance


def subgame_values(rules, chance, player):
    """The player's value, and its largest gain by deviating after any history at all."""
    gains = []

    def values(history, time):
        others = [p for p in rules.waiting(history) if p != player]
        chances = {p: chance(p, history, time) for p in others}
        act = wait = best_wait = 0
        for size in range(len(others) + 1):
            for group in combinations(others, size):
                weight = math.prod(q if p in group else 1 - q for p, q in chances.items())
                act += weight * rules.earns(player, history, time, (*group, player))
                if time < rules.times - 1:
                    value, best = values(history + ((time, group),) * bool(group), time + 1)
                    wait, best_wait = wait + weight * value, best_wait + weight * best
        own = chance(player, history, time)
        value = own * act + (1 - own) * wait
        best = max(act, best_wait) if time < rules.times - 1 else act
        gains.append(best - value)
        return value, best

    return values((), 0)[0], max(gains)
