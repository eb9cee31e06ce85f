"""Residue tables: the exact values of a formula in one symbol, for all its values at once.

With constant divisors, such a formula is linear plus periodic between its breakpoints. A table
lists those pieces. `(h + 1)//2` is one piece with the values [0, 1] for the residues of h modulo 2,
and a step of 1 for each period. A condition's table holds 1 where it is true and 0 elsewhere, so it
also serves as a set of integers.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, reduce
from itertools import groupby, starmap
from math import gcd, inf, lcm
from typing import NamedTuple, TypeAlias

from constraints.terms.nodes import (
    AND,
    BROADCAST,
    CACHE_SIZE,
    EQ,
    FLOOR,
    GE,
    ISQRT,
    MAX,
    MIN,
    NAMED,
    NE,
    SELECT,
    Atom,
    Bound,
    Cond,
    Condition,
    DimExpr,
    Node,
    postorder,
)
from constraints.terms.polynomial import as_limit

MAX_PERIOD = 4096
_MAX_PIECES = 256
_MAX_NODES = 400
_MAX_RUNS = 8  # a short stretch with no more runs than this is stored as constant pieces


class Piece(NamedTuple):
    """From lo to hi, the value at h is values[h % period] + step*(h // period)."""

    lo: Bound
    hi: Bound
    values: list[int]
    step: int = 0

    def at(self, h: int) -> int:
        turns, phase = divmod(h, len(self.values))
        return self.values[phase] + self.step * turns


Table: TypeAlias = list[Piece]


class NoTableError(Exception):
    """The formula has no table within the size limits."""


def _with_period(piece: Piece, lo: Bound, hi: Bound, period: int) -> Piece:
    """The piece from lo to hi, with a multiple of its period. A shorter range is listed whole."""
    values, step = piece.values, piece.step
    length = hi - lo + 1
    if period == len(values) < length:
        return piece if piece.lo == lo and piece.hi == hi else Piece(lo, hi, values, step)
    if min(length, period) > MAX_PERIOD:
        raise NoTableError
    if length <= period:
        start, count = int(lo), int(length)
        return Piece(lo, hi, [piece.at(start + (i - start) % count) for i in range(count)])
    turns = period // len(values)
    if turns > 1:
        values = [value + step * turn for turn in range(turns) for value in values]
    return Piece(lo, hi, values, step * turns)


def _overlaps(a: Table, b: Table) -> Iterator[tuple[Bound, Bound, Piece, Piece]]:
    """Each range in which neither table has a breakpoint, with their pieces there."""
    i = j = 0
    while i < len(a):
        p, q = a[i], b[j]
        hi = p.hi if p.hi < q.hi else q.hi
        yield p.lo if p.lo > q.lo else q.lo, hi, p, q
        i, j = i + (p.hi == hi), j + (q.hi == hi)


def _paired(lo: Bound, hi: Bound, p: Piece, q: Piece) -> tuple[Piece, Piece]:
    period = lcm(len(p.values), len(q.values))
    return _with_period(p, lo, hi, period), _with_period(q, lo, hi, period)


def _aligned(a: Table, b: Table) -> Iterator[tuple[Piece, Piece]]:
    """The tables side by side, cut to the same ranges and periods."""
    return starmap(_paired, _overlaps(a, b))


def _listed(pieces: Iterable[Piece]) -> list[Piece]:
    """Aligned pieces with every value written out, for operations that are not linear."""
    return [_with_period(p, p.lo, p.hi, MAX_PERIOD + 1) for p in pieces]


def _affine(table: Table, k: int, const: int) -> Table:
    if k == 1 and not const:
        return table
    return [Piece(lo, hi, [k * v + const for v in vs], k * step) for lo, hi, vs, step in table]


def _plus(a: Table, b: Table, k: int) -> Table:
    return [
        Piece(p.lo, p.hi, [u + k * v for u, v in zip(p[2], q[2], strict=True)], p.step + k * q.step)
        for p, q in _aligned(a, b)
    ]


def _times(a: Table, b: Table) -> Table:
    pieces = []
    for pair in _aligned(a, b):
        p, q = sorted(pair, key=lambda piece: (piece.step != 0, len(set(piece.values))))
        if q.step and (p.step or len(set(p.values)) > 1):
            p, q = _listed([p, q])
        values = list(map(operator.mul, p.values, q.values))
        pieces.append(Piece(p.lo, p.hi, values, p.values[0] * q.step))
    return pieces


def _floor(table: Table, c: int) -> Table:
    longer = [_with_period(p, p.lo, p.hi, len(p.values) * c // gcd(p.step, c)) for p in table]
    return [Piece(lo, hi, [v // c for v in values], step // c) for lo, hi, values, step in longer]


def _floor_by_table(a: Table, b: Table) -> Table:
    return [
        Piece(p.lo, p.hi, [u // v if v else 0 for u, v in zip(p.values, q.values, strict=True)])
        for p, q in map(_listed, _aligned(a, b))
    ]


def _tidy(pieces: Table) -> Table:
    """A condition's table with the shortest periods, and equal neighbours joined."""
    table: Table = []
    for piece in pieces:
        for part in _simplest(piece) if len(piece.values) > 1 else (piece,):
            if table and table[-1].values == part.values:
                table[-1] = Piece(table[-1].lo, part.hi, part.values)
            else:
                table.append(part)
    if len(table) > _MAX_PIECES:
        raise NoTableError
    return table


def _simplest(piece: Piece) -> Table:
    lo, hi, values, _ = piece
    if hi - lo < len(values):
        run = [values[h % len(values)] for h in range(int(lo), int(hi) + 1)]
        runs = [(value, len(list(group))) for value, group in groupby(run)]
        if len(runs) <= _MAX_RUNS:
            parts = []
            for value, length in runs:
                parts.append(Piece(lo, lo + length - 1, [value]))
                lo += length
            return parts
    pattern = bytes(values)
    return [Piece(lo, hi, values[: (pattern * 2).find(pattern, 1)])]


def _sign(table: Table) -> Table:
    """Where the table is at least 0."""
    pieces = []
    for piece in table:
        lo, hi, values, step = piece
        if not step:
            pieces.append(Piece(lo, hi, [int(v >= 0) for v in values]))
            continue
        # Before and after these periods, all the residues have the same sign.
        turns = [-(v // step) if step > 0 else v // -step + 1 for v in (min(values), max(values))]
        start, stop = min(turns) * len(values), max(turns) * len(values)
        pieces.append(Piece(lo, min(hi, start - 1), [int(step < 0)]))
        if max(lo, start) <= min(hi, stop - 1):
            mixed = _with_period(piece, max(lo, start), min(hi, stop - 1), MAX_PERIOD + 1)
            pieces.append(Piece(mixed.lo, mixed.hi, [int(v >= 0) for v in mixed.values]))
        pieces.append(Piece(max(lo, stop), hi, [int(step > 0)]))
    return _tidy([piece for piece in pieces if piece.lo <= piece.hi])


def _logical(join: Callable[[int, int], int], a: Table, b: Table) -> Table:
    pieces = []
    for lo, hi, p, q in _overlaps(a, b):
        if len(p.values) > 1 or len(q.values) > 1:
            p, q = _paired(lo, hi, p, q)
        pieces.append(Piece(lo, hi, list(map(join, p.values, q.values))))
    return _tidy(pieces)


def both(a: Table, b: Table) -> Table:
    """Where both conditions hold."""
    return _logical(operator.and_, a, b)


def _zeros(table: Table) -> Table:
    if not any(piece.step for piece in table):
        return _tidy([Piece(lo, hi, [int(not v) for v in vs]) for lo, hi, vs, _ in table])
    return both(_sign(table), _sign(_affine(table, -1, 0)))


def _chosen(condition: Table, then: Table, otherwise: Table) -> Table:
    pieces = []
    flags, firsts = map(list, zip(*_aligned(condition, then), strict=True))
    for (c, _), (p, q) in zip(_aligned(flags, otherwise), _aligned(firsts, otherwise), strict=True):
        if all(c.values) or not any(c.values):
            pieces.append(p if c.values[0] else q)
            continue
        if p.step != q.step:
            c, p, q = _listed([c, p, q])
        values = [u if pick else v for pick, u, v in zip(c[2], p[2], q[2], strict=True)]
        pieces.append(Piece(p.lo, p.hi, values, p.step))
    return pieces


def _of_operation(node: Atom | Condition, args: list[Table]) -> Table:
    kind = node.kind
    if kind is NAMED:
        return args[0]
    if kind is ISQRT:
        raise NoTableError
    if kind is FLOOR:
        divisor = node.args[1]
        return _floor(args[0], divisor) if isinstance(divisor, int) else _floor_by_table(*args)
    if kind in (MIN, MAX):
        k = 1 if kind is MAX else -1
        return reduce(lambda a, b: _chosen(_sign(_affine(_plus(a, b, -1), k, 0)), a, b), args)
    if kind is BROADCAST:
        return reduce(lambda a, b: _chosen(_zeros(_affine(a, 1, -1)), b, a), args)
    if kind is SELECT:
        return _chosen(*args)
    if kind is GE:
        return _sign(args[0])
    if kind in (EQ, NE):
        return _zeros(args[0]) if kind is EQ else _affine(_zeros(args[0]), -1, 1)
    return reduce(lambda a, b: _logical(operator.and_ if kind is AND else operator.or_, a, b), args)


@lru_cache(CACHE_SIZE)
def _table(root: Node, variable: Atom, lo: Bound, hi: Bound) -> Table | None:
    done: dict[Node, Table] = {variable: [Piece(lo, hi, [0], 1)]}
    try:
        for node in postorder(root, done):
            if len(done) > _MAX_NODES:
                return None
            if isinstance(node, DimExpr):
                terms = [(reduce(_times, [done[a] for a in atoms]), k) for atoms, k in node.terms]
                table = _affine(*terms[0], node.const)
                for term, k in terms[1:]:
                    table = _plus(table, term, k)
                done[node] = table
            else:
                assert isinstance(node, Atom | Condition)
                args = [[Piece(lo, hi, [a])] if type(a) is int else done[a] for a in node.args]
                done[node] = _of_operation(node, args)
    except NoTableError:
        return None
    return done[root]


def _limited(variable: Atom, lo: Bound, hi: Bound) -> Table:
    if isinstance(lo, int):
        return [Piece(variable.lo, lo - 1, [0]), Piece(lo, variable.hi, [1])]
    return [Piece(variable.lo, hi, [1]), Piece(hi + 1, variable.hi, [0])]


def table_of(node: Node) -> Table | None:
    """The table over the range of the formula's only symbol, if it has one."""
    if len(node.symbols) != 1:
        return None
    if isinstance(node, Condition) and (limit := as_limit(node)):
        return _limited(*limit)
    (variable,) = node.symbols
    return _table(node, variable, variable.lo, variable.hi)


def one_period(expr: DimExpr, variable: Atom) -> tuple[list[int], int] | None:
    """The values and the step of a formula with no breakpoint."""
    table = _table(expr, variable, -inf, inf)
    return (table[0].values, table[0].step) if table else None


def least_value(expr: DimExpr) -> Bound | None:
    table = table_of(expr)
    return None if table is None else min(map(_least, table))


def _least(piece: Piece) -> Bound:
    lo, hi, values, step = piece
    if not step and hi - lo + 1 >= len(values):
        return min(values)
    if isinstance(lo if step >= 0 else hi, float):
        return -inf
    count = int(min(len(values), hi - lo + 1))
    start = int(lo if step >= 0 else hi - count + 1)
    return min(map(piece.at, range(start, start + count)))


def always(condition: Cond) -> bool:
    """Whether a table proves the condition."""
    if isinstance(condition, bool):
        return condition
    table = table_of(condition)
    return table is not None and all(_least(piece) == 1 for piece in table)


def is_subset(a: Table, b: Table) -> bool:
    """Whether a table proves that one condition's table implies another's."""
    try:
        for lo, hi, p, q in _overlaps(a, b):
            if any(p.values) and not all(q.values):
                inner, outer = _paired(lo, hi, p, q)
                if any(map(operator.gt, inner.values, outer.values)):
                    return False
    except NoTableError:
        return False
    return True
