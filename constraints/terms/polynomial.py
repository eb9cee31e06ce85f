"""Plain polynomial arithmetic, which treats every atom as an opaque variable.

No identity between atoms is applied here: `h//2 + (h + 1)//2` stays two terms, and it is
`algebra.arithmetic` that makes it `h`.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd, inf
from operator import attrgetter, itemgetter

from constraints.terms.interning import make_atom, make_expr
from constraints.terms.nodes import FLOOR, GE, NAMED, Atom, Bound, Condition, Dim, DimExpr, Monomial

MAX_WEIGHT = 200  # a heavier formula is named
MAX_DEPTH = 12  # and so is one that nests deeper, which bounds the simplifier's call depth
_MAX_SHOWN_CASES = 16
_MAX_PRODUCT_TERMS = 256
_by_key = attrgetter("key")
_coefficient = itemgetter(1)


def _graded(term: tuple[Monomial, int]) -> tuple[object, ...]:
    """Higher degrees first. It is a monomial order, which `quotient` relies on."""
    monomial = term[0]
    if len(monomial) == 1:
        return -1, monomial[0].key
    return -len(monomial), *[atom.key for atom in monomial]


def _named(expr: DimExpr) -> Dim:
    return make_atom(NAMED, (expr,), expr.lo, expr.hi)


def capped(dim: Dim) -> Dim:
    """The same value, behind a name if its formula is past the size cap."""
    if isinstance(dim, int) or (dim.weight <= MAX_WEIGHT and dim.depth <= MAX_DEPTH):
        return dim
    return _named(dim)


def abridged(dim: Dim) -> Dim:
    """The same value, behind a name if it is a long formula with cases, or past the size cap."""
    is_long = isinstance(dim, DimExpr) and dim.branching and dim.weight > _MAX_SHOWN_CASES
    return _named(dim) if isinstance(dim, DimExpr) and is_long else capped(dim)


def from_terms(terms: Iterable[tuple[Monomial, int]], const: int = 0) -> Dim:
    """The polynomial with these terms, whose monomials are distinct."""
    kept = list(filter(_coefficient, terms))
    if not kept:
        return const
    if len(kept) > 1:
        kept.sort(key=_graded)
    return make_expr(tuple(kept), const)


def make_term(monomial: Monomial, k: int) -> Dim:
    return make_expr(((monomial, k),), 0) if monomial else k


def shifted(dim: Dim, offset: int) -> Dim:
    if isinstance(dim, int):
        return dim + offset
    return make_expr(dim.terms, dim.const + offset) if offset else dim


def scaled(dim: Dim, factor: int) -> Dim:
    if isinstance(dim, int):
        return dim * factor
    if factor in (0, 1):
        return dim if factor else 0
    return make_expr(tuple([(m, k * factor) for m, k in dim.terms]), dim.const * factor)


def combined(a: Dim, b: Dim, factor: int = 1) -> Dim:
    """The polynomial a + factor*b."""
    if isinstance(b, int):
        return shifted(a, factor * b)
    if isinstance(a, int):
        if factor in (0, 1):
            return shifted(b, a) if factor else a
        return make_expr(tuple([(m, k * factor) for m, k in b.terms]), a + b.const * factor)
    terms = dict(a.terms)
    for monomial, k in b.terms:
        terms[monomial] = terms.get(monomial, 0) + factor * k
    return from_terms(terms.items(), a.const + factor * b.const)


def summed(dims: Iterable[Dim]) -> Dim:
    terms: dict[Monomial, int] = {}
    const = 0
    for dim in dims:
        if isinstance(dim, int):
            const += dim
            continue
        const += dim.const
        for monomial, k in dim.terms:
            terms[monomial] = terms.get(monomial, 0) + k
    return from_terms(terms.items(), const)


def all_terms(dim: Dim) -> list[tuple[Monomial, int]]:
    """The terms, with a constant as the empty monomial."""
    const, terms = (dim, ()) if isinstance(dim, int) else (dim.const, dim.terms)
    return [*terms, ((), const)] if const else list(terms)


def _from_all_terms(terms: dict[Monomial, int]) -> Dim:
    const = terms.pop((), 0)
    return from_terms(terms.items(), const)


def _joined(a: Monomial, b: Monomial) -> Monomial:
    return tuple(sorted(a + b, key=_by_key)) if a and b else a or b


def product(a: Dim, b: Dim) -> Dim:
    if isinstance(a, int):
        return scaled(b, a)
    if isinstance(b, int):
        return scaled(a, b)
    if len(a.terms) == len(b.terms) == 1 and not (a.const or b.const):
        (first, j), (second, k) = a.terms[0], b.terms[0]
        return make_expr(((_joined(first, second), j * k),), 0)
    left, right = all_terms(a), all_terms(b)
    if min(len(left), len(right)) > 1 and len(left) * len(right) > _MAX_PRODUCT_TERMS:
        left, right = all_terms(_named(a)), all_terms(_named(b))
    terms: dict[Monomial, int] = {}
    for first, j in left:
        for second, k in right:
            monomial = _joined(first, second)
            terms[monomial] = terms.get(monomial, 0) + j * k
    return _from_all_terms(terms)


def _without(monomial: Monomial, factors: Monomial) -> Monomial | None:
    left = list(monomial)
    for atom in factors:
        if atom not in left:
            return None
        left.remove(atom)
    return tuple(left)


def quotient(dividend: Dim, divisor: Dim) -> Dim | None:
    """The polynomial q with dividend == q*divisor, if there is one."""
    divisor_terms = all_terms(divisor)
    lead, lead_k = divisor_terms[0]
    left = dict(all_terms(dividend))
    found: dict[Monomial, int] = {}
    while left:
        monomial, k = min(left.items(), key=_graded)
        factor = _without(monomial, lead)
        if factor is None or k % lead_k or len(found) > _MAX_PRODUCT_TERMS:
            return None
        found[factor] = k // lead_k
        for other, j in divisor_terms:
            term = _joined(factor, other)
            left[term] = left.get(term, 0) - found[factor] * j
            if not left[term]:
                del left[term]
    return _from_all_terms(found)


def cofactor(expr: DimExpr, term: tuple[Monomial, int]) -> Dim:
    """The formula's terms that are multiples of this term, divided by it."""
    factors, j = term
    divided_terms = ((_without(monomial, factors), k) for monomial, k in expr.terms if not k % j)
    return _from_all_terms({rest: k // j for rest, k in divided_terms if rest is not None})


def content(expr: DimExpr) -> int:
    """The greatest common divisor of the coefficients, the constant aside."""
    return gcd(*map(_coefficient, expr.terms))


def divided(expr: DimExpr, factor: int) -> DimExpr:
    """Divide by a factor of the content. The constant is rounded down."""
    return make_expr(tuple([(m, k // factor) for m, k in expr.terms]), expr.const // factor)


def common_atoms(*dims: Dim) -> Monomial:
    """The atoms that every term of every formula has as factors."""
    monomials = [monomial for dim in dims for monomial, _ in all_terms(dim)]
    shared = list(monomials[-1])
    for monomial in monomials:
        if not shared:
            break
        left = list(monomial)
        kept = []
        for atom in shared:
            if atom in left:
                left.remove(atom)
                kept.append(atom)
        shared = kept
    return tuple(shared)


def cancelled(dim: Dim, atoms: Monomial) -> Dim:
    """Divide by atoms that `common_atoms` found."""
    return _from_all_terms({_without(m, atoms) or (): k for m, k in all_terms(dim)})


def split(expr: DimExpr, atom: Atom) -> tuple[Dim, Dim]:
    """(k, rest) with expr == k*atom + rest. Only k can still hold the atom."""
    inside: dict[Monomial, int] = {}
    rest = []
    for monomial, k in expr.terms:
        if atom in monomial:
            inside[_without(monomial, (atom,)) or ()] = k
        else:
            rest.append((monomial, k))
    return _from_all_terms(inside), make_expr(tuple(rest), expr.const) if rest else expr.const


def degree(dim: Dim) -> int:
    """The greatest number of atoms in one term."""
    return 0 if isinstance(dim, int) else len(dim.terms[0][0])


def is_linear(expr: DimExpr) -> bool:
    """Whether it is a sum of symbols times constants. Then its interval is exact."""
    return not expr.depth and len(expr.terms[0][0]) == 1


def as_limit(condition: Condition) -> tuple[Atom, Bound, Bound] | None:
    """(symbol, lo, hi) if the condition is just a limit on one symbol, as most are."""
    expr = condition.args[0]
    if condition.kind is not GE or len(expr.terms) > 1 or not is_linear(expr):
        return None
    (atom,), k = expr.terms[0]
    return (atom, -expr.const, inf) if k > 0 else (atom, -inf, expr.const)


def is_constant_floor(atom: Atom) -> bool:
    return atom.kind is FLOOR and type(atom.args[1]) is int


def linear_atoms(expr: DimExpr) -> list[tuple[Atom, int]]:
    """The terms that are one atom, with their coefficients."""
    return [(monomial[0], k) for monomial, k in expr.terms if len(monomial) == 1]


def lone_atom(expr: DimExpr) -> tuple[Atom, int] | None:
    """(atom, k) if the formula is k*atom plus a constant."""
    if len(expr.terms) == 1 and len(expr.terms[0][0]) == 1:
        return expr.terms[0][0][0], expr.terms[0][1]
    return None


def as_product(expr: DimExpr) -> tuple[int, list[tuple[Atom, int]], int] | None:
    """(k, [(atom, offset), ...], const) if the formula is k*(atom + offset)*... + const."""
    (top, k), *lower = expr.terms
    if len(top) < 2 or not lower or len(lower) > _MAX_PRODUCT_TERMS or len(set(top)) < len(top):
        return None
    coefficients = dict(lower)
    factors = [(atom, coefficients.get(_without(top, (atom,)) or (), 0) // k) for atom in top]
    whole: Dim = k
    for atom, offset in factors:
        whole = product(whole, shifted(atom.expr, offset))
    if isinstance(whole, int) or whole.terms != expr.terms:
        return None
    return k, factors, expr.const - whole.const
