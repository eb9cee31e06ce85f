"""The sizes of the items that a loop puts into an array."""

from __future__ import annotations

from collections.abc import Iterator, Set

from constraints import SELECT, Dim, DimExpr, select, substitute, symbol
from infer_rules.control.escaping import mentions
from infer_rules.control.recurrences import steady
from infer_rules.core.values import ANY_SIZE, POSITION, varies


def item_size(
    earlier: str, start: Dim | None, step: Dim, length: Dim | None, trip: DimExpr, inner: Set[str]
) -> Dim:
    """One size of the items, as a formula in their position.

    A trip turns the size `earlier` into `step`. The initial items, if there are any, have the size
    `start`. `length` is the array's length before a trip, if that has a closed form.
    """
    for size in _alternatives(step):
        size = steady(size, trip)
        if not varies(size) and not mentions(size, {*inner, str(trip)}) and start in (None, size):
            kept = substitute(step, {earlier: size})
            if all(steady(other, trip) == size for other in _alternatives(kept)):
                return size
    if length is None or mentions(first := length - trip, {str(trip)}):
        return ANY_SIZE
    # The array grows by one item a trip. The items before it must stay as they are.
    if substitute(step, {str(POSITION): length - 1 - symbol("@back")}) != symbol(earlier):
        return ANY_SIZE
    added = substitute(step, {str(POSITION): length})
    if varies(added) or mentions(added, inner):
        return ANY_SIZE
    added = substitute(added, {str(trip): POSITION - first})
    return added if start is None else select(first <= POSITION, added, start)


def _alternatives(size: Dim) -> Iterator[Dim]:
    """The formulas that a nest of selects chooses from."""
    stack = [size]
    while stack:
        size = stack.pop()
        if isinstance(size, DimExpr) and size.atom and size.atom.kind is SELECT:
            stack += size.atom.args[1:]
        else:
            yield size
