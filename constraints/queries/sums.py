"""Closed forms for sums over the trips of a loop.

The sum of `i*i` for i below n is `(2*n*n*n - 3*n*n + n)//6`. sympy sums the powers. A division by
a constant is first removed by summing each residue of the index apart, and a min, a max or a select
by cutting the range where it changes arms.
"""

from __future__ import annotations

from functools import lru_cache
from math import inf, lcm
from typing import NamedTuple

from constraints.algebra.arithmetic import total
from constraints.algebra.division import ceildiv
from constraints.algebra.extrema import arms_of, maximum, minimum
from constraints.algebra.rewriting import Rewriter
from constraints.terms.interning import make_expr
from constraints.terms.nodes import EQ, GE, MAX, MIN, SELECT, Atom, Dim, DimExpr, walk, weight_of
from constraints.terms.polynomial import all_terms, is_constant_floor, linear_atoms, split

_MAX_STEPS = 40
_MAX_DIVISOR = 8
_MAX_POWER = 4
_MAX_WEIGHT = 120


class _Part(NamedTuple):
    """The sum of the term while the index goes from start up to, but not including, stop."""

    term: Dim
    start: Dim
    stop: Dim  # never below start


def summation(term: Dim, index: DimExpr, count: Dim) -> Dim | None:
    """The sum of the term for each index from 0 to count - 1. None if no short formula is found.

    The index is a symbol for a size, and the count must not be negative.
    """
    i = index.atom
    assert i is not None and (i.lo, i.hi) == (0, inf)
    parts, sums = [_Part(term, 0, count)], []
    for _ in range(_MAX_STEPS):
        part = parts.pop()
        if max(map(weight_of, part)) > _MAX_WEIGHT:
            return None
        nodes = walk([part.term]) if isinstance(part.term, DimExpr) else ()
        inner = next((n for n in nodes if isinstance(n, Atom) and n.depth and i in n.symbols), None)
        if chunks := _of_chunks(part, i):
            sums.append(chunks[0])
            parts.append(part._replace(term=chunks[1]))
        elif inner is None:
            if (found := _of_polynomial(part, i)) is None:
                return None
            sums.append(found)
        elif pieces := (_by_residue if is_constant_floor(inner) else _by_arm)(part, i, inner):
            parts += pieces
        else:
            return None
        if not parts:
            return whole if weight_of(whole := total(sums)) <= _MAX_WEIGHT else None
    return None


def _of_chunks(part: _Part, i: Atom) -> tuple[Dim, Dim] | None:
    """The sum of a summand that is the size of a chunk, and what is left of the term.

    Chunk i has `max(0, min(width, length - stride*i))` rows. Every chunk is full until the rows
    run out, so the first n hold `min(width*n, all that the chunks hold)`.
    """
    for atom, factor in linear_atoms(part.term) if isinstance(part.term, DimExpr) else ():
        if atom.kind is not MAX or len(atom.args) != 2 or 0 not in atom.args:
            continue
        arms = [arm for each in atom.args if each != 0 for arm in arms_of(each, MIN)]
        if len(arms) != 2:
            continue
        width, rest = sorted(arms, key=lambda arm: _mentions(arm, i))
        if isinstance(rest, int) or _mentions(width, i) or not _mentions(rest, i):
            continue
        slope, length = split(rest, i)
        if _mentions(slope, i) or _mentions(length, i):
            continue
        if width == (stride := -slope):
            whole = length
        elif isinstance(width, int) and isinstance(stride, int) and 0 < width < stride:
            whole = width * (length // stride) + minimum(width, length % stride)
        else:
            continue
        before, after = [maximum(0, minimum(whole, width * n)) for n in (part.start, part.stop)]
        return factor * (after - before), part.term - factor * atom.expr
    return None


def _mentions(size: Dim, i: Atom) -> bool:
    return isinstance(size, DimExpr) and i in size.symbols


def _by_residue(part: _Part, i: Atom, quotient: Atom) -> list[_Part]:
    c = quotient.args[1]
    return [
        _Part(
            Rewriter({}, {i: c * i.expr + residue})(part.term),
            ceildiv(part.start - residue, c),
            ceildiv(part.stop - residue, c),
        )
        for residue in (range(c) if c <= _MAX_DIVISOR else ())
    ]


def _by_arm(part: _Part, i: Atom, choice: Atom) -> list[_Part]:
    """Cut the range where `test` changes its sign. It must be linear in the index."""
    if choice.kind in (MIN, MAX):
        first, *others = choice.args
        rest = (minimum if choice.kind is MIN else maximum)(*others)
        test = first - rest if choice.kind is MAX else rest - first
        holds, fails = first, rest
    elif choice.kind is SELECT and choice.args[0].kind in (GE, EQ):
        condition, holds, fails = choice.args
        test = condition.args[0]
    else:
        return []
    k, offset = split(test, i) if isinstance(test, DimExpr) else (0, test)
    if not isinstance(k, int) or not k or (isinstance(offset, DimExpr) and i in offset.symbols):
        return []
    # The test is 0 or more from `rise` on if k is positive, and before `fall` if k is negative.
    rise, fall = ceildiv(-offset, k), -offset // k + 1
    if choice.kind is SELECT and choice.args[0].kind is EQ:
        cuts, arms = [rise, fall], [fails, holds, fails]
    else:
        cuts, arms = ([rise], [fails, holds]) if k > 0 else ([fall], [holds, fails])
    ends = [part.start, *[maximum(part.start, minimum(cut, part.stop)) for cut in cuts], part.stop]
    terms = [Rewriter({}, {choice: arm})(part.term) for arm in arms]
    return list(map(_Part, terms, ends, ends[1:]))


def _of_polynomial(part: _Part, i: Atom) -> Dim | None:
    terms = all_terms(part.term)
    if any(monomial.count(i) > _MAX_POWER for monomial, _ in terms):
        return None
    sums = [_power_sum(monomial.count(i)) for monomial, _ in terms]
    scale = lcm(*[denominator for _, denominator in sums])
    tops = []
    for (monomial, k), (coefficients, denominator) in zip(terms, sums, strict=True):
        others = tuple([atom for atom in monomial if atom is not i])
        factor = make_expr(((others, k),), 0) if others else k
        top = _polynomial_at(coefficients, part.stop) - _polynomial_at(coefficients, part.start)
        tops.append(factor * top * (scale // denominator))
    return total(tops) // scale


def _polynomial_at(coefficients: list[int], x: Dim) -> Dim:
    value: Dim = 0
    for k in coefficients:
        value = value * x + k
    return value


@lru_cache(16)
def _power_sum(power: int) -> tuple[list[int], int]:
    """The sum of i**power below n: the coefficients in n, highest first, over a denominator."""
    if power <= 1:  # these are common, and not worth importing sympy
        return ([1, -1, 0], 2) if power else ([1, 0], 1)
    from sympy.polys.appellseqs import bernoulli_poly

    # Faulhaber's formula: the Bernoulli polynomial, without its constant, over its degree.
    scale, polynomial = (bernoulli_poly(power + 1, polys=True)).clear_denoms()
    return [*map(int, polynomial.all_coeffs()[:-1]), 0], int(scale) * (power + 1)
