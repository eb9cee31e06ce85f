"""The values that an input may hold, if its elements are looked up in a table.

The least and the greatest element of each integer input become symbols, called probes, and the
rules run again. They carry extremes through casts, offsets and regions as they always do, so each
lookup then states its range as a condition on the probes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from constraints import (
    GE,
    Atom,
    Cond,
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    DimExpr,
    conjuncts,
    maximum,
    minimum,
    split,
)
from infer_rules import ShapeOrData, SymshapeError, Tensor
from infer_rules.core.cases import applied
from infer_rules.indexing.probes import is_probe, probe
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.ir.graph import Op, Value


class IndexRange(NamedTuple):
    """Both ends are allowed. None is an open end."""

    least: Dim | None
    most: Dim | None


class Lookup(NamedTuple):
    """An op's use of an index whose elements are not known, so that it may fail."""

    op: Op
    operand: Value
    limits: frozenset[Condition]  # on the probes of the index
    is_fixed: bool  # No input bears on it, so it fails in no run of a model that runs at all.


def _probed(x: Tensor, name: str) -> Tensor:
    if x.data is not None:
        elements = [probe(f"{name}[{i}]", x.dtype) for i in range(len(x.data))]
        return Tensor(x.shape, x.dtype, elements)
    ends = probe(f"min {name}", x.dtype), probe(f"max {name}", x.dtype)
    return Tensor(x.shape, x.dtype, None, ends)


class Indices:
    """What the tables of a program allow, on inputs that are not empty."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        self._contract = Contract.of(analysis)
        self._inputs = {
            name: _probed(x, name)
            for name, x in self._contract.inputs.items()
            if isinstance(x, Tensor) and x.dtype.is_integer
            if x.data is None or any(isinstance(item, DimExpr) for item in x.data)
        }
        self._analysis = analysis.with_exact_formulas_if_needed()
        if self._inputs:
            self._analysis = self._analysis.copy()
            for name, x in self._inputs.items():
                self._analysis.set_shape_or_data(analysis.program.inputs[name], x)
            self._analysis.inference.run_all()

    @cached_property
    def _sizes(self) -> set[Atom]:
        shapes = [x.like() for x in self._contract.inputs.values() if isinstance(x, Tensor)]
        return {atom for x in shapes for size in x.formulas() for atom in size.symbols}

    @cached_property
    def _store(self) -> ConstraintStore:
        """The contract, with no size 0 that can be more: nothing is looked up in an empty input."""
        known = self._contract.analysis.store
        facts: list[Cond] = [a.expr >= 1 for a in self._sizes if known.quick_bounds(a.expr)[1] >= 1]
        facts += [x.extremes[0] <= x.extremes[1] for x in self._inputs.values() if x.extremes]
        store = ConstraintStore([*known.facts, *facts], rank=self._contract.rank)
        try:
            store.solution()
        except ContradictionError:
            return known
        return store

    @cached_property
    def _limits(self) -> list[Condition]:
        """All that the lookups say of the probes."""
        outcomes = self._analysis.inference.outcomes.values()
        stated = {s.condition: None for o in outcomes for s in o.statements if s.is_index}
        short = [self._store.simplify_condition(c) for c in stated if any(map(is_probe, c.symbols))]
        return list({p: None for c in short if isinstance(c, Condition) for p in conjuncts(c)})

    @cached_property
    def ranges(self) -> dict[str, IndexRange]:
        """For each input, the range outside of which no element may lie."""
        found = {}
        for name, x in self._inputs.items():
            each = list(map(self._range, _probes(x)))
            least, most = (each[0].least, each[1].most) if x.extremes else _hull(each)
            if least is None and most is None:
                continue
            lo, hi = x.dtype.limits
            is_narrow = x.dtype.bits < 32
            found[name] = IndexRange(
                lo if least is None and (is_narrow or lo == 0) else least,
                hi if most is None and is_narrow else most,
            )
        return found

    def beyond_ranges(self) -> set[Condition]:
        """What the lookups require and no range says, as of a table that only one arm reads."""
        inside: list[Cond] = []
        for name, (least, most) in self.ranges.items():
            for x in [atom.expr for atom in _probes(self._inputs[name])]:
                inside += [least is None or x >= least, most is None or x <= most]
        store = ConstraintStore([*self._store.facts, *inside])
        with suppress(ContradictionError):
            return {limit for limit in self._limits if not store.decide(limit)}
        return set(self._limits)

    def _range(self, atom: Atom) -> IndexRange:
        own = [limit for limit in self._limits if atom in limit.symbols]
        bounds = list(filter(None, map(self._as_bound, own)))
        lower = [-(rest // k) for k, rest in bounds if k > 0]
        upper = [rest // -k for k, rest in bounds if k < 0]
        if len(bounds) < len(own):
            with suppress(ContradictionError):
                lo, hi = ConstraintStore([*self._store.facts, *self._limits]).bounds(atom.expr)
                lower += [int(lo)] if lo > atom.lo else []
                upper += [int(hi)] if hi < atom.hi else []
        least, most = maximum(*lower) if lower else None, minimum(*upper) if upper else None
        simplify = self._store.simplify
        return IndexRange(*[None if end is None else simplify(end) for end in (least, most)])

    def _as_bound(self, limit: Condition) -> tuple[int, Dim] | None:
        """The parts of `k*probe + rest >= 0`, if the rest is made of the inputs' sizes."""
        others = limit.symbols - self._sizes
        if limit.kind is not GE or len(others) != 1:
            return None
        [atom] = others
        k, rest = split(limit.args[0], atom)
        is_linear = not (isinstance(rest, DimExpr) and atom in rest.symbols)
        return (k, rest) if isinstance(k, int) and is_linear else None

    def blind_lookups(self) -> Iterator[Lookup]:
        """Each operand that is not known gets probes in turn, to see whether it is an index."""
        answer = self._analysis.inference.answers.get
        varying = self._varying()
        for op in self._analysis.program.walk():
            operands = [answer(value) if value else None for value in op.operands]
            for place, value in enumerate(() if op.regions else op.operands):
                if value and (limits := self._limits_on(op, operands, place)):
                    is_fixed = value not in varying and all(
                        is_probe(atom) for limit in limits for atom in limit.symbols
                    )
                    yield Lookup(op, value, limits, is_fixed)

    def _varying(self) -> set[Value]:
        """The values that may differ from run to run."""
        program = self._analysis.program
        found = {x for block in program.block.with_inner_blocks() for x in block.arguments}
        found.update(program.inputs.values())
        for op in program.walk():
            rule = op.call.rule
            if op.regions or rule is None or rule.random or not found.isdisjoint(op.operands):
                found.update(op.results)
        return found

    def _limits_on(
        self, op: Op, operands: Sequence[ShapeOrData | None], place: int
    ) -> frozenset[Condition]:
        x = operands[place]
        if not (isinstance(x, Tensor) and x.dtype.is_integer and _is_blind(x)):
            return frozenset()
        index = _probed(x.like(), "")
        try:
            outcome = applied(op.call, [*operands[:place], index, *operands[place + 1 :]])
        except SymshapeError:  # It lies in a region through which no run goes.
            return frozenset()
        probes = set(_probes(index))
        stated = [s.condition for s in outcome.statements if s.is_index]
        short = map(self._store.simplify_condition, stated)
        return frozenset(c for c in short if isinstance(c, Condition) and c.symbols & probes)


def _probes(x: Tensor) -> list[Atom]:
    return [atom for formula in x.formulas() for atom in formula.symbols if is_probe(atom)]


def _is_blind(x: Tensor) -> bool:
    return x.extremes is None and (x.data is None or None in x.data)


def _hull(ranges: Sequence[IndexRange]) -> IndexRange:
    lower = [each.least for each in ranges if each.least is not None]
    upper = [each.most for each in ranges if each.most is not None]
    return IndexRange(
        minimum(*lower) if len(lower) == len(ranges) else None,
        maximum(*upper) if len(upper) == len(ranges) else None,
    )
