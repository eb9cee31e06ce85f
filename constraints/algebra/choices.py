"""The atoms that choose among sizes: select and broadcast.

A select is `a if condition else b`. It becomes something simpler where it can: `k if k >= 0 else 0`
is `max(0, k)`. A broadcast of two unknown sizes stays an atom, since either of them may be 1.
"""

from __future__ import annotations

from functools import lru_cache

from constraints.algebra import arithmetic, conditions, extrema, logic, rewriting
from constraints.ranges import residue_tables, signs
from constraints.terms.interning import make_atom
from constraints.terms.nodes import (
    BROADCAST,
    CACHE_SIZE,
    EQ,
    GE,
    NE,
    OR,
    SELECT,
    SYMBOL,
    Atom,
    Cond,
    Condition,
    Dim,
    DimExpr,
    interval,
    is_symbol,
    key_of,
    weight_of,
)
from constraints.terms.polynomial import (
    MAX_DEPTH,
    MAX_WEIGHT,
    capped,
    combined,
    linear_atoms,
    lone_atom,
    quotient,
    scaled,
    shifted,
)

_MAX_COMPARED = 6  # arms are compared in pairs
_LARGEST_SIZE = 2**63 - 1


def _pinned(condition: Condition) -> dict[str, int] | None:
    """The value of a symbol, if the condition says just that."""
    lone = lone_atom(condition.args[0]) if condition.kind in (EQ, GE) else None
    if lone is None or lone[0].kind is not SYMBOL or abs(lone[1]) != 1:
        return None
    expr = condition.args[0]
    return {lone[0].name: -expr.const * lone[1]} if condition.kind is EQ or not expr.hi else None


def _agree_where(condition: Cond, a: Dim, b: Dim) -> bool:
    """Whether a == b wherever the condition holds."""
    if isinstance(condition, bool):
        return not condition or a == b
    gap = combined(a, b, -1)
    if isinstance(gap, int):
        return not gap
    if (pinned := _pinned(condition)) is not None:
        is_affected = not gap.partial and condition.symbols <= gap.symbols
        return is_affected and rewriting.substitute(gap, pinned) == 0
    return condition.kind is EQ and quotient(gap, condition.args[0]) is not None


def _under(dim: Dim, condition: Condition, arm: int) -> Dim:
    """An arm, without the selects on the condition that chose it."""
    if isinstance(dim, DimExpr) and dim.depth:
        for atom, k in linear_atoms(dim):
            if atom.kind is SELECT and atom.args[0] is condition:
                return arithmetic.add(combined(dim, atom.expr, -k), scaled(atom.args[arm], k))
    return dim


def select(condition: Cond, then: Dim, otherwise: Dim) -> Dim:
    """`then if condition else otherwise`."""
    if isinstance(condition, bool):
        return then if condition else otherwise
    return _select(condition, then, otherwise)


@lru_cache(CACHE_SIZE)
def _select(condition: Condition, then: Dim, otherwise: Dim) -> Dim:
    opposite = logic.negate(condition)
    if isinstance(opposite, bool):
        return otherwise if opposite else then
    kind = condition.kind
    if kind in (NE, OR) or (kind is GE and condition.args[0].terms[0][1] < 0):
        condition, opposite, then, otherwise = opposite, condition, otherwise, then
    then, otherwise = _under(then, condition, 1), _under(otherwise, condition, 2)
    if _agree_where(condition, then, otherwise):
        return otherwise
    if _agree_where(opposite, then, otherwise):
        return then
    if condition.kind is GE:
        gap = combined(then, otherwise, -1)
        for edge in condition.args[0], shifted(condition.args[0], 1):
            if isinstance(slope := quotient(gap, edge), int):
                return (extrema.maximum if slope > 0 else extrema.minimum)(then, otherwise)
    los, his = zip(interval(then), interval(otherwise), strict=True)
    if condition.weight > MAX_WEIGHT or condition.depth > MAX_DEPTH:
        flag = capped(make_atom(SELECT, (condition, 1, 0), 0, 1))
        return select(conditions.ge(flag, 1), then, otherwise)
    return make_atom(SELECT, (condition, capped(then), capped(otherwise)), min(los), max(his))


def merged_selects(expr: DimExpr) -> Dim:
    """Join the selects of a sum that share a condition, and push a constant into a lone one."""
    seen: dict[Condition, tuple[Atom, int]] = {}
    for atom, k in linear_atoms(expr):
        if atom.kind is not SELECT:
            continue
        condition = atom.args[0]
        first, j = seen.setdefault(condition, (atom, k))
        if len(expr.terms) == 1:
            arms = [arithmetic.add(scaled(arm, k), expr.const) for arm in atom.args[1:]]
            return select(condition, *arms)
        if first is not atom:
            rest = combined(combined(expr, atom.expr, -k), first.expr, -j)
            arms = [
                arithmetic.add(scaled(first.args[i], j), scaled(atom.args[i], k)) for i in (1, 2)
            ]
            return arithmetic.add(rest, select(condition, *arms))
    return expr


def _covers(a: Dim, b: Dim) -> bool:
    """Whether broadcast(a, b) is a: where a is 1, so is b."""
    if isinstance(a, int) or isinstance(b, int) or not a.symbols & b.symbols:
        return False
    is_one = conditions.eq(a, 1)
    if _agree_where(is_one, a, b):
        return True
    if b.lo >= 1 and signs.is_at_least(a, b):
        return True
    return residue_tables.always(logic.negate(is_one) | conditions.eq(b, 1))


def _may_be_one(dim: Dim) -> bool:
    if isinstance(dim, DimExpr) and is_symbol(dim):
        return dim.lo <= 1 <= dim.hi
    return conditions.eq(dim, 1) is not False


@lru_cache(CACHE_SIZE)
def broadcast(*dims: Dim) -> Dim:
    """The size that is not 1, or 1. It has a meaning only where `broadcastable` holds."""
    arms = sorted(
        {arm for dim in dims for arm in extrema.arms_of(dim, BROADCAST)} - {1}, key=key_of
    )
    if len(arms) <= 1:
        return arms[0] if arms else 1
    for arm in sorted(arms, key=weight_of):
        if not _may_be_one(arm):
            return arm
    if len(arms) <= _MAX_COMPARED:
        for arm in sorted(arms, key=weight_of, reverse=True):
            if any(other is not arm and _covers(other, arm) for other in arms):
                arms.remove(arm)
        if len(arms) == 1:
            return arms[0]
    los, his = zip(*map(interval, arms), strict=True)
    return make_atom(BROADCAST, tuple(sorted(map(capped, arms), key=key_of)), min(los), max(his))


@lru_cache(CACHE_SIZE)
def broadcastable(*dims: Dim) -> Cond:
    """The condition that all the sizes that are not 1 are equal."""
    groups = {dim: set(extrema.arms_of(dim, BROADCAST)) for dim in dims if dim != 1}
    if len(groups) > _MAX_COMPARED:
        # Comparing all pairs would be quadratic. Say instead that, with the 1s left out, the
        # greatest size is also the least.
        ones = [(conditions.eq(dim, 1), dim) for dim in groups]
        greatest = extrema.maximum(*[select(is_one, 0, dim) for is_one, dim in ones])
        least = extrema.minimum(*[select(is_one, _LARGEST_SIZE, dim) for is_one, dim in ones])
        return conditions.ge(capped(least), capped(greatest))
    sizes = list(groups)
    return logic.all_of(
        logic.any_of((conditions.eq(a, b), conditions.eq(a, 1), conditions.eq(b, 1)))
        for i, a in enumerate(sizes)
        for b in sizes[:i]
        if not (groups[a] <= groups[b] or groups[b] <= groups[a])
    )
