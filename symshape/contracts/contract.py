"""The contract: a program's facts, sorted by whom they bind.

It has two forms that say the same. The solved form is quick to find, and the JSON report lists it.
The reduced form is for people, and is found only when it is first read: it drops implied lines,
and spells a broadcast as a choice. Beside `a >= 4` and `b >= a`, for one, it omits `b >= 1`.
"""

from __future__ import annotations

from collections.abc import Sequence, Set
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from constraints import GE, Atom, Condition, ContradictionError, Dim, InconsistentError
from infer_rules import ShapeError, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.facts import Fact, Solved, Source
from symshape.analysis.refinement import is_far_limit
from symshape.contracts.reduction import implied_of_inputs, reduce_facts, unproved_assumptions

Axis = tuple[str, int]  # an input's name, and one of its axes
Facts = tuple[Fact, ...]

_MAX_LIMITS = 4  # each costs a search


class _Required(NamedTuple):
    on_inputs: Facts
    on_contents: Facts
    content_bounds: Facts


class Assumed(NamedTuple):
    facts: Facts
    hold: bool  # False if the other facts rule them out; they are then listed as they stand


def _is_near_limit(condition: Condition) -> bool:
    return condition.kind is GE and len(condition.symbols) == 1 and not is_far_limit(condition)


class Contract:
    """The conditions under which a program runs and its formulas are exact.

    It describes one state of the analysis and never changes. Get it with `Contract.of`. Reading
    the reduced form raises ShapeError if the deeper search finds that no input meets it.
    """

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        self.analysis = analysis
        self._refinement = refinement = analysis.refinement()
        self.rank = refinement.rank
        self.inputs = {n: analysis.get_shape_or_data(v) for n, v in analysis.program.inputs.items()}
        self.declarations = tuple(refinement.of_kind("declaration"))
        # All that is required or declared, as it was stated.
        self.stated = tuple(refinement.of_kind("requirement", "identity", "declaration"))

    @classmethod
    def of(cls, analysis: ShapeConstraintIRAnalysis) -> Contract:
        """The contract of the analysis as it is now. It is built once for each state."""
        refinement = analysis.refinement()
        if not isinstance(refinement.contract, cls):
            refinement.contract = cls(analysis)
        return refinement.contract

    # ---- the solved form

    @cached_property
    def _solved(self) -> Solved:
        required = [fact for fact in self.stated if fact.kind != "declaration"]
        return Solved(required, self.rank, self._refinement.solved)

    @cached_property
    def solved_requirements(self) -> Facts:
        return tuple([fact for fact in self._solved.lines() if fact.kind != "identity"])

    @cached_property
    def solved_assumptions(self) -> Assumed:
        """What is assumed beyond what is required and declared."""
        refinement = self._refinement
        assumed = tuple(refinement.of_kind("assumption"))
        if not assumed or not refinement.assumptions_hold:
            return Assumed(assumed, refinement.assumptions_hold)
        given = Solved(self.stated, self.rank, self._solved).store
        left = [(given.simplify_condition(fact.condition), fact) for fact in assumed]
        if all(condition is not False for condition, _ in left):
            with suppress(ShapeError):
                open_ = [f._replace(condition=c) for c, f in left if isinstance(c, Condition)]
                return Assumed(tuple(Solved(open_, self.rank, refinement.solved).lines()), True)
        return Assumed(assumed, False)

    # ---- the reduced form

    @property
    def requirements(self) -> Facts:
        """What the ops require of the inputs alone."""
        return self._required.on_inputs

    @property
    def on_contents(self) -> Facts:
        """What the ops require of sizes that depend on contents."""
        return self._required.on_contents

    @property
    def content_bounds(self) -> Facts:
        """What the sizes that depend on contents meet in any case, such as `nnz_1 <= n`."""
        return self._required.content_bounds

    @property
    def assumptions(self) -> Facts:
        return self._assumed.facts

    @property
    def assumptions_hold(self) -> bool:
        return self._assumed.hold

    @cached_property
    def refusals_assume(self) -> Facts:
        """An input that breaks one of these may run although it breaks a requirement.

        A requirement may rest on an assumption that it also implies, which `assumptions` omits.
        """
        needed = unproved_assumptions(self._refinement.facts)
        try:
            return reduce_facts(needed, [*self.assumptions, *self.declarations], self.rank)
        except InconsistentError:
            return needed  # No refusal is certain.

    @cached_property
    def _required(self) -> _Required:
        fresh = self._refinement.fresh
        plain, demanded, certain = [], [], []
        for fact in self._solved.lines():
            if not any(atom.name in fresh for atom in fact.condition.symbols):
                plain.append(fact)
            elif fact.source in (Source.SAME_OP, Source.SYMBOL_BOUND):
                certain.append(fact)
            else:
                demanded.append(fact)
        hidden = [each.symbol.atom for each, _ in fresh.values() if each.symbol.atom]
        try:
            plain += implied_of_inputs([*demanded, *certain], hidden)
            on_inputs = reduce_facts([*self._limits_implied_by(plain), *plain], [], self.rank)
            on_contents = reduce_facts(demanded, [*on_inputs, *certain], self.rank)
        except InconsistentError:
            raise self._clash() from None
        return _Required(on_inputs, on_contents, tuple(certain))

    def _limits_implied_by(self, required: Sequence[Fact]) -> list[Fact]:
        """An assumed limit on one size that the requirements prove is the plain way to say them.

        Where a window does not fit, some later op usually fails, under a long condition.
        """
        assumed, hold = self.solved_assumptions
        limits = [fact for fact in assumed if hold and _is_near_limit(fact.condition)]
        with suppress(InconsistentError):
            return [
                fact._replace(kind="requirement")
                for fact in limits[:_MAX_LIMITS]
                if not reduce_facts([fact], required, self.rank)
            ]
        return []

    @cached_property
    def _assumed(self) -> Assumed:
        given = [*self.requirements, *self.on_contents, *self.content_bounds, *self.declarations]
        assumed, hold = self.solved_assumptions
        with suppress(InconsistentError):
            return Assumed(reduce_facts(assumed, given, self.rank), hold)
        try:
            reduce_facts(given, [], self.rank)
        except InconsistentError:
            raise self._clash() from None
        # Only the assumptions are at fault, so the model may still run.
        return Assumed(tuple(self._refinement.of_kind("assumption")), False)

    def _clash(self) -> ShapeError:
        solved = self._refinement.solved
        if clashing := solved.store.conflict():
            return solved.clash(ContradictionError(clashing))
        return ShapeError("no input satisfies all that the ops require")

    # ---- selections

    def binding(self) -> Facts:
        """What an input must meet."""
        return (*self.requirements, *self.declarations)

    def checkable(self, symbols: Set[Atom], *, with_assumptions: bool) -> Facts:
        """The lines that can be checked by someone who knows only these symbols."""
        lines = [*self.requirements, *(self.assumptions if with_assumptions else ())]
        if not all(fact.condition.symbols <= symbols for fact in (*lines, *self.declarations)):
            # The reduction may have dropped a line in favour of one that cannot be checked.
            lines += self.solved_requirements
            lines += self.solved_assumptions.facts if with_assumptions else ()
        elif with_assumptions and self.on_contents:
            lines += self.solved_assumptions.facts  # A line on contents may stand in for one.
        return tuple([f for f in (*self.declarations, *lines) if f.condition.symbols <= symbols])

    def axes(self) -> dict[Dim, list[Axis]]:
        """Where each of the inputs' sizes stands."""
        found: dict[Dim, list[Axis]] = {}
        for name, x in self.inputs.items():
            for axis, size in enumerate(x.shape if isinstance(x, Tensor) else ()):
                found.setdefault(size, []).append((name, axis))
        return found
