"""An edited program, written into the Paddle document that it was read from."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count
from typing import Any

from infer_rules import ModelError, ShapeOrData, Tensor, TensorList
from symshape.analysis.analysis import ShapeConstraintIRAnalysis
from symshape.formats.paddle.annotation import (
    ELEMENT_NAMES,
    correct_input,
    match_lists,
)
from symshape.formats.paddle.older_files import as_saved
from symshape.formats.paddle.reader import DIALECTS
from symshape.formats.paddle.versions import REREAD, original
from symshape.ir.graph import Block, Op, Value
from symshape.ir.program import Program

Json = dict[str, Any]

_DIALECT_NUMBERS = {name: number for number, name in DIALECTS.items()}
_ON_CPU = {"N": "place", "AT": {"#": "1.a_place", "D": [1, 0, ""]}}
# The kind of each attribute, for the ops that can be added. A list is an array of that kind.
_NEW_OPS: dict[str, dict[str, str | list[str]]] = {
    "paddle.full": {"shape": "1.a_intarray", "value": "0.a_f64", "dtype": "1.a_dtype"},
    "paddle.full_int_array": {"value": ["0.a_i64"], "dtype": "1.a_dtype"},
    "paddle.slice": {name: ["0.a_i64"] for name in ("axes", "infer_flags", "decrease_axis")},
    "paddle.stack": {"axis": "0.a_i32"},
    "paddle.cast": {"dtype": "1.a_dtype"},
}


def write_paddle(program: Program, inputs: Mapping[Value, ShapeOrData]) -> None:
    """`inputs` are the inputs' types now. Every parameter stays: the weights' file has them all."""
    if program.retuned:
        raise ModelError("a Paddle op whose attributes have changed cannot be written")
    for value, x in inputs.items():
        correct_input(value, x)
    writer = _Writer(program, inputs)
    for block in program.block.with_inner_blocks():
        writer.write(block)
    match_lists(program.source)


def _type(answer: ShapeOrData) -> Json:
    if isinstance(answer, TensorList):
        return {"#": "0.t_vec", "D": [_type(item) for item in answer.items]}
    if not isinstance(answer, Tensor):
        raise ModelError(f"a new value's type must be known to be written, and is {answer}")
    sizes = [size if isinstance(size, int) else -1 for size in answer.shape]
    return {"#": "0.t_dtensor", "D": [{"#": ELEMENT_NAMES[answer.dtype]}, sizes, "NCHW", [], 0]}


def _attribute(op: Op, name: str, value: Any) -> Json:
    kind = _NEW_OPS.get(op.name, {}).get(name)
    if kind is None:
        raise ModelError(f"the attribute {name} of a new {op.name} cannot be written")
    if isinstance(kind, list):
        return {"N": name, "AT": {"#": "0.a_array", "D": [{"#": kind[0], "D": i} for i in value]}}
    return {"N": name, "AT": {"#": kind, "D": list(value) if isinstance(value, tuple) else value}}


class _Writer:
    def __init__(self, program: Program, inputs: Mapping[Value, ShapeOrData]) -> None:
        self._analysis = ShapeConstraintIRAnalysis(program)
        for value, x in inputs.items():
            self._analysis.set_shape_or_data(value, x)
        added = [op for op in program.walk() if op.source is None and op.name != REREAD]
        new = [value for op in added for value in op.results]
        old = {value for value in program.values() if value.name.startswith("%")}.difference(new)
        self._ids = {value: int(value.name[1:]) for value in old}
        self._ids |= zip(new, count(max([0, *self._ids.values()]) + 1), strict=False)

    def write(self, block: Block) -> None:
        leading = [value.source for value in (*block.constants, *block.arguments)]
        if None in leading:
            raise ModelError("a new constant in a Paddle program must be an op, such as full")
        ops = [saved for saved in leading if isinstance(saved, dict) and "O" in saved]
        ops += [self._op(op) for op in block.ops if op.name != REREAD]
        for saved in block.source["ops"][-1:]:
            if saved["#"] == "2.yield":
                ops.append(saved | {"I": self._operands(block.results[: len(saved["I"])])})
        block.source["ops"] = ops

    def _operands(self, values: tuple[Value | None, ...]) -> list[Json]:
        return [{"%": self._ids[original(value)] if value else 0} for value in values]

    def _op(self, op: Op) -> Json:
        saved: Json | None = op.source
        if saved is not None:
            saved["I"] = self._operands(as_saved(saved["#"], len(saved["I"]), op.operands))
            return saved
        dialect, _, kind = op.name.partition(".")
        attributes = [_attribute(op, name, value) for name, value in op.attributes.items()]
        answers = map(self._analysis.get_shape_or_data, op.results)
        flags = {"#": "0.a_array", "D": [{"#": "0.a_bool", "D": True} for _ in op.results]}
        return {
            "#": f"{_DIALECT_NUMBERS[dialect]}.{kind}",
            "A": attributes + [_ON_CPU] * (not op.operands),
            "I": self._operands(op.operands),
            "O": [
                {"%": self._ids[value], "TT": _type(answer)}
                for value, answer in zip(op.results, answers, strict=True)
            ],
            "OA": [{"N": "stop_gradient", "AT": flags}],
        }
