"""The points of a plot: memory and multiply-accumulates at valid values of the open size."""

from __future__ import annotations

from typing import NamedTuple

from constraints import Dim, Rewriter, interval
from infer_rules import ModelError
from symshape.evaluation.evaluated import Evaluated
from symshape.evaluation.sweep import LARGEST, Sweep

_MAX_POINTS = 128
_MAX_SAMPLES = 40  # so far apart that no gap between them looks like an invalid size
_MAX_EVALUATED = 12  # points, where each needs an inference of its own
_DEFAULT_END = 1024
_MAX_END = 2**17  # a greater limit is one of a number type, and is not drawn


class Point(NamedTuple):
    """None is an end that is not known."""

    size: int
    memory: int | None  # the weights and the peak's upper end
    least_macs: int
    most_macs: int | None


class Curves(NamedTuple):
    name: str
    points: list[Point]
    has_all: bool  # whether every valid size in the range is a point
    conditions: list[str]
    weights: int
    uncounted: int  # ops


def curves_of(sweep: Sweep, fit: int | None) -> Curves:
    """The range ends a little past the size that fits, or else at the contract's limit."""
    first, last = sweep.valid(0, 1, assumed=True), sweep.valid(LARGEST, -1, assumed=True)
    if first is None:
        raise ModelError(f"no valid value of {sweep.size.name} was found, so there is no plot")
    if fit is not None:
        end = min(max(fit + fit // 4, first + 8), LARGEST)
    else:
        end = last if last is not None and last <= _MAX_END else max(_DEFAULT_END, 8 * first)
    has_formulas = None not in sweep.open.memory.upper_ends
    numbers, has_all = _numbers(sweep, first, end, _MAX_POINTS if has_formulas else _MAX_EVALUATED)
    points, uncounted = [], 0
    for number in sorted({*numbers, first if fit is None else fit}):
        if source := sweep.open if has_formulas else sweep.at(number):
            memory = sweep.least_need(number, number) if has_formulas else sweep.need(number)
            points.append(Point(number, memory, *_macs(source, sweep.within(number, number))))
            uncounted = max(uncounted, len(source.compute.unknown))
    conditions = [line["expr"] for line in sweep.open.lines(sweep.lines)]
    weights = sweep.open.memory.weights
    return Curves(sweep.size.name, points, has_all, conditions, weights, uncounted)


def _numbers(sweep: Sweep, first: int, end: int, count: int) -> tuple[list[int], bool]:
    """Every valid number up to the end if they are few, or else some at even distances."""
    found = [first]
    while len(found) <= count:
        number = sweep.valid(found[-1] + 1, 1, assumed=True)
        if number is None or number > end:
            return found, True
        found.append(number)
    count = min(count, _MAX_SAMPLES)
    wishes = [first + (end - first) * step // (count - 1) for step in range(count)]
    return [n for wish in wishes if (n := sweep.valid(wish, -1, assumed=True)) is not None], False


def _macs(evaluated: Evaluated, at: Rewriter) -> tuple[int, int | None]:
    def end(count: Dim | None, side: int) -> int | None:
        found = None if count is None else interval(at(count))[side]
        return found if isinstance(found, int) else None

    lo, hi = evaluated.compute.total
    return max(end(lo, 0) or 0, 0), end(hi, 1)
