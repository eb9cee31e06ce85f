"""The bytes that live values take, as the ops run in program order."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from constraints import Cond, Dim, ceildiv, maximum, total
from constraints.nodes import weight_of
from infer_rules import Null, ShapeOrData, Tensor, TensorArray, TensorList
from infer_rules.core.values import Maybe
from symshape.ir.graph import Block, Op, Value

_MAX_WEIGHT = 1000  # of the formula for the values that are live at once
_MAX_RIVALS = 16  # earlier peaks that a new one is compared with
_MAX_COMPARISONS = 5000


class Peak(NamedTuple):
    size: Dim
    op: Op | None  # None where there are no ops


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

    def __init__(self, size: Callable[[Value], Dim | None], holds: Callable[[Cond], bool]) -> None:
        self._size, self._holds = size, holds
        self._comparisons = 0

    def peaks(self, top: Block, *, inside: bool) -> list[Peak] | None:
        """The greatest of these is the peak. None if a size is unknown, or the formula too long.

        With `inside`, an op with regions also holds the peak of its largest region.
        """
        within: dict[Block, Dim] = {}
        blocks = [block for op in top.ops if op.regions and inside for block in op.blocks()]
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
            moments.setdefault(live + maximum(*inner) if inner else live, op)
            if op in freed:
                live -= total(freed[op])
        return self._unsurpassed(Peak(*moment) for moment in moments.items())

    def _unsurpassed(self, moments: Iterable[Peak]) -> list[Peak]:
        kept: list[Peak] = []
        for moment in moments:
            rivals = kept[-_MAX_RIVALS:]
            if not any(self._covers(rival, moment) for rival in rivals):
                kept[-_MAX_RIVALS:] = [*[r for r in rivals if not self._covers(moment, r)], moment]
        return kept

    def _covers(self, a: Peak, b: Peak) -> bool:
        if isinstance(a.size, int) and isinstance(b.size, int):
            return a.size >= b.size
        self._comparisons += 1
        return self._comparisons <= _MAX_COMPARISONS and self._holds(a.size >= b.size)
