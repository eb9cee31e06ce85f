"""Constants whose elements are written out in attributes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from infer_rules import Context, DType, Item, ModelError, Shape, Tensor, Trait, known, onnx, paddle
from infer_rules.core.contents import MAX_CONTENTS
from infer_rules.core.tallies import Histogram, Listed
from infer_rules.creation.fill import requested
from infer_rules.elementwise.cast import scalar_as

_MAX_INTEGERS = 1024  # a table of indices is worth following further than one of weights
_VALUES = "int[] shape, DataType dtype, Scalar[] values, Place place = none"
_ELEMENT_TYPES = {"float": DType.FLOAT32, "int": DType.INT64, "string": DType.STRING}


def _histogram(ctx: Context, dtype: DType, values: Sequence[Item]) -> Histogram:
    found: Counter[Item] = Counter()
    for value, count in Counter(values).items():
        found[scalar_as(ctx, value, dtype)] += count
    return found


def listed(ctx: Context, shape: Shape, dtype: DType, values: Sequence[Item]) -> Tensor:
    if dtype is DType.STRING:
        return Tensor(shape, dtype)
    if len(values) > (MAX_CONTENTS if dtype.is_float else _MAX_INTEGERS):
        ctx.derivation = Listed(partial(_histogram, ctx, dtype, values))
        return Tensor(shape, dtype)
    return Tensor(shape, dtype, [scalar_as(ctx, value, dtype) for value in values])


@onnx(
    "Constant",
    "(Constant value = none, Constant sparse_value = none, float value_float = none,"
    " float[] value_floats = none, int value_int = none, int[] value_ints = none,"
    " str value_string = none, str[] value_strings = none)",
    traits=Trait.PURE | Trait.CONSTANT,
)
def onnx_constant(ctx: Context, **forms: Any) -> Tensor:
    given = [(name, value) for name, value in forms.items() if value is not None]
    if len(given) != 1:
        raise ModelError(f"it needs exactly one value attribute, and has {len(given)}")
    name, value = given[0]
    if isinstance(value, Tensor):
        return value
    dtype = _ELEMENT_TYPES[name.removeprefix("value_").removesuffix("s")]
    if isinstance(value, tuple):
        return listed(ctx, (len(value),), dtype, value)
    return listed(ctx, (), dtype, [value])


@paddle(
    "full_int_array",
    "(int64_t[] value, DataType dtype = int64, Place place = none)",
    traits=Trait.PURE,
)
def paddle_full_int_array(ctx: Context, value: tuple[int, ...], dtype: DType | None) -> Tensor:
    if dtype is DType.INT64:
        return Tensor((len(value),), dtype, value)
    return listed(ctx, (len(value),), dtype or DType.INT64, value)


@paddle("assign_value", f"({_VALUES})", traits=Trait.PURE)
@paddle("assign_value_", f"(Tensor output, {_VALUES}) inplace: (output -> out)")
def paddle_assign_value(
    ctx: Context, shape: Shape, dtype: DType | None, values: tuple[Item, ...]
) -> Tensor:
    result = requested(ctx, shape, dtype)
    count = known(result.numel, "the number of elements")
    if len(values) < count:  # Paddle leaves the other elements unset
        return result
    return listed(ctx, shape, result.dtype, values[:count])
