"""A document from Python data, for specs and settings that come from a program."""

from __future__ import annotations

import os
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from gamespec.language import limits
from gamespec.language.nodes import Map, Node, Seq, Source, Text, Trail
from gamespec.language.numbers import exact_text


def from_python(data: Any, source: Source, trail: Trail | None = None) -> Node:
    """A float counts as the decimal that Python prints for it, so 0.1 is exact."""
    # The data is kept beside its node, so that its id cannot be used again.
    made: dict[int, tuple[Node, Any]] = {}
    enclosing: set[int] = set()
    top = Seq()
    pending: list[tuple[Any, Any, Any]] = [(top, iter([(None, data)]), None)]
    trails = [trail]
    count = 0
    while pending:
        parent, children, identity = pending[-1]
        if (child := next(children, None)) is None:
            pending.pop()
            trails.pop()
            enclosing.discard(identity)
            continue
        key, value = child
        here = trail if parent is top else Trail(trails[-1], _scalar(key, source, trails[-1]))
        if (count := count + 1) > limits.FILE_ITEMS:
            raise source.error(f"This has more than {limits.FILE_ITEMS:,} items, the limit.")
        if id(value) in enclosing:
            raise source.error("This is a loop: it stands inside itself.", here)
        plain = value.tolist() if hasattr(value, "tolist") else value
        node: Node
        if id(value) in made:
            node = made[id(value)][0]
        elif isinstance(plain, Mapping | list | tuple | range):
            node = (Map() if isinstance(plain, Mapping) else Seq()).at(source, here)
            made[id(value)] = node, value
            enclosing.add(id(value))
            inner = plain.items() if isinstance(plain, Mapping) else enumerate(plain)
            pending.append((node, iter(inner), id(value)))
            trails.append(here)
        else:
            node = Text(_scalar(plain, source, here)).at(source, here)
        if isinstance(parent, Seq):
            parent.append(node)
        elif here is not None:
            if here.key in parent:
                raise source.error("Duplicate key: this one is given twice.", here)
            parent[Text(here.key).at(source, here)] = node
    result: Node = top[0]
    return result


def _scalar(value: Any, source: Source, trail: Trail | None) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float | Fraction):
        return exact_text(value)
    if isinstance(value, str | Decimal | os.PathLike):
        return str(value)
    raise source.error(f"A spec holds text and numbers, not a {type(value).__name__}.", trail)
