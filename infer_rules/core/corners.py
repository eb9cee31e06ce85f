"""Tests that an assumption cuts off a corner of the inputs, and leaves the usual ones."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations
from math import inf

from constraints import (
    FLOOR,
    MAX,
    MIN,
    SELECT,
    Atom,
    Cond,
    Condition,
    Dim,
    DimExpr,
    Node,
    evaluate,
    postorder,
    quotient,
    substitute,
    symbol,
)

_LONG_AXIS = 4096  # Any one size may be this large in a usual input.
_USUAL_COUNT = 2**16  # So may the product of all sizes.
_SHORT_AXIS = 64  # Below this size, a formula such as `n//32 - 1` may well be 0.
_ANY_BOUND = 2**20  # A formula that stays below this does not grow with its sizes.
_MAX_SYMBOLS = 64  # A formula that gathers more from layer to layer is taken to be no corner.
_REMEMBERED = 64  # The ops of one layer ask about the same few formulas.


def _nearest(atom: Atom, size: int) -> int:
    return int(min(max(size, atom.lo), atom.hi))


def _sizes(symbols: frozenset[Atom], size: int, long: Atom | None) -> dict[str, int]:
    return {a.name: _nearest(a, _LONG_AXIS if a is long else size) for a in symbols}


@lru_cache(_REMEMBERED)
def _on_long_axes(formula: DimExpr | Condition) -> int | None:
    if len(formula.symbols) > _MAX_SYMBOLS:
        return None
    return evaluate(formula, _sizes(formula.symbols, _LONG_AXIS, None))


def _holds_at(condition: Condition, size: int, long: Atom | None = None) -> bool:
    """Whether the condition is not false when every symbol but the `long` one has this size."""
    return evaluate(condition, _sizes(condition.symbols, size, long)) != 0


def needs_an_empty_axis(condition: Condition) -> bool:
    """Whether the condition is provably false unless some size is 0."""
    if _on_long_axes(condition) != 0:
        return False  # This settles most conditions, and is much quicker than the proof.
    sizes = [atom for atom in condition.symbols if (atom.lo, atom.hi) == (0, inf)]
    return substitute(condition, {a.name: symbol(a.name, 1, inf) for a in sizes}) is False


def is_usually_false(condition: Cond) -> bool:
    """Whether it is false when all axes are long, and also when any one of them alone is."""
    if isinstance(condition, bool):
        return not condition
    return _on_long_axes(condition) == 0 and not any(
        _holds_at(condition, _SHORT_AXIS, long) for long in condition.symbols
    )


def leaves_usual_sizes(limit: Condition) -> bool:
    """Whether a limit on computed numbers allows any one long axis, and all axes fairly long."""
    symbols, squared = limit.symbols, _squared_symbols(limit)
    even_share = min(round(_USUAL_COUNT ** (1 / (len(symbols) + len(squared)))), _LONG_AXIS)
    return _holds_at(limit, even_share) and all(_holds_at(limit, 1, a) for a in symbols - squared)


def is_usually_zero(dim: Dim) -> bool:
    """Whether the formula is 0 when all axes are long, and also when any one of them alone is."""
    if isinstance(dim, int) or dim.lo > 0 or not dim.depth:
        return dim == 0
    return _on_long_axes(dim) == 0 and all(
        evaluate(dim, _sizes(dim.symbols, _SHORT_AXIS, long)) == 0 for long in dim.symbols
    )


def is_often_zero(dim: Dim) -> bool:
    """Whether a formula may be 0 at large sizes too, as `n % k`, `512 - n` and `3//n` are."""
    if isinstance(dim, int) or dim.lo > 0:
        return False
    if is_usually_zero(dim):
        return True
    if dim.depth and _on_long_axes(dim) == 0 and (dim <= _ANY_BOUND) is True:
        return True  # Unlike `total - past`, it does not grow once the sizes differ.
    kind = dim.atom and dim.atom.kind
    if kind not in (SELECT, MIN, MAX) and all(k > 0 for _, k in dim.terms):
        return False
    arms = [arm for arm in dim.atom.args if isinstance(arm, DimExpr)] if dim.atom else [dim]
    if kind is not MAX and any(map(_is_multiple_of_remainder, arms)):
        return (dim >= 1) is not True
    return kind is not MIN and (dim <= _ANY_BOUND) is True and (dim >= 1) is not True


def _is_multiple_of_remainder(dim: DimExpr) -> bool:
    """Whether the formula has a factor like `n % k`, or one like the padding `k - 1 - n % k`."""
    for atom in dict.fromkeys(dim.children):
        if atom.kind is FLOOR:
            dividend, divisor = atom.args
            remainder = dividend - divisor * atom.expr
            for factor in remainder, divisor - 1 - remainder:
                if isinstance(factor, DimExpr) and quotient(dim, factor) is not None:
                    return True
    return False


def is_usually_positive(dim: Dim) -> bool:
    """Whether a formula is 0 or less only in a corner, as `n - 1` is and `h - w` is not."""
    if isinstance(dim, int) or dim.lo > 0:
        return dim > 0 if isinstance(dim, int) else True
    if any(atom.lo < 0 for atom in dim.symbols) or is_often_zero(dim):
        return False
    # Each size in turn is far longer than the others, which may also be as long as it is.
    return all(
        (evaluate(dim, _sizes(dim.symbols, size, long)) or 0) > 0
        for long in dim.symbols
        for size in (_SHORT_AXIS, _LONG_AXIS)
    )


def _squared_symbols(condition: Condition) -> set[Atom]:
    """The symbols that multiply themselves. Each stands for two axes, as a square's side does."""
    seen: set[Node] = set()
    squared: set[Atom] = set()
    for node in postorder(condition, seen):
        seen.add(node)
        for monomial, _ in node.terms if isinstance(node, DimExpr) else ():
            for left, right in combinations(monomial, 2):
                squared |= left.symbols & right.symbols
    return squared
