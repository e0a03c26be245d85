"""`gamespec solve --watch`.

It looks at the files a few times a second. Unlike the system's notifications, that works the same
for editors that save by renaming, on network drives, and for files that do not exist yet.
"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Sequence

import click

from gamespec.cli.session import INTERRUPTED
from gamespec.language.wording import listed, printable
from gamespec.runs.inputs import Stamp, stamp
from gamespec.runs.settings import Settings
from gamespec.runs.walk import spec_files

_LOOK_SECONDS = 0.15


def watch_paths(
    paths: Sequence[str], settings: Settings, solve: Callable[[list[str], bool], int]
) -> None:
    """Until Ctrl-C. `solve` gets the files that changed, and whether this is the first time."""

    def look() -> dict[str, Stamp]:
        return {file: stamp(file, settings) for file in spec_files(paths)}

    with contextlib.suppress(KeyboardInterrupt):
        solved = look()
        status = solve(list(solved), True)
        while status != INTERRUPTED:
            click.echo(printable(f"Watching {listed(paths)}. Press Ctrl-C to stop."), err=True)
            changed: list[str] = []
            while not changed:
                before, solved = solved, _settled_change(look, solved)
                changed = [file for file in solved if solved[file] != before.get(file)]
            heading = f"--- {time.strftime('%H:%M:%S')} {listed(changed, most=3)} changed ---"
            click.echo(f"\n{printable(heading)}", err=True)
            status = solve(changed, False)


def _settled_change(
    look: Callable[[], dict[str, Stamp]], known: dict[str, Stamp]
) -> dict[str, Stamp]:
    """Waits for a change that lasts two looks, since in mid-save a file may be empty or gone."""
    last = known
    while True:
        time.sleep(_LOOK_SECONDS)
        if (now := look()) == last != known:
            return now
        last = now
