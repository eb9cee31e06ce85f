"""The set of values that one symbol may take, read from its residue table.

`span` sums the set up as a range and a residue. `statements` writes it out exactly, in a form that
a person would use, such as `h >= 32` and `h % 32 == 0`.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from math import gcd
from typing import NamedTuple

from constraints.algebra.conditions import eq, ne, within
from constraints.algebra.logic import all_of, any_of
from constraints.ranges.residue_tables import Piece, Table
from constraints.terms.nodes import Bound, Cond, DimExpr

_MAX_EXCEPTIONS = 64


class Span(NamedTuple):
    """Every member lies from lo to hi, and leaves this residue."""

    lo: Bound
    hi: Bound
    modulus: int
    residue: int


def _nonempty(table: Table) -> list[Piece]:
    """The pieces that have members, cut to their first and last."""
    pieces = []
    for piece in table:
        lo, hi = piece.lo, piece.hi
        if not any(piece.values):
            continue
        while isinstance(lo, int) and lo <= hi and not piece.at(lo):
            lo += 1
        while isinstance(hi, int) and lo <= hi and not piece.at(hi):
            hi -= 1
        if lo <= hi:
            pieces.append(Piece(lo, hi, piece.values))
    return pieces


def _start(piece: Piece, length: int) -> int:
    if isinstance(piece.lo, int):
        return piece.lo
    return piece.hi - length + 1 if isinstance(piece.hi, int) else 0


def members(table: Table, each: int) -> Iterator[int]:
    """The members among the first numbers of every piece: one period of them, and `each` more."""
    for piece in _nonempty(table):
        length = int(min(len(piece.values) + each, piece.hi - piece.lo + 1))
        start = _start(piece, length)
        yield from (h for h in range(start, start + length) if piece.at(h))


def span(table: Table) -> Span | None:
    """The range and the common residue of a set, or None if the set is empty."""
    pieces = _nonempty(table)
    if not pieces:
        return None
    lo, hi = pieces[0].lo, pieces[-1].hi
    if any(len(piece.values) == 1 and piece.lo < piece.hi for piece in pieces):
        return Span(lo, hi, 1, 0)
    first, *others = members(pieces, max(len(piece.values) for piece in pieces))
    modulus = gcd(*[other - first for other in others]) or 1
    return Span(lo, hi, modulus, first % modulus)


def _within(x: DimExpr, lo: Bound, hi: Bound) -> list[Cond]:
    return [eq(x, int(lo))] if lo == hi else within(x, lo, hi)


def _residues(x: DimExpr, values: list[int]) -> Cond:
    period = len(values)
    allowed = [r for r in range(period) if values[r]]
    if len(allowed) > 1 and 2 * len(allowed) > period:
        return all_of(ne(x % period, r) for r in range(period) if not values[r])
    return any_of(eq(x % period, r) for r in allowed)


def _runs(points: list[int]) -> Iterator[tuple[int, int]]:
    for _, group in groupby(enumerate(points), lambda pair: pair[1] - pair[0]):
        run = [point for _, point in group]
        if len(run) > 3:
            yield run[0], run[-1]
        else:
            yield from ((point, point) for point in run)


def statements(table: Table, x: DimExpr) -> list[Cond]:
    """Conditions that together say exactly that x is in the set. Some may be plainly true."""
    pieces = _nonempty(table)
    if not pieces:
        return [False]
    lo, hi = pieces[0].lo, pieces[-1].hi
    main = max(pieces, key=lambda piece: piece.hi - piece.lo)
    limits = _within(x, lo, hi)
    if len(pieces) == 1:
        return limits if lo == hi else [*limits, _residues(x, main.values)]
    outside = [(lo, main.lo - 1)] * (lo < main.lo) + [(main.hi + 1, hi)] * (main.hi < hi)
    if main.hi - main.lo > _MAX_EXCEPTIONS and sum(b - a for a, b in outside) <= 4096:
        points = [h for a, b in outside for h in range(int(a), int(b) + 1)]
        inside = {h for p in pieces for h in points if p.lo <= h <= p.hi and p.at(h)}
        extra = [h for h in points if h in inside and not main.at(h)]
        missing = [h for h in points if h not in inside and main.at(h)]
        if len(extra) <= _MAX_EXCEPTIONS and len(missing) <= 3:
            also = [all_of(_within(x, *run)) for run in _runs(extra)]
            return [
                *limits,
                any_of([_residues(x, main.values), *also]),
                *[ne(x, h) for h in missing],
            ]
    parts = [
        all_of([*_within(x, p.lo, p.hi), p.lo == p.hi or _residues(x, p.values)]) for p in pieces
    ]
    return [any_of(parts)]
