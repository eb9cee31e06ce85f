"""Comparisons in normal form: `x >= 0`, `x == 0` or `x != 0` for a polynomial x.

A comparison is restated on simpler parts where that is exact, so `h//4 >= 3` is `h >= 12`. One that
the symbols' own ranges decide is a plain bool.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

from constraints.algebra import arithmetic, logic
from constraints.ranges import signs
from constraints.terms.interning import make_condition
from constraints.terms.nodes import (
    CACHE_SIZE,
    EQ,
    FLOOR,
    GE,
    ISQRT,
    MAX,
    MIN,
    SELECT,
    Bound,
    Cond,
    Dim,
    DimExpr,
    Monomial,
    walk,
)
from constraints.terms.polynomial import (
    cancelled,
    combined,
    common_atoms,
    content,
    divided,
    is_constant_floor,
    is_linear,
    linear_atoms,
    lone_atom,
    scaled,
    shifted,
)

_MAX_SPLIT_WEIGHT = 24  # a heavier comparison is not split into cases


def ge(a: Dim, b: Dim) -> Cond:
    if isinstance(b, int):
        if isinstance(a, int):
            return a >= b
        if a.lo >= b:
            return True
    return _compare(_nonnegative, a, b)


def gt(a: Dim, b: Dim) -> Cond:
    return ge(a, shifted(b, 1))


def le(a: Dim, b: Dim) -> Cond:
    return ge(b, a)


def lt(a: Dim, b: Dim) -> Cond:
    return gt(b, a)


def within(x: Dim, lo: Bound, hi: Bound) -> list[Cond]:
    """The conditions that x is at least lo and at most hi. An infinite end gives True."""
    return [not isinstance(lo, int) or ge(x, lo), not isinstance(hi, int) or ge(hi, x)]


def eq(a: Dim, b: Dim) -> Cond:
    """The condition that two sizes are equal. `==` only compares their normal forms."""
    if a is b or (isinstance(a, int) and isinstance(b, int)):
        return a == b
    return _compare(_zero, a, b)


def ne(a: Dim, b: Dim) -> Cond:
    return logic.negate(eq(a, b))


@lru_cache(CACHE_SIZE)
def _compare(test: Callable[[Dim], Cond], a: Dim, b: Dim) -> Cond:
    return test(arithmetic.normalize(combined(a, b, -1)))


def _by_cases(expr: DimExpr, test: Callable[[Dim], Cond]) -> Cond | None:
    """Test each arm of a lone select, if that decides one of them."""
    lone = lone_atom(expr)
    if lone is None or lone[0].kind is not SELECT:
        return None
    condition, *arms = lone[0].args
    then, otherwise = [test(arithmetic.add(scaled(arm, lone[1]), expr.const)) for arm in arms]
    opposite = logic.negate(condition)
    if isinstance(then, bool):
        return (condition | otherwise) if then else (opposite & otherwise)
    if isinstance(otherwise, bool):
        return (opposite | then) if otherwise else (condition & then)
    return None


def _nonnegative(expr: Dim) -> Cond:
    if isinstance(expr, int):
        return expr >= 0
    if expr.lo >= 0 or expr.hi < 0:
        return expr.lo >= 0
    if (g := content(expr)) > 1:  # g*x >= k iff x >= ceil(k/g)
        expr = divided(expr, g)
    if is_linear(expr):
        return make_condition(GE, (expr,))
    if (lone := lone_atom(expr)) and lone[0].kind is ISQRT:  # isqrt(x) >= k iff x >= k*k
        radicand, edge = lone[0].args[0], expr.const
        return ge(radicand, edge**2) if lone[1] > 0 else lt(radicand, (edge + 1) ** 2)
    if len(expr.terms) == 1 and (inverted := _inverted(expr)) is not None:
        return inverted
    if signs.is_nonnegative(expr):
        return True
    if signs.is_at_least(-1, expr):
        return False
    if len(expr.terms) > 1 and (factored := _by_factor(expr)) is not None:
        return factored
    if expr.depth and expr.weight <= _MAX_SPLIT_WEIGHT:
        extrema = [(atom, k) for atom, k in linear_atoms(expr) if atom.kind in (MIN, MAX)]
        if len(extrema) == 1:
            atom, k = extrema[0]
            rest = combined(expr, atom.expr, -k)
            join = logic.any_of if (atom.kind is MAX) == (k > 0) else logic.all_of
            # If the cases still held the atom, each rewriting could split them anew, without end.
            if isinstance(rest, int) or atom not in walk([rest]):
                return join(ge(combined(rest, arm, k), 0) for arm in atom.args)
    return make_condition(GE, (expr,))


def _by_factor(expr: DimExpr) -> Cond | None:
    """For a size b, b*x >= 0 iff b == 0 or x >= 0, and b*x >= 1 iff both are."""
    if expr.const not in (0, -1) or len(expr.terms[0][0]) == 1:
        return None
    multiple = shifted(expr, -expr.const)
    shared = tuple([atom for atom in common_atoms(multiple) if atom.lo >= 0])
    if not shared:
        return None
    rest = cancelled(multiple, shared)
    if expr.const:
        return logic.all_of([ge(rest, 1), *[ge(atom.expr, 1) for atom in shared]])
    return logic.any_of([ge(rest, 0), *[ge(0, atom.expr) for atom in shared]])


def _shares_a_constant(monomial: Monomial) -> bool:
    """Whether it is a positive number divided by a size, as the -1 in a table's reshape is."""
    if len(monomial) > 1 or monomial[0].kind is not FLOOR:
        return False
    c, x = monomial[0].args
    return isinstance(c, int) and c > 0 and x.lo >= 0 and monomial[0].lo >= 0


def _inverted(expr: DimExpr) -> Cond | None:
    """Restate a bound on one term as bounds on what the term is made of."""
    (monomial, k), const = expr.terms[0], expr.const
    if len(monomial) == 1 and is_constant_floor(monomial[0]):  # x//c >= k iff x >= c*k
        x, c = monomial[0].args
        return ge(x, -const * c) if k > 0 else ge(const * c + c - 1, x)
    if _shares_a_constant(monomial):  # c//x >= k iff 1 <= x <= c//k
        c, x = monomial[0].args
        return ge(x, 1) & ge(c // -const, x) if k > 0 else gt(x, c // (const + 1))
    if len(monomial) > 1 and all(atom.lo >= 0 for atom in monomial):
        if (k, const) == (1, -1):  # a*b >= 1 iff both are
            return logic.all_of(ge(atom.expr, 1) for atom in monomial)
        if (k, const) == (-1, 0):
            return logic.any_of(ge(0, atom.expr) for atom in monomial)
    return _by_cases(expr, _nonnegative)


def _zero(expr: Dim) -> Cond:
    if isinstance(expr, int):
        return expr == 0
    g = content(expr)
    if expr.lo > 0 or expr.hi < 0 or expr.const % g:
        return False
    if g > 1 or expr.terms[0][1] < 0:
        expr = divided(expr, g if expr.terms[0][1] > 0 else -g)
    # b*x == b*y iff b == 0 or x == y
    if not expr.const and len(expr.terms[0][0]) > 1 and (shared := common_atoms(expr)):
        factors = [cancelled(expr, shared), *[atom.expr for atom in shared]]
        return logic.any_of(eq(factor, 0) for factor in factors)
    monomial = expr.terms[0][0]
    if len(expr.terms) == 1:
        if len(monomial) > 1 and expr.const == -1 and all(atom.lo >= 0 for atom in monomial):
            return logic.all_of(eq(atom.expr, 1) for atom in monomial)  # a*b == 1 iff both are
        if len(monomial) == 2 and monomial[0] is monomial[1] and monomial[0].lo >= 0:
            side = math.isqrt(-expr.const)
            return side * side == -expr.const and eq(monomial[0].expr, side)
        if _shares_a_constant(monomial) and expr.const < 0:
            (c, x), k = monomial[0].args, -expr.const
            least, most = c // (k + 1) + 1, c // k
            return eq(x, most) if least == most else least < most and ge(x, least) & ge(most, x)
        if (cases := _by_cases(expr, _zero)) is not None:
            return cases
        # At the edge of its range, an equality is a bound.
        if expr.lo == 0 or expr.hi == 0:
            return ge(0, expr) if expr.lo == 0 else ge(expr, 0)
    if expr.depth and (residue := _as_residue(expr)) is not None:
        return residue
    if expr.depth or len(monomial) > 1:
        if signs.is_at_least(expr, 1) or signs.is_at_least(-1, expr):
            return False
        if signs.is_at_least(0, expr) and signs.is_nonnegative(expr):
            return True
    return make_condition(EQ, (expr,))


def _as_residue(expr: DimExpr) -> Cond | None:
    """x + k == c*((x + b)//c) is x % c == -k % c, if b - k can be a remainder at all."""
    for atom, factor in linear_atoms(expr):
        if is_constant_floor(atom) and factor == -atom.args[1] and atom.args[0].const:
            top, c = atom.args
            gap = combined(top, combined(expr, atom.expr, c), -1)
            if isinstance(gap, int):
                return 0 <= gap < c and eq(shifted(top, -top.const) % c, (gap - top.const) % c)
    return None
