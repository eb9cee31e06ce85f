"""What one model's formulas do not cover. Each such gap must be the same in the other model."""

from __future__ import annotations

from collections.abc import Sequence

from constraints import Cond, negate
from symshape.comparison.examples import Trial
from symshape.comparison.findings import Findings
from symshape.comparison.models import Models
from symshape.comparison.side import Side, is_remote, opaque_ops
from symshape.ir.graph import Op

_MAX_CORNERS = 8  # that are put to the search


def compare_corners(models: Models, findings: Findings, side: Side, other: Side) -> None:
    """Where only one model's assumption fails, its formulas say nothing and the other's do."""
    known = [*models.given, *[line.condition for s in (side, other) for line in s.view.declared]]
    shared = [*known, *models.conditions(other, other.assumptions)]
    bounds = [c for s in (side, other) for c in models.conditions(s, s.certainties)]
    # The bounds of a fresh symbol hold only in runs that make it, so they say nothing of inputs.
    on_inputs, on_contents = models.solver.given(shared), models.solver.given([*shared, *bounds])
    own = [
        (fact, condition)
        for fact in side.assumptions
        for condition in models.conditions(side, [fact])
        if not is_remote(fact)
        if not (on_contents if side.is_on_contents(fact) else on_inputs)(condition)
    ]
    for fact, condition in own[:_MAX_CORNERS]:
        if not any(trial.meets(negate(condition)) for trial in findings.shown):
            reason = f"only the {side.name} model assumes {findings.with_source(fact)}"
            _search_corner(models, findings, other, [*known, negate(condition)], reason)


def _search_corner(
    models: Models, findings: Findings, other: Side, corner: Sequence[Cond], reason: str
) -> None:
    def differing(trial: Trial) -> tuple[str, str] | None:
        return next((n for n in models.alike_outputs if trial.gives_other_shapes(*n)), None)

    def shows(trial: Trial) -> object:
        return trial.accepted_by in ("old", "new") or differing(trial)

    find = models.search.find
    trial = find([*models.accepts(other), *corner], shows) or find(corner, shows)
    if trial is None:
        findings.leave_open(reason)
    elif names := differing(trial):
        findings.in_output(reason, trial, corner, names)
    else:
        findings.in_contract(reason, trial, corner)


def compare_unknowns(models: Models, findings: Findings, side: Side, other: Side) -> None:
    """What is not known of an op does not matter if the other model has its twin."""
    ours, theirs = models.numbers[side], models.numbers[other]
    twins, model = set(theirs.ops.values()), f"the {side.name} model"

    def is_alone(op: Op) -> bool:
        return ours.ops[op.ancestor_in(side.program.block) or op] not in twins

    for op, cause in opaque_ops(side.refinement, side.program.walk()):
        if is_alone(op):
            findings.leave_open(f"in {model}, {cause}")
    lookups = {(theirs.value(x.operand), x.limits) for x in other.lookups}
    for op, index, limits, is_fixed in side.lookups:
        if not is_fixed and (ours.value(index), limits) not in lookups and is_alone(op):
            findings.leave_open(f"in {model}, the indices of {op} are not known")
            break
    if side.indices.beyond_ranges() - other.indices.beyond_ranges():
        findings.leave_open(f"only {model} limits an index for some inputs")
    if not side.refinement.assumptions_hold and set(ours.ops.values()) != twins:
        findings.leave_open(f"{model} runs only where one of its assumptions fails")
