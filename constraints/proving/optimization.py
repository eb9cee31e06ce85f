"""The greatest value that facts leave a size, by bisection on the search for a proof."""

from __future__ import annotations

from collections.abc import Sequence

from constraints.algebra.conditions import gt
from constraints.proving.budget import Budget
from constraints.proving.refutation import refutes
from constraints.terms.nodes import Bound, Condition, Dim

_LARGEST = 2**64  # a greater bound is of no use to a compiler


def upper_bound(size: Dim, known: Bound, facts: Sequence[Condition], budget: Budget) -> Bound:
    """The least bound that is proved, which is `known` if no better one is."""

    def is_bound(number: int) -> bool:
        return budget.left > 0 and refutes([*facts, gt(size, number)], budget)

    proved = int(min(known, _LARGEST)) - 1
    if not is_bound(proved):
        return known
    # Most bounds are small, so the steps start from 0 and double until they pass the answer.
    start, step = min(proved, 0), 1
    if start == proved or is_bound(start):
        proved = start
        while step < _LARGEST and is_bound(proved - step):
            proved, step = proved - step, 2 * step
        failed = proved - step
    else:
        failed = start
        while failed + step < proved and not is_bound(failed + step):
            failed, step = failed + step, 2 * step
        proved = min(proved, failed + step)
    while proved - failed > 1:
        middle = (failed + proved) // 2
        failed, proved = (failed, middle) if is_bound(middle) else (middle, proved)
    return known if proved == _LARGEST - 1 else proved
