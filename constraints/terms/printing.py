"""Formulas as Python expressions, which is the syntax of reports.

The printer restores what the normal form has taken apart: `h - 4*(h//4)` prints as `h % 4`, and
`a*b + a + b + 1` as `(a + 1)*(b + 1)`.
"""

from __future__ import annotations

from collections.abc import Container
from itertools import count

from constraints.terms.nodes import (
    AND,
    BROADCAST,
    EQ,
    FLOOR,
    GE,
    ISQRT,
    MAX,
    MIN,
    NAMED,
    NE,
    OR,
    SELECT,
    SYMBOL,
    Atom,
    Cond,
    Condition,
    Dim,
    DimExpr,
    Node,
    Terms,
    postorder,
)
from constraints.terms.polynomial import (
    as_product,
    combined,
    is_constant_floor,
    lone_atom,
    product,
    quotient,
    split,
)

_FUNCTIONS = {MIN: "min", MAX: "max", BROADCAST: "broadcast"}
_GROUP = 100  # Python compiles a flat sum recursively, so a long one is bracketed in groups

# A summand: its coefficient, the text of its factors, and whether that is a bare // or %.
_Summand = tuple[int, str, bool]


def show(formula: Dim | Cond | Node) -> str:
    """The formula's text. Parts past the size cap are spelled out after a `where`."""
    if not isinstance(formula, Node):
        return str(formula)
    if formula.text is not None:
        return formula.text
    printer = Printer(taken={atom.name for atom in formula.symbols})
    text = printer.show(formula)
    if not printer.definitions:
        formula.text = text
        return text
    return f"{text} where {'; '.join(f'{k} = {v}' for k, v in printer.definitions.items())}"


class Printer:
    """Prints formulas that share one table of definitions, named apart from `taken`."""

    def __init__(self, taken: Container[str] = ()) -> None:
        self.definitions: dict[str, str] = {}
        self._names = (name for n in count() if (name := f"d{n}") not in taken)
        self._texts: dict[Node, str] = {}

    def show(self, formula: Dim | Cond | Node) -> str:
        if not isinstance(formula, Node):
            return str(formula)
        texts = self._texts
        if formula not in texts:
            for node in postorder(formula, texts):
                if isinstance(node, Atom):
                    texts[node] = self._atom(node)
                elif isinstance(node, DimExpr):
                    texts[node] = self._expr(node)
                else:
                    assert isinstance(node, Condition)
                    texts[node] = self._condition(node)
        return texts[formula]

    def has_shown(self, name: DimExpr) -> bool:
        """Whether a symbol stands in some formula printed so far."""
        return name.atom in self._texts

    def _atom(self, atom: Atom) -> str:
        kind, args = atom.kind, atom.args
        if kind is SYMBOL:
            return atom.name
        if kind is NAMED:
            name = next(self._names)
            self.definitions[name] = self._texts[args[0]]
            return name
        if kind is FLOOR:
            return f"{self._operand(args[0])}//{self._operand(args[1])}"
        if kind is ISQRT:
            return f"floor({self._operand(args[0])}**0.5)"
        if kind is SELECT:
            then, otherwise = (self._bracketed(arm) for arm in args[1:])
            return f"{then} if {self._texts[args[0]]} else {otherwise}"
        return f"{_FUNCTIONS[kind]}({', '.join([self.show(arg) for arg in args])})"

    def _bracketed(self, dim: Dim) -> str:
        selects = isinstance(dim, DimExpr) and dim.atom and dim.atom.kind is SELECT
        return f"({self.show(dim)})" if selects else self.show(dim)

    def _operand(self, dim: Dim) -> str:
        if isinstance(dim, int):
            return str(dim) if dim >= 0 else f"({dim})"
        text = self._texts.get(dim) or _sum(*self._summands(dim))
        return text if dim.atom and dim.atom.kind not in (FLOOR, SELECT) else f"({text})"

    def _expr(self, expr: DimExpr) -> str:
        if expr.atom:
            return self._texts[expr.atom]
        lone = lone_atom(expr)
        if lone and lone[1] == 1:
            return self._shifted(lone[0], expr.const)
        return _sum(*self._summands(expr))

    def _shifted(self, atom: Atom, offset: int) -> str:
        if atom.kind is FLOOR and offset < 0 and isinstance(c := atom.args[1], int):
            # (h - 1)//2 reads better than (h + 1)//2 - 1.
            return f"{self._operand(combined(atom.args[0], offset, c))}//{c}"
        return _sum(self._plain((((atom,), 1),)), offset)

    def _product(self, factors: list[tuple[Atom, int]]) -> str:
        texts = [
            f"({self._shifted(atom, offset)})" if offset else self._factor(atom)
            for atom, offset in factors
        ]
        return "*".join(texts)

    def _factor(self, atom: Atom) -> str:
        return f"({self._texts[atom]})" if atom.kind in (FLOOR, SELECT) else self._texts[atom]

    def _summands(self, expr: DimExpr) -> tuple[list[_Summand], int]:
        if (found := as_product(expr)) is not None:
            return [(found[0], self._product(found[1]), False)], found[2]
        if (lone := lone_atom(expr)) and is_constant_floor(lone[0]):
            offset, left = divmod(expr.const, lone[1])
            if lone[1] > 1 and offset < 0 and not left:  # 2*((n - 8)//4), not 2*(n//4) - 4
                return [(lone[1], self._shifted(lone[0], offset), True)], 0
        remainders: list[_Summand] = []
        rest: Dim = expr
        for atom in dict.fromkeys(expr.children) if expr.depth else ():
            if atom.kind is FLOOR and isinstance(rest, DimExpr):
                x, divisor = atom.args
                if len(rest.terms) == 1 and not (isinstance(x, int) and abs(rest.const) == abs(x)):
                    continue
                k = quotient(split(rest, atom)[0], divisor)
                if not isinstance(k, int) or not k:
                    continue
                shorter = combined(rest, combined(x, product(divisor, atom.expr), -1), k)
                if isinstance(shorter, int) or len(shorter.terms) + 1 < len(rest.terms):
                    remainders.append((-k, f"{self._operand(x)} % {self._operand(divisor)}", True))
                    rest = shorter
        if isinstance(rest, int):
            return remainders, rest
        return [*self._plain(rest.terms), *remainders], rest.const

    def _plain(self, terms: Terms) -> list[_Summand]:
        summands = []
        for monomial, k in terms:
            divides = len(monomial) == 1 and monomial[0].kind is FLOOR
            text = self._texts[monomial[0]] if divides else "*".join(map(self._factor, monomial))
            summands.append((k, text, divides))
        return summands

    def _sides(self, expr: DimExpr) -> tuple[list[_Summand], list[_Summand], int]:
        """(left, right, const) with expr == left - right + const."""
        summands, const = self._summands(expr)
        left = [summand for summand in summands if summand[0] > 0]
        return left, [(-k, text, divides) for k, text, divides in summands if k < 0], const

    def _comparison(self, condition: Condition) -> tuple[str, str, str]:
        expr = condition.args[0]
        left, right, const = self._sides(expr)
        sign = {GE: ">=", EQ: "==", NE: "!="}[condition.kind]
        if sign == ">=" and expr.hi == 0:
            sign = "=="
        if not left:
            return _sum(right, 0), "<=" if sign == ">=" else sign, str(const)
        if right and sign == ">=":
            if const == -1:
                return _sum(right, 0), "<", _sum(left, 0)
            return _sum(right, 0), "<=", _sum(left, const)
        if right and len(right) < len(left):
            return _sum(right, 0), sign, _sum(left, const)
        return _sum(left, 0), sign, _sum(right, -const)

    def _condition(self, condition: Condition) -> str:
        if condition.kind not in (AND, OR):
            return " ".join(self._comparison(condition))
        groups: dict[object, list[Condition]] = {}
        for part in condition.args:
            groups.setdefault(self._group(condition, part), []).append(part)
        texts = [self._grouped(condition, parts) for parts in groups.values()]
        return (" and " if condition.kind is AND else " or ").join(texts)

    def _group(self, whole: Condition, part: Condition) -> object:
        """Parts that print as one: `x in {1, 2}` and `1 <= x <= 2`."""
        if part.kind in (AND, OR):
            return part
        left, sign, right = self._comparison(part)
        wanted = ("==",) if whole.kind is OR else ("<=", ">=")
        return left if sign in wanted and right.lstrip("-").isdigit() else part

    def _grouped(self, whole: Condition, parts: list[Condition]) -> str:
        if len(parts) == 1:
            text = self._texts[parts[0]]
            return f"({text})" if parts[0].kind in (AND, OR) else text
        comparisons = sorted(map(self._comparison, parts), key=lambda found: int(found[2]))
        left = comparisons[0][0]
        if whole.kind is OR:
            return f"{left} in {{{', '.join(right for _, _, right in comparisons)}}}"
        limits = {sign: right for _, sign, right in comparisons}
        if len(limits) == len(parts):
            return f"{limits['>=']} <= {left} <= {limits['<=']}"
        return " and ".join(self._texts[part] for part in parts)


def _sum(summands: list[_Summand], const: int) -> str:
    ordered = sorted(summands, key=lambda summand: summand[0] < 0)
    parts = [str(const)] if not ordered or (const > 0 and ordered[0][0] < 0) else []
    const = 0 if parts else const
    for k, text, divides in ordered:
        if divides and (abs(k) != 1 or (k < 0 and not parts)):
            text = f"({text})"
        if abs(k) != 1:
            text = f"{abs(k)}*{text}"
        parts.append(f"{'-' if k < 0 else '+'} {text}" if parts else f"{'-' * (k < 0)}{text}")
    if const:
        parts.append(f"{'-' if const < 0 else '+'} {abs(const)}")
    if len(parts) <= _GROUP:
        return " ".join(parts)
    groups = [" ".join(parts[i : i + _GROUP]) for i in range(0, len(parts), _GROUP)]
    return " + ".join(f"({group.removeprefix('+ ')})" for group in groups)
