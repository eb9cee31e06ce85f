"""Interval arithmetic with formulas for ends.

If `count` lies between 0 and `n`, then `2*count + b` lies between `b` and `2*n + b`. A symbol that
is known only by such a range is called loose here.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import TypeAlias

from constraints.algebra.arithmetic import total
from constraints.algebra.choices import select
from constraints.algebra.extrema import maximum, minimum
from constraints.algebra.roots import isqrt
from constraints.terms.nodes import (
    FLOOR,
    ISQRT,
    MAX,
    MIN,
    NAMED,
    SELECT,
    SYMBOL,
    Atom,
    Condition,
    Dim,
    DimExpr,
    Node,
    interval,
    postorder,
)
from constraints.terms.polynomial import capped

Range: TypeAlias = tuple[Dim | None, Dim | None]  # None is an open end


class SymbolicBounds:
    """`ranges` gives the loose symbols' ends, in the other symbols. It may grow between calls."""

    def __init__(self, ranges: Mapping[str, Range]) -> None:
        self._ranges = ranges
        self._done: dict[Node, Range | None] = {}  # None where no loose symbol is involved

    def is_exact(self, formula: Dim | Condition) -> bool:
        """Whether no loose symbol is involved. It finds the ranges of all the parts on the way."""
        if isinstance(formula, int):
            return True
        done = self._done
        for node in postorder(formula, done):
            if isinstance(node, Atom) and node.kind is SYMBOL:
                done[node] = self._ranges.get(node.name)
            elif not any(done[child] for child in node.children):
                done[node] = None
            elif isinstance(node, Atom | DimExpr):
                lo, hi = self._of_atom(node) if isinstance(node, Atom) else self._of_sum(node)
                done[node] = _end(lo, node.lo), _end(hi, node.hi)
            else:
                done[node] = None, None
        return done[formula] is None

    def __call__(self, dim: Dim) -> Range:
        self.is_exact(dim)
        return self._known(dim)

    def _known(self, dim: Dim) -> Range:
        return (dim, dim) if isinstance(dim, int) else self._done[dim] or (dim, dim)

    def _of_sum(self, expr: DimExpr) -> Range:
        los: list[Dim | None] = [expr.const]
        his: list[Dim | None] = [expr.const]
        for monomial, k in expr.terms:
            factors = [self._done[atom] or (atom.expr, atom.expr) for atom in monomial]
            lo, hi = _product(reduce(_product, factors), (k, k))
            los.append(lo)
            his.append(hi)
        least, most = _complete(los), _complete(his)
        return total(least) if least else None, total(most) if most else None

    def _of_atom(self, atom: Atom) -> Range:
        kind = atom.kind
        if kind is NAMED:
            return self._known(atom.args[0])
        if kind is FLOOR:
            return self._of_quotient(atom)
        if kind is ISQRT:
            lo, hi = self._known(atom.args[0])
            return None if lo is None else isqrt(lo), None if hi is None else isqrt(hi)
        # The others take the value of one of their arms.
        arms = atom.args[1:] if kind is SELECT else atom.args
        los, his = zip(*map(self._known, arms), strict=True)
        least = _closed(los) if kind is MAX else _complete(los)
        most = _closed(his) if kind is MIN else _complete(his)
        lower: Callable[..., Dim] = maximum if kind is MAX else minimum
        upper: Callable[..., Dim] = minimum if kind is MIN else maximum
        if kind is SELECT and self._done[atom.args[0]] is None:
            lower = upper = partial(select, atom.args[0])
        return lower(*least) if least else None, upper(*most) if most else None

    def _of_quotient(self, atom: Atom) -> Range:
        dividend, divisor = atom.args
        lo, hi = self._known(dividend)
        if interval(divisor)[0] < 0:
            return None, hi if interval(dividend)[0] >= 0 else None
        if self._known(divisor) != (divisor, divisor):
            return None, hi if atom.lo >= 0 else None
        return None if lo is None else lo // divisor, None if hi is None else hi // divisor


def _end(found: Dim | None, own: float) -> Dim | None:
    """An end that was left open falls back on the node's own interval."""
    if found is not None:
        return capped(found)
    return own if isinstance(own, int) else None


def _closed(ends: Sequence[Dim | None]) -> list[Dim]:
    return [end for end in ends if end is not None]


def _complete(ends: Sequence[Dim | None]) -> list[Dim]:
    """All the ends, or none if one is open."""
    return [] if None in ends else _closed(ends)


def _times(a: Dim | None, b: Dim | None) -> Dim | None:
    return None if a is None or b is None else a * b


def _product(a: Range, b: Range) -> Range:
    if isinstance(k := b[0], int) and k == b[1]:
        return (_times(a[0], k), _times(a[1], k)) if k >= 0 else (_times(a[1], k), _times(a[0], k))
    if all(lo is not None and interval(lo)[0] >= 0 for lo in (a[0], b[0])):
        return _times(a[0], b[0]), _times(a[1], b[1])
    corners = _complete([_times(x, y) for x in a for y in b])
    return (minimum(*corners), maximum(*corners)) if corners else (None, None)
