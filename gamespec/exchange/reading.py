"""A Gambit file as the document of an equivalent spec."""

from __future__ import annotations

from gamespec.exchange.documents import mapping_at, read_labels, text_at
from gamespec.exchange.efg_reader import read_tree
from gamespec.exchange.nfg_reader import read_table
from gamespec.exchange.tokens import Tokens
from gamespec.language import limits
from gamespec.language.nodes import Map, Source
from gamespec.language.wording import quoted

# By a file's first word: the format's version, the kind of game, and the reader of the rest.
_FORMATS = {"EFG": ("2", "tree", read_tree), "NFG": ("1", "normal-form", read_table)}


def read_gambit(source: Source) -> Map:
    """The file's first word tells its format, as it does in Gambit."""
    tokens = Tokens(source)
    if tokens.sort == "end":
        raise source.error("This file is empty.")
    if tokens.sort != "word" or tokens.next not in _FORMATS:
        raise tokens.unexpected("EFG or NFG, with which Gambit's files start,")
    first = tokens.take("word", "")
    version, kind, read_body = _FORMATS[first]
    if (written := tokens.take("number", f"the format's version, {version},")) != version:
        raise written.error(f"This format has version {version}, not {quoted(written)}.")
    if tokens.next not in ("R", "D"):
        raise tokens.unexpected("R or D")
    tokens.take("word", "R or D")
    title = tokens.take("label", "the game's title in quotes")
    players = read_labels(tokens, "the players", blank="Player {}")
    if len(players) > limits.PLAYERS:
        raise players.error(f"A game has 1 to {limits.PLAYERS:,} players, not {len(players):,}.")
    body = read_body(tokens, players)
    entries = {"kind": text_at(first, kind), "name": title, "players": players, **body}
    return mapping_at(first, ((key, value) for key, value in entries.items() if value))
