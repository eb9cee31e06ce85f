"""Inferred types, written over the result types of a Paddle program."""

from __future__ import annotations

from typing import Any

from infer_rules import ShapeOrData, Tensor, TensorList
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.formats.paddle.reader import ELEMENT_TYPES
from symshape.ir.graph import Value

Json = dict[str, Any]

ELEMENT_NAMES = {dtype: name for name, dtype in ELEMENT_TYPES.items()}


def correct_type(saved: Json, answer: ShapeOrData) -> None:
    """The format has no formulas, so a size that varies is -1. A garbled type stays as it is."""
    pairs = [(saved, answer)]
    match saved, answer:
        case {"#": "0.t_vec", "D": list(items)}, TensorList():
            pairs = list(zip(items, answer.items, strict=False))
    for pair in pairs:
        match pair:
            case {"#": "0.t_dtensor", "D": [{"#": name}, _, *_] as parts}, Tensor() as found:
                parts[0]["#"] = ELEMENT_NAMES.get(found.dtype, name)
                parts[1] = [size if isinstance(size, int) else -1 for size in found.shape]


def correct_input(value: Value, given: ShapeOrData) -> None:
    """A `data` op states its shape twice: in its type, and in an attribute."""
    if given != value.declared and isinstance(given, Tensor) and "O" in value.source:
        correct_type(saved := value.source["O"][0]["TT"], given)
        for attribute in value.source["A"]:
            if attribute["N"] == "shape":
                attribute["AT"]["D"] = saved["D"][1]


def annotate_paddle(analysis: ShapeConstraintIRAnalysis) -> None:
    """Change the document that the analysed program was read from."""
    program, answer = analysis.program, analysis.refinement().answer
    for value in program.inputs.values():
        correct_input(value, analysis.get_shape_or_data(value))
    ops = [op for op in program.walk() if op.source]
    # Paddle wants one type on both sides of a region's border, so those stay as they are.
    borders = [op for op in ops if op.regions]
    fixed = {value.name for op in borders for value in (*op.operands, *op.results) if value}
    fixed |= {value.name for op in borders for r in op.regions for value in r.block.results}
    for op in ops:
        for value, saved in zip(op.results, op.source["O"], strict=False):
            if value.name not in fixed:
                correct_type(saved["TT"], answer(value))
    match_lists(program.source)


def match_lists(document: Json) -> None:
    """A list's type repeats those of the tensors that are packed into it or unpacked from it."""
    types: dict[int, Json] = {}
    blocks = [document["program"]["regions"][0]["blocks"][0]]
    for block in blocks:
        types.update({saved.get("#", saved.get("%")): saved["TT"] for saved in block["args"]})
        for op in block["ops"]:
            results = [op["O"]] if op["#"] == "p" else op["O"]
            types.update({saved["%"]: saved["TT"] for saved in results})
            blocks += [region["blocks"][0] for region in op.get("regions", ())]
            match op:
                case {"#": "0.combine", "I": items, "O": [{"TT": dict(packed)}]}:
                    if all(item["%"] in types for item in items):
                        packed["D"] = [types[item["%"]] for item in items]
                case {"#": "0.split", "I": [{"%": number}]} if isinstance(types.get(number), dict):
                    types[number]["D"] = [saved["TT"] for saved in results]
