"""Paddle's PIR program in its JSON form. Neither Paddle nor the weights are needed."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from infer_rules import DType, ModelError, Tensor, Unknown
from infer_rules.core.call import MAX_RANK, NULL_RESULTS, Call
from infer_rules.core.values import UnknownKind
from symshape.formats.metadata import KEY
from symshape.formats.nesting import Reading, read_nested
from symshape.formats.paddle.older_files import OLDER_FORMS, upgraded, version_warnings
from symshape.formats.paddle.schema import (
    Declared,
    Document,
    SavedBlock,
    SavedOp,
    SavedRegion,
    Tagged,
    decode_attributes,
    decode_document,
    decode_type,
)
from symshape.formats.paddle.versions import version_writes
from symshape.ir.graph import Block, Region, Value
from symshape.ir.program import Claim, Program

DIALECTS = {"0": "builtin", "1": "paddle", "2": "cf", "3": "custom_op"}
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
_YIELD = "2.yield"
_WEIGHTS = ("0.parameter", "0.constant_tensor")
_NO_OPS = frozenset({_YIELD, *_WEIGHTS, "1.data", "1.feed"})
_OUTPUTS = {"1.fetch": "name", "0.shadow_output": "output_name"}
# Paddle writes the label last, and like this. One that is spelled otherwise is only slower to read.
_LABEL_START, _LABEL_END = b'{"AT":{"#":"0.a_str","D":"', b'"},"N":"struct_name"}]'
_PLAIN = frozenset({bool, int, float, str})
_data = attrgetter("data")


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
        reader.program.warnings += version_warnings(document.base_code)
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


def _attributes(text: bytes | msgspec.Raw) -> dict[str, Any]:
    found = {}
    for entry in decode_attributes(text):
        data = entry.value.data
        found[entry.name] = _value(entry.value) if data is None or type(data) is tuple else data
    return found


def _value(saved: Tagged) -> Any:
    data: Any = saved.data
    if type(data) is not tuple:
        return data if saved.spelled is None else float(saved.spelled)
    if saved.kind == "0.a_array":
        items = tuple(map(_data, data))
        is_plain = _PLAIN.issuperset(map(type, items))
        return items if is_plain else tuple(map(_array_item, data))
    if saved.kind == "1.a_scalar":
        return data[1] if len(data) == 2 else complex(*map(float, data[1:]))
    return complex(*map(float, data)) if saved.kind in _COMPLEX else data


def _array_item(saved: Tagged) -> Any:
    return saved.data if saved.kind == "0.a_array" else _value(saved)


def _drained(ops: list[SavedOp]) -> Iterator[Any]:
    """Each is let go once it is read, since together they weigh as much as the IR."""
    ops.reverse()
    return map(ops.pop, repeat(-1, len(ops)))


def _undefined(kind: str, number: int) -> ModelError:
    hint = (
        ". Paddle saves a backward program without its keyword arguments: pass the live program"
        if number < 0
        else ""
    )
    return ModelError(f"{kind[2:]} reads %{number}, which no earlier op defines{hint}")


def _null_places(results: tuple[Declared, ...]) -> tuple[int, ...]:
    """Only its declared type says that nobody needs a result, such as a constant's gradient."""
    return tuple(
        [
            place
            for place, result in enumerate(results)
            if b"NULL" in bytes(result.type) and decode_type(result.type).kind == "NULL"
        ]
    )


def _declared(text: msgspec.Raw, name: str) -> tuple[tuple[int, ...], DType] | None:
    saved = decode_type(text)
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
        self.numbers = [0]  # every id that has been defined, in any block
        self.outputs: list[Value] = []
        self.calls: dict[tuple[object, ...], tuple[Call, str]] = {}
        self.without_rule: set[Call] = set()
        self.weights: dict[bytes, Tensor] = {}

    def read(self, saved: SavedBlock) -> Program:
        program = self.program
        if self.writable:
            program.block.source = program.source["program"]["regions"][0]["blocks"][0]
        read_nested(self._fill(program.block, saved), MAX_NESTING)
        if len(set(self.numbers)) < len(self.numbers):
            raise ModelError(f"%{Counter(self.numbers).most_common(1)[0][0]} is defined twice")
        program.block.set_results(self.outputs)
        version_writes(program)
        return program

    def _define(self, number: int, block: Block, source: Any) -> Value:
        self.numbers.append(number)
        self.visible[number] = value = Value(f"%{number}", block, None, None, source)
        return value

    def _sources(self, block: Block, part: str) -> Any:
        return block.source[part] if self.writable else repeat(None)

    def _fill(self, block: Block, saved: SavedBlock) -> Reading:
        outer_count = len(self.visible)
        for argument, source in zip(saved.args, self._sources(block, "args"), strict=False):
            number = argument.keyword_number if argument.number is None else argument.number
            value = self._define(number, block, source)
            if block is self.program.block:
                self._input(value, value.name, argument.type)
            else:
                block.arguments.append(value)
        yield from self._ops(block, saved.ops)
        while len(self.visible) > outer_count and block is not self.program.block:
            self.visible.popitem()

    def _ops(self, block: Block, ops: list[SavedOp]) -> Reading:
        """It pauses at each inner block, for the caller to read that first."""
        append, visible, numbers = self.program.append, self.visible, self.numbers
        for saved, source in zip(_drained(ops), self._sources(block, "ops"), strict=False):
            kind, results = saved.kind, saved.results
            if kind == "p":
                self._weight(block, results, source)
                continue
            operands = []
            try:
                for operand in saved.operands:
                    operands.append(visible[operand.number])
            except KeyError as error:
                raise _undefined(kind, *error.args) from None
            if kind in _NO_OPS and self._absorbed(block, saved, results, operands, source):
                continue
            if kind in OLDER_FORMS:
                kind, operands = upgraded(kind, operands)
            regions = (yield from self._regions(saved.regions, source)) if saved.regions else ()
            call, label = self._call(kind, bytes(saved.attributes), results)
            names = []
            for result in results:
                names.append(f"%{result.number}")
                numbers.append(result.number)
            op = append(block, call, tuple(operands), names, label, source, regions)
            for place, value in enumerate(op.results):
                visible[results[place].number] = value
            if call in self.without_rule:
                self._claim(op.results, results)
            if kind in _OUTPUTS and (output := (op.results or operands)[0]):
                self.program.output_names.append(str(call.attributes[_OUTPUTS[kind]]))
                self.outputs.append(output)

    def _claim(self, values: tuple[Value, ...], saved: tuple[Declared, ...]) -> None:
        """Keep the types of an op without a rule, in case the user trusts them."""
        for value, result in zip(values, saved, strict=True):
            if declared := _declared(result.type, value.name):
                self.program.claims[value] = Claim(*declared)

    def _absorbed(
        self,
        block: Block,
        saved: SavedOp,
        results: tuple[Declared, ...],
        operands: list[Value | None],
        source: Any,
    ) -> bool:
        """Take in what the file has as an op, and the IR as a block's result, input or constant."""
        if saved.kind == _YIELD:
            block.set_results(filter(None, operands))
        elif saved.kind in _WEIGHTS:
            self._weight(block, results[0], source)
        elif block is self.program.block:
            value = self._define(results[0].number, block, source)
            self._input(value, str(_attributes(saved.attributes)["name"]), results[0].type)
        else:
            return False
        return True

    def _regions(
        self, saved: tuple[SavedRegion, ...], source: Any
    ) -> Generator[Reading, None, tuple[Region, ...]]:
        regions = []
        for index, region in enumerate(saved):
            regions.append(Region("", Block(source and source["regions"][index]["blocks"][0])))
            yield self._fill(regions[-1].block, region.blocks[0])
        return tuple(regions)

    def _call(self, kind: str, saved: bytes, results: tuple[Declared, ...]) -> tuple[Call, str]:
        """With the op's label. Most ops differ from an earlier one in that alone."""
        others, _, last = saved.rpartition(_LABEL_START)
        label = last.removesuffix(_LABEL_END).decode()
        is_cut = bool(others) and '"' not in label and "\\" not in label
        result_count = len(results)
        nulls = _null_places(results) if result_count > 1 else ()
        key = (kind, others if is_cut else saved, result_count, nulls)
        if (known := self.calls.get(key)) is None:
            attributes = _attributes(saved)
            attributes.pop("op_callstack", None)
            own_label = str(attributes.pop("struct_name", ""))
            if nulls:
                attributes[NULL_RESULTS] = nulls
            dialect, _, rest = kind.partition(".")
            name = f"{DIALECTS.get(dialect, dialect)}.{rest}"
            known = self.calls[key] = self.program.call(name, attributes, result_count), own_label
            if known[0].rule is None:
                self.without_rule.add(known[0])
        return (known[0], label) if is_cut else known

    def _input(self, value: Value, name: str, saved_type: msgspec.Raw) -> None:
        if name in self.program.inputs:
            raise ModelError(f"the input {name} is defined twice")
        self.program.inputs[name] = value
        self.program.block.arguments.append(value)
        if declared := _declared(saved_type, name):
            value.declared = self.program.symbols.tensor(name, *declared)
        else:
            value.declared = Unknown(
                f"input {name} is no dense tensor", kind=UnknownKind.UNDECLARED
            )

    def _weight(self, block: Block, result: Declared, source: Any) -> None:
        value = self._define(result.number, block, source)
        block.constants.append(value)
        value.declared = self.weights.get(key := bytes(result.type))
        if value.declared is None:
            declared = _declared(result.type, value.name)
            if declared and min(declared[0], default=0) >= 0:
                value.declared = self.weights[key] = Tensor(*declared)
            else:
                cause = f"the file gives the weight {value.name} no fixed shape"
                value.declared = Unknown(cause, kind=UnknownKind.UNDECLARED)
