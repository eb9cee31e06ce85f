"""Putting an explanation's data together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from infer_rules import ShapeError
from infer_rules.core.alternatives import WithCases
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.explanation.contradictions import contradiction, tracer_up_to
from symshape.explanation.questions import Questions
from symshape.explanation.record import MAX_LISTED, Record
from symshape.explanation.tracing import Tracer
from symshape.reporting.entries import Json

FORMAT_VERSION = 1


def gathered(
    analysis: ShapeConstraintIRAnalysis, value: str | None, equal: Sequence[Any] | None
) -> Json:
    program = analysis.program
    unasked = [] if equal else list(program.outputs)
    names = unasked if value is None else [value]
    for name in names:
        program.value(name)  # a misspelt name is told before any work is done
    data: Json = {"format_version": FORMAT_VERSION}
    try:
        refinement = analysis.refinement()
        values = refinement.inference.answers
        answers = dict(zip(values, refinement.unrefined(values), strict=True))
        answers |= {v: refinement.answer(v) for v, x in answers.items() if isinstance(x, WithCases)}
        record = Record(program, Tracer(answers.__getitem__), analysis.symbol_names())
        questions = Questions(analysis, record)
        found = {
            "values": list(map(questions.value, names[:MAX_LISTED])),
            "omitted_values": max(len(names) - MAX_LISTED, 0),
        }
        if equal:
            found["equal"] = questions.equality(*equal)
        data |= found | {"symbols": questions.symbols()}
    except ShapeError as error:
        record = Record(program, tracer_up_to(error, analysis.inference), analysis.symbols.by_name)
        data |= {"values": [], "omitted_values": 0, "symbols": {}}
        data["contradiction"] = contradiction(error, record)
    return data | {"steps": record.steps, "definitions": record.definitions()}
