"""Whether two models give an output the same shape, on the inputs that both take."""

from __future__ import annotations

from constraints import negate
from infer_rules import ShapeOrData, Tensor
from symshape.comparison.examples import Trial
from symshape.comparison.findings import Findings
from symshape.comparison.formulas import same_shape_when
from symshape.comparison.models import Models
from symshape.comparison.side import Side
from symshape.reporting.table import describe


def compare_output(models: Models, findings: Findings, names: tuple[str, str]) -> None:
    named = list(zip((models.old, models.new), names, strict=True))
    if len({models.numbers[side].value(side.program.outputs[name]) for side, name in named}) == 1:
        return  # They are twins.
    old, new = (_without_contents(side.outputs[name]) for side, name in named)
    same = same_shape_when(old, new.mapped(models.numbers[models.new].size))
    if same is not None and models.holds_in_both(same):
        return

    def shows(trial: Trial) -> bool:
        return trial.gives_other_shapes(*names)

    conditions = [*models.both_accept, same is None or negate(same)]
    before, now = (describe(findings.entries.value(x)) for x in (old, new))
    reason = f"the output {names[0]} was {before}, and is {now}"
    if trial := next(filter(shows, findings.shown), None) or models.search.find(conditions, shows):
        findings.in_output(reason, trial, conditions, names)
    elif _has_fresh_size(models.old, old) or _has_fresh_size(models.new, new):
        findings.leave_open(f"the output {names[0]} depends on contents that may differ")
    else:
        findings.leave_open(reason)


def _without_contents(x: ShapeOrData) -> ShapeOrData:
    return x.like() if isinstance(x, Tensor) else x


def _has_fresh_size(side: Side, x: ShapeOrData) -> bool:
    return any(a.name in side.refinement.fresh for size in x.formulas() for a in size.symbols)
