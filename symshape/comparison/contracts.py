"""Whether each of two models takes every input that the other does."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from constraints import Cond, Dim, eq, negate
from symshape.analysis.facts import Fact
from symshape.comparison.findings import Findings
from symshape.comparison.models import Models
from symshape.comparison.side import Side
from symshape.reporting.table import span

_MAX_LINES = 8  # that are not proved, and are put to the search


def compare_index_ranges(models: Models, findings: Findings) -> None:
    """The range of an index is like an element type, so a change in it needs no example."""

    def is_same(a: Dim | None, b: Dim | None) -> bool:
        if a is None or b is None:
            return a is b
        return models.solver.given([*models.both_accept, *models.search.nonempty])(eq(a, b))

    for name, new_name in models.shared_inputs:
        old, new = models.old.indices.ranges.get(name), models.new.indices.ranges.get(new_name)
        if old and new and old != new:
            reason = f"the input {name} could hold {span(*old)}, and can hold {span(*new)}"
            if all(isinstance(end, int | None) for end in (*old, *new)):
                findings.in_interface(reason)
            elif not all(map(is_same, old, new)):
                findings.leave_open(reason)
        elif old != new:
            side = "new" if new else "old"
            findings.leave_open(f"only the {side} model is known to limit the elements of {name}")


class Inclusion:
    """The claim that one model takes all that the other, the taker, does."""

    def __init__(self, models: Models, findings: Findings, side: Side, taker: Side) -> None:
        self._models, self._findings, self._side, self._taker = models, findings, side, taker

    def check(self) -> None:
        """Each step may take for granted what the steps before it have dealt with."""
        models, side = self._models, self._side
        premises = [*models.premises, *models.accepts(self._taker)]
        self._check_declared(premises)
        premises += [line.condition for line in side.view.declared]
        if side.clash and not models.solver.is_impossible(premises):
            self._settle(premises, f"the {side.name} model runs on no input: {side.clash}")
        self._check_facts(premises, side.requirements, _MAX_LINES)
        premises += models.conditions(side, [*side.requirements, *side.certainties])
        self._check_facts(premises, side.demands, 1)

    def _check_declared(self, premises: Sequence[Cond]) -> None:
        proves = self._models.solver.given(premises)
        for line in self._side.view.declared:
            reason = f"only the {self._side.name} model declares that {line.text}"
            conditions = [*premises, negate(line.condition)]
            if proves(line.condition) or self._refute(conditions, reason):
                continue
            if self._models.search.sizes_exist(conditions):
                self._findings.in_interface(reason)  # No run can show what no runtime checks.
            else:
                self._findings.leave_open(reason)

    def _check_facts(self, premises: Sequence[Cond], facts: Sequence[Fact], most: int) -> None:
        proves = self._models.solver.given(premises)
        lines = zip(facts, self._models.conditions(self._side, facts), strict=True)
        for fact, condition in islice((line for line in lines if not proves(line[1])), most):
            reason = f"the {self._side.name} model requires {self._findings.with_source(fact)}"
            if not self._settle([*premises, negate(condition)], reason) and self._findings.shown:
                return  # The verdict stands, and the lines that are left tend to be as hard.

    def _settle(self, conditions: Sequence[Cond], reason: str) -> bool:
        if not (is_refuted := self._refute(conditions, reason)):
            self._findings.leave_open(f"{reason}, and the {self._taker.name} model may not")
        return is_refuted

    def _refute(self, conditions: Sequence[Cond], reason: str) -> bool:
        """Whether there is an example. The last condition says which line it breaks."""
        taker = self._taker.name
        if any(t.accepted_by == taker and t.meets(conditions[-1]) for t in self._findings.shown):
            return True
        if trial := self._models.search.find(conditions, lambda t: t.accepted_by == taker):
            self._findings.in_contract(reason, trial, conditions)
        return trial is not None
