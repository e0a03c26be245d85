"""`gamespec new plugin`."""

from __future__ import annotations

import re
import shlex
from importlib import metadata
from pathlib import Path
from string import Template

import click

from gamespec.cli.new_files import write_new
from gamespec.cli.terminal import echo
from gamespec.language.wording import printable, quoted
from gamespec.plugin.registry import Registry

_TEMPLATES = Path(__file__).with_name("plugin_template")


def write_plugin(folder: Path, registry: Registry) -> None:
    """Writes a package whose solver is named after the folder."""
    name = folder.name
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise click.UsageError(
            f"{printable(quoted(name))} cannot name a package. "
            "Use letters and digits, with dashes between words, as in my-solver."
        )
    # With a prefix, a solver called `random` cannot hide the module of that name.
    module = f"gamespec_{name.lower().replace('-', '_')}"
    if not folder.exists() and name.lower().replace("_", "-") in registry.solvers:
        raise click.UsageError(f"There is a solver called {quoted(name)} already.")
    if not folder.exists() and any(metadata.distributions(name=name)):
        raise click.UsageError(
            f"A package called {quoted(name)} is installed, and this one would replace it."
        )
    places = {
        "pyproject.toml": folder,
        "README.md": folder,
        "__init__.py": folder / module,
        "algorithm.py": folder / module,
        "test_solver.py": folder / "tests",
    }
    files = {folder / module / "py.typed": b""}
    for file, parent in places.items():
        template = Template((_TEMPLATES / f"{file}.in").read_text(encoding="utf-8"))
        files[parent / file] = template.substitute(name=name, module=module).encode()
    write_new(files)
    path = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    echo(printable(f"Wrote the solver {name} in {folder}."))
    echo(printable(f"Install it with: python -m pip install -e {path}"))
