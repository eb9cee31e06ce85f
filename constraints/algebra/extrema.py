"""Minimum and maximum in normal form.

Nested ones are flattened, and an argument (an arm) that can never win is dropped: `min(a, a//2, 9)`
is `min(9, a//2)`.
"""

from __future__ import annotations

from functools import lru_cache
from math import gcd

from constraints.algebra import arithmetic
from constraints.ranges import signs
from constraints.terms.interning import make_atom
from constraints.terms.nodes import (
    CACHE_SIZE,
    MAX,
    MIN,
    Atom,
    Dim,
    DimExpr,
    Kind,
    interval,
    key_of,
    weight_of,
)
from constraints.terms.polynomial import all_terms, capped, combined, divided, linear_atoms, scaled

_OPPOSITE = {MIN: MAX, MAX: MIN}
_MAX_COMPARED = 12  # arms are compared in pairs


def minimum(*dims: Dim) -> Dim:
    return extremum(MIN, dims)


def maximum(*dims: Dim) -> Dim:
    return extremum(MAX, dims)


def arms_of(dim: Dim, kind: Kind) -> tuple[Dim, ...]:
    """The arguments of a min, max or broadcast; anything else is its own only arm."""
    if isinstance(dim, DimExpr) and dim.atom and dim.atom.kind is kind:
        return dim.atom.args
    return (dim,)


def _spread(dim: Dim, kind: Kind) -> tuple[Dim, ...]:
    """Like `arms_of`, and sees through the factor that `_assembled` pulls out."""
    if isinstance(dim, DimExpr) and len(dim.terms) == 1:
        (atom, *others), k = dim.terms[0]
        if not others and abs(k) > 1 and atom.kind is (kind if k > 0 else _OPPOSITE[kind]):
            return tuple([arithmetic.add(scaled(arm, k), dim.const) for arm in atom.args])
    return arms_of(dim, kind)


def _beats(kind: Kind, a: Dim, b: Dim) -> bool:
    return signs.is_at_least(a, b) if kind is MAX else signs.is_at_least(b, a)


@lru_cache(CACHE_SIZE)
def extremum(kind: Kind, dims: tuple[Dim, ...]) -> Dim:
    flat = {arm for dim in dims for arm in _spread(dim, kind)}
    constants = [arm for arm in flat if isinstance(arm, int)]
    arms: list[Dim] = sorted([arm for arm in flat if not isinstance(arm, int)], key=key_of)
    if constants:
        arms.insert(0, max(constants) if kind is MAX else min(constants))
    if 1 < len(arms) <= _MAX_COMPARED:
        for arm in sorted(arms, key=weight_of, reverse=True):
            if any(other is not arm and _beats(kind, other, arm) for other in arms):
                arms.remove(arm)
        if kind is MIN and len(arms) > 1 and (clamp := _as_clamp(arms)) is not None:
            return clamp
    return _assembled(kind, arms)


def _as_clamp(arms: list[Dim]) -> Dim | None:
    """min(u, max(c, x)) = max(c, min(u, x)) if c <= u. One nesting order keeps clamps flat."""
    for arm in arms:
        floor, *inner = _spread(arm, MAX)
        others = [other for other in arms if other is not arm]
        if (
            len(inner) == 1
            and isinstance(floor, int)
            and all(_beats(MIN, floor, o) for o in others)
        ):
            return maximum(floor, minimum(*others, *inner))
    return None


def _assembled(kind: Kind, arms: list[Dim]) -> Dim:
    if len(arms) == 1:
        return arms[0]
    g = gcd(*[k for arm in arms for _, k in all_terms(arm)])
    if g > 1:
        arms = [arm // g if isinstance(arm, int) else divided(arm, g) for arm in arms]
    pick = max if kind is MAX else min
    los, his = zip(*map(interval, arms), strict=True)
    args = tuple(sorted(map(capped, arms), key=key_of))
    return scaled(make_atom(kind, args, pick(los), pick(his)), g)


def _hinge(atom: Atom) -> tuple[DimExpr, Dim, int] | None:
    """(gap, base, slope) with atom == base + slope*max(gap, 0), where gap is canonical."""
    if len(atom.args) != 2:
        return None
    a, b = atom.args
    gap = combined(a, b, -1)
    if isinstance(gap, int):
        return None
    if gap.terms[0][1] < 0:
        a, b = b, a
    g = gcd(*[k for _, k in all_terms(gap)])
    gap = divided(gap, g if gap.terms[0][1] > 0 else -g)
    return (gap, b, g) if atom.kind is MAX else (gap, a, -g)


def _merged(expr: DimExpr, terms: list[tuple[Atom, int]]) -> Dim:
    """Extrema that switch arms at the same point are one: min(a, b) + max(a, b) = a + b."""
    seen: dict[DimExpr, tuple[Atom, Dim, int]] = {}
    for atom, k in terms:
        if (hinge := _hinge(atom)) is None:
            continue
        gap, base, slope = hinge
        first, first_base, first_slope = seen.setdefault(gap, (atom, base, slope))
        if first is not atom and not k * slope % first_slope:
            rest = combined(combined(expr, atom.expr, -k), base, k)
            bend = combined(first.expr, first_base, -1)
            return arithmetic.normalize(combined(rest, bend, k * slope // first_slope))
    return expr


def absorbed(expr: DimExpr) -> Dim:
    """Push the rest of a sum into its extremum where that is shorter.

    t - max(0, t - 255) is min(255, t).
    """
    terms = [(atom, k) for atom, k in linear_atoms(expr) if atom.kind in _OPPOSITE]
    if len(terms) > 1:
        return _merged(expr, terms)
    atom, k = terms[0]
    rest = combined(expr, atom.expr, -k)
    if isinstance(rest, int):
        if rest % k or (k > 0 and not rest):
            return expr
    elif not any(rest.symbols & arm.symbols for arm in atom.children):
        return expr
    kind = atom.kind if k > 0 else _OPPOSITE[atom.kind]
    arms = [arithmetic.normalize(combined(rest, arm, k)) for arm in atom.args]
    if isinstance(rest, int):
        return _assembled(kind, arms)
    return extremum(kind, tuple(arms)) if sum(map(weight_of, arms)) + 1 <= expr.weight else expr
