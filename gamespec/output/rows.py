"""JSON results as flat rows, for CSV and DataFrames.

Games differ in their players, so a batch has a row for each player and a fixed set of columns.
A sweep is of one game, so it has a row for each equilibrium and a column for each of its numbers.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

Record: TypeAlias = dict[str, Any]
"""What `Result.to_dict` gives."""
Row: TypeAlias = dict[str, Any]

_OPENING = ("spec", "name", "kind", "solver", "status")
_CLOSING = ("regret", "regime", "count", "warnings", "errors")
BATCH_COLUMNS = (
    *_OPENING, "equilibrium", "player", "payoff", "regret", "regime", "count",
    "parameters", "details", "warnings", "errors",
)  # fmt: skip
SWEEP_COLUMNS = (*_OPENING, "equilibrium", *_CLOSING)
FINGERPRINT = "fingerprint"

_NOT_DETAILS = ("payoffs", "exact_payoffs", "regret", "regime", "check")
_PARAMETER = "parameters."
# A larger field would swamp the table, and is left to the JSON result.
_MOST_NUMBERS = 200
_MOST_CHARACTERS = 5000


def batch_rows(record: Record) -> list[Row]:
    shared = dict.fromkeys(BATCH_COLUMNS) | _shared(record)
    shared["parameters"] = _json(record["parameters"])
    rows = []
    for number, equilibrium in enumerate(record["equilibria"], 1):
        common = shared | _judged(number, equilibrium)
        details = _details(equilibrium)
        players = equilibrium["payoffs"]
        own = {
            k: v for k, v in details.items() if isinstance(v, dict) and v.keys() == players.keys()
        }
        joint = _short({key: value for key, value in details.items() if key not in own})
        for player, payoff in players.items():
            share = joint | _short({key: {player: value[player]} for key, value in own.items()})
            rows.append(common | {"player": player, "payoff": payoff, "details": _json(share)})
    return rows or [shared]


def sweep_rows(record: Record) -> list[Row]:
    shared = _shared(record)
    for name, value in record["parameters"].items():
        taken = name in SWEEP_COLUMNS or name == FINGERPRINT or "." in name
        shared[_PARAMETER + name if taken else name] = value
    rows = [
        shared | _judged(number, equilibrium) | dict(answer_numbers(equilibrium))
        for number, equilibrium in enumerate(record["equilibria"], 1)
    ]
    return rows or [shared]


def sweep_columns(names: Iterable[str]) -> list[str]:
    """The fixed columns and these, in the order in which they are written."""
    free = [name for name in dict.fromkeys(names) if name not in (*SWEEP_COLUMNS, FINGERPRINT)]
    parameters = [name for name in free if _is_parameter(name)]
    answers = [name for name in free if not _is_parameter(name)]
    answers.sort(key=lambda name: not name.startswith("payoffs."))
    return [*_OPENING, *parameters, "equilibrium", *answers, *_CLOSING]


def rectangular(rows: list[Row]) -> list[Row]:
    """A sweep's rows, each with every column."""
    columns = sweep_columns(name for row in rows for name in row)
    return [{name: row.get(name) for name in columns} for row in rows]


def record_from_cells(rows: list[dict[str, str]]) -> Record:
    """As much of a JSON result as its rows of CSV text hold: enough to sum it up and draw it."""
    first = rows[0]
    record: Record = {name: first[name] or None for name in _OPENING}
    record["errors"] = [{"line": None, "message": first["errors"]}] if first["errors"] else []
    record["warnings"] = [first["warnings"]] if first["warnings"] else []
    record["parameters"] = {}
    equilibria: dict[str, Record] = {}
    for row in rows:
        equilibrium: Record = {"payoffs": {}, "regime": row.get("regime", "")}
        if row.get("equilibrium"):
            equilibrium = equilibria.setdefault(row["equilibrium"], equilibrium)
        if row.keys() >= set(BATCH_COLUMNS):
            equilibrium["payoffs"][row["player"]] = float(row["payoff"]) if row["payoff"] else None
            continue
        for column, cell in row.items():
            if cell and column not in (*SWEEP_COLUMNS, FINGERPRINT):
                if _is_parameter(column):
                    record["parameters"][column.removeprefix(_PARAMETER)] = json.loads(cell)
                else:
                    _place(equilibrium, column, json.loads(cell))
    return record | {"equilibria": list(equilibria.values())}


def _place(equilibrium: Record, column: str, number: float) -> None:
    field, _, name = column.partition(".")
    numbers = equilibrium.setdefault(field, {})
    owner = next((p for p in equilibrium["payoffs"] if name.startswith(f"{p}.")), None)
    if owner is not None and field != "payoffs":
        numbers, name = numbers.setdefault(owner, {}), name[len(owner) + 1 :]
    numbers[name] = number


def _is_parameter(column: str) -> bool:
    return "." not in column or column.startswith(_PARAMETER)


def error_text(error: Record) -> str:
    return f"Line {error['line']}: {error['message']}" if error["line"] else str(error["message"])


def _shared(record: Record) -> Row:
    return {name: record[name] for name in _OPENING} | {
        "count": record.get("count"),
        "warnings": " ".join(record["warnings"]) or None,
        "errors": " ".join(map(error_text, record["errors"])) or None,
    }


def _judged(number: int, equilibrium: Record) -> Row:
    regime = equilibrium["regime"] or None
    return {"equilibrium": number, "regret": equilibrium["regret"], "regime": regime}


def _details(equilibrium: Record) -> Record:
    return {key: value for key, value in equilibrium.items() if key not in _NOT_DETAILS}


def answer_numbers(equilibrium: Record) -> Iterator[tuple[str, Any]]:
    """The payoffs and other named numbers, each under its path in the JSON, such as choices.a."""
    yield from ((f"payoffs.{player}", value) for player, value in equilibrium["payoffs"].items())
    for field, value in _details(equilibrium).items():
        if isinstance(value, dict) and len(found := list(_named(field, value))) <= _MOST_NUMBERS:
            yield from found


def _named(prefix: str, numbers: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in numbers.items():
        if isinstance(value, dict):
            yield from _named(f"{prefix}.{name}", value)
        elif type(value) in (int, float):
            yield f"{prefix}.{name}", value


def _short(fields: Record) -> Record:
    return {
        key: value for key, value in fields.items() if len(json.dumps(value)) <= _MOST_CHARACTERS
    }


def _json(fields: Record) -> str | None:
    return json.dumps(fields, ensure_ascii=False) if fields else None
