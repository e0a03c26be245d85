"""Other tools' file formats. This is imported at every start, and the readers only when used."""

from collections.abc import Callable

from gamespec.language.nodes import Map, Source


def _read_gambit(source: Source) -> Map:
    from gamespec.exchange.reading import read_gambit

    return read_gambit(source)


READERS: dict[str, Callable[[Source], Map]] = {".efg": _read_gambit, ".nfg": _read_gambit}
"""By file ending: each gives the document of an equivalent spec."""
