"""What a value's elements are as a whole, in terms of one number that is found at run time.

If `mask` has N elements, of which P are true, then `1 - cast(mask)` holds 0 in P places and 1 in
N - P. A summary starts at such a source, and follows the ops that declare a derivation. An
elementwise op's own rule tells what becomes of each element.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from math import inf, isnan
from typing import NamedTuple, TypeAlias

from constraints import (
    Cond,
    Condition,
    Dim,
    ne,
    negate,
    select,
    substitute,
    symbol,
    total,
)
from infer_rules import DType, Item, Shape, ShapeOrData, SymshapeError, Tensor
from infer_rules.core.contents import MAX_CONTENTS
from infer_rules.core.context import Statement
from infer_rules.core.tallies import (
    Derivation,
    Flow,
    Histogram,
    LastLayer,
    Measure,
    Padded,
    RunningSum,
)
from infer_rules.elementwise.floats import PRECISION
from infer_rules.layout.elements import uniform_item
from symshape.ir.graph import Op, Value

UNKNOWN = symbol("@tally", -inf, inf)  # the P above
MAX_DISTINCT = 16_384  # elements of a constant that an elementwise op is applied to

_ELEMENT = "@element"


class Amount(NamedTuple):
    """A number that is linear in UNKNOWN. Amounts with one key mean the same by that symbol."""

    formula: Dim
    key: Hashable = None
    most: Dim | None = None  # where UNKNOWN is a count, it lies between 0 and this
    assumed: tuple[Statement, ...] = ()  # for example, that no number type has rounded it

    def at(self, unknown: Dim) -> Dim:
        return substitute(self.formula, {str(UNKNOWN): unknown})


class Table(NamedTuple):
    """Each element, with the number of places that hold it."""

    items: Sequence[Item]
    counts: Sequence[Dim]
    key: Hashable = None
    most: Dim | None = None


class Mapped(NamedTuple):
    """Each element is `item`, a formula in an element of the source. For floats it is None."""

    source: Hashable
    size: Dim
    item: Dim | None
    times: Dim = 1  # how often each element of the source stands here


class Sums(NamedTuple):
    """Whole numbers that add up to the amount. With an `axis`, those of its last layer do."""

    amount: Amount
    largest: Dim | None  # no element's magnitude is greater
    axis: int | None = None


Summary: TypeAlias = Table | Mapped | Sums


def of_source(source: Hashable, x: Tensor) -> Summary:
    """The summary of a value of which nothing is known."""
    if x.dtype is DType.BOOL:
        return _mask((source, x.numel), x.numel)
    element = symbol(_ELEMENT, *x.dtype.limits) if x.dtype.is_integer else None
    return Mapped(source, x.numel, element)


def of_constant(histogram: Histogram) -> Table | None:
    if any(item is None or (isinstance(item, float) and isnan(item)) for item in histogram):
        return None
    return Table(list(histogram), list(histogram.values()))


def of_contents(x: Tensor) -> Table | None:
    """The summary of a value whose rule knows enough of it."""
    if x.data and all(isinstance(item, int | float) for item in x.data):
        return of_constant(Counter(x.data))
    count = x.true_count()
    return None if count is None else Table((0, 1), (x.numel - count, count))


def _mask(key: Hashable, size: Dim, times: Dim = 1, items: Sequence[Item] = (0, 1)) -> Table:
    return Table(items, ((size - UNKNOWN) * times, UNKNOWN * times), key, size)


def _nonzero(x: Mapped) -> Table:
    """The mask `x != 0`. A condition and its opposite get one key."""
    if x.item is None:
        return _mask((x.source, x.size, Measure.COUNT), x.size, x.times)
    holds = ne(x.item, 0)
    if not isinstance(holds, Condition):
        return Table([int(holds)], [x.size * x.times])
    tested = min(holds, negate(holds), key=str)
    return _mask((x.source, x.size, tested), x.size, x.times, (0, 1) if tested == holds else (1, 0))


# ---- measuring


def measured(summary: Summary, measure: Measure) -> Amount | None:
    if isinstance(summary, Sums):
        return summary.amount if measure is Measure.SUM and summary.axis is None else None
    if isinstance(summary, Mapped):
        if measure is Measure.COUNT:
            return measured(_nonzero(summary), measure)
        return _sum_of_formula(summary) if measure is Measure.SUM else None
    if measure is Measure.DISTINCT:
        all_there = all(isinstance(count, int) and count for count in summary.counts)
        numbers = all(isinstance(item, int | float) for item in summary.items)
        return Amount(len(set(summary.items))) if all_there and numbers else None
    terms = []
    for item, count in zip(summary.items, summary.counts, strict=True):
        if (weight := _weight(item, measure)) is None:
            return None
        terms.append(weight * count)
    return Amount(total(terms), summary.key, summary.most)


def _weight(item: Item, measure: Measure) -> Dim | None:
    """What one element adds to a sum or a count."""
    if isinstance(item, float):
        if measure is Measure.COUNT:
            return int(item != 0)
        return int(item) if item.is_integer() else None
    if not isinstance(item, Dim):
        return None
    return select(ne(item, 0), 1, 0) if measure is Measure.COUNT else item


def _sum_of_formula(x: Mapped) -> Amount | None:
    if x.item is None:
        return None
    element = next((a.expr for a in getattr(x.item, "symbols", ()) if a.name == _ELEMENT), 0)
    with suppress(ZeroDivisionError):
        start, second = (substitute(x.item, {_ELEMENT: t}) for t in (0, 1))
        if x.item == start + (second - start) * element:
            return Amount((start * x.size + (second - start) * UNKNOWN) * x.times, (x.source,))
    return Amount(UNKNOWN * x.times, (x.source, x.item))


# ---- following one op


class Step(NamedTuple):
    """An op whose result derives from `source`, the operand at `place` or an item of it."""

    op: Op
    derivation: Derivation
    operands: Sequence[ShapeOrData | None]
    place: int
    source: Value
    x: Tensor
    result: Tensor


def varying_operand(operands: Sequence[ShapeOrData | None]) -> int | None:
    """The place of the only operand of an elementwise op that is not one known number."""
    places = [
        place
        for place, x in enumerate(operands)
        if x is not None and not (isinstance(x, Tensor) and uniform_item(x) is not None)
    ]
    return places[0] if len(places) == 1 else None


def followed(summary: Summary, step: Step) -> Summary | None:
    """The summary of the step's result, or None if it has to start anew there."""
    how, x, result = step.derivation, step.x, step.result
    if how is Flow.RESHAPED:
        return _reshaped(summary, x.shape, result.shape)
    if how is Flow.SUMMED or isinstance(how, RunningSum):
        sums = _summed(summary)
        return sums and _held(sums._replace(axis=getattr(how, "axis", None)), result.dtype)
    if isinstance(how, Padded):
        return _padded(summary, how, result.numel - x.numel)
    if isinstance(summary, Sums):
        if isinstance(how, LastLayer):
            last = _assuming(summary._replace(axis=None), how.assumed, "a running sum has an end")
            return last if summary.axis == how.axis else None
        if how is Flow.CAST:
            is_safe = summary.largest is not None or result.dtype is DType.INT64
            return _held(summary, result.dtype) if is_safe else None
        is_plain = how is Flow.MOVED and summary.axis is None and x.numel == result.numel
        return summary if is_plain else None
    if isinstance(how, LastLayer) or (moved := _repeated(summary, x.numel, result.numel)) is None:
        return None
    return moved if how is Flow.MOVED else _elementwise(moved, step)


def _reshaped(summary: Summary, old: Shape, new: Shape) -> Summary | None:
    if not isinstance(summary, Sums) or summary.axis is None or old == new:
        return summary
    long = [old[summary.axis]]
    is_vector = [n for n in old if n != 1] == long == [n for n in new if n != 1]
    return summary._replace(axis=new.index(long[0])) if is_vector else None


def _padded(summary: Summary, how: Padded, added: Dim) -> Summary | None:
    if isinstance(summary, Table):
        return summary._replace(items=[*summary.items, how.value], counts=[*summary.counts, added])
    sums = summary if isinstance(summary, Sums) else _summed(summary)
    return sums if sums and how.value == 0 and sums.axis in (None, how.front_of) else None


def _repeated(summary: Table | Mapped, old: Dim, new: Dim) -> Table | Mapped | None:
    if old == new:
        return summary
    if old == 0 or (times := new // old) * old != new or getattr(times, "partial", False):
        return None
    if isinstance(summary, Mapped):
        return summary._replace(times=summary.times * times)
    return summary._replace(counts=[count * times for count in summary.counts])


def _summed(summary: Summary) -> Sums | None:
    if isinstance(summary, Sums):
        return summary if summary.axis is None else None
    if (amount := measured(summary, Measure.SUM)) is None:
        return None
    if isinstance(summary, Mapped):
        return Sums(amount, None)
    greatest = [_weight(item, Measure.SUM) for item in summary.items]
    numbers = [abs(number) for number in greatest if isinstance(number, int)]
    is_bounded = len(numbers) == len(greatest)
    return Sums(amount, max(numbers, default=0) * total(summary.counts) if is_bounded else None)


def _held(sums: Sums, dtype: DType) -> Sums | None:
    """The same sums, in a type that may be too narrow for them."""
    if dtype is DType.INT64 or (dtype is DType.INT32 and sums.largest is None):
        return sums
    if sums.largest is None or not (dtype in PRECISION or dtype is DType.INT32):
        return None
    fits = sums.largest <= (1 << PRECISION[dtype] if dtype.is_float else dtype.limits[1])
    return _assuming(sums, fits, f"{dtype} holds a sum exactly")


def _assuming(sums: Sums, condition: Cond, reason: str) -> Sums | None:
    if isinstance(condition, bool):
        return sums if condition else None
    assumed = (*sums.amount.assumed, Statement(condition, reason, assumed=True))
    return sums._replace(amount=sums.amount._replace(assumed=assumed))


def _elementwise(summary: Table | Mapped, step: Step) -> Summary | None:
    is_flag = step.result.dtype is DType.BOOL
    if isinstance(summary, Table):
        items = _applied(step, summary.items) if len(summary.items) <= MAX_DISTINCT else None
        return None if items is None else summary._replace(items=items)
    if is_flag and step.derivation is Flow.CAST:
        return _nonzero(summary)
    if summary.item is None or not (items := _applied(step, [summary.item])):
        return None
    if not isinstance(item := items[0], Dim):
        return None
    return _nonzero(summary._replace(item=item)) if is_flag else summary._replace(item=item)


def _applied(step: Step, items: Sequence[Item]) -> list[Item] | None:
    """What the op makes of these elements, if its rule knows that without any condition."""
    if not step.x.shape and len(step.operands) > 1:
        return None  # Beside other types, a scalar may be promoted otherwise than a vector.
    results: list[Item] = []
    for start in range(0, len(items), MAX_CONTENTS):
        some = items[start : start + MAX_CONTENTS]
        operands = [
            Tensor(
                [len(some)], x.dtype, some if place == step.place else [uniform_item(x)] * len(some)
            )
            if isinstance(x, Tensor) and (place == step.place or x.numel != 1 or x.rank > 1)
            else x
            for place, x in enumerate(step.operands)
        ]
        try:
            outcome = step.op.call.apply(operands)
        except SymshapeError:
            return None
        data = getattr(outcome.results[0], "data", None)
        if outcome.statements or outcome.fresh or not data or None in data:
            return None
        results += data
    return results if len(results) == len(items) else None
