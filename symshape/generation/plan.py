"""What generated code does, in any language: read the inputs, compute, check, and answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from constraints import (
    Atom,
    Condition,
    Dim,
    DimExpr,
    Kind,
    Node,
    Printer,
    all_terms,
    is_symbol,
    postorder,
    split,
)
from infer_rules import Maybe, ShapeOrData, Tensor, TensorArray, TensorList
from infer_rules.core.values import Ragged, varies
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.facts import Fact
from symshape.analysis.ranges import content_ranges
from symshape.contracts.contract import Contract
from symshape.reporting.entries import place
from symshape.support.text import clipped

Sizes = Sequence[Dim | None] | None  # of one tensor, as far as they are known

# The kinds that take all their arguments in one step. The others go pair by pair.
_WHOLE = {
    Kind.ISQRT: "isqrt",
    Kind.SELECT: "select",
    Kind.GE: "is_size",
    Kind.EQ: "is_zero",
    Kind.NE: "is_nonzero",
}


class Step(NamedTuple):
    """One number. Its arguments are earlier steps, except in `number`, `size` and `item`."""

    operation: str
    arguments: tuple[int, ...]


class Input(NamedTuple):
    name: str
    rank: int  # -1 if any will do
    item_count: int  # of the contents that are read
    needs_contents: bool  # some shape depends on them; otherwise they are only checked if given
    default: Tensor | None


class Check(NamedTuple):
    step: int
    message: str
    contents_of: tuple[int, ...]  # it is skipped unless these inputs' contents are given


class Size(NamedTuple):
    step: int | None  # None if nothing bounds it
    exact: bool


class _Axis(NamedTuple):
    input: str
    number: int
    size: Dim
    step: Step  # reads it


def _tensors(name: str, answer: ShapeOrData) -> Iterator[tuple[str, Sizes]]:
    """A list is its items `x[0]`, `x[1]`; an array of open length is `x.length` and `x[]`."""
    stack = [(name, answer)]
    while stack:
        name, answer = stack.pop()
        if isinstance(answer, Maybe):
            stack.append((name, answer.content))
        elif isinstance(answer, TensorList | TensorArray) and answer.items is not None:
            stack += reversed([(f"{name}[{i}]", item) for i, item in enumerate(answer.items)])
        elif isinstance(answer, TensorArray):
            yield f"{name}.length", [answer.length]
            stack += [(f"{name}[]", answer.element)] if answer.element else []
        elif isinstance(answer, Ragged):
            yield name, [None if varies(size) else size for size in answer.sizes]
        else:
            yield name, answer.shape if isinstance(answer, Tensor) else None


class Plan:
    def __init__(self, analysis: ShapeConstraintIRAnalysis, all_values: bool) -> None:
        program, refinement = analysis.program, analysis.refinement()
        self.steps: list[Step] = []
        self.inputs: list[Input] = []
        self.checks: list[Check] = []
        self.results: dict[str, list[Size] | None] = {}
        self.in_regions: set[str] = set()  # the results that a run may never compute
        self._numbers: dict[Step, int] = {}  # so that equal steps are computed once
        self._done: dict[Node, int] = {}
        self._sources: dict[str, Step] = {}
        self._printer = Printer(analysis.symbols.by_name)
        self._bounds = content_ranges(refinement)

        self._read_inputs(analysis)
        chosen = program.by_name() if all_values else program.outputs
        for name, value in chosen.items():
            for part, sizes in _tensors(name, refinement.answer(value)):
                self.results[part] = None if sizes is None else list(map(self._size, sizes))
                if value.block is not program.block:
                    self.in_regions.add(part)
        needed = {step.arguments[0] for step in self.steps if step.operation == "item"}
        self.inputs = [x._replace(needs_contents=i in needed) for i, x in enumerate(self.inputs)]
        self._check_contract(Contract.of(analysis))

    def _check_contract(self, contract: Contract) -> None:
        """A caller may leave the inputs' contents out, so the shapes alone get their lines too."""
        formulas = [formula for x in contract.inputs.values() for formula in x.formulas()]
        known = {a for formula in formulas for a in formula.symbols if a.name in self._sources}
        sizes = {atom for atom in known if self._sources[atom.name].operation != "item"}
        lines: dict[Condition, Fact] = {}
        for symbols in known, sizes:
            for fact in contract.checkable(symbols, with_assumptions=True):
                lines.setdefault(fact.condition, fact)
        for condition, fact in lines.items():
            self._check(condition, self._message(fact))

    def _read_inputs(self, analysis: ShapeConstraintIRAnalysis) -> None:
        stated: list[_Axis] = []
        for name, value in analysis.program.inputs.items():
            answer = analysis.get_shape_or_data(value)
            stored = analysis.program.defaults.get(value)
            default = stored if isinstance(stored, Tensor) else None
            data = (answer.data or ()) if isinstance(answer, Tensor) else ()
            items = {i: str(item) for i, item in enumerate(data) if isinstance(item, DimExpr)}
            for part, sizes in _tensors(name, answer):
                number = len(self.inputs)
                rank = -1 if sizes is None else len(sizes)
                self.inputs.append(Input(part, rank, len(data) if items else 0, False, default))
                self._sources |= {text: Step("item", (number, i)) for i, text in items.items()}
                for axis, size in enumerate(sizes or ()):
                    if size is not None:
                        stated.append(_Axis(part, axis, size, Step("size", (number, axis))))
        self._bind(stated)

    def _bind(self, stated: list[_Axis]) -> None:
        """A symbol is read from the first axis that has it. Every other axis is checked."""
        for _, _, size, step in stated:
            if is_symbol(size):
                self._sources.setdefault(str(size), step)
        while any(map(self._solve, stated)):
            pass
        for name, axis, size, step in stated:
            if self._sources.get(str(size)) != step and self._is_decided(size):
                gap = self._step("sub", self._step(step.operation, *step.arguments), self._of(size))
                message = f"axis {axis} of {name} must be {self._printer.show(size)}"
                self.checks.append(Check(self._step("is_zero", gap), clipped(message, 500), ()))

    def _solve(self, axis: _Axis) -> bool:
        """Find a symbol that has no axis of its own, as `k` from an axis of size `2*k + 1`."""
        if isinstance(axis.size, int):
            return False
        unbound = [atom for atom in axis.size.symbols if atom.name not in self._sources]
        if len(unbound) != 1:
            return False
        [atom] = unbound
        factor, rest = split(axis.size, atom)
        if not isinstance(factor, int) or factor == 0 or not self._is_decided(rest):
            return False
        given = self._step(axis.step.operation, *axis.step.arguments)
        value = self._step("floor", self._step("sub", given, self._of(rest)), self._of(factor))
        self._sources[atom.name] = self.steps[value]
        size = self._printer.show(axis.size)
        message = f"axis {axis.number} of {axis.input} must be {size}, with {atom.name} >= 0"
        self.checks.append(Check(self._step("is_size", value), clipped(message, 500), ()))
        return True

    def _is_decided(self, formula: Dim | Condition) -> bool:
        return isinstance(formula, int) or all(a.name in self._sources for a in formula.symbols)

    def _message(self, fact: Fact) -> str:
        condition = clipped(self._printer.show(fact.condition), 300)
        if fact.op is None:
            return f"{condition} is declared"
        verb = "assumes" if fact.kind == "assumption" else "requires"
        return clipped(f"{fact.op.name} {place(fact.op)} {verb} {condition}: {fact.reason}", 700)

    def _check(self, condition: Condition, message: str) -> None:
        sources = [self._sources[atom.name] for atom in condition.symbols]
        read = {step.arguments[0] for step in sources if step.operation == "item"}
        self.checks.append(Check(self._of(condition), message, tuple(sorted(read))))

    def _size(self, size: Dim | None) -> Size:
        exact = size is not None and self._bounds.is_exact(size)
        most = size if exact or size is None else self._bounds(size)[1]
        if most is None or not self._is_decided(most):
            return Size(None, False)
        return Size(self._of(most), exact)

    def _step(self, operation: str, *arguments: int) -> int:
        step = Step(operation, arguments)
        if step not in self._numbers:
            self._numbers[step] = len(self.steps)
            self.steps.append(step)
        return self._numbers[step]

    def _of(self, formula: Dim | Condition) -> int:
        if isinstance(formula, int):
            return self._step("number", int(formula))
        for node in postorder(formula, self._done):
            if isinstance(node, DimExpr):
                self._done[node] = self._sum(node)
            else:
                assert isinstance(node, Atom | Condition)
                self._done[node] = self._operation(node)
        return self._done[formula]

    def _folded(self, operation: str, steps: list[int]) -> int:
        return reduce(lambda a, b: self._step(operation, a, b), steps)

    def _sum(self, expr: DimExpr) -> int:
        added: list[int] = []
        taken: list[int] = []
        for monomial, k in all_terms(expr):
            factors = [self._done[atom] for atom in monomial]
            if abs(k) != 1 or not factors:
                factors.append(self._step("number", abs(k)))
            (added if k > 0 else taken).append(self._folded("mul", factors))
        total = self._folded("add", added) if added else self._step("number", 0)
        return self._folded("sub", [total, *taken])

    def _operation(self, node: Atom | Condition) -> int:
        if isinstance(node, Atom) and node.kind is Kind.SYMBOL:
            source = self._sources[node.name]
            return self._step(source.operation, *source.arguments)
        steps = [self._step("number", a) if type(a) is int else self._done[a] for a in node.args]
        if node.kind in _WHOLE:
            return self._step(_WHOLE[node.kind], *steps)
        return self._folded(node.kind.name.lower(), steps)  # a named formula is its one argument
