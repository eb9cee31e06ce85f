"""ONNX's `ATen` node, with which PyTorch's exporter passes on an op that it cannot translate.

Its operands are all the op's arguments in their order, numbers and strings too. It seldom names
the overload, so the operands must tell which one it is.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from constraints import UndecidedError
from infer_rules import (
    Context,
    DType,
    ShapeError,
    ShapeOrData,
    Tensor,
    TensorArray,
    TensorList,
    Unknown,
    onnx,
)
from infer_rules.core.call import Call
from infer_rules.core.costs import uncounted
from infer_rules.core.named_arguments import OPERAND_NAMES
from infer_rules.core.registry import Rule, overloads_of
from infer_rules.core.signature import Param
from infer_rules.core.user_rules import run_checked
from infer_rules.core.values import Text

# By the numbers that PyTorch has inside, which differ from an archive's and from ONNX's.
_ELEMENT_TYPES = {
    0: DType.UINT8,
    1: DType.INT8,
    2: DType.INT16,
    3: DType.INT32,
    4: DType.INT64,
    5: DType.FLOAT16,
    6: DType.FLOAT32,
    7: DType.FLOAT64,
    9: DType.COMPLEX64,
    10: DType.COMPLEX128,
    11: DType.BOOL,
    15: DType.BFLOAT16,
}

Operand = ShapeOrData | None


@onnx(
    "ATen",
    '(Value[] arguments, str operator, str overload_name = "") -> Tensor[](outputs)',
    domain="org.pytorch.aten",
    random=True,
    macs=uncounted,
    takes_unknown=True,
)
def fallback(
    ctx: Context, arguments: Sequence[Operand], operator: str, overload_name: str
) -> tuple[Any, ...]:
    items = [i for x in arguments if isinstance(x, TensorArray) for i in x.items or ()]
    if lost := next((x for x in (*arguments, *items) if isinstance(x, Unknown)), None):
        return (lost.like(),) * ctx.result_count
    rule = _overload(f"aten.{operator}", overload_name, arguments, ctx.result_count)
    call, operands = _by_name(rule, arguments)
    returned = run_checked(rule, ctx, call.arguments(ctx, operands)[0])
    results = returned if isinstance(returned, tuple) else (returned,)
    return tuple([_sequence(x) if isinstance(x, list) else x for x in results])


def _overload(name: str, overload: str, arguments: Sequence[Operand], result_count: int) -> Rule:
    """A scalar may be a tensor or a number. If that matters, only the node can tell which."""
    fitting = [rule for rule in overloads_of(name) if _fits(rule, arguments, result_count)]
    if not (fitting := [r for r in fitting if r.name == f"{name}.{overload}"] or fitting):
        raise UndecidedError(f"{name} has no rule for these arguments")
    longest = max(len(rule.info.params) for rule in fitting)
    fitting = [rule for rule in fitting if len(rule.info.params) == longest]
    by_types: dict[object, Rule] = {}
    for rule in fitting if fitting[1:] else ():
        call, operands = _by_name(rule, arguments)
        with suppress(ShapeError):
            results = call.apply(operands).results
            by_types[tuple([x.like() if isinstance(x, Tensor) else x for x in results])] = rule
    if len(by_types) > 1:
        raise UndecidedError(f"it names no overload of {name}, and several fit")
    return next(iter(by_types.values()), fitting[0])


def _sequence(items: list[Tensor]) -> TensorArray:
    return TensorArray(items[0].dtype if items else None, items)


def _fits(rule: Rule, arguments: Sequence[Operand], result_count: int) -> bool:
    """A signature may leave out the last arguments, which only place the result in memory."""
    params = rule.info.params
    rest = arguments[len(params) :]
    most = 5 if any(param.type == "DataType" for param in params[-1:]) else 1
    return (
        len(rule.info.results) == result_count
        and len(rest) <= most
        and all(x is None or (isinstance(x, Tensor) and not x.shape) for x in rest)
        and all(_takes(*pair) for pair in zip_longest(params, arguments[: len(params)]))
    )


def _takes(param: Param, x: Operand) -> bool:
    if x is None:
        return not param.required
    if isinstance(x, TensorArray):
        return x.items is not None and (param.is_list or param.type == "IntArray")
    if not isinstance(x, Tensor) or param.is_list or (param.type == "str") != isinstance(x, Text):
        return False
    if param.type in ("Tensor", "str"):
        return True
    if param.type == "DataType":
        return x.dtype is DType.INT64 and not x.shape and (x.data or [None])[0] in _ELEMENT_TYPES
    is_list = param.type.endswith(("[]", "Array"))
    if param.type.startswith("bool"):
        return x.rank == is_list and x.dtype is DType.BOOL
    return x.rank == is_list and (x.dtype.is_integer or "int" not in param.type.lower())


def _by_name(rule: Rule, arguments: Sequence[Operand]) -> tuple[Call, list[ShapeOrData]]:
    attributes: dict[str, Any] = {}
    operands: dict[str, ShapeOrData] = {}
    for param, x in zip(rule.info.params, arguments, strict=False):
        if x is None or isinstance(x, Text):
            attributes[param.name] = x and x.text
        elif isinstance(x, Tensor) and param.type == "DataType":
            attributes[param.name] = _ELEMENT_TYPES[x.data[0]]  # type: ignore[index]
        else:
            operands[param.name] = TensorList(x.items or ()) if isinstance(x, TensorArray) else x
    attributes[OPERAND_NAMES] = tuple(operands)
    return Call(rule.name, attributes, len(rule.info.results), rule=rule), [*operands.values()]
