"""Simplifying under the equal products that reshapes state.

Under `b*s == n*k`, the size `(b*s)//k` is `n`. Under `h*w == 49`, the size `c*h*w` is `49*c`.
"""

from __future__ import annotations

from typing import Any

from constraints.algebra.arithmetic import normalize
from constraints.proving.polynomials import exact_quotient
from constraints.solving.simplifier import Simplifier
from constraints.solving.solution import Solution
from constraints.terms.nodes import FLOOR, Atom, Dim, DimExpr, Node, weight_of
from constraints.terms.polynomial import cofactor, combined, degree, product

_MAX_EQUALITIES = 16  # tried against each formula


class ProductSimplifier(Simplifier):
    """`zeros` are the non-linear formulas that the solution makes 0."""

    def __init__(self, solution: Solution, zeros: list[DimExpr]) -> None:
        super().__init__(solution)
        self._replaces_atoms = True
        self._zeros_with: dict[Atom, list[DimExpr]] = {}
        for zero in zeros:
            for atom in dict.fromkeys(zero.children):
                self._zeros_with.setdefault(atom, []).append(zero)

    def _rebuilt(self, node: Node) -> Any:
        rebuilt = super()._rebuilt(node)
        if not isinstance(rebuilt, DimExpr):
            return rebuilt
        if rebuilt.atom is None:
            return self._reduced(rebuilt) if degree(rebuilt) > 1 else rebuilt
        return self._divided(rebuilt.atom) if rebuilt.atom.kind is FLOOR else rebuilt

    def _near(self, zeros_or_sizes: list[DimExpr]) -> list[DimExpr]:
        atoms = [atom for each in zeros_or_sizes for atom in each.children]
        found = (zero for a in atoms for zero in self._zeros_with.get(a, ())[:_MAX_EQUALITIES])
        return list(dict.fromkeys(found))[:_MAX_EQUALITIES]

    def _reduced(self, expr: DimExpr) -> Dim:
        """Subtract a multiple of an equality wherever that leaves a shorter formula."""
        shortest: Dim = expr
        for zero in self._near([expr]):
            for term in zero.terms:
                if isinstance(shortest, DimExpr) and len(term[0]) > 1:
                    shorter = combined(shortest, product(cofactor(shortest, term), zero), -1)
                    shortest = min(shortest, shorter, key=weight_of)
        return normalize(shortest)

    def _divided(self, atom: Atom) -> Dim:
        x, divisor = atom.args
        zeros = self._near([x]) if degree(x) > 1 else []
        if any(cofactor(x, (monomial, 1)) != 0 for zero in zeros for monomial, _ in zero.terms):
            found = exact_quotient(x, divisor, list(dict.fromkeys(zeros + self._near(zeros))))
            if found and weight_of(quotient := found[0] // found[1]) < atom.weight:
                return quotient
        return atom.expr
