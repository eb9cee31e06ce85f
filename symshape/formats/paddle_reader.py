"""Paddle's PIR program in its JSON form. Neither Paddle nor the weights are needed."""

from __future__ import annotations

import json
from collections.abc import Generator, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from infer_rules import DType, ModelError, ShapeOrData, Tensor, Unknown
from infer_rules.core.call import MAX_RANK, Call
from symshape.formats.metadata import KEY
from symshape.formats.paddle_schema import (
    Declared,
    Document,
    SavedBlock,
    SavedRegion,
    Tagged,
    decode_document,
    decode_op,
    decode_typed_op,
)
from symshape.formats.paddle_versions import version_writes
from symshape.ir.graph import Block, Region, Value
from symshape.ir.program import Program

Reading: TypeAlias = Iterator["Reading"]  # it yields the readings that it waits for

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
_NO_LABEL = Tagged(data="")


def read_paddle(content: bytes, path: Path | None = None, writable: bool = True) -> Program:
    """A writable program keeps all of the JSON as its source, and another only the metadata."""
    try:
        text = content.decode(json.detect_encoding(content))
        document = _document(text)
        if document is None or document.base_code is None or document.program is None:
            raise ModelError(
                "this JSON is no Paddle PIR program: it lacks `base_code` and `program`"
            )
        source = msgspec.json.decode(text) if writable else {KEY: document.symshape}
        reader = _Reader(Program("paddle", source, path), writable)
        return reader.read(document.program.regions[0].blocks[0])
    except RecursionError:
        raise ModelError("its JSON nests too deeply") from None
    except msgspec.ValidationError as error:
        raise ModelError(f"the PIR program is damaged ({error})") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ModelError(f"its JSON is damaged or cut short ({error})") from None
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        found = f"{type(error).__name__}: {error}"
        raise ModelError(f"the PIR program is damaged ({found})") from None


def _document(text: str) -> Document | None:
    try:
        return decode_document(text)
    except msgspec.ValidationError:
        # A fault in the JSON itself is the better message, and so is being some other JSON.
        whole = msgspec.json.decode(text)
        if isinstance(whole, dict) and "base_code" in whole:
            raise
        return None


def _attribute(saved: Tagged) -> Any:
    value: Any = saved.data
    if type(value) is not tuple:
        return value if saved.spelled is None else float(saved.spelled)
    if saved.kind == "0.a_array":
        return tuple(map(_array_item, value))
    if saved.kind == "1.a_scalar":
        return value[1] if len(value) == 2 else complex(*map(float, value[1:]))
    return complex(*map(float, value)) if saved.kind in _COMPLEX else value


def _array_item(saved: Tagged) -> Any:
    return saved.data if saved.kind == "0.a_array" else _attribute(saved)


def _declared(saved: Tagged, name: str) -> tuple[tuple[int, ...], DType] | None:
    parts: Any = saved.data
    if saved.kind != "0.t_dtensor" or parts[0].kind not in ELEMENT_TYPES:
        return None
    dims = parts[1]
    if len(dims) > MAX_RANK:
        raise ModelError(f"{name} has rank {len(dims)}, and the limit is {MAX_RANK}")
    if type(dims) is not tuple or not all(type(dim) is int and dim < 2**63 for dim in dims):
        raise ModelError(f"the sizes of {name} are not 64-bit integers")
    return dims, ELEMENT_TYPES[parts[0].kind]


class _Reader:
    def __init__(self, program: Program, writable: bool) -> None:
        self.program, self.writable = program, writable
        self.visible: dict[int, Value | None] = {0: None}  # id 0 is an operand left out
        self.closed: set[int] = set()  # the ids of blocks that have ended
        self.outputs: list[Value] = []
        self.calls: dict[tuple[object, ...], Call] = {}
        self.weights: dict[Tagged, Tensor] = {}

    def read(self, saved: SavedBlock) -> Program:
        program = self.program
        if self.writable:
            program.block.source = program.source["program"]["regions"][0]["blocks"][0]
        stack = [self._fill(program.block, saved)]
        while stack:
            if (inner := next(stack[-1], None)) is None:
                stack.pop()
            elif len(stack) > MAX_NESTING:
                raise ModelError(f"regions nest deeper than the limit of {MAX_NESTING}")
            else:
                stack.append(inner)
        program.block.set_results(self.outputs)
        version_writes(program)
        return program

    def _define(self, number: int, value: Value) -> Value:
        if number in self.visible or number in self.closed:
            raise ModelError(f"%{number} is defined twice")
        self.visible[number] = value
        return value

    def _sources(self, block: Block, part: str) -> Any:
        return block.source[part] if self.writable else repeat(None)

    def _fill(self, block: Block, saved: SavedBlock) -> Reading:
        outer_count = len(self.visible)
        for argument, source in zip(saved.args, self._sources(block, "args"), strict=False):
            number = argument.keyword_number if argument.number is None else argument.number
            value = self._define(number, Value(f"%{number}", block, source=source))
            if block is self.program.block:
                self._input(value, value.name, argument.type)
            else:
                block.arguments.append(value)
        yield from self._ops(block, saved.ops)
        while len(self.visible) > outer_count and block is not self.program.block:
            self.closed.add(self.visible.popitem()[0])

    def _ops(self, block: Block, texts: list[msgspec.Raw]) -> Reading:
        """It pauses at each inner block, for the caller to read that first."""
        program, visible, calls = self.program, self.visible, self.calls
        decode: Any = decode_typed_op if self.writable else decode_op
        for text, source in zip(texts, self._sources(block, "ops"), strict=False):
            saved = decode(text)
            kind, results = saved.kind, saved.results
            if kind == "p":
                self._weight(block, results, source)
                continue
            attributes = {entry.name: entry.value for entry in saved.attributes}
            label = attributes.pop("struct_name", _NO_LABEL).data
            attributes.pop("op_callstack", None)
            try:
                operands = tuple([visible[each.number] for each in saved.operands])
            except KeyError as lost:
                raise ModelError(f"{kind[2:]} reads %{lost}, which no earlier op defines") from None
            if kind == "2.yield":
                block.set_results(filter(None, operands))
            elif kind in _INPUTS and block is program.block:
                self._data(str(attributes["name"].data), _first_result(text), source)
            elif kind in _WEIGHTS:
                self._weight(block, _first_result(text), source)
            else:
                regions = (yield from self._regions(saved.regions, source)) if saved.regions else ()
                key = (kind, len(results), *attributes, *attributes.values())
                call = calls.get(key)
                if call is None:
                    call = calls[key] = self._call(kind, attributes, len(results))
                names = [f"%{result.number}" for result in results]
                op = program.append(block, call, operands, names, str(label), source, regions)
                for index, value in enumerate(op.results):
                    self._define(results[index].number, value)
                if kind in _OUTPUTS and (output := (op.results or operands)[0]):
                    program.output_names.append(str(attributes[_OUTPUTS[kind]].data))
                    self.outputs.append(output)

    def _regions(
        self, saved: tuple[SavedRegion, ...], source: Any
    ) -> Generator[Reading, None, tuple[Region, ...]]:
        regions = []
        for index, region in enumerate(saved):
            regions.append(Region("", Block(source and source["regions"][index]["blocks"][0])))
            yield self._fill(regions[-1].block, region.blocks[0])
        return tuple(regions)

    def _call(self, kind: str, saved: dict[str, Tagged], result_count: int) -> Call:
        dialect, _, rest = kind.partition(".")
        attributes = {name: _attribute(value) for name, value in saved.items()}
        return self.program.call(
            f"{DIALECTS.get(dialect, dialect)}.{rest}", attributes, result_count
        )

    def _data(self, name: str, result: Declared, source: Any) -> None:
        value = Value(f"%{result.number}", self.program.block, source=source)
        self._input(self._define(result.number, value), name, result.type)

    def _input(self, value: Value, name: str, saved_type: Tagged) -> None:
        if name in self.program.inputs:
            raise ModelError(f"the input {name} is defined twice")
        self.program.inputs[name] = value
        self.program.block.arguments.append(value)
        if declared := _declared(saved_type, name):
            value.declared = self.program.symbols.tensor(name, *declared)
        else:
            value.declared = Unknown(f"input {name} is no dense tensor")

    def _weight(self, block: Block, result: Declared, source: Any) -> None:
        name = f"%{result.number}"
        answer: ShapeOrData | None = self.weights.get(result.type)
        if answer is None:
            declared = _declared(result.type, name)
            if declared and min(declared[0], default=0) >= 0:
                answer = self.weights[result.type] = Tensor(*declared)
            else:
                answer = Unknown(f"the file gives the weight {name} no fixed shape")
        block.constants.append(
            self._define(result.number, Value(name, block, None, answer, source))
        )


def _first_result(text: msgspec.Raw) -> Declared:
    results = decode_typed_op(text).results
    return results[0] if isinstance(results, list) else results
