"""A program's facts, sorted by whom they bind and reduced to the few that matter."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from constraints import Condition, ContradictionError, Dim, InconsistentError, Line
from constraints.queries import projected, reduced, unproved
from infer_rules import ShapeError, ShapeOrData, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.facts import Fact, Solved, Source
from symshape.analysis.refinement import Refinement

Axis = tuple[str, int]  # an input's name, and one of its axes


class Terms(NamedTuple):
    analysis: ShapeConstraintIRAnalysis
    inputs: dict[str, ShapeOrData]
    requirements: list[Fact]  # on the inputs alone
    on_contents: list[Fact]  # required of sizes that depend on contents
    declarations: list[Fact]
    assumptions: list[Fact]
    refusals_assume: list[Fact]  # an input that breaks one of these may run though it is refused

    def binding(self) -> list[Fact]:
        """What an input must meet."""
        return [*self.requirements, *self.declarations]

    def axes(self) -> dict[Dim, list[Axis]]:
        """Where each of the inputs' sizes stands."""
        found: dict[Dim, list[Axis]] = {}
        for name, x in self.inputs.items():
            for axis, size in enumerate(x.shape if isinstance(x, Tensor) else ()):
                found.setdefault(size, []).append((name, axis))
        return found


def terms_of(analysis: ShapeConstraintIRAnalysis) -> Terms:
    refinement = analysis.refinement()
    inputs = {name: analysis.inference.get(v) for name, v in analysis.program.inputs.items()}
    try:
        requirements, on_contents, certain = _required(refinement)
        declarations = refinement.of_kind("declaration")
        given = [*requirements, *on_contents, *certain, *declarations]
        assumptions = _assumed(given, refinement)
    except InconsistentError:
        solved = refinement.solved
        if clashing := solved.store.conflict():
            raise solved.clash(ContradictionError(clashing)) from None
        raise ShapeError("no input satisfies all that the ops require") from None
    behind = _behind_refusals(refinement, [*assumptions, *declarations])
    return Terms(analysis, inputs, requirements, on_contents, declarations, assumptions, behind)


def _assumed(given: Sequence[Fact], refinement: Refinement) -> list[Fact]:
    """Assumptions that no input meets are listed as they stand, since the model may still run."""
    try:
        return _reduced(refinement.assumptions, given, refinement)
    except InconsistentError:
        _reduced(given, [], refinement)  # This raises if the other facts clash without them.
        refinement.assumptions_hold = False
        return refinement.of_kind("assumption")


def _behind_refusals(refinement: Refinement, given: Sequence[Fact]) -> list[Fact]:
    """A requirement may rest on an assumption that it implies, and that would not be listed."""
    if not (assumed := refinement.of_kind("assumption")):
        return []
    steps = []
    for _, group in groupby(refinement.facts, lambda fact: fact.op):
        facts = list(group)
        premises = [fact.condition for fact in facts if fact.kind == "assumption"]
        steps.append((premises, [fact.condition for fact in facts if fact.kind != "assumption"]))
    needed = _credited(unproved(steps), assumed)
    try:
        return _reduced(needed, given, refinement)
    except InconsistentError:
        return needed  # no refusal is certain


def _required(refinement: Refinement) -> tuple[list[Fact], list[Fact], list[Fact]]:
    """What is required of the inputs, and of other sizes; and what those sizes meet anyway."""
    fresh = refinement.fresh
    stated = refinement.of_kind("requirement", "identity")
    solved = Solved(stated, refinement.rank, refinement.solved).reduced()
    plain, demanded, certain = [], [], []
    for fact in solved:
        if not any(atom.name in fresh for atom in fact.condition.symbols):
            plain.append(fact)
        elif fact.source in (Source.SAME_OP, Source.SYMBOL_BOUND):
            certain.append(fact)
        else:
            demanded.append(fact)
    hidden = [each.symbol.atom for each, _ in fresh.values() if each.symbol.atom]
    mixed = [*demanded, *certain]
    plain += _credited(projected(_lines(mixed), hidden), mixed)
    requirements = _reduced(plain, [], refinement)
    return requirements, _reduced(demanded, [*requirements, *certain], refinement), certain


def _reduced(facts: Sequence[Fact], given: Sequence[Fact], refinement: Refinement) -> list[Fact]:
    """In the order of the inputs' sizes, and what is said of one size before what joins several."""

    def place(fact: Fact) -> tuple[object, ...]:
        ranks = sorted(refinement.rank(atom.name) for atom in fact.condition.symbols)
        return len(ranks) > 1, ranks, fact.condition.weight

    lines = reduced(_lines(facts), [fact.condition for fact in given], refinement.rank)
    return sorted(_credited(lines, facts), key=place)


def _lines(facts: Iterable[Fact]) -> list[Line]:
    return [Line(fact.condition, fact.condition) for fact in facts]


def _credited(lines: Iterable[Line], facts: Sequence[Fact]) -> list[Fact]:
    sources: dict[Condition, Fact] = {fact.condition: fact for fact in reversed(facts)}
    return [sources[source]._replace(condition=condition) for condition, source in lines]
