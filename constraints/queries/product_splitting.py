"""An equality of two products, as one equality for each size in them.

A model that cuts an image into windows without padding states `h*w == 49*(h//7)*(w//7)`. Neither
`7*(h//7)` nor `7*(w//7)` exceeds its size, so none can make up for the other: 7 divides both.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import prod

from constraints.algebra.conditions import eq, ge
from constraints.algebra.logic import all_of
from constraints.terms.nodes import EQ, SYMBOL, Atom, Cond, Condition, Dim, Monomial
from constraints.terms.polynomial import is_constant_floor, is_linear

_Factors = dict[Atom, tuple[Atom, Fraction]]  # by symbol: its factor, and how fast that grows


def joins_products(line: Condition) -> bool:
    expr = line.args[0]
    return line.kind is EQ and len(expr.terms) == 2 and not expr.const and not is_linear(expr)


def split_products(line: Condition, holds: Callable[[Cond], bool]) -> Cond:
    """The same as a line that `joins_products`, under the facts that `holds` knows."""
    (first, j), (second, k) = line.args[0].terms
    left, right = _factors(first), _factors(second)
    if len(left) < 2 or left.keys() != right.keys():
        return line
    if j * prod(slope for _, slope in left.values()) + k * prod(s for _, s in right.values()):
        return line
    gaps: list[Dim] = []
    for size, (atom, slope) in left.items():
        other, ratio = right[size][0], slope / right[size][1]
        gaps.append(atom.expr * ratio.denominator - other.expr * ratio.numerator)
    is_ordered = any(all(holds(ge(gap * sign, 0)) for gap in gaps) for sign in (1, -1))
    if is_ordered and all(holds(ge(atom.expr, 1)) for atom in (*first, *second)):
        return all_of(eq(gap, 0) for gap in gaps)
    return line


def _factors(monomial: Monomial) -> _Factors:
    """Empty unless each factor is a size of its own, or a quotient of it by a number."""
    found: _Factors = {}
    for atom in monomial:
        if atom.kind is SYMBOL:
            found[atom] = atom, Fraction(1)
        elif is_constant_floor(atom) and len(atom.symbols) == 1 and is_linear(atom.args[0]):
            (size,), k = atom.args[0].terms[0]
            found[size] = atom, Fraction(k, atom.args[1])
    is_plain = len(found) == len(monomial) and all(slope > 0 for _, slope in found.values())
    return found if is_plain else {}
