"""The analysis that users and passes talk to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from math import prod
from typing import TYPE_CHECKING, Any, TypeVar

from constraints import (
    Cond,
    Condition,
    ConstraintStore,
    ContradictionError,
    Dim,
    DimExpr,
    FormulaError,
    all_of,
    broadcastable,
    eq,
    from_sympy,
    parse_condition,
    parse_dim,
    substitute,
)
from infer_rules import ModelError, ShapeError, ShapeOrData, SymshapeError, Tensor, axes_of
from infer_rules.core.alternatives import Alternatives
from infer_rules.core.call import ELEMENT_HINT
from symshape.analysis.facts import Fact, Source
from symshape.analysis.inference import Inference
from symshape.analysis.refinement import Refinement
from symshape.ir.graph import Op, Region, Value
from symshape.ir.program import Program
from symshape.ir.symbols import InputSymbols
from symshape.support.memory import collector_paused
from symshape.support.text import no_such

if TYPE_CHECKING:
    from symshape.analysis.incremental import IncrementalRefinement

_T = TypeVar("_T")
Size = Any  # an int, a DimExpr, text, or a sympy expression


class ShapeConstraintIRAnalysis:
    """The shapes of a program's values, inferred on demand and kept current through edits.

    `get_shape_or_data` depends on a value's ancestors alone. `refined` and the comparisons use
    every fact in the program. An `is_` question gives True if proved; False says nothing.
    """

    def __init__(self, program: Program, _symbols: InputSymbols | None = None) -> None:
        self.program = program
        self.symbols = _symbols or program.symbols
        self.inference = Inference(program, self.symbols)
        self.replaced: dict[str, None] = {}  # the file's symbols that the user has overridden
        self.renamed: dict[str, Dim] = {}
        self.warnings = list(program.warnings)
        self._declarations: list[Fact] = []
        self._refinement: tuple[int, Refinement] | None = None  # with the revision that it is of
        self._incremental: IncrementalRefinement | None = None
        for text in program.declarations:
            try:
                self._declare(self._condition(text), text, Source.MODEL_FILE)
            except ModelError as error:
                self.warnings.append(f"a line of the model's contract is ignored: {error}")

    @classmethod
    def of(cls, program: Program) -> ShapeConstraintIRAnalysis:
        """The one analysis that a program's passes share."""
        if program.shared_analysis is None:
            program.shared_analysis = cls(program)
        shared: ShapeConstraintIRAnalysis = program.shared_analysis
        return shared

    def copy(self) -> ShapeConstraintIRAnalysis:
        """An analysis that has been told the same. What you tell either one later stays with it."""
        return self._copy_onto(self.program, self.inference.pinned, exact=self.inference.exact)

    def on_copy_of_program(self) -> ShapeConstraintIRAnalysis:
        """The same for a copy of the program, which can be written without changing this one."""
        return self._copy_onto(*deepcopy((self.program, self.inference.pinned)), exact=False)

    def with_inputs(
        self, inputs: Mapping[str, ShapeOrData], symbols: InputSymbols
    ) -> ShapeConstraintIRAnalysis:
        """An analysis on inputs that are made of other symbols. Nothing is declared in it."""
        other = self._copy_onto(self.program, {}, exact=False)
        other.symbols = symbols.copy()
        other.symbols.trust_declared = self.symbols.trust_declared
        pinned = {self.program.inputs[name]: x for name, x in inputs.items()}
        other.inference = Inference(self.program, other.symbols, pinned)
        other.renamed, other._declarations = {}, []
        return other

    def with_exact_formulas_if_needed(self) -> ShapeConstraintIRAnalysis:
        """An analysis whose unrefined answers are those that the refined ones are made from.

        It is this one, unless the model runs only where one of the rules' assumptions fails.
        """
        if self.refinement().inference is self.inference:
            return self
        return self._copy_onto(self.program, self.inference.pinned, exact=True)

    def _copy_onto(
        self, program: Program, pinned: Mapping[Value, ShapeOrData], *, exact: bool
    ) -> ShapeConstraintIRAnalysis:
        other = copy(self)
        other.program, other.symbols = program, self.symbols.copy()
        other.inference = Inference(program, other.symbols, pinned, exact=exact)
        other.replaced, other.renamed = dict(self.replaced), dict(self.renamed)
        other.warnings, other._declarations = list(self.warnings), list(self._declarations)
        other._refinement = other._incremental = None
        return other

    # ---- values

    @collector_paused
    def get_shape_or_data(self, value: Value) -> ShapeOrData:
        """Infer the value, running each of its ancestors once and nothing else."""
        return self.inference.get(value)

    def peek_shape_or_data(self, value: Value) -> ShapeOrData | None:
        """The answer if it is at hand. It never infers."""
        return self.inference.peek(value)

    def has_shape_or_data(self, value: Value) -> bool:
        return self.inference.peek(value) is not None

    def set_shape_or_data(self, value: Value, answer: ShapeOrData) -> None:
        """Give a value its answer, in place of the inferred one. Its readers follow."""
        if not isinstance(answer, ShapeOrData):
            raise ModelError(f"an answer is a Tensor or another ShapeOrData, not {answer!r}")
        self.inference.pin(value, answer)

    def share_shape_or_data(self, source: Value, target: Value) -> None:
        """Give `target` the answer that `source` has now."""
        self.inference.pin(target, self.get_shape_or_data(source))

    def new_symbol(self, name: str = "s") -> DimExpr:
        """A size that is distinct from every other, named as near to `name` as that allows."""
        while name in self.inference.fresh_names:
            name += "_"
        return self.symbols.new(name)

    @collector_paused
    def refined(self, value: Value) -> ShapeOrData:
        """The value's answer, simplified by everything that is required, declared and assumed."""
        if not self.program.holds(value):
            raise ModelError(f"{value.name} is not in this program")
        return self._ask(lambda facts: facts.answer(value))

    def facts_of(self, op: Op) -> list[Fact]:
        """What a top-level op requires and assumes of its operands, as they are inferred."""
        return [Fact.stated(each, op) for each in self.inference.outcome_of(op).statements]

    def facts_of_arm(self, arm: Region) -> list[list[Fact]]:
        """What each op of a top-level branch's arm would state, if it ran on every input.

        The list ends before the first op that could not run then.
        """
        answers: dict[Value, ShapeOrData] = {}

        def answer(value: Value) -> ShapeOrData:
            return answers.get(value) or self.get_shape_or_data(value)

        found = []
        with suppress(SymshapeError):
            for op in arm.block.ops:
                outcome = self.inference.rerun(op, answer, {}, "")
                answers.update(zip(op.results, outcome.results, strict=True))
                found.append([Fact.stated(each, op) for each in outcome.statements])
        return found

    def is_copy(self, op: Op) -> bool:
        """Whether a top-level op's first result is its first operand, if their types are equal."""
        return self.inference.outcome_of(op).copies

    # ---- the program's facts

    @collector_paused
    def refinement(self) -> Refinement:
        """All the facts of the program as it is now. After an edit this goes over every op."""
        self.inference.follow_rules()
        revision, current = self._refinement or (None, None)
        if current is None or revision != self.inference.revision:
            current = self._refine(current)
            self._refinement = self.inference.revision, current
        return current

    def _refine(self, earlier: Refinement | None) -> Refinement:
        """A model may run only where an assumption fails. That needs the exact formulas."""
        try:
            found = Refinement(self.inference, self._declarations, earlier)
        except ShapeError:
            if exact := self._refine_exactly():
                return exact
            raise
        return found if found.assumptions_hold else self._refine_exactly() or found

    def _refine_exactly(self) -> Refinement | None:
        """None if the exact formulas lead to a contradiction too."""
        if self.inference.exact:
            return None
        inference = Inference(self.program, self.symbols, self.inference.pinned, exact=True)
        try:
            found = Refinement(inference, self._declarations)
        except SymshapeError:
            return None
        return found if found.assumptions_hold and not found.solved.store.conflict() else None

    def _ask(self, question: Callable[[IncrementalRefinement | Refinement], _T]) -> _T:
        """Put a question to the facts that follow edits, or else to those of the whole program."""
        if self._incremental is None:
            from symshape.analysis.incremental import IncrementalRefinement  # A report needs none.

            self._incremental = IncrementalRefinement(self.inference)
        self.inference.follow_rules()
        if self._incremental.follow(self._declarations):
            with suppress(ContradictionError):  # The Refinement names the ops at fault.
                return question(self._incremental)
        return question(self.refinement())

    @property
    def store(self) -> ConstraintStore:
        """All the facts of the program as it is now. Add to them through the analysis."""
        return self.refinement().solved.store

    # ---- declarations

    @property
    def declarations(self) -> Sequence[Fact]:
        return self._declarations

    def assume(self, condition: Any) -> None:
        """Declare something about the inputs, such as `"h % 32 == 0"`."""
        self._declare(self._condition(condition), condition)

    def add_equal(self, a: Size, b: Size) -> None:
        self._declare(eq(self._dim(a), self._dim(b)), f"{a} == {b}")

    def add_greater_than_one(self, size: Size) -> None:
        self._declare(self._dim(size) > 1, f"{size} > 1")

    def rename(self, sizes: Mapping[str, Dim]) -> None:
        """Note that the inputs now have these sizes in place of the file's symbols."""
        self.renamed |= sizes
        stated, self._declarations = self._declarations, []
        for fact in stated:
            self._declare(substitute(fact.condition, sizes), fact.condition, fact.source)
        for value, answer in self._pinned_results():
            self.inference.pin(value, answer.mapped(lambda size: substitute(size, sizes)))
        self.inference.extended()

    def _pinned_results(self) -> list[tuple[Value, ShapeOrData]]:
        inputs = set(self.program.inputs.values())
        return [(value, x) for value, x in self.inference.pinned.items() if value not in inputs]

    def forget(self, name: str) -> None:
        """Note that the axes which shared this symbol now have sizes of their own."""
        symbol = self.symbols.by_name[name]
        self.symbols.forget(name)
        for fact in [f for f in self._declarations if symbol.symbols <= f.condition.symbols]:
            self._declarations.remove(fact)
            who = "the model's contract" if fact.source is Source.MODEL_FILE else "a declaration"
            self.warnings.append(
                f"{who} says {fact.condition}, but {name} is no longer one size, "
                "so that line is ignored"
            )
        for value, answer in self._pinned_results():
            if any(symbol.symbols <= formula.symbols for formula in answer.formulas()):
                raise ModelError(f"{name} must stay one size: {value.name} is set to {answer}")
        self.inference.extended()

    def _declare(self, condition: Cond, spelled: object, source: Source = Source.USER) -> None:
        if isinstance(condition, Condition):
            self._declarations.append(Fact.declared(condition, source))
            self.inference.extended()
        elif not condition:
            raise ShapeError(f"the declaration {spelled} is false for every input")

    # ---- comparisons

    @collector_paused
    def decide(self, condition: Any) -> bool | None:
        """True or False if the program's facts prove it, None if they do not."""
        parsed = self._condition(condition)
        return self._ask(lambda facts: facts.decide(parsed))

    @collector_paused
    def bounds(self, size: Size) -> tuple[float, float]:
        """A range that holds the size under the program's facts. An open end is infinite."""
        parsed = self._dim(size)
        return self._ask(lambda facts: facts.bounds(parsed))

    def is_equal(self, a: Size, b: Size) -> bool:
        return self.decide(eq(self._dim(a), self._dim(b))) is True

    def is_greater_than_one(self, size: Size) -> bool:
        return self.decide(self._dim(size) > 1) is True

    def is_broadcastable(self, a: Size, b: Size) -> bool:
        """For two sizes, or for the shapes of two values."""
        if not (isinstance(a, Value) and isinstance(b, Value)):
            return self.decide(broadcastable(self._dim(a), self._dim(b))) is True
        x, y = self._shape(a), self._shape(b)
        if x is None or y is None:
            return False
        return self.decide(all_of(map(broadcastable, reversed(x), reversed(y)))) is True

    def is_shape_equal(self, a: Value, b: Value) -> bool:
        x, y = self._shape(a), self._shape(b)
        if x is None or y is None or len(x) != len(y):
            return a is b
        return all(map(self.is_equal, x, y))

    def is_same_numel(self, a: Value, b: Value) -> bool:
        answers = self.refined(a), self.refined(b)
        x, y = [each.numel if isinstance(each, Tensor | Alternatives) else None for each in answers]
        return a is b if x is None or y is None else self.is_equal(x, y)

    def is_product_equal(
        self, a: Value, a_axes: Iterable[int], b: Value, b_axes: Iterable[int]
    ) -> bool:
        """Whether these axes of a hold as many elements as those of b."""
        x, y = self._shape(a), self._shape(b)
        if x is None or y is None:
            return False
        left = prod([x[axis] for axis in axes_of(a_axes, len(x))])
        return self.is_equal(left, prod([y[axis] for axis in axes_of(b_axes, len(y))]))

    def _shape(self, value: Value) -> Sequence[Dim] | None:
        answer = self.refined(value)
        return answer.shape if isinstance(answer, Tensor) else None

    # ---- what users may write

    def symbol_names(self) -> set[str]:
        return {*self.symbols.by_name, *self.refinement().fresh}

    def symbol(self, name: str) -> Dim:
        """The program's symbol of this name: an input's, or a fresh one."""
        known = self.symbols.by_name
        if name in known:
            return self.renamed.get(name, known[name])
        pinned = [f for answer in self.inference.pinned.values() for f in answer.formulas()]
        others = {atom.name: atom.expr for formula in pinned for atom in formula.symbols}
        found = others[name] if name in others else self._fresh_size(name)
        if found is None:
            raise ModelError(no_such("size", name, [*known, *others, *self.refinement().fresh]))
        return found

    def _fresh_size(self, name: str) -> Dim | None:
        """What the name of a fresh symbol stands for, also if an earlier version printed it."""
        names = self.inference.fresh_names
        if (found := self._ask(lambda facts: facts.fresh_symbol(name))) is not None:
            return found
        current = names.modernized(name)
        if (found := self._ask(lambda facts: facts.fresh_symbol(current))) is not None:
            return found
        # At fixed sizes an op may pass on an element for which it would otherwise make a symbol.
        for op in self.program.ops:
            answer = self.get_shape_or_data(op.results[0]) if len(op.results) == 1 else None
            data = answer.data if isinstance(answer, Tensor) else None
            if data and len(data) == 1 and names.name(op.id, "", ELEMENT_HINT, 0) == current:
                return data[0] if isinstance(data[0], int | DimExpr) else None
        return None

    def _dim(self, size: Size) -> Dim:
        found = self._read(size, parse_dim)
        if isinstance(found, bool) or not isinstance(found, int | DimExpr):
            raise ModelError(f"a size is needed, not {size!r}")
        return found

    def _condition(self, condition: Any) -> Cond:
        found = self._read(condition, parse_condition)
        if not isinstance(found, bool | Condition):
            raise ModelError(f"a condition is needed, not {condition!r}")
        return found

    def _read(self, item: Any, parse: Any) -> Any:
        try:
            if isinstance(item, str):
                return parse(item, self.symbol)
            return from_sympy(item, self.symbol) if hasattr(item, "free_symbols") else item
        except FormulaError as error:
            raise ModelError(str(error)) from None
