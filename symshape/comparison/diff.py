"""`symshape.diff`: how two models differ in the shapes that they take and give."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from infer_rules import ShapeError
from symshape.comparison.choices import analysed, apply_names, declare, explained, fixed
from symshape.comparison.common_sizes import IncomparableError, View
from symshape.comparison.contracts import Inclusion, compare_index_ranges
from symshape.comparison.findings import Findings
from symshape.comparison.gaps import compare_corners, compare_unknowns
from symshape.comparison.interface import mismatches, paired_inputs
from symshape.comparison.models import Models
from symshape.comparison.outputs import compare_output
from symshape.comparison.table import diff_sections
from symshape.formats.loading import load
from symshape.inputs.options import Shapes
from symshape.reporting.entries import FORMAT_VERSION, Json
from symshape.reporting.notebook import Displayed
from symshape.support.memory import collector_paused


@collector_paused
def diff(
    old: Any,
    new: Any,
    *,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> dict[str, Any]:
    """Whether two models take the same inputs and give the same shapes, as JSON data.

    `same` is True if that is proved, False if there are `differences`, and otherwise None. The
    choices are those of `infer`. They may use either model's names, and hold for both.
    """
    analyses = analysed(
        [load(old), load(new)],
        shapes or {},
        [untie] if isinstance(untie, str) else list(untie),
        freeze_defaults=freeze_defaults,
        trust_declared=trust_declared,
    )
    apply_names(analyses, rename or {})
    try:
        chosen = fixed(analyses, sizes or {})
        declare(chosen, [assume] if isinstance(assume, str) else assume)
        found = _compared(*[View(each, freeze_defaults=freeze_defaults) for each in chosen])
    except ShapeError as error:
        raise explained(error, analyses, sizes or {}) from None
    same = False if found["differences"] else None if found["undecided"] else True
    warnings = list(dict.fromkeys(text for analysis in analyses for text in analysis.warnings))
    data = {"format_version": FORMAT_VERSION, "same": same, **found, "warnings": warnings}
    return Displayed(data, partial(diff_sections, data))


def _compared(old: View, new: View) -> Json:
    pairs = paired_inputs(old.own, new.own)
    reasons = [text for pair in pairs for text in mismatches("input", pair, old.own, new.own)]
    differences = [{"kind": "interface", "reason": reason} for reason in reasons]
    try:
        models = Models(old, new, pairs)
    except IncomparableError as error:
        nothing: Json = {"inputs": {}, "assumptions": [], "definitions": {}}
        return {"differences": differences, "undecided": [{"reason": str(error)}], **nothing}
    findings = _findings(models)
    assumed = {fact.condition: fact for fact in (*models.old.assumptions, *models.new.assumptions)}
    return {
        "differences": differences + findings.differences,
        "undecided": findings.undecided,
        "inputs": {name: findings.entries.value(x) for name, x in (old.fed | new.fed).items()},
        "assumptions": list(map(findings.entries.cause, assumed.values())),
        "definitions": findings.entries.printer.definitions,
    }


def _findings(models: Models) -> Findings:
    """Each claim is proved, refuted by an example, or left open."""
    findings = Findings(models)
    for pair in models.outputs:
        for reason in mismatches("output", pair, models.old.outputs, models.new.outputs):
            findings.in_interface(reason)
    for side, other in models.each_way():
        Inclusion(models, findings, side, other).check()
    if models.both_run:
        compare_index_ranges(models, findings)
        for names in models.alike_outputs:
            compare_output(models, findings, names)
        for side, other in models.each_way():
            compare_corners(models, findings, side, other)
            compare_unknowns(models, findings, side, other)
    return findings
