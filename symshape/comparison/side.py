"""One of the two models, analysed in the sizes that they have in common."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from constraints import Cond
from infer_rules import ShapeError, ShapeOrData, Unknown
from infer_rules.core.alternatives import is_lost
from infer_rules.core.values import UnknownKind
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.facts import Fact, Source
from symshape.analysis.refinement import Refinement, is_far_limit
from symshape.comparison.common_sizes import CommonSizes, View
from symshape.contracts.contract import Contract
from symshape.contracts.indices import Indices, Lookup
from symshape.contracts.reduction import unproved_assumptions
from symshape.contracts.summary import is_far
from symshape.ir.graph import Op


class Side:
    """If the model runs on no input, `clash` says why, and there are no facts."""

    def __init__(self, name: str, view: View, common: CommonSizes) -> None:
        self.name, self.view, self.program = name, view, view.chosen.program
        self.clash: ShapeError | None = None
        self.requirements: tuple[Fact, ...] = ()
        self.facts: list[Fact] = []
        self.outputs: dict[str, ShapeOrData] = dict.fromkeys(
            self.program.outputs, Unknown("the model runs on no input")
        )
        self.analysis = _in_common_sizes(view, common)
        try:
            self.refinement = refinement = self.analysis.refinement()
            self.requirements = Contract.of(self.analysis).requirements
        except ShapeError as error:
            self.clash = error
        else:
            self.facts = refinement.facts
            self.outputs = {n: refinement.answer(x) for n, x in self.program.outputs.items()}

    @cached_property
    def assumptions(self) -> tuple[Fact, ...]:
        return unproved_assumptions(self.facts)

    @cached_property
    def demands(self) -> list[Fact]:
        """What the ops require of sizes that depend on contents."""
        required = [f for f in self.facts if f.kind == "requirement" and not is_certain(f)]
        return list(filter(self.is_on_contents, required))

    @cached_property
    def certainties(self) -> list[Fact]:
        """What those sizes meet in any case."""
        return [fact for fact in self.facts if is_certain(fact) and self.is_on_contents(fact)]

    def is_on_contents(self, fact: Fact) -> bool:
        return any(atom.name in self.refinement.fresh for atom in fact.condition.symbols)

    @cached_property
    def indices(self) -> Indices:
        return Indices(self.analysis)

    @cached_property
    def lookups(self) -> list[Lookup]:
        return list(self.indices.blind_lookups())

    def accepts(self) -> list[Cond]:
        """What holds of every input that the model takes, in its own fresh symbols."""
        facts = [*self.requirements, *self.demands, *self.certainties]
        lines = [line.condition for line in self.view.declared]
        return [self.clash is None, *lines, *[fact.condition for fact in facts]]


def is_certain(fact: Fact) -> bool:
    return fact.kind == "identity" or fact.source in (Source.SYMBOL_BOUND, Source.SAME_OP)


def is_remote(fact: Fact) -> bool:
    """Whether it is an assumption that only sizes of over a million can break."""
    return fact.kind == "assumption" and (is_far(fact) or is_far_limit(fact.condition))


def _in_common_sizes(view: View, common: CommonSizes) -> ShapeConstraintIRAnalysis:
    analysis = view.analysis(view.inputs, common.symbols)
    for condition in common.given:
        analysis.assume(condition)
    return analysis


def opaque_ops(refinement: Refinement, ops: Iterable[Op]) -> Iterator[tuple[Op, str]]:
    """The ops that may require more than is known, each with the cause."""
    for op in ops:
        values = [value for value in op.results if refinement.covers(value)]
        lost = [x for x in map(refinement.answer, values) if is_lost(x)]
        if causes := [x.cause for x in lost if x.kind is not UnknownKind.NEVER_COMPUTED]:
            yield op, causes[0]
        elif op.call.rule is None:
            yield op, f"{op.name} has no rule"
