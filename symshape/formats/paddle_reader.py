"""Paddle's PIR program in its JSON form. Neither Paddle nor the weights are needed."""

from __future__ import annotations

from collections.abc import Iterator
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from infer_rules import DType, ModelError, ShapeOrData, Tensor, Unknown
from infer_rules.core.call import MAX_RANK
from symshape.formats.paddle_versions import version_writes
from symshape.ir.graph import Block, Region, Value
from symshape.ir.program import Program

Json = dict[str, Any]

DIALECTS = {"0": "builtin", "1": "paddle", "2": "cf"}
ELEMENT_TYPES = {
    "0.t_bool": DType.BOOL,
    "0.t_i8": DType.INT8,
    "0.t_ui8": DType.UINT8,
    "0.t_i16": DType.INT16,
    "0.t_i32": DType.INT32,
    "0.t_i64": DType.INT64,
    "0.t_f16": DType.FLOAT16,
    "0.t_bf16": DType.BFLOAT16,
    "0.t_f32": DType.FLOAT32,
    "0.t_f64": DType.FLOAT64,
    "0.t_c64": DType.COMPLEX64,
    "0.t_c128": DType.COMPLEX128,
    "0.t_f8e4m3fn": DType.FLOAT8_E4M3FN,
    "0.t_f8e5m2": DType.FLOAT8_E5M2,
}
MAX_NESTING = 100

_COMPLEX = ("0.a_c64", "0.a_c128")
_INPUTS = ("1.data", "1.feed")
_WEIGHTS = ("0.parameter", "0.constant_tensor")
_OUTPUTS = {"1.fetch": "name", "0.shadow_output": "output_name"}


def read_paddle(document: Any, path: Path | None = None, writable: bool = True) -> Program:
    if not isinstance(document, dict) or "base_code" not in document or "program" not in document:
        raise ModelError("this JSON is no Paddle PIR program: it lacks `base_code` and `program`")
    try:
        return _Reader(Program("paddle", document, path), writable).read()
    except JSONDecodeError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        found = f"{type(error).__name__}: {error}"
        raise ModelError(f"the PIR program is damaged ({found})") from None


def _attribute(saved: Json) -> Any:
    if "D" not in saved:
        return float(saved["VD"]) if "VD" in saved else None
    value = saved["D"]
    if type(value) is not list:
        return value
    kind = saved["#"]
    if kind == "1.a_scalar":
        return value[1] if len(value) == 2 else complex(*map(float, value[1:]))
    if kind != "0.a_array":
        return complex(*map(float, value)) if kind in _COMPLEX else tuple(value)
    items: list[Any] = [item["D"] if "D" in item else float(item["VD"]) for item in value]
    if not items or type(items[0]) is not list:
        return tuple(items)
    if value[0]["#"] in ("1.a_scalar", *_COMPLEX):
        return tuple(map(_attribute, value))
    return tuple(map(repr, items))


def _declared(saved: Json, name: str) -> tuple[list[int], DType] | None:
    if saved["#"] != "0.t_dtensor" or saved["D"][0]["#"] not in ELEMENT_TYPES:
        return None
    dims = saved["D"][1]
    if len(dims) > MAX_RANK:
        raise ModelError(f"{name} has rank {len(dims)}, and the limit is {MAX_RANK}")
    if type(dims) is not list or not all(type(dim) is int and dim < 2**63 for dim in dims):
        raise ModelError(f"the sizes of {name} are not 64-bit integers")
    return dims, ELEMENT_TYPES[saved["D"][0]["#"]]


class _Reader:
    def __init__(self, program: Program, writable: bool) -> None:
        self.program, self.writable = program, writable
        self.visible: dict[int, Value | None] = {0: None}  # id 0 is an operand left out
        self.closed: set[int] = set()  # the ids of blocks that have ended
        self.outputs: list[Value] = []

    def read(self) -> Program:
        program = self.program
        program.block.source = program.source["program"]["regions"][0]["blocks"][0]
        stack = [self._fill(program.block)]
        while stack:
            if (inner := next(stack[-1], None)) is None:
                stack.pop()
            elif len(stack) > MAX_NESTING:
                raise ModelError(f"regions nest deeper than the limit of {MAX_NESTING}")
            else:
                stack.append(self._fill(inner))
        program.block.set_results(self.outputs)
        version_writes(program)
        return program

    def _define(self, number: int, value: Value) -> None:
        if number in self.visible or number in self.closed:
            raise ModelError(f"%{number} is defined twice")
        self.visible[number] = value

    def _fill(self, block: Block) -> Iterator[Block]:
        """Read a block's ops. It pauses at each inner block, for the caller to fill."""
        program, visible = self.program, self.visible
        outer_count = len(visible)
        for saved in block.source["args"]:
            number = saved["#"] if "#" in saved else saved["%"]
            block.arguments.append(Value(f"%{number}", block, source=saved))
            self._define(number, block.arguments[-1])
            if block is program.block:
                self._input(block.arguments[-1], f"%{number}", saved["TT"])
        for saved in block.source["ops"]:
            kind = saved["#"]
            if kind == "p":
                self._weight(block, saved, saved["O"])
                continue
            attributes = {entry["N"]: _attribute(entry["AT"]) for entry in saved["A"]}
            label = attributes.pop("struct_name", "")
            attributes.pop("op_callstack", None)
            try:
                operands = tuple([visible[entry["%"]] for entry in saved["I"]])
            except KeyError:
                lost = next(entry["%"] for entry in saved["I"] if entry["%"] not in visible)
                raise ModelError(f"{kind[2:]} reads %{lost}, which no earlier op defines") from None
            results = saved["O"]
            if kind == "2.yield":
                block.set_results([value for value in operands if value is not None])
            elif kind in _INPUTS and block is program.block:
                value = Value(f"%{results[0]['%']}", block, source=saved)
                self._define(results[0]["%"], value)
                block.arguments.append(value)
                self._input(value, str(attributes["name"]), results[0]["TT"])
            elif kind in _WEIGHTS:
                self._weight(block, saved, results[0])
            else:
                regions: tuple[Region, ...] = ()
                for region in saved.get("regions", ()):
                    regions += (Region("", Block(region["blocks"][0])),)
                    yield regions[-1].block
                dialect, _, rest = kind.partition(".")
                name = f"{DIALECTS.get(dialect, dialect)}.{rest}"
                call = program.call(name, attributes, len(results))
                names = [f"%{result['%']}" for result in results]
                source = saved if self.writable else None
                op = program.append(block, call, operands, names, str(label), source, regions)
                for result, value in zip(results, op.results, strict=True):
                    self._define(result["%"], value)
                if kind in _OUTPUTS and (output := (op.results or operands)[0]):
                    program.output_names.append(str(attributes[_OUTPUTS[kind]]))
                    self.outputs.append(output)
        while len(visible) > outer_count and block is not program.block:
            self.closed.add(visible.popitem()[0])

    def _input(self, value: Value, name: str, saved_type: Json) -> None:
        if name in self.program.inputs:
            raise ModelError(f"the input {name} is defined twice")
        self.program.inputs[name] = value
        if declared := _declared(saved_type, name):
            value.declared = self.program.symbols.tensor(name, *declared)
        else:
            value.declared = Unknown(f"input {name} is no dense tensor")

    def _weight(self, block: Block, saved: Json, result: Json) -> None:
        name = f"%{result['%']}"
        declared = _declared(result["TT"], name)
        answer: ShapeOrData
        if declared and min(declared[0], default=0) >= 0:
            answer = Tensor(*declared)
        else:
            answer = Unknown(f"the file gives the weight {name} no fixed shape")
        block.constants.append(Value(name, block, None, answer, saved))
        self._define(result["%"], block.constants[-1])
