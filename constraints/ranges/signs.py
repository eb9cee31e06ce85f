"""Quick proofs that a formula is never negative, from its symbols' own ranges.

Intervals alone cannot prove `h - h//2 >= 0`. So the largest atom is replaced by a bound on it, here
`2*(h//2) <= h`, or by each of its arms, and the proof goes on with what is left.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from constraints.ranges import residue_tables
from constraints.terms.interning import samples_of
from constraints.terms.nodes import (
    BROADCAST,
    CACHE_SIZE,
    FLOOR,
    ISQRT,
    MAX,
    MIN,
    SELECT,
    Atom,
    Dim,
    DimExpr,
    interval,
)
from constraints.terms.polynomial import combined, is_linear, product, scaled, shifted, split

_MAX_STEPS = 5  # atoms eliminated in one proof
_MAX_WEIGHT = 80
_MAX_ARMS = 4


def is_nonnegative(dim: Dim) -> bool:
    """True if proved; False says nothing."""
    return _proves(dim, _MAX_STEPS)


def is_at_least(a: Dim, b: Dim) -> bool:
    """True if it is proved that a >= b. False says nothing."""
    left, right = samples_of(a), samples_of(b)
    if left and right and (left[0] < right[0] or left[1] < right[1] or left[2] < right[2]):
        return False
    return is_nonnegative(combined(a, b, -1))


def _proves(dim: Dim, steps: int) -> bool:
    if isinstance(dim, int):
        return dim >= 0
    if dim.lo >= 0:
        return True
    if is_linear(dim) or dim.hi < 0 or not steps or dim.weight > _MAX_WEIGHT:
        return False
    samples = samples_of(dim)
    return not (samples and min(samples) < 0) and _search(dim, steps)


@lru_cache(CACHE_SIZE)
def _search(expr: DimExpr, steps: int) -> bool:
    """Eliminate the largest atom, if the formula only rises or only falls with it."""
    if _fails_at_infinity(expr):
        return False
    if len(expr.terms) > 1 and (least := residue_tables.least_value(expr)) is not None:
        return least >= 0
    atom, _ = max([(atom, k) for monomial, k in expr.terms for atom in monomial], key=_priority)
    factor, rest = split(expr, atom)
    if _proves(factor, steps - 1):
        rising = True
    elif _proves(scaled(factor, -1), steps - 1):
        rising = False
    else:
        return False
    return any(
        all(_proves(goal, steps - 1) for goal in goals)
        for goals in _sufficient(atom, factor, rest, rising)
    )


def _fails_at_infinity(expr: DimExpr) -> bool:
    """A quick refusal: the formula falls without end along a symbol that stands only once."""
    for monomial, k in expr.terms:
        atom = monomial[0]
        if k < 0 and len(monomial) == 1 and not atom.kind and isinstance(atom.hi, float):
            others = [a for m, _ in expr.terms if m is not monomial for a in m]
            if not any(atom in other.symbols for other in others):
                return True
    return False


def _priority(entry: tuple[Atom, int]) -> tuple[object, ...]:
    atom, k = entry
    # Such an atom goes first, since the claim holds exactly if it holds for each of its arms.
    splits_evenly = atom.kind is (MIN if k > 0 else MAX)
    return splits_evenly, atom.depth, atom.weight, atom.key


def _sufficient(atom: Atom, factor: Dim, rest: Dim, rising: bool) -> Iterator[list[Dim]]:
    """Lists of formulas. If all of one list are non-negative, so is factor*atom + rest."""

    def at(value: Dim) -> Dim:
        return combined(rest, product(factor, value))

    kind, args = atom.kind, atom.args
    if isinstance(edge := atom.lo if rising else atom.hi, int):
        yield [at(edge)]
    if kind is FLOOR and isinstance(args[1], int):  # x - c + 1 <= c*(x//c) <= x
        x, c = args
        relaxed = combined(product(factor, shifted(x, 1 - c) if rising else x), rest, c)
        yield [shifted(relaxed, c - 1)]
    elif kind in (FLOOR, ISQRT) and not rising and atom.lo >= 0:
        yield [at(args[0])]
    elif kind is SELECT:
        yield [at(args[1]), at(args[2])]
    elif kind in (MIN, MAX, BROADCAST) and len(args) <= _MAX_ARMS:
        if kind is BROADCAST and all(interval(arm)[0] >= 1 for arm in args):
            kind = MAX
        if kind is (MAX if rising else MIN):
            yield from ([at(arm)] for arm in args)
        else:
            yield [at(arm) for arm in args]
