"""ONNX's optionals. One that is surely filled is its content, and one that is surely empty null."""

from __future__ import annotations

from constraints import eq
from infer_rules import Context, DType, ShapeError, ShapeOrData, Tensor, Unknown, onnx
from infer_rules.core.values import Maybe

_FILLED = "the optional holds a value"


@onnx("Optional", "(Value input = none, Type type = none) -> Value", since=15, takes_unknown=True)
def optional(ctx: Context, input: ShapeOrData | None) -> ShapeOrData | None:
    return input


@onnx("OptionalHasElement", "(Value input = none)", since=15, takes_unknown=True)
def has_element(ctx: Context, input: ShapeOrData | None) -> Tensor:
    if isinstance(input, Unknown):
        return Tensor((), DType.BOOL)
    present = input.present if isinstance(input, Maybe) else int(input is not None)
    return Tensor((), DType.BOOL, [present])


@onnx("OptionalGetElement", "(Value input = none) -> Value", since=15, takes_unknown=True)
def get_element(ctx: Context, input: ShapeOrData | None) -> ShapeOrData:
    if input is None:
        raise ShapeError(f"it requires that {_FILLED}")
    if not isinstance(input, Maybe):
        return input
    ctx.require(eq(input.present, 1), _FILLED)
    return input.content
