"""Reading a live program that Paddle cannot save: one with keyword arguments or with stacks.

Paddle's writer leaves out the first, and erases the second from the caller's own program. So this
module describes the program in the file's format, from what Paddle's Python API tells of it.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import count
from math import isfinite
from typing import Any

from constraints import DimExpr
from infer_rules import ShapeOrData, Tensor, TensorList, Unknown
from infer_rules.control.stacks import Stack, varying_symbol
from infer_rules.core.values import NULL
from symshape.formats.paddle.reader import DIALECTS, ELEMENT_TYPES, read_paddle
from symshape.ir.program import Program

Json = dict[str, Any]

_PREFIXES = {"pd_op" if name == "paddle" else name: number for number, name in DIALECTS.items()}
_ELEMENTS = {dtype.value: name for name, dtype in ELEMENT_TYPES.items()}
_MADE_BY_PADDLE = ("middle", "output", "output_grad")  # how the other keywords' names start
_CREATE, _PUSH, _POP = "cf.stack_create", "cf.tuple_push", "cf.tuple_pop"


def _ops(model: Any, name: str) -> Iterator[Any]:
    """The ops of this name, those of each block before those of the blocks inside it."""
    blocks = [model.global_block()]
    for block in blocks:
        yield from [op for op in block.ops if op.name() == name]
        blocks += [inner for op in block.ops for inner in op.blocks()]


def can_be_saved(model: Any) -> bool:
    return not list(_ops(model, _CREATE)) and not model.global_block().kwargs()


def _place(keyword: str) -> tuple[int, int, str]:
    """Paddle keeps no order. The model's own inputs come first, so formulas are in their sizes."""
    role, _, number = keyword.rpartition("_")
    if role in _MADE_BY_PADDLE and number.isdecimal():
        return _MADE_BY_PADDLE.index(role), int(number), ""
    return -1, 0, keyword


def read_live(model: Any) -> Program:
    """The keyword arguments become inputs."""
    top = model.global_block()
    keywords = dict(sorted(top.kwargs().items(), key=lambda pair: _place(pair[0])))
    describer = _Describer({op.operand_source(0).id for op in _ops(model, "pd_op.if")})
    inputs = [describer.input(name, value) for name, value in keywords.items()]
    described = describer.program(top)
    described["ops"][:0] = inputs
    document = {"base_code": {}, "program": {"regions": [{"blocks": [described]}]}}
    program = read_paddle(json.dumps(document).encode(), writable=False)
    stacks = _declared_stacks(model)
    for name, value in keywords.items():
        if _is_stack(value):
            program.inputs[name].declared = stacks.get(value.id, Stack())
    return program


class _Describer:
    def __init__(self, conditions: set[int]) -> None:
        self._conditions = conditions
        self._ids: dict[int, int] = {}  # from Paddle's id of a value to the file's
        self._results, self._arguments = count(1), count(-1, -1)

    def _defined(self, value: Any, numbers: Iterator[int]) -> Json:
        self._ids[value.id] = number = next(numbers)
        return {"%": number, "TT": _type(value)}

    def input(self, name: str, value: Any) -> Json:
        result = self._defined(value, self._arguments)
        return {"#": "1.data", "A": _attributes({"name": name}), "I": [], "O": [result]}

    def program(self, top: Any) -> Json:
        described = self._block(top)
        pending = [(op, described) for op in reversed(top.ops)]
        while pending:
            op, block = pending.pop()
            block["ops"].append(saved := self._op(op))
            block["ops"] += [self._flag(x) for x in op.results() if x.id in self._conditions]
            inner = [(source, self._block(source)) for source in op.blocks()]
            saved["regions"] = [{"blocks": [made]} for _, made in inner]
            pending += [(op, made) for source, made in inner[::-1] for op in source.ops[::-1]]
        return described

    def _block(self, block: Any) -> Json:
        return {
            "args": [self._defined(value, self._arguments) for value in block.args()],
            "ops": [],
        }

    def _flag(self, condition: Any) -> Json:
        operand = {"%": self._ids[condition.id]}
        return {
            "#": "0.flag",
            "A": [],
            "I": [operand],
            "O": [self._defined(condition, self._results)],
        }

    def _op(self, op: Any) -> Json:
        dialect, _, kind = op.name().partition(".")
        operands = [{"%": self._ids[x.id] if x.initialized() else 0} for x in op.operands_source()]
        results = [self._defined(value, self._results) for value in op.results()]
        if op.name() == _CREATE:  # the stack, its inlet and its outlet are one variable
            self._ids |= {value.id: results[0]["%"] for value in op.results()}
        elif op.name() == _PUSH:
            results = [{"%": next(self._results), "TT": {}}]
        name = f"{_PREFIXES.get(dialect, dialect)}.{kind}"
        return {"#": name, "A": _attributes(op.attrs()), "I": operands, "O": results}


def _attributes(attributes: dict[str, Any]) -> list[Json]:
    attributes.pop("op_callstack", None)
    attributes.pop("stop_gradient", None)
    return [{"N": name, "AT": _attribute(value)} for name, value in attributes.items()]


def _attribute(value: Any) -> Json:
    if isinstance(value, list):
        return {"#": "0.a_array", "D": [_attribute(item) for item in value]}
    if isinstance(value, float) and not isfinite(value):
        return {"VD": str(value)}
    if isinstance(value, complex):
        return {"#": "0.a_c128", "D": [str(value.real), str(value.imag)]}
    return {"D": value if isinstance(value, int | float | str) else _spelled(value)}


def _spelled(value: Any) -> str:
    """An element type by NumPy's name for it. Nothing reads the other objects, such as places."""
    return str(value).removeprefix("paddle.").replace("DataType.UNDEFINED", "undefined")


def _is_stack(value: Any) -> bool:
    return bool(value.initialized()) and str(value.type()).startswith("cf.")


def _type(value: Any) -> Json:
    if not value.initialized():
        return {"#": "NULL"}
    if not value.is_dense_tensor_type() or _spelled(value.dtype) not in _ELEMENTS:
        return {}
    return {"#": "0.t_dtensor", "D": [{"#": _ELEMENTS[_spelled(value.dtype)]}, _sizes(value.shape)]}


def _sizes(declared: list[int]) -> list[int]:
    """Paddle's arithmetic on -1 can leave a false 0 in a saved value, as in [-1, 2, 0, 0]."""
    return [size if size > 0 or declared == [0] else -1 for size in declared]


def _declared_stacks(model: Any) -> dict[int, Stack]:
    """For a stack that comes from outside, only the op that pops from it tells what it holds."""
    stacks: dict[int, Stack] = {}
    pops = list(_ops(model, _POP))
    for op in reversed(pops):  # an inner region pops from a stack that an outer one has popped
        varying: list[DimExpr] = []
        label = f"saved{len(stacks)}"
        saved = [
            stacks.get(value.id, Stack()) if _is_stack(value) else _saved(value, label, varying)
            for value in op.results()
        ]
        stacks[op.operand_source(0).id] = Stack(saved, varying)
    return stacks


def _saved(value: Any, label: str, varying: list[DimExpr]) -> ShapeOrData:
    """A popped value as its type declares it. Each size that is left open joins `varying`."""

    def tensor(declared: Any) -> Tensor:
        shape: list[Any] = _sizes(declared.shape)
        for axis in [axis for axis, size in enumerate(shape) if size < 0]:
            varying.append(varying_symbol(f"{label}_{len(varying)}"))
            shape[axis] = varying[-1]
        return Tensor(shape, _spelled(declared.dtype))

    if not value.initialized():
        return NULL
    if value.is_combine():
        return TensorList(map(tensor, value.type().as_vec_type().as_list()))
    if value.is_dense_tensor_type():
        return tensor(value)
    return Unknown("the forward pass saved a value that is no dense tensor")
