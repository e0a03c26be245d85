"""What can be read off an expression: derivatives, degree, kinks, and the size of its terms."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import numpy as np

from gamespec_stackelberg.graph import COMPARISONS, ONE, ZERO, Graph

_STEPS = ("floor", "ceil", "//", "not", "sign", *COMPARISONS)
_ROUGH = ("min", "max", "abs", "if", "pick", "%", *_STEPS)
_MOST_BRANCHES = 12


def bits(indices: Iterable[int]) -> int:
    return sum(1 << index for index in set(indices))


class Calculus(Graph):
    """Wherever a method takes `using`, it is a set of variables as bits."""

    def __init__(self) -> None:
        super().__init__()
        self._slopes: dict[int, dict[int, int]] = defaultdict(dict)
        self._sizes: dict[int, int] = {}

    def slope(self, node: int, variable: int) -> int:
        """The partial derivative; at a kink, that of one side."""
        known = self._slopes[variable]
        for each in self.below([node], known, 1 << variable):
            known[each] = self._slope(each, [known.get(arg, ZERO) for arg in self.args[each]])
        return known.get(node, ZERO)

    def size(self, node: int) -> int:
        """The size of the terms, to which the rounding error is proportional."""
        for each in self.below([node], self._sizes):
            self._sizes[each] = self._size(each, [self._sizes[arg] for arg in self.args[each]])
        return self._sizes[node]

    def is_smooth(self, nodes: Iterable[int], using: int) -> bool:
        return not any(self.ops[each] in _ROUGH for each in self.below(nodes, using=using))

    def degree(self, node: int, using: int) -> float:
        """The degree as a polynomial in those variables; infinite if it is not one."""
        degrees: dict[int, float] = {}
        for each in self.below([node], using=using):
            op, args = self.ops[each], self.args[each]
            parts = [degrees.get(arg, 0) for arg in args]
            power = self.constants.get(args[1], -1) if op == "^" else -1
            if op in ("var", "+", "-", "neg") or (op in ("/", "over") and not parts[1]):
                degrees[each] = max(parts, default=1)
            elif op == "*":
                degrees[each] = sum(parts)
            else:
                degrees[each] = parts[0] * power if power > 0 and power % 1 == 0 else math.inf
        return degrees.get(node, 0)

    def switches(self, nodes: Iterable[int], using: int) -> list[int]:
        """Expressions that are 0 where a min, max, abs or comparison changes sides."""
        found = []
        for each in self.below(nodes, using=using):
            op, args = self.ops[each], self.args[each]
            if op in ("min", "max", *COMPARISONS):
                found.append(self.subtract(*args))
            elif op in ("abs", "not") or (op == "if" and self.ops[args[0]] not in _ROUGH):
                found.append(args[0])
        return [each for each in dict.fromkeys(found) if self.uses[each] & using]

    def shapes(self, node: int, using: int) -> list[int]:
        """The arguments of exp and the divisors in it that use those variables."""
        inner = self.below([node], using=using)
        found = [self.args[each][-1] for each in inner if self.ops[each] in ("exp", "/")]
        return [each for each in found if self.uses[each] & using]

    def domains(self, nodes: Iterable[int], using: int) -> list[int]:
        """Expressions that must not be negative, as their roots or logarithms are taken."""
        found = []
        for each in self.below(nodes, using=using):
            op, args = self.ops[each], self.args[each]
            fractional = op == "^" and self.constants.get(args[1], 0.5) % 1 != 0
            if (fractional or op == "sqrt" or op.startswith("log")) and self.uses[args[0]] & using:
                found.append(args[0])
        return found

    def ordinal(self, node: int, using: int) -> int:
        """What ranks plays as the node does, without an outer exp that may underflow."""
        plain = node = self.varying(node, using)
        falls = False
        while (op := self.ops[node]) in ("neg", "*", "/"):
            *_, last = args = self.args[node]
            fixed = [arg for arg in (args if op == "*" else args[1:]) if self.constants.get(arg)]
            if op != "neg" and not (fixed and np.isfinite(self.constants[fixed[0]])):
                break
            falls ^= op == "neg" or bool(self.constants[fixed[0]] < 0)
            node = last if op == "neg" else next(arg for arg in args if arg != fixed[0])
        if op != "exp":
            return plain
        inner = self.ordinal(self.args[node][0], using)
        return self.negate(inner) if falls else inner

    def branches(self, node: int, using: int) -> list[int] | None:
        """Smooth expressions, one of which it equals at each point; None if there are many."""
        options: dict[int, list[int]] = {}
        for each in self.below([node], using=using):
            op = self.ops[each]
            parts = [options.get(arg, [arg]) for arg in self.args[each]]
            if op in ("min", "max", "if"):
                found = parts[-2] + parts[-1]
            elif op == "abs":
                found = parts[0] + [self.negate(part) for part in parts[0]]
            elif op in ("not", *COMPARISONS):
                found = [ZERO, ONE]
            elif op in _ROUGH:
                return None
            else:
                found = [self.apply(op, *args) for args in product(*parts)] if parts else [each]
            options[each] = list(dict.fromkeys(found))
            if len(options[each]) > _MOST_BRANCHES:
                return None
        return options.get(node, [node])

    def varying(self, node: int, using: int) -> int:
        """Without the added terms that do not use those variables, which only cost digits."""
        kept: dict[int, int] = {}
        for each in self.below([node], using=using):
            op, args = self.ops[each], self.args[each]
            parts = [kept.get(arg, ZERO) for arg in args]
            if op in ("+", "-"):
                kept[each] = (self.add if op == "+" else self.subtract)(*parts)
            elif op == "neg":
                kept[each] = self.negate(parts[0])
            elif op in ("*", "/") and args[1] in self.constants:
                kept[each] = self.apply(op, parts[0], args[1])
            elif op == "*" and args[0] in self.constants:
                kept[each] = self.apply(op, args[0], parts[1])
            else:
                kept[each] = each
        return kept.get(node, ZERO)

    def _slope(self, node: int, slopes: list[int]) -> int:
        op, args = self.ops[node], self.args[node]
        if op == "var":
            return ONE
        if op in _STEPS:
            return ZERO
        a, b, da, db = args[0], args[-1], slopes[0], slopes[-1]
        times, number = self.multiply, self.constant
        match op:
            case "+":
                return self.add(da, db)
            case "-":
                return self.subtract(da, db)
            case "neg":
                return self.negate(da)
            case "*":
                return self.add(times(da, b), times(a, db))
            case "/" | "over":
                return self.divide(self.subtract(da, times(node, db)), b)
            case "%":
                return self.subtract(da, times(self.apply("//", a, b), db))
            case "^":
                by_exponent = times(times(node, self.apply("log", a)), db) if db else ZERO
                return self.add(times(times(b, self._one_power_less(a, b)), da), by_exponent)
            case "min" | "max":
                return self.choose(self.apply("<=" if op == "min" else ">=", a, b), da, db)
            case "if":
                return self.choose(a, slopes[1], db)
            case "pick":
                return self.apply("pick", a, *slopes[1:]) if any(slopes[1:]) else ZERO
            case "abs":
                return self.choose(self.apply(">=", a, ZERO), da, self.negate(da))
            case "sqrt":
                return self.divide(da, times(number(2), node))
            case "exp":
                return times(node, da)
            case "sin":
                return times(self.apply("cos", a), da)
            case "cos":
                return self.negate(times(self.apply("sin", a), da))
            case "tan":
                return times(self.add(ONE, times(node, node)), da)
        base = {"log": 1.0, "log2": math.log(2), "log10": math.log(10)}[op]
        return self.divide(da, times(number(base), a))

    def _one_power_less(self, base: int, exponent: int) -> int:
        less = self.subtract(exponent, ONE)
        if less in (ZERO, ONE):
            return base if less == ONE else ONE
        if self.constants.get(less, 0) < 0:
            return self.divide(ONE, self.apply("^", base, self.negate(less)))
        return self.apply("^", base, less)

    def _size(self, node: int, sizes: list[int]) -> int:
        op, args = self.ops[node], self.args[node]
        if op in ("+", "-"):
            return self.add(*sizes)
        if op in ("neg", "abs"):
            return sizes[0]
        if op == "if":
            return self.choose(args[0], *sizes[1:])
        if op in ("min", "max"):
            return self.choose(self.apply("<=" if op == "min" else ">=", *args), *sizes)
        own = self.apply("abs", node)
        if op == "*":
            a, b = (self.apply("abs", arg) for arg in args)
            if sizes[0] == a or sizes[1] == b:
                return self.multiply(*sizes)
            return self.apply("max", self.multiply(sizes[0], b), self.multiply(sizes[1], a))
        if op in ("/", "over"):
            above = self.apply("max", sizes[0], self.multiply(sizes[1], own))
            return self.divide(above, self.apply("abs", args[1]))
        if op in ("^", "sqrt", "log", "log2", "log10"):
            growth = self.divide(sizes[0], self.apply("abs", args[0]))
            if op.startswith("log"):
                return self.add(own, growth)
            return self.apply("fmax", own, self.multiply(own, growth))
        if op == "exp":
            return self.multiply(own, self.apply("max", ONE, sizes[0]))
        return self.add(own, sizes[0]) if op in ("sin", "cos") else own
