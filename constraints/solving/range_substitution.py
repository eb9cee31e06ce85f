"""Simplifying under the range and the residue of each symbol.

A symbol is swapped for one that carries its range and residue, such as `32*q` for an h with
`h % 32 == 0`. The constructors do the simplifying, and then the swap is undone.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from math import gcd
from typing import Any, TypeAlias, TypeVar

from constraints.algebra.arithmetic import normalize
from constraints.algebra.rewriting import Rewriter
from constraints.solving.domains import Span
from constraints.terms.interning import symbol
from constraints.terms.nodes import Atom, Bound, Cond, Dim, DimExpr, Node, depends_on
from constraints.terms.polynomial import product, scaled, summed

Formula = TypeVar("Formula", Dim, Cond)

_Spans: TypeAlias = Mapping[str, tuple[DimExpr, Span]]

FAR = 2**20  # a limit beyond this only says that a size fits some number type
_STEPS_MARK = "'"  # if h % 32 == 5, then h is written as 32*h' + 5


def _steps(bound: Bound, span: Span) -> Bound:
    return (bound - span.residue) // span.modulus if isinstance(bound, int) else bound


class _Narrower(Rewriter):
    def __init__(self, spans: _Spans) -> None:
        super().__init__({})
        self._spans = spans

    def _replaced(self, atom: Atom) -> Dim:
        if atom.name not in self._spans:
            return atom.expr
        _, span = self._spans[atom.name]
        if span.modulus == 1:
            return symbol(atom.name, span.lo, span.hi)
        steps = symbol(atom.name + _STEPS_MARK, _steps(span.lo, span), _steps(span.hi, span))
        return span.modulus * steps + span.residue


class _Widener(Rewriter):
    """Undoes the swap. `8*q` becomes `h//4`, not `8*(h//32)`."""

    def __init__(self, spans: _Spans) -> None:
        super().__init__({name: x for name, (x, span) in spans.items() if span.modulus == 1})
        self._strided = {
            name + _STEPS_MARK: (x, span) for name, (x, span) in spans.items() if span.modulus > 1
        }

    def _replaced(self, atom: Atom) -> Dim:
        if atom.name not in self._strided:
            return super()._replaced(atom)
        x, span = self._strided[atom.name]
        return x // span.modulus

    def _rebuilt(self, node: Node) -> Any:
        if not self._strided or not isinstance(node, DimExpr) or node.atom:
            return super()._rebuilt(node)
        terms: list[Dim] = [node.const]
        for monomial, k in node.terms:
            factors: list[Dim] = []
            for atom in monomial:
                if atom.name in self._strided:
                    x, span = self._strided[atom.name]
                    g = gcd(k, span.modulus)
                    factors.append((x - span.residue) // (span.modulus // g))
                    k //= g
                else:
                    factors.append(self._done[atom])
            terms.append(scaled(reduce(product, factors), k))
        return normalize(summed(terms))


class RangeSubstitution:
    """`narrow` swaps the symbols and `widen` swaps them back. A call does both."""

    def __init__(self, spans: Mapping[DimExpr, Span]) -> None:
        self._spans = {str(x): (x, span) for x, span in spans.items()}
        # A lower bound alone simplifies no division, and nor does a far upper one.
        self._tight = {
            str(x) for x, span in spans.items() if span.modulus > 1 or span.hi - span.lo < FAR
        }
        self.narrow: Rewriter = _Narrower(self._spans)
        self.widen: Rewriter = _Widener(self._spans)

    def __call__(self, formula: Formula) -> Formula:
        if not isinstance(formula, Node) or not self._spans:
            return formula
        if not formula.branching and not (formula.depth and self._tight):
            return formula
        if not depends_on(formula, self._spans if formula.branching else self._tight):
            return formula
        swapped = self.narrow(formula)
        return formula if swapped is formula else self.widen(swapped)
