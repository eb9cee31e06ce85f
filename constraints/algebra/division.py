"""Floor division and what is built on it.

`x % c` has no atom of its own: it is `x - c*(x//c)`, and the printer restores the `%`. Nested
divisions by constants merge, so `((h + 1)//2 + 1)//2` is `(h + 3)//4`.
"""

from __future__ import annotations

from functools import lru_cache
from math import gcd, inf

from constraints.algebra import arithmetic, choices, conditions, extrema, logic
from constraints.ranges import residue_tables, signs
from constraints.terms.interning import make_atom
from constraints.terms.nodes import (
    CACHE_SIZE,
    FLOOR,
    MAX,
    MIN,
    Atom,
    Bound,
    Cond,
    Dim,
    DimExpr,
    interval,
)
from constraints.terms.polynomial import (
    all_terms,
    cancelled,
    capped,
    combined,
    common_atoms,
    content,
    divided,
    from_terms,
    is_constant_floor,
    linear_atoms,
    lone_atom,
    product,
    quotient,
    scaled,
    shifted,
)

_MAX_REMAINDER_PERIOD = 8


@lru_cache(CACHE_SIZE)
def floordiv(x: Dim, divisor: Dim) -> Dim:
    """x // divisor. The caller must require a symbolic divisor to be non-zero."""
    if not isinstance(divisor, int):
        return _by_formula(x, divisor)
    if isinstance(x, int) or divisor == 0:
        return (x if isinstance(x, int) else 0) // divisor
    if divisor < 0:
        x, divisor = arithmetic.subtract(0, x), -divisor
    result = arithmetic.normalize(_by_constant(x, divisor))
    return result if isinstance(result, int) or not result.atom else refitted(result)


def mod(x: Dim, divisor: Dim) -> Dim:
    """The remainder with the divisor's sign, as in Python."""
    return arithmetic.normalize(combined(x, product(divisor, floordiv(x, divisor)), -1))


def ceildiv(x: Dim, divisor: Dim) -> Dim:
    if isinstance(divisor, int) and divisor > 0:
        return (x + (divisor - 1)) // divisor
    return -(-x // divisor)


def truncdiv(x: Dim, divisor: Dim) -> Dim:
    """The quotient rounded toward zero, as in C."""
    down, up = x // divisor, ceildiv(x, divisor)
    if down == up:
        return down
    if conditions.ge(divisor, 0) is True:
        return choices.select(conditions.ge(x, 0), down, up)
    return choices.select(conditions.ge(x * divisor, 0), down, up)


def divisible(x: Dim, divisor: Dim) -> Cond:
    """The condition that x is a multiple of the divisor. Only 0 is a multiple of 0."""
    if divisor == 0:
        return conditions.eq(x, 0)
    remainder = mod(x, divisor)
    if remainder == 0:
        return True
    empty = conditions.eq(divisor, 0)
    return (empty & conditions.eq(x, 0)) | (logic.negate(empty) & conditions.eq(remainder, 0))


def _floor_bound(bound: Bound, divisor: int) -> Bound:
    return bound // divisor if isinstance(bound, int) else bound


def _by_constant(x: Dim, c: int) -> Dim:
    """x // c for c >= 1. The answer is `outside + sign*(x // c)` throughout."""
    outside: Dim = 0
    sign = 1
    while not isinstance(x, int) and c > 1:
        # (x + k*c)//c = x//c + k
        whole = from_terms([(m, k // c) for m, k in x.terms if not k % c], x.const // c)
        if whole != 0:
            outside, x = combined(outside, whole, sign), combined(x, whole, -c)
        elif (g := gcd(content(x), c)) > 1:  # (g*x + r)//(g*c) = (x + r//g)//c
            x, c = divided(x, g), c // g
        elif (inner := _nested_floor(x)) is not None:  # (x//a + y)//b = (x + a*y)//(a*b)
            atom, k = inner
            top, a = atom.args
            top = top if k == 1 else combined(a - 1, top, -1)
            x, c = combined(top, combined(x, atom.expr, -k), a), a * c
        elif x.terms[0][1] < 0:  # (-x)//c = -((x + c - 1)//c)
            x, sign = combined(c - 1, x, -1), -sign
        else:
            return combined(outside, _irreducible(x, c), sign)
    return combined(outside, x // c if isinstance(x, int) else x, sign)


def _nested_floor(x: DimExpr) -> tuple[Atom, int] | None:
    floors = [(atom, k) for atom, k in linear_atoms(x) if is_constant_floor(atom)]
    return floors[0] if len(floors) == 1 and abs(floors[0][1]) == 1 else None


def _irreducible(x: DimExpr, c: int) -> Dim:
    lone = lone_atom(x)
    if lone and lone[0].kind in (MIN, MAX):  # // distributes over min and max
        atom, k = lone
        arms = [floordiv(arithmetic.add(scaled(arm, k), x.const), c) for arm in atom.args]
        return extrema.extremum(atom.kind, tuple(arms))
    lo, hi = _floor_bound(x.lo, c), _floor_bound(x.hi, c)
    if lo < 0 and x.depth and signs.is_nonnegative(x):
        lo = 0
    return make_atom(FLOOR, (capped(x), c), lo, hi)


def _by_formula(x: Dim, divisor: DimExpr) -> Dim:
    if (exact := quotient(x, divisor)) is not None:  # (q*d)//d = q
        return arithmetic.normalize(exact)
    # (a*g)//(b*g) = a//b
    if shared := common_atoms(x, divisor):
        return floordiv(cancelled(x, shared), cancelled(divisor, shared))
    g = gcd(content(divisor), divisor.const)
    primitive = divided(divisor, g)
    if g > 1 and (exact := quotient(x, primitive)) is not None:
        return floordiv(exact, g)
    g = gcd(g, *[k for _, k in all_terms(x)]) * (1 if divisor.terms[0][1] > 0 else -1)
    x, divisor = x // g if isinstance(x, int) else divided(x, g), divided(divisor, g)
    lo, hi = interval(x)
    if not signs.is_nonnegative(divisor):
        lo, hi = -inf, inf
    elif not signs.is_nonnegative(x):
        if hi < 0 and signs.is_nonnegative(combined(divisor, x)):  # -divisor <= x < 0
            return -1
        hi = max(hi, 0)
    elif signs.is_nonnegative(shifted(combined(divisor, x, -1), -1)):
        return 0
    else:
        lo = 0
    return make_atom(FLOOR, (capped(x), capped(divisor)), lo, hi)


def _only_variable(expr: DimExpr) -> Atom | None:
    """The one atom that the formula is made from by sums and division by constants."""
    variable, floors, stack = None, 0, [expr]
    while stack:
        for monomial, _ in stack.pop().terms:
            atom = monomial[0]
            if len(monomial) > 1:
                return None
            if is_constant_floor(atom):
                floors += 1
                stack.append(atom.args[0])
            elif variable is None:
                variable = atom
            elif variable is not atom:
                return None
    return variable if floors > 1 or len(expr.terms) > 1 else None


def _as_remainder(expr: DimExpr, variable: Atom, values: list[int]) -> Dim:
    """(h + 1)//2 - h//2 is h % 2."""
    c = len(values)
    for b in range(c) if len(expr.terms) > 1 and c <= _MAX_REMAINDER_PERIOD else ():
        k, m = values[-b], values[1 - b] - values[-b]
        if all(value == k + m * ((h + b) % c) for h, value in enumerate(values)):
            x = shifted(variable.expr, b)
            plain = variable.kind not in (MIN, MAX)
            return shifted(scaled(combined(x, _by_constant(x, c), -c), m), k) if plain else expr
    return expr


def refitted(expr: DimExpr) -> Dim:
    """Rewrite a linear-plus-periodic formula as `m*((a*h + b)//c) + k`, if it is one."""
    if expr.depth == 1 and len(expr.terms) == 1:
        return expr
    variable = _only_variable(expr)
    table = variable and residue_tables.one_period(expr, variable)
    if variable is None or not table:
        return expr
    values, step = table
    first = values[0]
    m = gcd(step, *[value - first for value in values]) * (-1 if step < 0 else 1)
    if not step:
        return _as_remainder(expr, variable, values) if m else first
    g = gcd(step // m, len(values))
    a, c = step // m // g, len(values) // g
    stairs = [(value - first) // m for value in values]
    b = max([c * stair - a * h for h, stair in enumerate(stairs)])
    if any((a * h + b) // c != stair for h, stair in enumerate(stairs)):
        return expr
    fitted = shifted(scaled(_by_constant(combined(b, variable.expr, a), c), m), first)
    return fitted if variable.kind not in (MIN, MAX) else arithmetic.normalize(fitted)
