"""The greatest value that the facts leave a size."""

from __future__ import annotations

from bisect import bisect_left

from constraints import ConstraintStore, Dim

_LARGEST = 2**62


def greatest_value(store: ConstraintStore, size: Dim) -> int | None:
    """The least bound that can be proved, also through other sizes: past + seq <= 64 bounds seq."""
    own = store.bounds(size)[1]
    ceiling = min(own, _LARGEST) if isinstance(own, int) else _LARGEST

    def is_bound(number: int) -> bool:
        return store.decide(size <= number) is True

    if not is_bound(ceiling - 1):
        return own if isinstance(own, int) else None
    above = 1
    while above < ceiling and not is_bound(above):
        above *= 2
    return bisect_left(range(min(above, ceiling)), True, lo=above // 2, key=is_bound)
