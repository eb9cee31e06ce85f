"""Non-linear algebra by sympy: factors, Gröbner bases, and the real roots of a polynomial.

Each function refuses a task past its size cap before it imports sympy. Atoms count as variables.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache, reduce
from itertools import count
from math import ceil, floor, lcm
from typing import Any

from constraints.terms.nodes import CACHE_SIZE, Atom, Dim, DimExpr
from constraints.terms.polynomial import (
    all_terms,
    as_product,
    common_atoms,
    degree,
    product,
    scaled,
    summed,
)

_MAX_COEFFICIENT = 2**64
_MAX_TERMS = 12
_MAX_DEGREE = 6
_MAX_FACTORED_SIZE = 18  # the number of atoms times the degree
_MAX_EQUALITIES = 4
_MAX_IDEAL_ATOMS = 16
_MAX_IDEAL_DEGREE = 4
# The cost of a Gröbner basis cannot be foreseen from its size, so its work is counted too.
_MAX_COMPARISONS = 10_000


class _TooHardError(Exception):
    """A computation has compared monomials as often as it may."""


def _is_small(dim: Dim) -> bool:
    terms = all_terms(dim)
    modest = all(abs(k) <= _MAX_COEFFICIENT for _, k in terms)
    return modest and len(terms) <= _MAX_TERMS and degree(dim) <= _MAX_DEGREE


def _atoms(dims: Iterable[Dim]) -> list[Atom]:
    found = {atom for dim in dims for monomial, _ in all_terms(dim) for atom in monomial}
    return sorted(found, key=lambda atom: atom.key)


class _Ring:
    """sympy's polynomials over the rationals in some atoms, after `extra` variables of no atom."""

    def __init__(self, atoms: list[Atom], order: str = "grevlex", extra: int = 0) -> None:
        from sympy import QQ, Symbol
        from sympy.polys.orderings import monomial_key
        from sympy.polys.rings import PolyRing

        key, calls = monomial_key(order), count()

        def counted(monomial: tuple[int, ...]) -> Any:
            if next(calls) > _MAX_COMPARISONS:
                raise _TooHardError
            return key(monomial)

        self._atoms, self._padding = atoms, (0,) * extra
        self.ring = PolyRing([Symbol(f"x{i}") for i in range(extra + len(atoms))], QQ, counted)

    def lift(self, dim: Dim) -> Any:
        terms = {(*self._padding, *map(m.count, self._atoms)): k for m, k in all_terms(dim)}
        return self.ring.from_dict(terms)

    def remainder(self, polynomial: Any, zeros: list[Any]) -> Any | None:
        """The normal form by the Gröbner basis of the zeros. None if that is too much work."""
        from sympy.polys.groebnertools import groebner

        try:
            return polynomial.rem(groebner(zeros, self.ring))
        except _TooHardError:
            return None

    def lower(self, polynomial: Any) -> tuple[Dim, int]:
        """The polynomial as a formula over a denominator."""
        scale = lcm(*[int(k.denominator) for k in polynomial.values()])
        terms = []
        for exponents, k in polynomial.items():
            powers = zip(self._atoms, exponents[len(self._padding) :], strict=True)
            factors: list[Dim] = [atom.expr for atom, power in powers for _ in range(power)]
            terms.append(scaled(reduce(product, factors or [1]), int(k * scale)))
        return summed(terms), scale


@lru_cache(CACHE_SIZE)
def factored(expr: DimExpr) -> tuple[int, list[tuple[Dim, int]]] | None:
    """The formula as a number times powers of irreducible factors, if it has several."""
    counts = Counter(atom for monomial, _ in expr.terms for atom in monomial)
    if degree(expr) < 2 or len(counts) * degree(expr) > _MAX_FACTORED_SIZE or not _is_small(expr):
        return None
    if 1 in counts.values() and not common_atoms(expr):
        return None  # with an atom that stands just once, only a factor of every term splits off
    if (shifted_product := as_product(expr)) and shifted_product[2]:
        return None  # such as (h - 1)*(w - 1) - 9, which never factors
    ring = _Ring(_atoms([expr]))
    unit, parts = ring.lift(expr).factor_list()
    powers = [(ring.lower(part)[0], power) for part, power in parts]
    factors = [part for part, power in powers for _ in range(power)]
    is_right = scaled(reduce(product, factors), int(unit)) is expr
    return (int(unit), powers) if is_right and len(factors) > 1 else None


def sign_changes(expr: DimExpr) -> list[int] | None:
    """For a polynomial in one atom, sorted integers with no real root between or beyond them.

    Neighbouring integers may have a root between them, since no integer lies there.
    """
    if len(atoms := _atoms([expr])) != 1 or not _is_small(expr):
        return None
    from sympy import Poly, Symbol

    terms = {(monomial.count(atoms[0]),): k for monomial, k in all_terms(expr)}
    roots = Poly.from_dict(terms, Symbol("x")).sqf_part().intervals(eps=1, fast=True, sqf=True)
    return sorted({n for lo, hi in roots for n in range(floor(lo), ceil(hi) + 1)})


def _usable(zeros: Iterable[DimExpr], target: Sequence[Dim]) -> list[DimExpr]:
    """The equalities that a basis is made from: a few equal products, or else one of any form."""
    small = [zero for zero in zeros if _is_small(zero) and degree(zero) <= _MAX_IDEAL_DEGREE]
    reached, chosen = set(_atoms(target)), list[DimExpr]()
    while len(chosen) < _MAX_EQUALITIES and all(map(_is_small, target)):
        near = [z for z in small if z not in chosen and not reached.isdisjoint(z.children)]
        products = [zero for zero in near if len(all_terms(zero)) <= 2]
        if not products:
            chosen = chosen or near[:1]
            break
        chosen.append(products[0])
        reached.update(products[0].children)
    return chosen if len(_atoms([*chosen, *target])) <= _MAX_IDEAL_ATOMS else []


def vanishes(dim: Dim, zeros: Sequence[DimExpr], nonzero: Set[Atom]) -> bool:
    """Whether the formula is 0 where the zeros are, since it is a sum of their multiples.

    Under `b*s == n*k` and `n*k*h == m*d`, so is `b*s*h - m*d`. The formula is first multiplied by
    the atoms that are never 0, which lets those cancel.
    """
    if not (usable := _usable(zeros, [dim])):
        return False
    ring = _Ring(_atoms([dim, *usable]))
    multiple = ring.lift(dim)
    for atom in _atoms(usable):
        multiple *= ring.lift(atom.expr) if atom in nonzero else 1
    return bool(ring.remainder(multiple, [ring.lift(zero) for zero in usable]) == 0)


def exact_quotient(x: Dim, divisor: Dim, zeros: Sequence[DimExpr]) -> tuple[Dim, int] | None:
    """A formula over a number that equals x/divisor, if the zeros are 0 and the divisor is not.

    Under `b*s == n*k`, `b*s` over `k` is `n`. With a variable t for the quotient, and u for the
    divisor's inverse, the basis that eliminates u has an element `t - n`.
    """
    if len(all_terms(x)) > 1 or len(all_terms(divisor)) > 1:
        return None
    if not (usable := _usable(zeros, [x, divisor])):
        return None
    ring = _Ring(_atoms([x, divisor, *usable]), "lex", extra=2)
    u, t, *_ = ring.ring.gens
    bottom = ring.lift(divisor)
    given = [*map(ring.lift, usable), u * bottom - 1, t * bottom - ring.lift(x)]
    quotient = ring.remainder(t, given)
    if quotient is None or quotient.degree(u) > 0 or quotient.degree(t) > 0:
        return None
    return ring.lower(quotient)
