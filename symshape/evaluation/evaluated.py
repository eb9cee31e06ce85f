"""What `eval` reports once the sizes are fixed: ranges for sizes, memory and compute."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

from constraints import Atom, Dim, DimExpr, maximum, weight_of
from infer_rules import ShapeOrData, Tensor
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.ranges import content_ranges
from symshape.contracts.contract import Contract
from symshape.evaluation.compute import Compute, Count
from symshape.evaluation.estimates import ORDINARY_SIZE, Estimator
from symshape.evaluation.memory import Memory
from symshape.evaluation.runs import Runs
from symshape.evaluation.sections import PeakEstimate, compute_sections, memory_section
from symshape.reporting.conditions import condition_rows
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import FORMAT_VERSION, Json, place
from symshape.reporting.guards import with_guards
from symshape.reporting.notes import unknown_causes, warnings_of
from symshape.reporting.sections import evaluation_sections
from symshape.reporting.table import Section

_MAX_COUNT_LENGTH = 100  # characters


class Evaluated(ContractEntries):
    """Entries in which a size that depends on contents is a range."""

    def __init__(self, analysis: ShapeConstraintIRAnalysis) -> None:
        super().__init__(analysis.symbol_names())
        self.analysis, self._refinement = analysis, analysis.refinement()
        self._bounds = content_ranges(self._refinement)
        self._runs = Runs(self._refinement)
        self._counts: dict[str, Dim] = {}  # by their texts
        self.memory = Memory(self._refinement, self._runs, self._bounds)

    @cached_property
    def compute(self) -> Compute:
        return Compute(self.analysis.program.block, self._runs, self._bounds)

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
        program = self.analysis.program
        contract = Contract.of(self.analysis)
        parts = {"inputs": program.inputs, "outputs": program.outputs, "values": program.by_name()}
        data = {
            "format_version": FORMAT_VERSION,
            "violations": [],
            **{key: self.values(self._refinement, values) for key, values in parts.items()},
            "memory": self._memory(),
            "compute": self._compute(),
            **self.conditions(contract),
            "definitions": self.printer.definitions,
            "unknown": unknown_causes(self.analysis),
            "warnings": warnings_of(self.analysis, contract.assumptions_hold),
        }
        return with_guards(data, contract, self, compare=False)

    def sections(self, data: Json, everything: bool) -> list[Section]:
        """The table for the data that `written` gave."""
        rows = condition_rows(Contract.of(self.analysis), self)
        costs = [
            memory_section(data["memory"], self._peak_estimate()),
            *compute_sections(data["compute"], self._count_estimate),
        ]
        return evaluation_sections(data, rows, costs, everything)

    def _ordinary_size(self, atom: Atom) -> int:
        lo, hi = self.analysis.store.quick_bounds(atom.expr)
        return int(min(max(ORDINARY_SIZE, lo), hi))

    def _estimator(self, sizes: Iterable[Dim | None]) -> Estimator:
        atoms = {atom for size in sizes if isinstance(size, DimExpr) for atom in size.symbols}
        return Estimator({atom.name: self._ordinary_size(atom) for atom in atoms}.__getitem__)

    def _peak_estimate(self) -> PeakEstimate | None:
        least, most = self.memory.peaks
        sizes = [peak.size for peak in [*least, *most] if isinstance(peak.size, DimExpr)]
        estimator = self._estimator(sizes)
        low, high = (
            max(peaks, key=lambda peak: estimator.value(peak.size), default=None)
            for peaks in (least, most)
        )
        if not sizes or low is None:
            return None
        op = (high or low).op
        return PeakEstimate(
            f"about {estimator.text(low.size)} bytes",
            high and f"about {estimator.text(high.size)} bytes",
            {"op": op.name, "at": place(op)} if op else None,
        )

    def _count_estimate(self, text: str) -> str | None:
        count = self._counts[text]
        if len(text) <= _MAX_COUNT_LENGTH and weight_of(count) <= _MAX_COUNT_LENGTH:
            return None
        return self._estimator([count]).text(count)

    def _memory(self) -> Json:
        least, most = self.memory.peaks
        lo = maximum(*[peak.size for peak in least]) if least else 0
        hi = maximum(*[peak.size for peak in most]) if most else None
        return {
            "peak": self._range(lo, hi),
            "ops": [
                {"op": peak.op.name, "at": place(peak.op), "bytes": self.size(peak.size)}
                for peak in most or least
                if peak.op
            ],
            "weights": self.memory.weights,
        }

    def _count(self, count: Count) -> Any:
        for end in count:
            if isinstance(end, DimExpr):
                self._counts[str(super().size(end))] = end
        return self._range(*count)

    def _compute(self) -> Json:
        ops = self.compute.ops
        sizes = {op: count.lo if count.hi is None else count.hi for op, count in ops.items()}
        value = cache(self._estimator(sizes.values()).value)
        unknown: dict[tuple[str, str], Json] = {}
        for op, reason in self.compute.unknown.items():
            first = {"op": op.name, "at": place(op), "count": 0, "reason": reason}
            unknown.setdefault((op.name, reason), first)["count"] += 1
        return {
            "macs": self._count(self.compute.total),
            "ops": [
                {"op": op.name, "at": place(op), "macs": self._count(ops[op])}
                for op in sorted(ops, key=lambda op: -value(sizes[op]))
            ],
            "unknown": list(unknown.values()),
        }
