"""Kinds that take no care of names, in which everyone earns `pay` after `wait` seconds.

A negative wait kills the process. While it waits, the solver's process id is in the file `trace`.
"""

import os
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from gamespec.plugin import Candidate, Equilibrium, Kind, Solver, Table, hookimpl


def build(draft):
    numbers = {key: draft.number(draft.document[key]) for key in ("pay", "wait")}
    return SimpleNamespace(players=draft.players, trace=draft.document.get("trace"), **numbers)


def solve(game, request):
    if game.wait < 0:
        os._exit(1)
    if game.wait and game.trace:
        Path(game.trace).write_text(str(os.getpid()))
    time.sleep(float(game.wait))
    return Candidate([0, 1] if request.all else [0], count=2)


def check(game, policy, request):
    return Equilibrium(
        payoffs=dict.fromkeys(game.players, game.pay + policy),
        regret=max(0, -game.pay),
        solved=game.pay >= 0,
        check=f"{game.players[0]} was asked.",
    )


def describe(game, equilibrium):
    name = game.players[0]
    return [f"{name} earns {equilibrium.payoffs[name]}.", Table([name], [[name]], name)]


def draw(game, equilibrium, picture):
    name = game.players[0]
    axes = picture.figure.subplots()
    axes.bar([name, "other"], [1e-3, 10], label=name)
    axes.set(yscale="log", ylabel=name)
    axes.secondary_xaxis("top").xaxis.set_major_formatter(lambda x, position: name)
    axes.annotate(f"earns {equilibrium.payoffs[name]}", (0, 1))
    axes.table([[name]], loc="center")
    picture.figure.legend(loc="outside upper center")


def fail(*arguments):
    raise ZeroDivisionError("no <ink>")


def fail_late(game, equilibrium, picture):
    picture.figure.subplots().draw = fail


@hookimpl
def gamespec_kinds():
    schema = {
        "properties": {key: {"type": ["string", "number"]} for key in ("pay", "wait", "trace")}
    }
    blind = Kind("blind", schema=schema, build=build, check=check, describe=describe)
    exports = {".txt": lambda game, equilibrium: f"π = {equilibrium.payoffs[game.players[0]]}"}
    return [
        blind,
        replace(blind, name="careless", draw=draw, exports=exports),
        replace(blind, name="broken", draw=fail, exports={".txt": fail}),
        replace(blind, name="broken-late", draw=fail_late),
    ]


@hookimpl
def gamespec_solvers():
    return [Solver("payer", kinds=["blind", "careless", "broken", "broken-late"], solve=solve)]
