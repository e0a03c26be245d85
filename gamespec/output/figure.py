"""A result as a Matplotlib figure."""

from __future__ import annotations

import matplotlib
from matplotlib.figure import Figure

from gamespec.language.errors import SpecError
from gamespec.language.wording import printable
from gamespec.output import answer
from gamespec.output.result import Result
from gamespec.plugin.interface import Picture

# Okabe and Ito's palette, which stays distinct under the common forms of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")


def figure_of(result: Result) -> Figure:
    kind = result._kind
    if kind is None or kind.draw is None or not result.equilibria:
        raise SpecError("There is no picture of this result.")
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 10}):
        figure = Figure(layout="constrained")
        picture = Picture(figure=figure, colours=COLOURS, diagnostics=result.diagnostics)
        kind.draw(result._game, result.equilibria[0], picture)
        figure.suptitle(printable(answer.title(result)), fontweight="bold")
    return figure
