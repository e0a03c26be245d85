"""Colour and progress, both of which show on a terminal only."""

from __future__ import annotations

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from gamespec.language.draft import Progress, no_progress
from gamespec.language.wording import printable

_COLOURS = {"solved": "green", "approximate": "yellow", "error": "red"}
_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


def style(text: str, role: str) -> str:
    """click.echo takes the colour out again where the output is piped."""
    if os.environ.get("NO_COLOR"):
        return text
    return click.style(text, fg=_COLOURS.get(role), bold=role in ("title", "error"))


@contextmanager
def progress_line() -> Iterator[Progress]:
    """One line on standard error, which appears once work takes a while and is erased after."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    due = time.monotonic() + _QUIET_SECONDS
    shown = False

    def progress(line: str) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due, shown = time.monotonic() + _REDRAW_SECONDS, True
            width = shutil.get_terminal_size().columns - 1
            click.echo(f"\r{printable(line)[:width]}\x1b[K", nl=False, err=True)

    try:
        yield progress
    finally:
        if shown:
            click.echo("\r\x1b[K", nl=False, err=True)
