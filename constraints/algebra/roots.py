"""The integer square root, as in `int(sqrt(tokens))`. It is printed as `floor(tokens**0.5)`."""

from __future__ import annotations

import math

from constraints.algebra import arithmetic, extrema
from constraints.terms.interning import make_atom
from constraints.terms.nodes import ISQRT, Bound, Dim, DimExpr, interval
from constraints.terms.polynomial import (
    all_terms,
    capped,
    combined,
    make_term,
    product,
    quotient,
    scaled,
)


def isqrt(x: Dim) -> Dim:
    """The greatest number whose square is at most x. It is 0 for a negative x."""
    if isinstance(x, int):
        return math.isqrt(max(x, 0))
    if (side := exact_root(x)) is not None:
        return abs(side)
    radicand = extrema.maximum(x, 0)
    if isinstance(radicand, int):
        return math.isqrt(radicand)
    lo, hi = map(_root_of_bound, interval(radicand))
    return make_atom(ISQRT, (capped(radicand),), lo, hi)


def _root_of_bound(bound: Bound) -> Bound:
    return bound if bound == math.inf else math.isqrt(int(max(bound, 0)))


def exact_root(x: Dim) -> Dim | None:
    """A polynomial whose square is x, if there is one: `n*n + 2*n + 1` gives `n + 1`."""
    if isinstance(x, int):
        return root if x >= 0 and (root := math.isqrt(x)) ** 2 == x else None
    if (first := _root_of_leading_term(x)) is None:
        return None
    # As in long division, the leading term of what is left settles the root's next term.
    side = first
    for _ in all_terms(x):
        if (rest := combined(x, product(side, side), -1)) == 0:
            return arithmetic.normalize(side)
        if (term := quotient(make_term(*all_terms(rest)[0]), scaled(first, 2))) is None:
            return None
        side = combined(side, term)
    return None


def _root_of_leading_term(x: DimExpr) -> Dim | None:
    monomial, k = x.terms[0]
    if k < 0 or math.isqrt(k) ** 2 != k or monomial[::2] != monomial[1::2]:
        return None
    return make_term(monomial[::2], math.isqrt(k))
