"""What every report ends with: the causes of unknown shapes, and the warnings."""

from __future__ import annotations

from collections import Counter

from infer_rules import Unknown
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.declared_types import contradicted_labels, stale_claims
from symshape.reporting.entries import Json
from symshape.support.text import clipped


def unknown_causes(analysis: ShapeConstraintIRAnalysis) -> list[Json]:
    """Each cause of unknown shapes, with the first value that it affects and their number."""
    refinement = analysis.refinement()
    if not refinement.has_unknown():
        return []
    found: dict[str, Json] = {}
    for name, value in analysis.program.by_name().items():
        if isinstance(answer := refinement.answer(value), Unknown):
            entry = {"cause": answer.cause, "first": name, "count": 0}
            found.setdefault(answer.cause, entry)["count"] += 1
    return list(found.values())


def warnings_of(analysis: ShapeConstraintIRAnalysis, assumptions_hold: bool) -> list[str]:
    program = analysis.program
    warnings = list(analysis.warnings)
    if not assumptions_hold:
        warnings.append("the constraints rule out an assumption, so formulas may not be exact")
    if lacking := {call for call in program.calls() if call.rule is None}:
        fate = "as declared, or else unknown" if analysis.symbols.trust_declared else "unknown"
        for name, count in Counter(op.name for op in program.walk() if op.call in lacking).items():
            times = f", in {count} places" * (count > 1)
            warnings.append(f"{clipped(name)} has no rule, so its results are {fate}{times}")
    return warnings + contradicted_labels(analysis) + stale_claims(analysis)
