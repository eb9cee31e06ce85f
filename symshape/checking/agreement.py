"""Whether a run of a model agrees with all that the analysis says of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import NamedTuple

from constraints import Atom, DimExpr, substitute
from infer_rules import ShapeOrData, Tensor, Unknown
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.facts import Fact
from symshape.checking.runs import feedable
from symshape.checking.sizes import sizes_meeting
from symshape.ir.graph import Op, Value
from symshape.runtimes.comparing import Comparison, RuleError
from symshape.runtimes.results import Observed
from symshape.support.text import clipped

# Where each search for sizes starts: small and unequal, all 1, and larger. The last three serve
# a model that refuses those, because an op without a rule needs equal or large sizes.
_WISHES = ((2, 3, 5, 7, 4, 6), (3, 8, 6, 4, 5, 2), (1,), (4, 21, 13, 18, 9, 11), (2,), (8,), (64,))


class Agreement(NamedTuple):
    compared: int  # values
    unknown: int
    broken: Fact | None = None  # an assumption that the run is outside of, so that nothing follows
    values: frozenset[Value] = frozenset()  # those that were compared in full


class Formulas:
    """What the analysis promises of a model's runs."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        self._analysis = analysis = analysis.with_exact_formulas_if_needed()
        program = analysis.program
        self._refinement = analysis.refinement()
        # The runtime supplies an input that has a default.
        self._defaults = {
            str(formula): number
            for value, default in program.defaults.items()
            for formula, number in _pairs(analysis.get_shape_or_data(value), default)
        }
        self.inputs = {
            name: feedable(name, analysis.get_shape_or_data(value))
            for name, value in program.inputs.items()
            if value not in program.defaults
        }
        atoms = [
            atom
            for x in self.inputs.values()
            for formula in x.formulas()
            for atom in sorted(formula.symbols, key=lambda atom: atom.name)
        ]
        self.symbols: list[Atom] = [a for a in dict.fromkeys(atoms) if a.name not in self._defaults]

    def valid_sizes(self) -> Iterator[dict[str, int]]:
        """Several different choices for the inputs' symbols that meet every fact."""
        facts = self._refinement.solved.lines()
        conditions = [substitute(fact.condition, self._defaults) for fact in facts]
        undecided = [condition for condition in conditions if not isinstance(condition, bool)]
        found = []
        for wishes in _WISHES:
            sizes = sizes_meeting(undecided, dict(zip(self.symbols, cycle(wishes))))
            if sizes is not None and sizes not in found:
                found.append(sizes)
                yield sizes | self._defaults

    def compare(self, sizes: Mapping[str, int], seen: Mapping[str, Observed]) -> Agreement:
        """It raises RuleError at the first op that differs."""
        analysis, comparison = self._analysis, Comparison(dict(sizes))
        values = [
            (op, value, seen[value.name])
            for op in analysis.program.ops
            for value in op.results
            if value.name in seen
        ]
        for answer_of in analysis.get_shape_or_data, analysis.refined:
            for _, value, actual in values:
                comparison.bind(answer_of(value), actual)
        for fact in self._refinement.of_kind("assumption", "declaration"):
            if comparison.value(fact.condition) == 0:
                return Agreement(0, 0, fact)
        # A wrong formula makes later facts false, so the earliest op's fault is the one to name.
        failed = self._first_failed(comparison)
        # Where a declaration rules out an op's assumption, only the refined answers are promised.
        stated = [s for outcome in analysis.inference.outcomes.values() for s in outcome.statements]
        refuted = any(s.assumed and comparison.value(s.condition) == 0 for s in stated)
        first = analysis.refined if refuted else analysis.get_shape_or_data
        for op, value, actual in values:
            if failed and _top(failed).position < op.position:
                break
            _check(comparison, op, value, first(value), actual)
        if failed:
            raise RuleError(f"{failed}, and the run succeeds without that")
        compared, unknown = set(), 0
        for op, value, actual in values:
            answer, skipped = analysis.refined(value), comparison.skipped
            _check(comparison, op, value, answer, actual)
            if isinstance(answer, Unknown):
                unknown += 1
            elif comparison.skipped == skipped:
                compared.add(value)
        comparison.check_bounds(fresh for fresh, _ in self._refinement.fresh.values())
        return Agreement(len(compared), unknown, values=frozenset(compared))

    def _first_failed(self, comparison: Comparison) -> Fact | None:
        facts = self._refinement.of_kind("requirement", "identity")
        failed = [fact for fact in facts if not comparison.value(fact.condition)]
        return min(failed, key=lambda fact: _top(fact).position, default=None)


def _top(fact: Fact) -> Op:
    """The top-level op that states the fact, or holds the op that does."""
    op = fact.op
    assert op is not None
    while op.block.parent is not None:
        op = op.block.parent
    return op


def _pairs(declared: ShapeOrData, default: ShapeOrData) -> Iterator[tuple[DimExpr, int]]:
    if isinstance(declared, Tensor) and isinstance(default, Tensor):
        formulas = (*declared.shape, *(declared.data or ()))
        for formula, number in zip(formulas, (*default.shape, *(default.data or ())), strict=False):
            if isinstance(formula, DimExpr) and isinstance(number, int):
                yield formula, number


def _check(
    comparison: Comparison, op: Op, value: Value, answer: ShapeOrData, actual: Observed
) -> None:
    try:
        comparison.check(clipped(value.name, 60), answer, actual)
    except RuleError as error:
        raise RuleError(f"{clipped(repr(op), 160)} differs: {error}") from None
