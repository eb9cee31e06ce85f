"""What `eval` reports once the sizes are fixed: ranges for sizes, and the peak memory."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from constraints import Dim, DimExpr, maximum
from infer_rules import ShapeOrData, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.ranges import content_ranges
from symshape.contracts.contract import Contract
from symshape.evaluation.estimates import ORDINARY_SIZE, Estimator
from symshape.evaluation.liveness import Liveness, Peak, bytes_of
from symshape.ir.graph import Value
from symshape.reporting.conditions import condition_rows
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import FORMAT_VERSION, Json, place
from symshape.reporting.notes import unknown_causes, warnings_of
from symshape.reporting.sections import PeakEstimate, evaluation_sections
from symshape.reporting.table import Section


class Evaluated(ContractEntries):
    """Entries in which a size that depends on contents is a range."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        super().__init__(analysis.symbol_names())
        self._analysis, self._refinement = analysis, analysis.refinement()
        self._bounds = content_ranges(self._refinement)

    def size(self, dim: Dim) -> Any:
        return self._range(*self._bounds(dim))

    def _entry(self, answer: ShapeOrData) -> Json:
        entry = super()._entry(answer)
        if isinstance(answer, Tensor):
            entry["shape"] = [
                self._range(0 if lo is None else lo, hi)
                for lo, hi in map(self._bounds, answer.shape)
            ]
        return entry

    def _range(self, lo: Dim | None, hi: Dim | None) -> Any:
        exact = super().size
        least, most = (None if end is None else exact(end) for end in (lo, hi))
        return least if lo is not None and lo == hi else {"min": least, "max": most}

    def written(self) -> Json:
        program = self._analysis.program
        contract = Contract.of(self._analysis)
        parts = {"inputs": program.inputs, "outputs": program.outputs, "values": program.by_name()}
        return {
            "format_version": FORMAT_VERSION,
            "violations": [],
            **{key: self.values(self._refinement, values) for key, values in parts.items()},
            "memory": self._memory(),
            **self.conditions(contract),
            "definitions": self.printer.definitions,
            "unknown": unknown_causes(self._analysis),
            "warnings": warnings_of(self._analysis, contract.assumptions_hold),
        }

    def _liveness(self, *, upper: bool) -> Liveness:
        """The live bytes when every size is at the upper end of its range, or at the lower."""

        @cache
        def of_answer(answer: ShapeOrData) -> Dim | None:
            size = bytes_of(answer)
            lo, hi = (None, None) if size is None else self._bounds(size)
            if upper:
                return hi
            return 0 if lo is None else lo

        def of_value(value: Value) -> Dim | None:
            return of_answer(self._refinement.answer(value)) if value.name else 0

        store = self._analysis.store
        return Liveness(of_value, lambda c: store.simplify_condition(c) is True, upper=upper)

    def sections(self, data: Json, everything: bool) -> list[Section]:
        """The table for the data that `written` gave."""
        rows = condition_rows(Contract.of(self._analysis), self)
        return evaluation_sections(data, rows, self._estimate(), everything)

    def _estimate(self) -> PeakEstimate | None:
        least, most = self._peaks
        sizes = [peak.size for peak in [*least, *most] if isinstance(peak.size, DimExpr)]
        ordinary = {}
        for atom in {atom for size in sizes for atom in size.symbols}:
            lo, hi = self._analysis.store.quick_bounds(atom.expr)
            ordinary[atom.name] = int(min(max(ORDINARY_SIZE, lo), hi))
        estimator = Estimator(ordinary.__getitem__)
        low, high = (
            max(peaks, key=lambda peak: estimator.value(peak.size), default=None)
            for peaks in (least, most)
        )
        if not ordinary or low is None:
            return None
        op = (high or low).op
        return PeakEstimate(
            f"about {estimator.text(low.size)} bytes",
            high and f"about {estimator.text(high.size)} bytes",
            {"op": op.name, "at": place(op)} if op else None,
            ORDINARY_SIZE,
        )

    @cached_property
    def _peaks(self) -> tuple[Sequence[Peak], Sequence[Peak]]:
        """The ops at which the peak may fall, for the lower end of its range and for the upper."""
        program, refinement = self._analysis.program, self._refinement
        has_regions = any(op.regions for op in program.ops)
        exact = not (has_regions or refinement.fresh or refinement.has_unknown())
        lower = self._liveness(upper=False)
        least = lower.peaks(program.block) or ()
        if exact and lower.is_exact:
            return least, least
        return least, self._liveness(upper=True).peaks(program.block) or ()

    def _memory(self) -> Json:
        blocks = list(self._analysis.program.block.with_inner_blocks())
        least, most = self._peaks
        lo = maximum(*[peak.size for peak in least]) if least else 0
        hi = maximum(*[peak.size for peak in most]) if most else None
        weights = [bytes_of(v.declared) for b in blocks for v in b.constants if v.declared]
        return {
            "peak": self._range(lo, hi),
            "ops": [
                {"op": peak.op.name, "at": place(peak.op), "bytes": self.size(peak.size)}
                for peak in most or least
                if peak.op
            ],
            "weights": sum(size for size in weights if isinstance(size, int)),
        }
