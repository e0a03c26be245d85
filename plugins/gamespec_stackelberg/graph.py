"""All of a game's formulas as one graph of shared expressions, each known by a whole number."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamespec.plugin import Formula

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)
ZERO, ONE = 0, 1
COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}


class Graph:
    """Expressions come after their arguments. `uses` holds the variables of each, as bits."""

    def __init__(self) -> None:
        self.ops: list[str] = []
        self.args: list[tuple[int, ...]] = []
        self.uses: list[int] = []
        self.constants: dict[int, np.float64] = {}
        self._known: dict[object, int] = {}
        self._programs: dict[tuple[int, ...], Callable[[Floats], Floats]] = {}
        self.constant(0.0)
        self.constant(1.0)

    def constant(self, value: float) -> int:
        node = self._node(("const", value), "const", (), 0)
        self.constants[node] = np.float64(value)
        return node

    def variable(self, index: int) -> int:
        return self._node(("var", index), "var", (), 1 << index)

    def load(self, formula: Formula, indices: Mapping[str, int]) -> int:
        """Nothing is simplified here, as 0 * log(x) must stay undefined where log(x) is."""
        nodes: list[int] = []
        for step in formula.steps:
            args = [nodes[arg] for arg in step.args]
            if step.op == "const":
                nodes.append(self._number(step.value))
            elif step.op == "var":
                nodes.append(self.variable(indices[step.value]))
            elif step.op == "lookup":
                nodes.append(self._lookup(step.value.items, args))
            else:
                nodes.append(self.apply(step.op, *args))
        return nodes[-1]

    def apply(self, op: str, *args: int) -> int:
        if all(arg in self.constants for arg in args):
            return self.constant(float(_OPERATIONS[op](*(self.constants[arg] for arg in args))))
        if op == "if" and not np.isnan(self.constants.get(args[0], np.nan)):
            return args[1] if self.constants[args[0]] else args[2]
        uses = 0
        for arg in args:
            uses |= self.uses[arg]
        return self._node((op, args), op, args, uses)

    def add(self, a: int, b: int) -> int:
        if a == ZERO or b == ZERO:
            return a or b
        if a in self.constants and b in self.constants:
            x, y = self.constants[a], self.constants[b]
            # What cancels to within rounding is 0, or a flat payoff would seem to curve.
            return ZERO if abs(x + y) < 4 * EPSILON * abs(x) else self.constant(float(x + y))
        return self.apply("+", a, b)

    def subtract(self, a: int, b: int) -> int:
        if a == ZERO or b in self.constants:
            return self.add(a, self.negate(b))
        return ZERO if a == b else self.apply("-", a, b)

    def negate(self, a: int) -> int:
        return self.args[a][0] if self.ops[a] == "neg" else self.apply("neg", a)

    def multiply(self, a: int, b: int) -> int:
        if a == ZERO or b == ZERO:
            return ZERO
        return b if a == ONE else a if b == ONE else self.apply("*", min(a, b), max(a, b))

    def divide(self, a: int, b: int) -> int:
        """Unlike the language's own division, this gives an infinite slope its sign."""
        return a if a == ZERO or b == ONE else self.apply("over", a, b)

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        return then if then == otherwise else self.apply("if", condition, then, otherwise)

    def substitute(self, node: int, values: Mapping[int, float]) -> int:
        """The expression with these variables held at these values."""
        changed = {self.variable(index): self.constant(value) for index, value in values.items()}
        for each in self.below([node], changed, sum(1 << index for index in values)):
            changed[each] = self.apply(
                self.ops[each], *(changed.get(a, a) for a in self.args[each])
            )
        return changed.get(node, node)

    def below(self, roots: Iterable[int], skip: Container[int] = (), using: int = 0) -> list[int]:
        """The roots and all that they are made of, in order; with `using`, only what uses those."""
        found: set[int] = set()
        waiting = list(roots)
        while waiting:
            node = waiting.pop()
            if node not in found and node not in skip and (not using or self.uses[node] & using):
                found.add(node)
                waiting += self.args[node]
        return sorted(found)

    def evaluate(self, nodes: Sequence[int], points: Floats) -> Floats:
        """A row for each expression, from a row for each variable. NaN stands for undefined."""
        key = tuple(nodes)
        if key not in self._programs:
            self._programs[key] = self._compile(key)
        return self._programs[key](points)

    def _compile(self, wanted: tuple[int, ...]) -> Callable[[Floats], Floats]:
        nodes = self.below(wanted)
        slot = {node: i for i, node in enumerate(nodes)}
        start: list[Any] = [self.constants.get(node) for node in nodes]
        inputs = [(slot[n], self.uses[n].bit_length() - 1) for n in nodes if self.ops[n] == "var"]
        work = [
            (slot[node], _OPERATIONS[self.ops[node]], [slot[arg] for arg in self.args[node]])
            for node in nodes
            if self.args[node]
        ]
        outputs = [(row, slot[node]) for row, node in enumerate(wanted) if node != ZERO]
        # Every step's result is kept to the end, so long batches go in parts that fit the cache.
        most = max(256, 2**19 // (len(work) + 1))

        def run(points: Floats) -> Floats:
            if points.ndim == 2 and points.shape[1] > most:
                parts = range(0, points.shape[1], most)
                return np.concatenate([run(points[:, i : i + most]) for i in parts], axis=1)
            values = start.copy()
            for i, index in inputs:
                values[i] = points[index]
            for i, function, args in work:
                if len(args) == 2:
                    values[i] = function(values[args[0]], values[args[1]])
                else:
                    values[i] = function(*[values[arg] for arg in args])
            result = np.zeros((len(wanted), *points.shape[1:]))
            for row, i in outputs:
                result[row] = values[i]
            return result

        return run

    def _node(self, key: object, op: str, args: tuple[int, ...], uses: int) -> int:
        node = self._known.setdefault(key, len(self.ops))
        if node == len(self.ops):
            self.ops.append(op)
            self.args.append(args)
            self.uses.append(uses)
        return node

    def _number(self, value: Any) -> int:
        return self.constant(
            float(value) if abs(value) < 1e308 else np.inf * (1 if value > 0 else -1)
        )

    def _lookup(self, items: Sequence[Any], indices: list[int]) -> int:
        first, *rest = indices
        cells = [self._lookup(item, rest) if rest else self._number(item) for item in items]
        return self.apply("pick", first, *cells)


def _comparing(comparison: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, comparison(a, b))


def _dividing(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: function(a, b if b.ndim == 0 and b else np.where(b == 0, np.nan, b))


def _power(base: Any, exponent: Any) -> Any:
    if exponent.ndim == 0 and exponent > 0:
        if exponent in (3, 4):  # NumPy's general power is many times slower.
            return base * base * (base if exponent == 3 else base * base)
        return base * base if exponent == 2 else base**exponent
    undefined = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent < 0))
    return np.where(undefined, np.nan, base**exponent)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": _dividing(np.divide),
    "//": _dividing(np.floor_divide),
    "%": _dividing(np.mod),
    "^": _power,
    "over": lambda a, b: a / b,
    "neg": lambda a: -a,
    "not": lambda a: np.where(np.isnan(a), np.nan, a == 0),
    "min": np.minimum,
    "max": np.maximum,
    "if": lambda c, a, b: np.where(np.isnan(c), np.nan, np.where(c != 0, a, b)),
    "pick": lambda i, *items: np.select([i == k for k in range(len(items))], items, np.nan),
    **{op: _comparing(comparison) for op, comparison in COMPARISONS.items()},
    **{op: getattr(np, op) for op in ("abs", "sign", "floor", "ceil", "sqrt", "exp", "fmax")},
    **{op: getattr(np, op) for op in ("log", "log2", "log10", "sin", "cos", "tan")},
}
