"""A model's shapes and memory at given sizes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from numbers import Integral
from typing import Any

from constraints import Dim, DimExpr, is_symbol, maximum, substitute
from infer_rules import ModelError, ShapeError, ShapeOrData, Tensor, TensorArray
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.analysis.ranges import content_ranges
from symshape.contracts.contract import Contract
from symshape.evaluation.liveness import Liveness, bytes_of
from symshape.evaluation.violations import Verdict, broken, judge
from symshape.formats.loading import load
from symshape.inputs.options import Shapes, analyse, disputed_labels, input_named, split_shape
from symshape.ir.graph import Value
from symshape.ir.program import Program
from symshape.ir.symbols import Label
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import FORMAT_VERSION, Json, place
from symshape.reporting.notes import unknown_causes, warnings_of
from symshape.support.memory import collector_paused
from symshape.support.text import no_such

_Slot = tuple[str, int]  # a part of a value, such as its shape, and an index into that


@collector_paused
def evaluate_model(
    model: Any,
    *,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> dict[str, Any]:
    """Every shape and the peak memory at these inputs, as JSON data. The model is not run.

    `shapes` gives whole inputs, and `sizes` symbols by name. If they break the contract, the data
    has only `violations`. The other choices are those of `infer`.
    """
    program = load(model)
    names, numbers = _names_and_numbers(program, shapes or {})
    untie = [*([untie] if isinstance(untie, str) else untie), *disputed_labels(program, numbers)]
    analysis = analyse(
        program,
        shapes=names,
        assume=assume,
        freeze_defaults=freeze_defaults,
        untie=untie,
        trust_declared=trust_declared,
    ).with_exact_formulas_if_needed()
    contract, entries = Contract.of(analysis), ContractEntries(analysis.symbol_names())
    verdict = judge(contract, numbers, _symbol_sizes(contract, sizes or {}), entries)
    refusal = {
        "format_version": FORMAT_VERSION,
        "violations": verdict.violations,
        "definitions": entries.printer.definitions,
    }
    # Where an assumption fails the contract says nothing, and the rules must judge the numbers.
    doubtful = broken([*contract.assumptions, *contract.refusals_assume], verdict.sizes)
    if verdict.misshapen or (verdict.violations and not doubtful):
        return refusal
    try:
        _fix_inputs(contract, verdict)
        return _Evaluated(analysis).written()
    except ShapeError:
        if verdict.violations:
            return refusal
        raise


def _number(label: Label) -> int | None:
    if isinstance(label, str):
        return int(label) if re.fullmatch(r"[0-9]{1,18}", label) else None
    return int(label) if isinstance(label, Integral) and int(label) >= 0 else None


def _names_and_numbers(
    program: Program, shapes: Shapes
) -> tuple[dict[str, list[Label]], dict[str, list[int | None]]]:
    """Split the given shapes into their names and their numbers.

    The contract is found without the numbers, so that it can name the nearest valid ones.
    """
    names, numbers = {}, {}
    for name, spelled in shapes.items():
        labels = split_shape(spelled) if isinstance(spelled, str) else list(spelled)
        numbers[name] = list(map(_number, labels))
        declared = getattr(input_named(program, name).declared, "shape", None)
        if declared is None or (len(declared) == len(labels) and None in numbers[name]):
            names[name] = [label if _number(label) is None else None for label in labels]
    return names, numbers


def _symbol_sizes(contract: Contract, sizes: Mapping[str, int]) -> dict[str, int]:
    formulas = [formula for x in contract.inputs.values() for formula in x.formulas()]
    atoms = {atom.name: atom for formula in formulas for atom in formula.symbols}
    found: dict[str, int] = {}
    for label, number in sizes.items():
        name = contract.analysis.symbols.name_for(label)
        if name not in atoms:
            raise ModelError(no_such("size", label, sorted(atoms)))
        if not isinstance(number, Integral) or not atoms[name].lo <= number <= atoms[name].hi:
            raise ModelError(f"{label} cannot be {number!r}")
        found[name] = int(number)
    return found


def _fix_inputs(contract: Contract, verdict: Verdict) -> None:
    """Give the inputs their numbers. Rules are exact on those, and need no assumption."""
    analysis = contract.analysis
    declared = {atom.name for fact in contract.declarations for atom in fact.condition.symbols}
    fresh = declared & analysis.refinement().fresh.keys()
    places = _places(analysis, fresh)
    for name, x in contract.inputs.items():
        fixed = x.mapped(lambda size: substitute(size, verdict.sizes))
        if fixed != x:
            analysis.set_shape_or_data(analysis.program.inputs[name], fixed)
    # A rule may now describe a declared fresh size differently, so follow it by its place.
    moved: dict[str, Dim] = {}
    for name, value, slot in places:
        if (size := _slots(analysis.get_shape_or_data(value)).get(slot)) is not None:
            moved.setdefault(name, size)
    analysis.rename(moved | verdict.sizes)
    for equality in verdict.unsolved:
        analysis.assume(equality)
    for name in sorted(fresh - moved.keys() - analysis.refinement().fresh.keys()):
        analysis.warnings.append(f"at these sizes there is no {name}, so its declaration is unused")


def _slots(answer: ShapeOrData) -> dict[_Slot, Dim]:
    """The whole numbers that describe a value, by where they stand in it."""
    parts: dict[str, Iterable[object]] = {}
    if isinstance(answer, Tensor):
        parts = {"shape": answer.shape, "data": answer.data or (), "ends": answer.extremes or ()}
    elif isinstance(answer, TensorArray):
        parts = {"length": [answer.length]}
    return {
        (part, index): size
        for part, sizes in parts.items()
        for index, size in enumerate(sizes)
        if isinstance(size, int | DimExpr)
    }


def _places(
    analysis: ShapeConstraintIRAnalysis, names: Collection[str]
) -> list[tuple[str, Value, _Slot]]:
    """Where these symbols stand alone in the top-level values."""
    return [
        (str(size), value, slot)
        for op in (analysis.program.ops if names else ())
        for value in op.results
        for slot, size in _slots(analysis.get_shape_or_data(value)).items()
        if is_symbol(size) and str(size) in names
    ]


class _Evaluated(ContractEntries):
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

    def _memory(self) -> Json:
        program, refinement = self._analysis.program, self._refinement
        blocks = [program.block, *[block for op in program.ops for block in op.blocks()]]
        exact = len(blocks) == 1 and not refinement.fresh and not refinement.has_unknown()
        lower = self._liveness(upper=False)
        least = lower.peaks(program.block)
        most = least
        if not (exact and lower.is_exact):
            most = self._liveness(upper=True).peaks(program.block)
        lo = maximum(*[peak.size for peak in least]) if least else 0
        hi = maximum(*[peak.size for peak in most]) if most else None
        weights = [bytes_of(v.declared) for b in blocks for v in b.constants if v.declared]
        return {
            "peak": self._range(lo, hi),
            "ops": [
                {"op": peak.op.name, "at": place(peak.op), "bytes": self.size(peak.size)}
                for peak in most or least or ()
                if peak.op
            ],
            "weights": sum(size for size in weights if isinstance(size, int)),
        }
