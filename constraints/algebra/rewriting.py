"""Substitution and evaluation.

A substitution rebuilds the formula through the constructors, so the result is in normal form:
`min(h, 8)//2` with `h = 2*n` is `min(4, n)`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from math import isqrt
from operator import is_
from typing import Any, overload

from constraints.algebra import arithmetic, choices, conditions, division, extrema, logic, roots
from constraints.terms.nodes import (
    AND,
    BROADCAST,
    CACHE_SIZE,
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
    Dim,
    DimExpr,
    Kind,
    Node,
    postorder,
    walk,
)
from constraints.terms.polynomial import abridged, combined, product, scaled, summed


def operation(kind: Kind, args: Sequence[Any]) -> Any:
    """Build an atom or a condition from new arguments, in normal form."""
    if kind is FLOOR:
        # A zero divisor sits behind a guard or in an arm not taken, where any value will do.
        return 0 if args[1] == 0 else division.floordiv(*args)
    if kind in (MIN, MAX):
        return extrema.extremum(kind, tuple(args))
    if kind is GE:
        return conditions.ge(args[0], 0)
    if kind in (EQ, NE):
        return (conditions.eq if kind is EQ else conditions.ne)(args[0], 0)
    if kind in (AND, OR):
        return (logic.all_of if kind is AND else logic.any_of)(args)
    if kind is NAMED:
        return abridged(args[0])
    if kind is ISQRT:
        return roots.isqrt(args[0])
    return choices.broadcast(*args) if kind is BROADCAST else choices.select(*args)


class Rewriter:
    """Replaces symbols by name and simplifies. It remembers its work from call to call."""

    def __init__(self, values: Mapping[str, Dim], atoms: Mapping[Atom, Dim] | None = None) -> None:
        self._values = values
        self._done: dict[Node, Any] = {atom: atoms[atom] for atom in atoms} if atoms else {}

    @overload
    def __call__(self, formula: Cond) -> Cond: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, formula: Dim) -> Dim: ...
    def __call__(self, formula: Dim | Cond) -> Dim | Cond:
        if not isinstance(formula, Node):
            return formula
        done = self._done
        if formula not in done:
            for node in postorder(formula, done):
                done[node] = self._rebuilt(node)
        result: Dim | Cond = done[formula]
        return result

    def learn(self, atom: Atom, value: Dim) -> None:
        """Replace this atom too, in the formulas that have not been met yet."""
        self._done[atom] = self._done[atom.expr] = value

    def _rebuilt(self, node: Any) -> Any:
        done = self._done
        if type(node) is DimExpr:
            if node.atom:
                return done[node.atom]
            for atom in node.children:
                if done[atom] is not atom.expr:
                    return arithmetic.normalize(self._polynomial(node))
            return node
        if node.kind is SYMBOL:
            return self._replaced(node)
        args = tuple(map(done.get, node.args, node.args))  # a constant stands for itself
        if not all(map(is_, args, node.args)):
            return operation(node.kind, args)
        return node.expr if isinstance(node, Atom) else node

    def _replaced(self, atom: Atom) -> Dim:
        return self._values.get(atom.name, atom.expr)

    def _polynomial(self, expr: DimExpr) -> Dim:
        new = self._done.__getitem__
        if len(expr.terms) == 1:
            monomial, k = expr.terms[0]
            return combined(expr.const, reduce(product, map(new, monomial)), k)
        terms = [scaled(reduce(product, map(new, monomial)), k) for monomial, k in expr.terms]
        return summed([*terms, expr.const])


@overload
def substitute(formula: Cond, values: Mapping[str, Dim]) -> Cond: ...  # type: ignore[overload-overlap]
@overload
def substitute(formula: Dim, values: Mapping[str, Dim]) -> Dim: ...
def substitute(formula: Dim | Cond, values: Mapping[str, Dim]) -> Dim | Cond:
    """Replace the symbols with these names, all at once."""
    return Rewriter(values)(formula)


def _value(kind: Kind, args: list[Any]) -> int | None:
    """None stands for undefined, which an arm not taken or a decided `or` may be."""
    if kind is SELECT:
        return None if args[0] is None else args[1 if args[0] else 2]
    if kind in (AND, OR) and (kind is OR) in args:
        return kind is OR
    if None in args:
        return None
    first: int = args[0]
    if GE <= kind <= NE:
        return first >= 0 if kind is GE else (first == 0) is (kind is EQ)
    if kind is FLOOR:
        return first // args[1] if args[1] else None
    if kind is ISQRT:
        return isqrt(max(first, 0))
    if kind is BROADCAST:
        stretched: set[int] = set(args) - {1}
        return None if len(stretched) > 1 else min(stretched, default=1)
    if kind in (MIN, MAX):
        return int(min(args) if kind is MIN else max(args))
    return first


def evaluate(formula: Dim | Cond, sizes: Mapping[str, int]) -> int | None:
    """The value at these sizes, or None where it divides by zero or broadcasts unequal sizes.

    A condition gives a bool. A symbol with no size raises KeyError.
    """
    if not isinstance(formula, Node):
        return formula
    done: dict[Any, Any] = {}
    for node in _in_order(formula):
        if type(node) is DimExpr:
            done[node] = done[node.atom] if node.atom else _sum(node, done)
        elif node.kind is SYMBOL:
            done[node] = sizes[node.name]
        else:  # A constant stands for itself.
            done[node] = _value(node.kind, [*map(done.get, node.args, node.args)])
    result: int | None = done[formula]
    return result


@lru_cache(CACHE_SIZE)
def _in_order(formula: Node) -> list[Any]:
    """A formula is mostly evaluated at many points, and walking it costs more than the sums."""
    return list(walk([formula]))


def _sum(expr: DimExpr, values: Mapping[Atom, int | None]) -> int | None:
    total = expr.const
    for monomial, term in expr.terms:
        for atom in monomial:
            if (factor := values[atom]) is None:
                return None
            term *= factor
        total += term
    return total
