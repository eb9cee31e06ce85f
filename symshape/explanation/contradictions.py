"""The chains that meet in a contradiction."""

from __future__ import annotations

from contextlib import suppress
from typing import cast

from constraints import Condition
from infer_rules import ShapeError, ShapeOrData, SymshapeError, Unknown
from infer_rules.core.cases import applied
from symshape.analysis.error_location import never_computed
from symshape.analysis.facts import Fact
from symshape.analysis.inference import Inference
from symshape.analysis.regions import Nest
from symshape.explanation.parts import symbols_in
from symshape.explanation.probing import Site, StandIns
from symshape.explanation.record import MAX_LISTED, Record, located, two_ends
from symshape.explanation.tracing import Tracer
from symshape.ir.graph import Op, Value
from symshape.reporting.entries import Json
from symshape.support.text import clipped

_MAX_MESSAGE = 2000


def tracer_up_to(error: ShapeError, inference: Inference) -> Tracer:
    """A tracer over the answers that were found before the error."""
    answers = dict(inference.answers)
    for op in cast(tuple[Op, ...], error.ops)[:1]:
        top = op.ancestor_in(inference.program.block)
        if top and top.regions and top not in inference.outcomes:
            nest = Nest(inference, inference.get, "")  # a failed run keeps nothing of its inside
            with suppress(SymshapeError):
                nest.run(top, [inference.get(value) if value else None for value in top.operands])
            answers |= nest.answers

    def answer(value: Value) -> ShapeOrData:
        return answers.get(value) or never_computed()

    return Tracer(answer)


def contradiction(error: ShapeError, record: Record) -> Json:
    facts = cast(tuple[Fact, ...], error.facts)
    shown = two_ends(facts, MAX_LISTED)
    sides: list[tuple[Json, Op | None, Condition | None]]
    sides = [(record.fact(fact), fact.op, fact.condition) for fact in shown] or [
        (located(op), op, None) for op in _failing(error, record.tracer)[:MAX_LISTED]
    ]
    clashes = []
    for entry, op, condition in sides:
        sites = _at_fault(record.tracer, op, condition) if op else []
        clashes.append(entry | {"sizes": list(map(record.chain, sites[:MAX_LISTED]))})
    return {
        "message": clipped(str(error), _MAX_MESSAGE),
        "clashes": clashes,
        "omitted_clashes": len(facts) - len(shown),
    }


def _failing(error: ShapeError, tracer: Tracer) -> list[Op]:
    """The ops that cannot run. Where no arm of a branch can, they are inside it."""
    blamed = cast(tuple[Op, ...], error.ops)
    inside = [op for outer in blamed for block in outer.blocks() for op in block.ops]
    return [op for op in inside if _fails(op, tracer)] or list(blamed)


def _fails(op: Op, tracer: Tracer) -> bool:
    if op.regions or not all(isinstance(tracer.answer(value), Unknown) for value in op.results):
        return False
    try:
        applied(op.call, [tracer.answer(value) if value else None for value in op.operands])
    except SymshapeError:
        return True
    return False


def _at_fault(tracer: Tracer, op: Op, condition: Condition | None) -> list[Site]:
    """The operands' sizes in the op's statement of the condition, or in its false statement."""
    choices = [StandIns.ALL_SHAPES, StandIns.COMPUTED, StandIns.COMPUTED_SHAPES, StandIns.NONE]
    for which in choices if not op.regions else ():
        probe = tracer.probe(op, which)
        for stated in probe.conditions:
            if probe.restored(stated) is (False if condition is None else condition):
                return _telling(probe.sites_in(stated))
    sites = tracer.sites(op.operands)
    if condition is None:
        return [site for site in sites if "axis" in site.part]
    names = symbols_in(condition)
    return [site for site in sites if names & symbols_in(site.size)]


def _telling(sites: list[Site]) -> list[Site]:
    """Of too many sites, one for each size."""
    return sites if len(sites) <= MAX_LISTED else list({site.size: site for site in sites}.values())
