"""Sums and products in normal form.

After the plain polynomial arithmetic, `normalize` applies the identities between atoms, such as
`min(a, b) + max(a, b) == a + b`.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from constraints.algebra import choices, division, extrema
from constraints.terms.nodes import CACHE_SIZE, FLOOR, MAX, MIN, SELECT, Dim
from constraints.terms.polynomial import MAX_WEIGHT, combined, product, summed


def normalize(dim: Dim) -> Dim:
    """Apply the identities that relate a polynomial's atoms to each other."""
    if isinstance(dim, int) or not dim.depth or dim.atom or dim.weight > MAX_WEIGHT:
        return dim
    kinds = [monomial[0].kind for monomial, _ in dim.terms if len(monomial) == 1]
    if (MIN in kinds or MAX in kinds) and (simpler := extrema.absorbed(dim)) is not dim:
        return simpler
    if SELECT in kinds and (simpler := choices.merged_selects(dim)) is not dim:
        return simpler
    return division.refitted(dim) if FLOOR in kinds else dim


@lru_cache(CACHE_SIZE)
def add(a: Dim, b: Dim) -> Dim:
    return normalize(combined(a, b))


@lru_cache(CACHE_SIZE)
def subtract(a: Dim, b: Dim) -> Dim:
    return normalize(combined(a, b, -1))


@lru_cache(CACHE_SIZE)
def multiply(a: Dim, b: Dim) -> Dim:
    return normalize(product(a, b))


def total(dims: Iterable[Dim]) -> Dim:
    """The sum of any number of sizes, in linear time. The builtin `sum` is quadratic on symbols."""
    return normalize(summed(dims))
