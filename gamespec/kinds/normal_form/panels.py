"""A small game laid out flat: the first two players' table, for each choice of the rest."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

from gamespec.kinds.normal_form.model import NormalFormGame
from gamespec.kinds.normal_form.replies import best_replies
from gamespec.language.numbers import Number, show

_MOST_STRATEGIES = 10
_MOST_PANELS = 4


@dataclass(frozen=True)
class Cell:
    profile: tuple[int, ...]
    payoffs: list[str]
    best: list[bool]


@dataclass(frozen=True)
class Panel:
    fixed: tuple[int, ...]
    """The strategies of the third player and those after."""
    rows: list[list[Cell]]


def panels(game: NormalFormGame) -> list[Panel]:
    """Nothing if the game is too large to be shown in this way."""
    shape = game.shape
    rest = list(itertools.islice(itertools.product(*map(range, shape[2:])), _MOST_PANELS + 1))
    if len(shape) < 2 or max(shape) > _MOST_STRATEGIES or len(rest) > _MOST_PANELS:
        return []
    payoffs = [table.objects() for table in game.payoffs]
    best = [best_replies(game, player) for player in range(len(shape))]

    def cell(*at: int) -> Cell:
        return Cell(at, [_payoff(table[at]) for table in payoffs], [bool(b[at]) for b in best])

    return [
        Panel(fixed, [[cell(i, j, *fixed) for j in range(shape[1])] for i in range(shape[0])])
        for fixed in rest
    ]


def probability(chance: Number, room: int = 11) -> str:
    """A fraction if there is room for it, and otherwise a decimal."""
    text = show(chance)
    return text if len(text) <= room and " " not in text else show(float(chance))


def _payoff(number: Number) -> str:
    """Decimals are shown as such, since a table of 0.35 and 1e-12 was hardly typed as fractions."""
    text = show(number)
    if isinstance(number, float) or "/" not in text or number.denominator < 10:
        return text
    decimal = show(float(number), 15)
    return decimal if len(decimal) <= len(text) + 1 else text
