"""Packing tensors into one list value, and unpacking them. These are no tensor ops."""

from __future__ import annotations

from infer_rules import (
    Context,
    ModelError,
    ShapeOrData,
    TensorArray,
    TensorList,
    Trait,
    Unknown,
    paddle,
)
from infer_rules.array.items import first_items
from infer_rules.core.tallies import Flow
from infer_rules.core.values import NULL


def _items(packed: ShapeOrData) -> tuple[ShapeOrData, ...]:
    if not isinstance(packed, TensorList):
        raise ModelError(f"its operand must be a list of tensors, not {packed!r}")
    return packed.items


@paddle(
    "builtin.combine", "(Value[] inputs = none)", takes_unknown=True, traits=Trait.PURE | Trait.VIEW
)
def combine(ctx: Context, inputs: tuple[ShapeOrData | None, ...]) -> TensorList:
    if TensorList in map(type, inputs):
        raise ModelError("a list cannot hold another list")
    ctx.derivation = Flow.PACKED
    return TensorList([item or NULL for item in inputs])


@paddle(
    "builtin.split",
    "(Value packed) -> Tensor[](out)",
    takes_unknown=True,
    traits=Trait.PURE | Trait.VIEW,
)
def split(ctx: Context, packed: ShapeOrData) -> list[ShapeOrData]:
    if isinstance(packed, Unknown):
        return [packed] * ctx.result_count
    if isinstance(packed, TensorArray):  # PyTorch's program takes the first pieces of a split
        return first_items(ctx, packed, ctx.result_count)
    items = _items(packed)
    if len(items) != ctx.result_count:
        raise ModelError(f"it unpacks {len(items)} tensors into {ctx.result_count} results")
    return list(items)


@paddle(
    "builtin.slice",
    "(Value packed, int index) -> Value",
    takes_unknown=True,
    traits=Trait.PURE | Trait.VIEW,
)
def pick(ctx: Context, packed: ShapeOrData, index: int) -> ShapeOrData:
    if isinstance(packed, Unknown):
        return packed
    items = _items(packed)
    if not 0 <= index < len(items):
        raise ModelError(f"a list of {len(items)} tensors has no item {index}")
    return items[index]
