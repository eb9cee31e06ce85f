"""The largest valid size at which a model fits a budget of memory."""

from __future__ import annotations

import re
from fractions import Fraction
from numbers import Integral

from infer_rules import ModelError
from symshape.evaluation.sweep import LARGEST, Sweep
from symshape.support.progress import stage
from symshape.support.text import clipped

_UNITS = {"": 1, "b": 1} | {
    f"{prefix}{kind}": base**power
    for power, prefix in enumerate("kmgt", 1)
    for kind, base in (("ib", 1024), ("b", 1000))
}
_AMOUNT = re.compile(r"\s*([0-9]{1,19}(?:\.[0-9]{1,19})?)\s*([a-z]*)\s*")
_MAX_RANGES = 512


def budget_of(amount: int | str) -> int:
    """A number of bytes, or a text such as `2GiB` or `1.5 GB`."""
    if isinstance(amount, Integral) and not isinstance(amount, bool) and int(amount) >= 0:
        return int(amount)
    found = _AMOUNT.fullmatch(amount.lower()) if isinstance(amount, str) else None
    if found is None or found[2] not in _UNITS:
        shown = clipped(repr(amount), 40)
        raise ModelError(f"a budget is a number of bytes, or one such as 512MiB, not {shown}")
    return int(Fraction(found[1]) * _UNITS[found[2]])


def largest_fit(sweep: Sweep, budget: int) -> int | None:
    """The formulas find the number, and evaluations at numbers have the last word.

    Those can be sharper, as when a branch is decided there.
    """
    with stage(lambda: f"seeking the largest {sweep.size.name} that fits"):
        first = sweep.valid(0, 1)
        if first is None or sweep.open.memory.weights > budget:
            return None
        guess = _by_formulas(sweep, budget)
        if guess is not None and _fits(sweep, guess, budget):
            return _climbed(sweep, guess, budget)
        if not _fits(sweep, first, budget):
            return None
        return _climbed(sweep, first, budget)


def _fits(sweep: Sweep, number: int, budget: int) -> bool:
    need = sweep.need(number)
    return need is not None and need <= budget


def _by_formulas(sweep: Sweep, budget: int) -> int | None:
    """Branch and bound from the top, since a larger size may need less memory than a smaller."""
    if None in sweep.open.memory.upper_ends:
        return None

    def exceeds(lo: int, hi: int) -> bool:
        need = sweep.least_need(lo, hi)
        return need is None or need > budget

    top = next((2**n for n in range(0, 63, 2) if exceeds(2**n, LARGEST)), LARGEST)
    ranges = [(0, top)]
    for _ in range(_MAX_RANGES):
        while ranges and (ranges[-1][0] > ranges[-1][1] or exceeds(*ranges[-1])):
            ranges.pop()
        if not ranges:
            break
        lo, hi = ranges.pop()
        if (last := sweep.valid(hi, -1, assumed=True)) is None or last < lo:
            continue
        if not exceeds(last, last):
            return last
        middle = (lo + last) // 2
        ranges += [(lo, middle - 1), (middle, last - 1)]
    return None


def _climbed(sweep: Sweep, best: int, budget: int) -> int:
    """From a number that fits, go up in doubling strides, and then halve the gap."""
    stride, limit = 1, None  # no valid number from the limit up is tried
    while limit is None or best + 1 < limit:
        wish = min(best + stride, LARGEST) if limit is None else (best + limit) // 2
        number = sweep.valid(wish, 1)
        is_new = number is not None and number > best and (limit is None or number < limit)
        if number is not None and is_new and _fits(sweep, number, budget):
            best, stride = number, 2 * max(stride, number - best)
        else:
            limit = wish
    return best
