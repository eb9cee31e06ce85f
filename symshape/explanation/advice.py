"""Declarations that would settle a value. Each is offered only after it has worked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from constraints import Cond, Condition, Dim, DimExpr, all_of, eq, symbol
from infer_rules import ShapeOrData, SymshapeError, Tensor, Unknown
from infer_rules.core.alternatives import Alternatives
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.facts import Fact
from symshape.analysis.inference import Inference
from symshape.analysis.refinement import Refinement
from symshape.explanation.parts import parts
from symshape.explanation.tracing import maker
from symshape.ir.graph import Op, Value

_MAX_TRIES = 12  # each solves the whole program again
_MAX_SIZES = 8  # in one declaration
_MAX_LENGTH = 200
_RANKS = (4, 3, 2, 1, 5, 0)


class Advice(NamedTuple):
    options: list[str]  # words for the command line
    gives: ShapeOrData


class Adviser:
    def __init__(self, analysis: ShapeConstraintIRAnalysis, value: Value) -> None:
        self._analysis, self._value = analysis, value
        self._now = analysis.refined(value)

    def freezing(self) -> list[Advice]:
        """Taking the inputs' defaults as constants, if that changes the shape."""
        defaults = self._analysis.program.defaults
        if not defaults or defaults.keys() <= self._analysis.inference.pinned.keys():
            return []
        after = self._tried(pins=defaults)
        if not isinstance(after, Tensor) or after.shape == getattr(self._now, "shape", None):
            return []
        return [Advice(["--freeze-defaults"], after)]

    def for_unknown(self, first: Value) -> list[Advice]:
        """`first` is the value at which the rank was lost."""
        op = maker(first)
        if op is None:
            return list(islice(self._ranks(first), 1))
        if op.call.rule is None:
            return []
        conditions = islice(self._candidates(op), _MAX_TRIES)
        tried = (self._assuming(c, str(c), lambda after: not is_unknown(after)) for c in conditions)
        return next(filter(None, tried), [])

    def _ranks(self, value: Value) -> Iterator[Advice]:
        program, lost = self._analysis.program, self._analysis.refined(value)
        name = next((name for name, each in program.inputs.items() if each is value), None)
        if name is None or not isinstance(lost, Unknown) or lost.dtype is None:
            return
        free = [f"n{i}" for i in range(len(self._analysis.symbols.by_name) + max(_RANKS))]
        free = [each for each in free if each not in self._analysis.symbols.by_name]
        for rank in _RANKS:
            after = self._tried(pins={value: Tensor(map(symbol, free[:rank]), lost.dtype)})
            if after is not None and not is_unknown(after):
                yield Advice(["--shape", f"{name}={','.join(free[:rank]) or '[]'}"], after)

    def _candidates(self, op: Op) -> Iterator[Condition]:
        """Conditions on what the op reads, the least binding first."""
        read = [parts(self._analysis.refined(value)) for value in op.operands if value]
        sizes: dict[Dim, None] = {}
        elements: dict[Dim, None] = {}
        for part, size in (pair for each in read for pair in each.items()):
            if isinstance(size, DimExpr):
                (sizes if "axis" in part else elements)[size] = None
        few_sizes, few_elements = (list(islice(each, _MAX_SIZES)) for each in (sizes, elements))
        found: list[Cond] = [all_of([size >= least for size in few_sizes]) for least in (1, 2)]
        found += [all_of([eq(each, number) for each in few_elements]) for number in (1, 0)]
        found.append(all_of([eq(each, i) for i, each in enumerate(few_elements)]))
        found += [eq(size, number) for number in (1, 2, 3, 4) for size in few_sizes]
        return (each for each in dict.fromkeys(found) if isinstance(each, Condition))

    def _assuming(
        self, condition: Cond, text: str, settled: Callable[[ShapeOrData], bool]
    ) -> list[Advice]:
        if not isinstance(condition, Condition) or len(text) > _MAX_LENGTH or " where " in text:
            return []
        after = self._tried(condition)
        return [Advice(["--assume", text], after)] if after and settled(after) else []

    def _tried(
        self, condition: Condition | None = None, pins: Mapping[Value, ShapeOrData] | None = None
    ) -> ShapeOrData | None:
        """The value's answer under one more declaration, or None if the model then cannot run."""
        inference = self._analysis.refinement().inference
        declared = self._analysis.refinement().of_kind("declaration")
        if condition is not None:
            declared.append(Fact.declared(condition))
        if pins:
            inference = Inference(
                inference.program, inference.symbols, {**inference.pinned, **pins}
            )
        try:
            refinement = Refinement(inference, declared)
        except SymshapeError:
            return None
        return refinement.answer(self._value) if refinement.assumptions_hold else None


def is_unknown(answer: ShapeOrData) -> bool:
    return type(answer) in (Unknown, Alternatives)
