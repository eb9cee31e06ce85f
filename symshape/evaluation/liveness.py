"""The bytes that live values take, as the ops run in program order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain
from math import prod
from typing import NamedTuple

from constraints import Cond, Dim, Monomial, all_terms, ceildiv, maximum, total, weight_of
from infer_rules import Maybe, Null, ShapeOrData, Tensor, TensorArray, TensorList
from symshape.ir.graph import Block, Op, Value

_MAX_WEIGHT = 1000  # of the formula for the values that are live at once
_TYPICAL_SIZE = 16
_MAX_PEAKS = 16  # ops at which the peak may fall
_MAX_WORK = 40_000  # the summed weight of the formulas that are compared

Term = tuple[Monomial, int]


class Peak(NamedTuple):
    size: Dim
    op: Op | None  # None for a bound, and where there are no ops


class _Moment(NamedTuple):
    """An op at which the peak may fall."""

    op: Op | None
    made: list[Dim]  # since the moment before
    inside: Dim  # what the op's regions hold while it runs
    freed: list[Dim]  # after it


def bytes_of(answer: ShapeOrData) -> Dim | None:
    """The bytes that a value takes, or None if some shape in it is not known."""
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
        """With `upper` an inexact answer is too high, and without it too low."""
        self._size, self._holds, self._upper = size, holds, upper
        self.is_exact = True
        self._work = 0

    def peaks(self, top: Block) -> list[Peak] | None:
        """The greatest of these is the peak. None if a size is unknown, or no bound is found.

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
        if (moments := self._moments(block, within)) is None:
            return None
        if found := self._unsurpassed(moments):
            return found
        self.is_exact = False
        return _envelope(moments) if self._upper else [_bulkiest(moments)]

    def _moments(self, block: Block, within: dict[Block, Dim]) -> list[_Moment] | None:
        sizes: dict[Value, Dim] = {}
        freed: dict[Op | None, list[Dim]] = {}
        for value, last in _last_needed(block).items():
            if (size := self._size(value)) is None:
                return None
            sizes[value] = size
            freed.setdefault(last, []).append(size)
        ops, made = block.ops, [sizes[value] for value in block.arguments]
        moments = []
        for op in ops:
            made += [sizes[value] for value in op.results]
            inner = [within[region.block] for region in op.regions if region.block in within]
            if inner or op in freed or op is ops[-1]:  # Otherwise the next op holds as much.
                moments.append(_Moment(op, made, maximum(*inner or [0]), freed.get(op, [])))
                made = []
        return moments or [_Moment(None, made, 0, [])]

    def _unsurpassed(self, moments: list[_Moment]) -> list[Peak] | None:
        """None if they are too many or too long. It stops there, since each costs its length."""
        kept: list[Peak] = []
        seen: set[Dim] = set()
        live: Dim = 0
        for op, made, inside, freed in moments:
            live = total([live, *made])
            if weight_of(live) > _MAX_WEIGHT:
                return None
            peak = Peak(live + inside, op)
            if peak.size not in seen and not any(self._covers(rival, peak) for rival in kept):
                kept = [*[rival for rival in kept if not self._covers(peak, rival)], peak]
                if len(kept) > _MAX_PEAKS:
                    return None
            seen.add(peak.size)
            live -= total(freed)
        return kept

    def _covers(self, a: Peak, b: Peak) -> bool:
        if isinstance(a.size, int) and isinstance(b.size, int):
            return a.size >= b.size
        self._work += weight_of(a.size) + weight_of(b.size)
        return self._work <= _MAX_WORK and self._holds(a.size >= b.size)


def _last_needed(block: Block) -> dict[Value, Op | None]:
    """The op after which each of the block's own values is freed; None if it outlives them all."""
    ops = block.ops
    last: dict[Value, Op | None] = dict.fromkeys(block.arguments, ops[0] if ops else None)
    for op in ops:
        last |= {value: op for value in op.reads() if value and value in last}
        last |= dict.fromkeys(op.results, op)
    return last | {value: None for value in block.results if value in last}


def _changes(moments: list[_Moment]) -> Iterator[list[Term]]:
    """The terms by which the live bytes differ at each moment from the moment before."""
    gone: list[Dim] = []
    for _, made, inside, freed in moments:
        added = [term for size in (*made, inside) for term in all_terms(size)]
        yield added + [(monomial, -k) for size in gone for monomial, k in all_terms(size)]
        gone = [*freed, inside]


def _formula(terms: Iterable[Term]) -> Dim:
    summed = Counter[Monomial]()
    for monomial, k in terms:
        summed[monomial] += k
    return total(k * prod(atom.expr for atom in atoms) for atoms, k in summed.items() if k)


def _bulkiest(moments: list[_Moment]) -> Peak:
    """The moment with the most bytes if every factor were a typical size."""
    changes = list(_changes(moments))
    steps = [sum(k * _TYPICAL_SIZE ** len(atoms) for atoms, k in change) for change in changes]
    bulks = list(accumulate(steps))
    best = bulks.index(max(bulks))
    return Peak(_formula(chain.from_iterable(changes[: best + 1])), moments[best].op)


def _envelope(moments: list[_Moment]) -> list[Peak] | None:
    """One formula above them all: each term with its greatest coefficient."""
    live, greatest = Counter[Monomial](), Counter[Monomial]()
    for change in _changes(moments):
        for monomial, k in change:
            live[monomial] += k
        for monomial, _ in change:
            greatest[monomial] = max(greatest[monomial], live[monomial])
    if any(atom.lo < 0 for monomial in greatest for atom in monomial):
        return None
    return [Peak(_formula(greatest.items()), None)]
