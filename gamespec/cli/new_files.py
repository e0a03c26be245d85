"""Writing files for the user without ever overwriting one."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from gamespec.language.nodes import Source


def write_new(files: Mapping[Path, bytes]) -> None:
    """Writes them all, or raises SpecError before writing any if one is in the way."""
    for path in files:
        if os.path.lexists(path):
            raise Source(str(path)).error("This exists already, and was left as it is.")
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
        except OSError as error:
            raise Source(str(path)).error(f"This cannot be written: {error.strerror}.") from None
