"""Putting the numbers that the user gives in place of the inputs' symbols."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from numbers import Integral

from constraints import Dim, DimExpr, is_symbol, substitute
from infer_rules import ShapeOrData, Tensor, TensorArray
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.contracts.contract import Contract
from symshape.evaluation.violations import Verdict
from symshape.inputs.options import Shapes, input_named, split_shape
from symshape.ir.graph import Value
from symshape.ir.program import Program
from symshape.ir.symbols import Label

_Slot = tuple[str, int]  # a part of a value, such as its shape, and an index into that


def _number(label: Label) -> int | None:
    if isinstance(label, str):
        return int(label) if re.fullmatch(r"[0-9]{1,18}", label) else None
    return int(label) if isinstance(label, Integral) and int(label) >= 0 else None


def names_and_numbers(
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


def with_numbers(contract: Contract, verdict: Verdict) -> ShapeConstraintIRAnalysis:
    """An analysis whose inputs have the numbers. Rules are exact on those, and assume nothing."""
    analysis = contract.analysis
    declared = {atom.name for fact in contract.declarations for atom in fact.condition.symbols}
    fresh = declared & analysis.refinement().fresh.keys()
    places = _places(analysis, fresh)
    if verdict.sizes or verdict.unsolved:
        analysis = analysis.copy()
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
    return analysis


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
