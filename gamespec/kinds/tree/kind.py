"""The `tree` kind. Its parts are imported when used, as every kind is loaded at every start."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from gamespec import resources
from gamespec.kinds.tree.model import TreeGame
from gamespec.kinds.tree.samples import TEMPLATE, random_spec
from gamespec.language.draft import Draft
from gamespec.plugin.interface import Kind, hookimpl


def _build(draft: Draft) -> TreeGame:
    if "rules" in draft.document:
        from gamespec.kinds.tree.rules.expansion import build_from_rules

        return build_from_rules(draft)
    from gamespec.kinds.tree.written import build_written

    return build_written(draft)


def _lazily(module: str, function: str) -> Callable[..., Any]:
    return lambda *given: getattr(import_module(f"{__package__}.{module}"), function)(*given)


@hookimpl
def gamespec_kinds() -> list[Kind]:
    return [
        Kind(
            "tree",
            summary="Players move in turn and see all earlier moves. Chance may move too.",
            schema=resources.schema("tree"),
            build=_build,
            check=_lazily("check", "check"),
            describe=_lazily("describe", "describe"),
            size=_lazily("describe", "size"),
            default_solvers=lambda game: {"backward-induction": ""},
            template=TEMPLATE,
            draw=_lazily("picture.draw", "draw"),
            exports={".tex": _lazily("picture.tikz", "tikz")},
            random_spec=random_spec,
        )
    ]
