"""Simplifying under what is known of each symbol alone.

A symbol is swapped for one that carries its range and residue, such as `32*q` for an h with
`h % 32 == 0`. The constructors do the simplifying, and then the swap is undone.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from math import gcd
from typing import Any, TypeVar

from constraints.arithmetic import settled
from constraints.domains import Span
from constraints.interning import symbol
from constraints.nodes import Bound, Cond, Dim, DimExpr, Node
from constraints.polynomial import product, scaled, summed
from constraints.rewriting import Rewriter

Formula = TypeVar("Formula", Dim, Cond)

_FAR = 2**20


def _steps(bound: Bound, span: Span) -> Bound:
    return (bound - span.residue) // span.modulus if isinstance(bound, int) else bound


class _Widening(Rewriter):
    """The way back. `8*q` becomes `h//4`, not `8*(h//32)`."""

    def __init__(self, values: Mapping[str, Dim], strided: Mapping[str, tuple[Dim, int]]) -> None:
        super().__init__(values)
        self._strided = strided

    def _rebuilt(self, node: Node) -> Any:
        if not self._strided or not isinstance(node, DimExpr) or node.atom:
            return super()._rebuilt(node)
        terms: list[Dim] = [node.const]
        for monomial, k in node.terms:
            factors: list[Dim] = []
            for atom in monomial:
                if atom.name in self._strided:
                    multiple, modulus = self._strided[atom.name]
                    g = gcd(k, modulus)
                    factors.append(multiple // (modulus // g))
                    k //= g
                else:
                    factors.append(self._done[atom])
            terms.append(scaled(reduce(product, factors), k))
        return settled(summed(terms))


class Narrowing:
    def __init__(self, spans: Mapping[DimExpr, Span]) -> None:
        narrow: dict[str, Dim] = {}
        wide: dict[str, Dim] = {}
        strided: dict[str, tuple[Dim, int]] = {}
        for x, span in spans.items():
            assert x.atom is not None
            name = x.atom.name
            if span.modulus == 1:
                narrow[name], wide[name] = symbol(name, span.lo, span.hi), x
                continue
            steps = symbol(f"{name}'", _steps(span.lo, span), _steps(span.hi, span))
            narrow[name] = span.modulus * steps + span.residue
            wide[f"{name}'"] = x // span.modulus
            strided[f"{name}'"] = x - span.residue, span.modulus
        self._names = set(narrow)
        # A lower bound alone simplifies no division, and nor does a far upper one.
        self._tight = {
            str(x) for x, span in spans.items() if span.modulus > 1 or span.hi - span.lo < _FAR
        }
        self.narrow = Rewriter(narrow)
        self.widen = _Widening(wide, strided)

    def __call__(self, formula: Formula) -> Formula:
        if not isinstance(formula, Node) or not self._names:
            return formula
        if not formula.branching and not (formula.depth and self._tight):
            return formula
        names = self._names if formula.branching else self._tight
        if not any(atom.name in names for atom in formula.symbols):
            return formula
        narrowed = self.narrow(formula)
        return formula if narrowed is formula else self.widen(narrowed)
