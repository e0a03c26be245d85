"""`gamespec solve`."""

from __future__ import annotations

import json
import sys
from pathlib import Path

import click

from gamespec.cli.flags import with_settings
from gamespec.cli.terminal import progress_line, style
from gamespec.language.errors import SpecError
from gamespec.output.text import render
from gamespec.plugin.registry import registry_with
from gamespec.runs.settings import Settings
from gamespec.runs.solving import solve_spec, unsolved
from gamespec.runs.spec import SUFFIXES, Origin, read_spec


@click.command("solve")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@with_settings()
def command(paths: tuple[str, ...], form: str, settings: Settings) -> None:
    """Solve games, and check the answers."""
    files = []
    for path in paths:
        below = sorted(str(p) for p in Path(path).rglob("*") if p.suffix.lower() in SUFFIXES)
        files += below if Path(path).is_dir() else [path]
    statuses = set()
    registry = registry_with(settings.plugins)
    for file in files:
        spec = None
        try:
            with progress_line() as progress:
                spec = read_spec(Origin.of(file, settings.allow_outside_files), registry)
                result = solve_spec(spec, settings, registry, progress)
        except SpecError as error:
            result = unsolved(spec, file, error)
        click.echo(json.dumps(result.to_dict()) if form == "json" else render(result, style) + "\n")
        statuses.add(result.status)
    sys.exit(1 if "error" in statuses else 3 if "approximate" in statuses else 0)
