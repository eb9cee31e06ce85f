"""The memory of a run: its weights, and the peak of its values and scratch space."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from constraints import Dim, DimExpr, SymbolicBounds, maximum, total
from constraints.queries import summation
from infer_rules import Maybe, Null, ShapeOrData, Tensor, TensorArray, TensorList, Trait
from infer_rules.core.costs import scratch_of
from infer_rules.core.values import POSITION, Ragged, varies
from symshape.analysis.refinement import Refinement
from symshape.evaluation.liveness import Liveness, Moment, Peak
from symshape.evaluation.runs import Runs
from symshape.evaluation.schedule import Schedule, Step
from symshape.ir.graph import Block, Op, Value

_Ends = tuple[Dim, Dim | None]


def bytes_of(answer: ShapeOrData) -> Dim | None:
    """The bytes that a value takes, or None if some shape in it is not known."""
    sizes: list[Dim] = []
    stack: list[tuple[ShapeOrData | None, Dim]] = [(answer, 1)]
    while stack:
        item, times = stack.pop()
        if isinstance(item, Tensor):
            sizes.append(times * item.nbytes)
        elif isinstance(item, TensorList | TensorArray) and item.items is not None:
            stack += [(each, times) for each in item.items]
        elif isinstance(item, TensorArray) and isinstance(item.element, Ragged):
            each = Tensor(item.element.sizes, item.element.dtype).nbytes
            if (summed := summation(each, POSITION, item.length)) is None or varies(summed):
                return None
            sizes.append(times * summed)
        elif isinstance(item, TensorArray):
            stack.append((item.element, times * item.length))
        elif isinstance(item, Maybe):
            stack.append((item.content, times * item.present))
        elif not isinstance(item, Null) and times != 0:
            return None
    return total(sizes)


class Memory:
    """`bounds` gives the ends of a size that depends on contents."""

    def __init__(self, refinement: Refinement, runs: Runs, bounds: SymbolicBounds) -> None:
        self._refinement, self._runs, self._bounds = refinement, runs, bounds
        self._top = refinement.inference.program.block
        self._bytes_of, self._index_bounds = cache(bytes_of), runs.index_bounds(self._top)
        self.unlimited: set[str] = set()  # the fresh symbols that leave the upper end open
        self._steps: dict[Block, list[Step]] = {}  # each block before those inside it
        self._ends: dict[Value | Op | None, _Ends] = {None: (0, 0)}  # of buffers and scratch space
        blocks = [self._top]
        for block in blocks:
            self._steps[block] = Schedule(block, runs, self._same_size).steps
            for op, made, _, regions in self._steps[block]:
                self._ends |= {value: self._range(self._bytes(value)) for value in made}
                self._ends[op] = self._range(self._scratch(op))
                blocks += regions

    def _bytes(self, value: Value) -> Dim | None:
        return self._bytes_of(self._refinement.answer(value))

    def _same_size(self, a: Value, b: Value) -> bool:
        return self._bytes(a) == self._bytes(b) is not None

    def _scratch(self, op: Op | None) -> Dim | None:
        if op is None or op.call.rule is None or op.call.rule.scratch == 0:
            return 0
        return scratch_of(op.call, self._runs.operands(op), self._runs.results(op))

    def _range(self, size: Dim | None) -> _Ends:
        if size is None:
            return 0, None
        lo, on_any_trip = self._bounds(size)[0], self._index_bounds(size)[1]
        hi = None if on_any_trip is None else self._bounds(on_any_trip)[1]
        if hi is None and isinstance(size, DimExpr):
            fresh = [atom for atom in size.symbols if atom.name in self._refinement.fresh]
            self.unlimited |= {a.name for a in fresh if self._bounds(a.expr)[1] is None}
        return 0 if lo is None else lo, hi

    @cached_property
    def weights(self) -> int:
        """The constants of all regions, whether the file holds them as data or as ops."""
        blocks = self._top.with_inner_blocks()
        sizes = [bytes_of(v.declared) for block in blocks for v in block.constants if v.declared]
        ops = [op for block in blocks for op in block.ops if Trait.CONSTANT in op.traits]
        sizes += [self._bytes(value) for op in ops for value in op.results]
        return sum(size for size in sizes if isinstance(size, int))

    @cached_property
    def upper_ends(self) -> set[Dim | None]:
        """The upper end of the peak is made of these."""
        return {hi for _, hi in self._ends.values()}

    @cached_property
    def peaks(self) -> tuple[Sequence[Peak], Sequence[Peak]]:
        """The ops at which the peak may fall, for the lower end of its range and for the upper."""
        lower = self._liveness(upper=False)
        least = self._peaks(lower, lambda size: size)
        is_certain = len(self._steps) == 1 and all(lo == hi for lo, hi in self._ends.values())
        if is_certain and lower.is_exact:
            return least, least
        return least, self._peaks(self._liveness(upper=True), lambda size: size)

    def most(self, number_for: Callable[[Dim], int | None]) -> int | None:
        """The peak's upper end, where each of `upper_ends` has the number that is given for it."""
        numbers: dict[Dim, int] = {}
        for size in self.upper_ends:
            if size is None or (number := number_for(size)) is None:
                return None
            numbers[size] = number
        found = self._peaks(self._liveness(upper=True), numbers.__getitem__)
        return found[0].size if found and isinstance(found[0].size, int) else None

    def _liveness(self, *, upper: bool) -> Liveness:
        store = self._refinement.solved.store
        return Liveness(lambda condition: store.simplify_condition(condition) is True, upper=upper)

    def _peaks(self, liveness: Liveness, change: Callable[[Dim], Dim]) -> Sequence[Peak]:
        """No peak if it has no bound. A region that may not run counts toward the upper end."""
        if liveness.upper and None in self.upper_ends:
            return ()

        def size(owner: Value | Op | None) -> Dim:
            lo, hi = self._ends[owner]
            return change(hi if liveness.upper and hi is not None else lo)

        found: dict[Block, list[Peak]] = {}
        for block in reversed(self._steps) if liveness.upper else [self._top]:
            steps, moments = self._steps[block], []
            made: list[Dim] = []
            for step in steps:
                made += map(size, step.made)
                inner = [peak.size for each in step.regions for peak in found.get(each, ())]
                inside = size(step.op) + maximum(*inner or [0])
                if inside != 0 or step.freed or step is steps[-1]:  # Or the next op holds as much.
                    moments.append(Moment(step.op, made, inside, list(map(size, step.freed))))
                    made = []
            if (peaks := liveness.peaks(moments)) is None:
                return ()
            found[block] = peaks
        return found[self._top]
