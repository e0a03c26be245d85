"""`gamespec compare`."""

from __future__ import annotations

import contextlib
import sys
import time
from dataclasses import replace

import click

from gamespec.cli.flags import with_settings
from gamespec.cli.terminal import echo, progress_line, style
from gamespec.language.errors import SpecError
from gamespec.language.numbers import show
from gamespec.language.wording import printable
from gamespec.output.result import Result
from gamespec.output.text import table_lines
from gamespec.plugin.interface import Table
from gamespec.plugin.registry import Registry, registry_with
from gamespec.runs.settings import Settings
from gamespec.runs.solving import refusal, solve_spec, unsolved, without_expectation
from gamespec.runs.spec import Origin, Spec, read_spec

_MOST_PLAYERS = 6
# A quick solve is timed on a second run, as the first one pays for importing the solver.
_QUICK_SECONDS = 2


@click.command("compare")
@click.argument("path", metavar="SPEC")
@with_settings("solver", "options", "all", "full")
def command(path: str, settings: Settings) -> None:
    """Run every solver that accepts a game, and tabulate payoffs, regret and time."""
    registry = registry_with(settings.plugins)
    spec = read_spec(Origin.of(path, settings.allow_outside_files), registry)
    spec, built = without_expectation(spec, settings, registry)
    players = built.players[:_MOST_PLAYERS]
    rows, notes, statuses = [], [], set()
    for name, solver in sorted(registry.solvers.items()):
        if spec.kind not in solver.kinds:
            continue
        if declined := refusal(solver, built.game, path):
            notes.append(declined.message)
            continue
        result, seconds = _timed(spec, replace(settings, solver=name, parameters={}), registry)
        figures = ["-"] * (len(players) + 1)
        for answer in result.equilibria[:1]:
            figures = [*(show(answer.payoffs[p]) for p in players), show(answer.regret, 2)]
        rows.append([name, result.status, *figures, f"{seconds * 1000:,.1f} ms"])
        notes += [f"{name}: {error.message}" for error in result.errors]
        statuses.add(result.status)
        if result.interrupted:
            notes.append(f"{name} was interrupted.")
            break
    echo(style(printable(spec.name or path), "title"))
    echo("\n".join(table_lines(Table(["Solver", "Status", *players, "Regret", "Time"], rows))))
    if len(built.players) > len(players):
        notes.insert(0, f"The payoffs of the first {len(players)} players are shown.")
    for note in notes:
        echo(printable(note))
    sys.exit(0 if "solved" in statuses else 3 if "approximate" in statuses else 1)


def _timed(spec: Spec, settings: Settings, registry: Registry) -> tuple[Result, float]:
    for _ in range(2):
        start = time.perf_counter()
        try:
            with progress_line() as progress, contextlib.redirect_stdout(sys.stderr):
                result = solve_spec(spec, settings, registry, progress)
        except SpecError as error:
            result = unsolved(spec, spec.path, error)
        seconds = time.perf_counter() - start
        if seconds > _QUICK_SECONDS or result.interrupted:
            break
    return result, seconds
