"""Other tools' file formats."""

from collections.abc import Callable

from gamespec.language.nodes import Map, Source

READERS: dict[str, Callable[[Source], Map]] = {}
"""By file ending: each gives the document of an equivalent spec."""
