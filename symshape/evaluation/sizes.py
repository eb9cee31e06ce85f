"""A model's shapes and memory at given sizes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

from constraints import Dim, DimExpr, is_symbol, substitute
from infer_rules import ShapeError, ShapeOrData, Tensor, TensorArray
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.contracts.nearest import broken
from symshape.evaluation.evaluated import Evaluated
from symshape.evaluation.violations import Verdict, judge
from symshape.formats.loading import load
from symshape.inputs.named_sizes import numbers_by_symbol
from symshape.inputs.options import Shapes, analyse, disputed_labels, input_named, split_shape
from symshape.ir.graph import Value
from symshape.ir.program import Program
from symshape.ir.symbols import Label
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import FORMAT_VERSION, Json
from symshape.support.memory import collector_paused

_Slot = tuple[str, int]  # a part of a value, such as its shape, and an index into that


@collector_paused
def evaluate_model(
    model: Any,
    *,
    shapes: Shapes | None = None,
    sizes: Mapping[str, int] | None = None,
    rename: Mapping[str, str] | None = None,
    assume: str | Iterable[Any] = (),
    freeze_defaults: bool = False,
    untie: str | Iterable[str] = (),
    trust_declared: bool = False,
) -> dict[str, Any]:
    """Every shape and the peak memory at these inputs, as JSON data. The model is not run.

    `shapes` gives whole inputs, and `sizes` symbols by name. If they break the contract, the data
    has only `violations`. The other choices are those of `infer`.
    """
    return evaluation(
        model,
        shapes=shapes,
        sizes=sizes,
        rename=rename,
        assume=assume,
        freeze_defaults=freeze_defaults,
        untie=untie,
        trust_declared=trust_declared,
    ).data


class Evaluation(NamedTuple):
    data: Json
    evaluated: Evaluated | None = None  # None if the input breaks the contract


@collector_paused
def evaluation(
    model: Any,
    *,
    shapes: Shapes | None,
    sizes: Mapping[str, int] | None,
    rename: Mapping[str, str] | None,
    assume: str | Iterable[Any],
    freeze_defaults: bool,
    untie: str | Iterable[str],
    trust_declared: bool,
) -> Evaluation:
    program = load(model)
    names, numbers = _names_and_numbers(program, shapes or {})
    untie = [*([untie] if isinstance(untie, str) else untie), *disputed_labels(program, numbers)]
    analysis = analyse(
        program,
        shapes=names,
        rename=rename,
        assume=assume,
        freeze_defaults=freeze_defaults,
        untie=untie,
        trust_declared=trust_declared,
    ).with_exact_formulas_if_needed()
    contract, entries = Contract.of(analysis), ContractEntries(analysis.symbol_names())
    verdict = judge(contract, numbers, numbers_by_symbol(analysis, sizes or {}), entries)
    refusal = {
        "format_version": FORMAT_VERSION,
        "violations": verdict.violations,
        "definitions": entries.printer.definitions,
    }
    # Where an assumption fails the contract says nothing, and the rules must judge the numbers.
    doubtful = broken([*contract.assumptions, *contract.refusals_assume], verdict.sizes)
    if verdict.misshapen or (verdict.violations and not doubtful):
        return Evaluation(refusal)
    try:
        _fix_inputs(contract, verdict)
        evaluated = Evaluated(analysis)
        return Evaluation(evaluated.written(), evaluated)
    except ShapeError:
        if verdict.violations:
            return Evaluation(refusal)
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
