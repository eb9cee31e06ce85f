"""The multiply-accumulates of a run, in all and op by op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from constraints import (
    Dim,
    DimExpr,
    Rewriter,
    SymbolicBounds,
    maximum,
    minimum,
    select,
    symbol,
    total,
)
from constraints.queries import summation
from infer_rules.core.call import Rounds
from infer_rules.core.costs import declared_macs, macs_of
from symshape.evaluation.runs import Runs
from symshape.ir.graph import Block, Op

_INDEX_MARK = "@"  # keeps the number of a trip apart from the sizes that are only bounded


class Count(NamedTuple):
    lo: Dim
    hi: Dim | None


_NONE = Count(0, 0)


def _sum(counts: Sequence[Count]) -> Count:
    his = [count.hi for count in counts if count.hi is not None]
    return Count(
        total(count.lo for count in counts), total(his) if len(his) == len(counts) else None
    )


class Compute:
    """`total` leaves out the ops in `unknown`. An op in a loop counts with all its trips."""

    def __init__(self, top: Block, runs: Runs, bounds: SymbolicBounds) -> None:
        self._runs, self._bounds = runs, bounds
        names = [str(made.counter) for made in runs.rounds.values() if made.counter is not None]
        self._marked = Rewriter({name: symbol(_INDEX_MARK + name) for name in names})
        self.unknown: dict[Op, str] = {}  # with the reason
        self.ops: dict[Op, Count] = {}
        blocks, within = [top], dict[Block, Count]()
        for block in blocks:
            for op in block.ops:
                if op.regions and runs.is_followed(op):
                    blocks += runs.possible(op)
                elif (count := self._own(op)) != _NONE:
                    self.ops[op] = count
        for block in reversed(blocks):
            counts = [self.ops[op] for op in block.ops if op in self.ops]
            counts += [self._around(op, within) for op in block.ops if runs.is_followed(op)]
            within[block] = _sum(counts)
        self.total = within[top]
        self.ops = {op: self._in_all(op, count) for op, count in self.ops.items()}

    def _own(self, op: Op) -> Count:
        declared = declared_macs(op.call.rule) if op.call.rule else None
        if op.call.rule is None:
            self.unknown[op] = "it has no rule"
        elif declared is None or (declared == 0 and op.regions):
            self.unknown[op] = "its rule declares no cost"
        elif declared != 0:
            macs = macs_of(op.call, self._runs.operands(op), self._runs.results(op))
            if macs is not None:
                return self._bounded(macs)
            self.unknown[op] = "its cost does not follow from the shapes that are known"
        return _NONE

    def _bounded(self, size: Dim) -> Count:
        lo, hi = self._bounds(self._marked(size))
        return Count(0 if lo is None else lo if lo == hi else maximum(lo, 0), hi)

    def _in_all(self, op: Op, count: Count) -> Count:
        while (outer := op.block.parent) is not None:
            count, op = self._around(outer, {op.block: count}), outer
        return count

    def _around(self, op: Op, within: dict[Block, Count]) -> Count:
        """The count of an op, from those of one run of each of its blocks."""
        if op in self._runs.rounds:
            *tests, body = [within.get(region.block, _NONE) for region in op.regions]
            made = self._runs.rounds[op]
            tested = made._replace(trips=made.trips + 1)  # A loop's test also runs at its end.
            return _sum([self._repeated(made, body), *[self._repeated(tested, t) for t in tests]])
        a, b = (within.get(arm.block, _NONE) for arm in op.arms)
        taken = self._runs.condition(op)
        if isinstance(taken, bool):
            return a if taken else b
        if taken is None:
            his = None if a.hi is None or b.hi is None else maximum(a.hi, b.hi)
            return Count(minimum(a.lo, b.lo), his)
        hi = None if a.hi is None or b.hi is None else self._bounded(select(taken, a.hi, b.hi)).hi
        return Count(self._bounded(select(taken, a.lo, b.lo)).lo, hi)

    def _repeated(self, made: Rounds, once: Count) -> Count:
        trips, index, _ = made
        own, (fewest, most) = symbol(f"{_INDEX_MARK}{index}"), self._bounded(trips)
        lo = _summed(once.lo, own, fewest, upper=False)
        if once.hi == 0 or once.hi is None or most is None:
            return Count(0 if lo is None else lo, 0 if once.hi == 0 else None)
        # Past the trips that are really made, the body's formula may turn negative.
        term = once.hi if fewest == most else maximum(once.hi, 0)
        return Count(0 if lo is None else lo, _summed(term, own, most, upper=True))


def _summed(term: Dim, index: DimExpr, trips: Dim, *, upper: bool) -> Dim | None:
    """The sum over the trips, or else that end of it which takes every trip as the extreme one."""
    if isinstance(term, int) or index.atom not in term.symbols:
        return term * trips
    if (summed := summation(term, index, trips)) is not None:
        return summed
    end = SymbolicBounds({str(index): (0, maximum(trips - 1, 0))})(term)[upper]
    return None if end is None else end * trips
