"""Formulas that bound a formula once some of its symbols are known only by their ranges."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import TypeAlias

from constraints.arithmetic import total
from constraints.choices import select
from constraints.extrema import maximum, minimum
from constraints.nodes import (
    FLOOR,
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
from constraints.polynomial import capped

Range: TypeAlias = tuple[Dim | None, Dim | None]  # None is an open end


class Enclosure:
    """`ranges` gives the loose symbols' ends, in the other symbols. It may grow between calls."""

    def __init__(self, ranges: Mapping[str, Range]) -> None:
        self._ranges = ranges
        self._done: dict[Node, Range | None] = {}  # None where no loose symbol is involved

    def is_exact(self, formula: Dim | Condition) -> bool:
        if isinstance(formula, int):
            return True
        done = self._done
        for node in postorder(formula, done):
            if isinstance(node, Atom) and node.kind is SYMBOL:
                done[node] = self._ranges.get(node.name)
            elif not any(done[child] for child in node.children()):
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
        ranges = [self._known(arg) for arg in atom.args[kind is SELECT :]]
        los, his = [lo for lo, _ in ranges], [hi for _, hi in ranges]
        if kind is NAMED:
            return ranges[0]
        if kind is FLOOR:
            divisor = atom.args[1]
            if los[1] == his[1] == divisor and interval(divisor)[0] >= 0:
                lo, hi = (None if end is None else end // divisor for end in ranges[0])
                return lo, hi
            return None, his[0] if atom.lo >= 0 else None
        least = [lo for lo in los if lo is not None] if kind is MAX else _complete(los)
        most = [hi for hi in his if hi is not None] if kind is MIN else _complete(his)
        if kind is SELECT and self._done[condition := atom.args[0]] is None:
            return select(condition, *least) if least else None, (
                select(condition, *most) if most else None
            )
        return (
            (maximum if kind is MAX else minimum)(*least) if least else None,
            (minimum if kind is MIN else maximum)(*most) if most else None,
        )


def _end(found: Dim | None, own: float) -> Dim | None:
    return capped(found) if found is not None else own if isinstance(own, int) else None


def _complete(ends: list[Dim | None]) -> list[Dim]:
    """All the ends, or none if one is open."""
    closed = [end for end in ends if end is not None]
    return closed if len(closed) == len(ends) else []


def _times(a: Dim | None, b: Dim | None) -> Dim | None:
    return None if a is None or b is None else a * b


def _product(a: Range, b: Range) -> Range:
    if isinstance(k := b[0], int) and k == b[1]:
        return (_times(a[0], k), _times(a[1], k)) if k >= 0 else (_times(a[1], k), _times(a[0], k))
    if all(lo is not None and interval(lo)[0] >= 0 for lo in (a[0], b[0])):
        return _times(a[0], b[0]), _times(a[1], b[1])
    corners = _complete([_times(x, y) for x in a for y in b])
    return (minimum(*corners), maximum(*corners)) if corners else (None, None)
