"""The bytes that live values take, as the ops run in program order."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from constraints import Cond, Dim, ceildiv, maximum, total
from constraints.nodes import Monomial, weight_of
from infer_rules import Null, ShapeOrData, Tensor, TensorArray, TensorList
from infer_rules.core.values import Maybe
from symshape.ir.graph import Block, Op, Value

_MAX_WEIGHT = 1000  # of the formula for the values that are live at once
_TYPICAL_SIZE = 16
_MAX_PEAKS = 16  # ops at which the peak may fall
_MAX_WORK = 40_000  # the summed weight of the formulas that are compared


class Peak(NamedTuple):
    size: Dim
    op: Op | None  # None for a bound, and where there are no ops


def bytes_of(answer: ShapeOrData) -> Dim | None:
    """None if some shape is not known."""
    sizes: list[Dim] = []
    stack: list[tuple[ShapeOrData | None, Dim]] = [(answer, 1)]
    while stack:
        item, times = stack.pop()
        if isinstance(item, Tensor):
            sizes.append(times * ceildiv(item.numel * item.dtype.bits, 8))
        elif isinstance(item, TensorList | TensorArray) and item.items is not None:
            stack += [(each, times) for each in item.items]
        elif isinstance(item, TensorArray):
            stack.append((item.element, times * item.length))
        elif isinstance(item, Maybe):
            stack.append((item.content, times * item.present))
        elif not isinstance(item, Null) and times != 0:
            return None
    return total(sizes)


class Liveness:
    """A value lives from the op that makes it to the last op that reads it, both included."""

    def __init__(
        self, size: Callable[[Value], Dim | None], holds: Callable[[Cond], bool], *, upper: bool
    ) -> None:
        """`upper` says to which side an answer may err."""
        self._size, self._holds, self._upper = size, holds, upper
        self.is_exact = True
        self._work = 0

    def peaks(self, top: Block) -> list[Peak] | None:
        """The greatest of these is the peak. None if a size is unknown, or the formula too long.

        For the upper end, an op with regions also holds the peak of its largest region.
        """
        within: dict[Block, Dim] = {}
        blocks = [block for op in top.ops if op.regions and self._upper for block in op.blocks()]
        for block in reversed(blocks):
            if (found := self._of_block(block, within)) is None:
                return None
            within[block] = maximum(*[peak.size for peak in found])
        return self._of_block(top, within)

    def _of_block(self, block: Block, within: dict[Block, Dim]) -> list[Peak] | None:
        ops = block.ops
        sizes: dict[Value, Dim] = {}
        last: dict[Value | None, Op | None] = {}
        for value in *block.arguments, *[result for op in ops for result in op.results]:
            if (size := self._size(value)) is None:
                return None
            sizes[value], last[value] = size, value.defining_op or (ops[0] if ops else None)
        for op in ops:
            last.update(dict.fromkeys(op.reads(), op))
        last.update(dict.fromkeys(block.results))
        freed: dict[Op | None, list[Dim]] = {}
        for value, size in sizes.items():
            freed.setdefault(last[value], []).append(size)

        live = total([sizes[value] for value in block.arguments])
        moments: dict[Dim, Op | None] = {} if ops else {live: None}
        for op in ops:
            live = total([live, *[sizes[value] for value in op.results]])
            if weight_of(live) > _MAX_WEIGHT:
                return None
            inner = [within[region.block] for region in op.regions if region.block in within]
            if inner or op in freed or op is ops[-1]:  # or else the next op holds no less
                moments.setdefault(live + maximum(*inner) if inner else live, op)
                live -= total(freed.get(op, ()))
        return self._unsurpassed([Peak(*moment) for moment in moments.items()])

    def _unsurpassed(self, moments: list[Peak]) -> list[Peak] | None:
        kept: list[Peak] = []
        for moment in moments:
            if not any(self._covers(rival, moment) for rival in kept):
                kept = [*[rival for rival in kept if not self._covers(moment, rival)], moment]
                if len(kept) > _MAX_PEAKS:
                    self.is_exact = False
                    return _envelope(moments) if self._upper else [max(moments, key=_bulk)]
        return kept

    def _covers(self, a: Peak, b: Peak) -> bool:
        if isinstance(a.size, int) and isinstance(b.size, int):
            return a.size >= b.size
        self._work += weight_of(a.size) + weight_of(b.size)
        return self._work <= _MAX_WORK and self._holds(a.size >= b.size)


def _terms(size: Dim) -> list[tuple[Monomial, int]]:
    return [((), size)] if isinstance(size, int) else [*size.terms, ((), size.const)]


def _bulk(moment: Peak) -> int:
    """The bytes if every factor were a typical size."""
    return sum(k * _TYPICAL_SIZE ** len(monomial) for monomial, k in _terms(moment.size))


def _envelope(moments: list[Peak]) -> list[Peak] | None:
    """One formula above them all: each term with its greatest coefficient."""
    greatest: dict[Monomial, int] = {}
    for moment in moments:
        for monomial, k in _terms(moment.size):
            greatest[monomial] = max(greatest.get(monomial, 0), k)
    if any(atom.lo < 0 for monomial in greatest for atom in monomial):
        return None
    terms = [k * prod([atom.expr for atom in monomial]) for monomial, k in greatest.items()]
    return [Peak(total(terms), None)]
