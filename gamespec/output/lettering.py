"""Keeps the words of a figure plain and legible, whoever drew them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager, ticker
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

from gamespec.language.wording import printable

FONT = "DejaVu Sans"

_POWER = re.compile(r"\^\{([-+−0-9.]+)\}")
_RAISED = str.maketrans("0123456789-−+.", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺·")
# These have a placeholder for every character, and a letter for none.
_PLACEHOLDER_FONTS = re.compile(r"last ?resort|adobe blank", re.IGNORECASE)


class _PlainTicks(ticker.Formatter):
    """A formatter writes its labels afresh at every draw, so they must be mended as they come."""

    def __init__(self, inner: ticker.Formatter) -> None:
        self.inner = inner

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._mended(self.inner(x, pos))

    def format_ticks(self, values: list[float]) -> list[str]:
        return [self._mended(label) for label in self.inner.format_ticks(values)]

    def set_locs(self, locs: Any) -> None:
        self.inner.set_locs(locs)

    def get_offset(self) -> str:
        return self.inner.get_offset()

    def _mended(self, label: Any) -> str:
        if not isinstance(self.inner, ticker.LogFormatter | ticker.LogitFormatter):
            return _plain(str(label))
        bare = label.removeprefix(r"$\mathdefault{").removesuffix("}$")
        bare = _POWER.sub(lambda power: power[1].translate(_RAISED), bare)
        return bare.replace(r"\times", "×").replace(r"\cdot", "×").replace(r"\frac{1}{2}", "½")


def make_plain(figure: Figure) -> set[str]:
    """Spells out control characters, and returns the characters that the figure then holds."""
    labels = []
    for axis in figure.findobj(Axis):
        if not isinstance(major := axis.get_major_formatter(), ticker.ScalarFormatter):
            axis.set_major_formatter(_PlainTicks(major))
            labels += axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
        if not isinstance(minor := axis.get_minor_formatter(), ticker.ScalarFormatter):
            axis.set_minor_formatter(_PlainTicks(minor))
    for text in _texts(figure):
        text.set_text(_plain(text.get_text()))
        labels.append(text.get_text())
    return set("".join(labels))


def _texts(figure: Figure) -> Iterator[Text]:
    yield from figure.findobj(Text)
    # A table does not list the text of its cells among its descendants.
    for axes in figure.axes:
        for table in axes.tables:
            yield from (cell.get_text() for cell in table.get_celld().values())


def _plain(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def fallback_fonts(characters: Iterable[str]) -> tuple[list[str], set[str]]:
    """Installed fonts for the characters that the usual one lacks, and those that none has."""
    missing = {c for c in characters if c.isprintable() and ord(c) not in _characters_of(FONT)}
    families: list[str] = []
    while missing:
        codes = set(map(ord, missing))
        best = max(_installed_families(), key=lambda family: len(codes & _characters_of(family)))
        found = {c for c in missing if ord(c) in _characters_of(best)}
        if not found:
            break
        families.append(best)
        missing -= found
    return families, missing


@cache
def _installed_families() -> list[str]:
    """Sans-serif families first, to match the usual font."""
    manager = font_manager.fontManager
    # Matplotlib's list dates from its first run, and misses fonts installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(Exception):
            manager.addfont(path)
    names = {font.name for font in manager.ttflist if not _PLACEHOLDER_FONTS.search(font.name)}
    return sorted(names, key=lambda name: ("Sans" not in name, name))


@cache
def _characters_of(family: str) -> frozenset[int]:
    try:
        properties = font_manager.FontProperties(family=[family])
        font = font_manager.get_font(font_manager.findfont(properties, fallback_to_default=False))
        return frozenset(font.get_charmap())
    except (OSError, RuntimeError, ValueError):
        return frozenset()
