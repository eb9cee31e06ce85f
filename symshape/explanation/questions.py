"""What is asked of a model that can run: how a value came about, and why two sizes are equal."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from constraints import Dim, DimExpr, FormulaError, eq, parse_dim
from infer_rules import ModelError, ShapeOrData, Tensor, Unknown
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.ranges import content_ranges
from symshape.explanation.advice import Advice, Adviser, is_unknown
from symshape.explanation.parts import symbols_in
from symshape.explanation.probing import Site
from symshape.explanation.record import MAX_LISTED, Record, located
from symshape.explanation.tracing import counterparts, maker
from symshape.ir.graph import Op, Value
from symshape.reporting.entries import Json
from symshape.support.text import clipped

if TYPE_CHECKING:
    from symshape.explanation.proofs import Proofs

_MAX_SIZES = 24  # of one value


class Questions:
    def __init__(self, analysis: ShapeConstraintIRAnalysis, record: Record) -> None:
        self._analysis, self._record = analysis, record
        self._refinement = analysis.refinement()
        self._answer = record.tracer.answer

    @cached_property
    def _proofs(self) -> Proofs:
        from symshape.explanation.proofs import Proofs  # networkx is slow to import

        return Proofs(self._refinement)

    # ---- values

    def value(self, name: str) -> Json:
        record, value = self._record, self._analysis.program.value(name)
        refined = self._refinement.answer(value)
        sites = [site for site in record.tracer.sites([value]) if _is_shown(site)]
        entry = {
            "name": name,
            "type": record.type(refined),
            "sizes": list(map(self._size, sites[:_MAX_SIZES])),
            "omitted_sizes": max(len(sites) - _MAX_SIZES, 0),
        }
        adviser = Adviser(self._analysis, value)
        advice = adviser.freezing()
        if isinstance(refined, Unknown) and is_unknown(refined):
            first, through = self._first_unknown(value)
            lost = {"value": record.name(first), "cause": refined.cause, "through": through}
            entry["unknown"] = lost | record.made(first)
            advice += adviser.for_unknown(first)
        return entry | {"advice": list(map(self._advice, advice))}

    def _advice(self, advice: Advice) -> Json:
        return {"options": advice.options, "gives": self._record.type(advice.gives)}

    def _size(self, site: Site) -> Json:
        simple = self._analysis.store.simplify(site.size)
        facts = [] if simple == site.size else self._proofs.of(site.size, simple)
        entry = self._record.chain(site) | {"size": self._record.size(simple)}
        return entry | self._record.proof(facts)

    def _first_unknown(self, value: Value) -> tuple[Value, int]:
        """Where the rank was lost, and how many ops lie between there and the value."""
        through = 0
        while op := maker(value):
            cause = _cause(self._answer(value))
            read = [*counterparts(value), *filter(None, op.operands)]
            earlier = next((each for each in read if _cause(self._answer(each)) == cause), None)
            if earlier is None:
                break
            value, through = earlier, through + (value.defining_op is not None)
        return value, through

    # ---- symbols

    def symbols(self) -> Json:
        """The sizes in the steps that depend on contents, the latest first."""
        refinement, record = self._refinement, self._record
        names = [name for name in record.symbols if name in refinement.fresh]
        if not names:
            return {}
        found, ranges = {}, content_ranges(refinement)
        for name in sorted(names, key=refinement.rank, reverse=True)[:MAX_LISTED]:
            fresh, op = refinement.fresh[name]
            lo, hi = (None if end is None else record.size(end) for end in ranges(fresh.symbol))
            found[name] = {"reason": fresh.reason, "min": lo, "max": hi}
            found[name] |= located(self._introducer(name, op))
        return found

    def _introducer(self, name: str, top: Op) -> Op:
        """The op, perhaps one inside `top`, that first gives a symbol."""

        def holds(values: Iterable[Value]) -> bool:
            answers = map(self._answer, values)
            return name in symbols_in(*[size for each in answers for size in each.formulas()])

        found = top
        for block in top.blocks():
            if block.parent is not found:
                continue
            if holds(block.arguments):
                break
            for op in block.ops:
                inside = [value for inner in op.blocks() for value in inner.arguments]
                inside += [v for inner in op.blocks() for each in inner.ops for v in each.results]
                if holds([*op.results, *inside]):
                    found = op
                    break
        return found

    # ---- equality

    def equality(self, a: Any, b: Any) -> Json:
        (x, first), (y, second) = self._side(a), self._side(b)
        verdict = self._analysis.decide(eq(x, y))
        facts = [] if verdict is None else self._proofs.of(x, y, verdict)
        return {"a": first, "b": second, "verdict": verdict} | self._record.proof(facts)

    def _side(self, given: Any) -> tuple[Dim, Json]:
        """A size that is written as a formula, or as `VALUE[AXIS]`."""
        text = str(given).strip()
        if named := re.fullmatch(r"(.*)\[\s*(-?[0-9]{1,9})\s*\]", text, re.DOTALL):
            value, axis = self._analysis.program.value(named[1]), int(named[2])
            answer = self._answer(value)
            if not isinstance(answer, Tensor) or not -answer.rank <= axis < answer.rank:
                shown = self._record.type(answer)
                raise ModelError(f"{clipped(named[1])} is {shown}, so it has no axis {axis}")
            site = Site(value, f"axis {axis % answer.rank}", answer.shape[axis])
            return site.size, {"text": text} | self._record.chain(site)
        try:
            size = parse_dim(text, self._analysis.symbol)
        except FormulaError as error:
            raise ModelError(f"{error}; a size is a formula, or VALUE[AXIS]") from None
        return size, {"text": text, "size": self._record.size(size)}


def _is_shown(site: Site) -> bool:
    """Every axis, and the contents that are formulas."""
    if "element" not in site.part:
        return True
    return isinstance(site.size, DimExpr) and not site.part.endswith("element")


def _cause(answer: ShapeOrData) -> str | None:
    """The cause in an unknown answer, or in the first unknown item of a list."""
    inner = [answer, *(getattr(answer, "items", None) or ()), getattr(answer, "element", None)]
    return next((each.cause for each in inner if isinstance(each, Unknown)), None)
