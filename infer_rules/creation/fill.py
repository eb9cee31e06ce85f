"""Tensors that hold one number everywhere, or nothing in particular."""

from __future__ import annotations

from math import prod

from constraints import DimExpr, negate
from infer_rules import (
    Context,
    DType,
    Item,
    ModelError,
    Number,
    Shape,
    Tensor,
    Trait,
    Unknown,
    aten,
    onnx,
    paddle,
    replaced,
)
from infer_rules.core.contents import is_small
from infer_rules.core.fitting import is_empty
from infer_rules.elementwise.cast import scalar_as
from infer_rules.elementwise.promotion import as_type, default_type
from infer_rules.layout.elements import uniform_item

_PLACE = "Place place = none"


def require_sizes(ctx: Context, shape: Shape) -> None:
    for dim in shape:
        if not isinstance(dim, int) or dim < 0:
            ctx.require(dim >= 0, "no size is negative")


def requested(ctx: Context, shape: Shape, dtype: DType | None) -> Tensor:
    """A tensor of sizes that were given as numbers, with unknown contents."""
    require_sizes(ctx, shape)
    return Tensor(shape, dtype or DType.FLOAT32)


def uniform(shape: Shape, dtype: DType, item: Item) -> Tensor:
    """A tensor whose every element is `item`."""
    if is_small(shape):
        return Tensor(shape, dtype, [item] * prod(shape))
    extremes = (item, item) if not dtype.is_float and isinstance(item, int | DimExpr) else None
    return Tensor(shape, dtype, None, extremes)


def filled(ctx: Context, shape: Shape, value: Item, dtype: DType | None) -> Tensor:
    require_sizes(ctx, shape)
    dtype = dtype or DType.FLOAT32
    followed = dtype.is_integer or is_small(shape)
    return uniform(shape, dtype, scalar_as(ctx, value, dtype) if followed else None)


def batch_sized(x: Tensor, shape: Shape, source: int, target: int) -> Shape:
    """The shape, with one size taken from x."""
    if not (0 <= source < x.rank and 0 <= target < len(shape)):
        raise ModelError(f"it cannot copy axis {source} of rank {x.rank} to axis {target}")
    return replaced(shape, target, x.shape[source])


@onnx("ConstantOfShape", "(IntArray shape, Constant value = none)", since=9, traits=Trait.PURE)
def onnx_constant_of_shape(ctx: Context, shape: Shape, value: Tensor | None) -> Tensor:
    if value is None:
        return filled(ctx, shape, 0, DType.FLOAT32)
    if value.numel != 1:
        raise ModelError(f"value must hold one number, and has shape {list(value.shape)}")
    require_sizes(ctx, shape)
    return uniform(shape, value.dtype, value.data[0] if value.data else None)


@paddle(
    "full", f"(IntArray shape, Scalar value, DataType dtype = float32, {_PLACE})", traits=Trait.PURE
)
@paddle(
    "full_with_tensor",
    "(Scalar value, IntArray shape, DataType dtype = float32)",
    traits=Trait.PURE,
)
@paddle(
    "full_",
    f"(Tensor output, IntArray shape, Scalar value, DataType dtype = float32, {_PLACE})"
    " inplace: (output -> out)",
)
def paddle_full(ctx: Context, shape: Shape, value: Item, dtype: DType | None) -> Tensor:
    return filled(ctx, shape, value, dtype)


@paddle(
    "full_like", f"(Tensor x, Scalar value, DataType dtype = none, {_PLACE})", traits=Trait.PURE
)
def paddle_full_like(ctx: Context, x: Tensor, value: Item, dtype: DType | None) -> Tensor:
    return _filled_like(ctx, x, value, dtype)


@paddle("fill", "(Tensor x, Scalar value = 0)")
def paddle_fill(ctx: Context, x: Tensor, value: Item) -> Tensor:
    return _filled_like(ctx, x, value, None)


def _filled_like(ctx: Context, x: Tensor, value: Item, dtype: DType | None) -> Tensor:
    return uniform(x.shape, dtype or x.dtype, scalar_as(ctx, value, dtype or x.dtype))


@paddle(
    "full_batch_size_like",
    "(Tensor input, int[] shape, DataType dtype, Scalar value, int input_dim_idx,"
    f" int output_dim_idx, {_PLACE})",
)
def paddle_full_batch_size_like(
    ctx: Context,
    input: Tensor,
    shape: Shape,
    dtype: DType | None,
    value: Item,
    input_dim_idx: int,
    output_dim_idx: int,
) -> Tensor:
    shape = batch_sized(input, shape, input_dim_idx, output_dim_idx)
    if shape != input.shape:  # Paddle gives an empty result the shape of the input
        if (empty := is_empty(shape)) is True:
            return requested(ctx, input.shape, dtype)
        ctx.assume(negate(empty), "the batch is not empty")
    return filled(ctx, shape, value, dtype)


def _bind(name: str, value: Item) -> None:
    # What `empty` leaves in memory differs from call to call.
    signature = f"(IntArray shape, DataType dtype = float32, {_PLACE})"

    @paddle(name, signature, random=value is None)
    def of_shape(ctx: Context, shape: Shape, dtype: DType | None) -> Tensor:
        return filled(ctx, shape, value, dtype)

    @paddle(f"{name}_like", f"(Tensor x, DataType dtype = none, {_PLACE})", random=value is None)
    def like(ctx: Context, x: Tensor, dtype: DType | None) -> Tensor:
        return _filled_like(ctx, x, value, dtype)


_bind("zeros", 0)
_bind("ones", 1)
_bind("empty", None)


_TYPE = "DataType dtype = none"


def full(ctx: Context, shape: Shape, value: Tensor | None, dtype: DType) -> Tensor:
    """A tensor that is filled with a scalar, or with nothing in particular."""
    require_sizes(ctx, shape)
    if value is None or (dtype.is_float and not is_small(shape)):
        return Tensor(shape, dtype)
    return uniform(shape, dtype, uniform_item(as_type(ctx, value, dtype)))


def _bind_aten(name: str, overload: str, value: Tensor | None) -> None:
    random = value is None

    @aten(name + overload, f"(IntArray size, {_TYPE})", random=random, traits=Trait.PURE)
    def of_size(ctx: Context, size: Shape, dtype: DType | None) -> Tensor:
        return full(ctx, size, value, dtype or DType.FLOAT32)

    @aten(f"{name}_like", f"(Tensor self, {_TYPE})", random=random, traits=Trait.PURE)
    def like(ctx: Context, self: Tensor, dtype: DType | None) -> Tensor:
        return aten_full_like(ctx, self, value, dtype)

    @aten(
        f"new_{name}",
        f"(Tensor self, IntArray size, {_TYPE})",
        random=random,
        takes_unknown=True,
        traits=Trait.PURE,
    )
    def new(
        ctx: Context, self: Tensor | Unknown, size: Shape, dtype: DType | None
    ) -> Tensor | Unknown:
        return aten_new_full(ctx, self, size, value, dtype)


_bind_aten("zeros", "", Number.of(0))
_bind_aten("ones", "", Number.of(1))
_bind_aten("empty", ".memory_format", None)


@aten("full", f"(IntArray size, Number fill_value, {_TYPE})", traits=Trait.PURE)
def aten_full(ctx: Context, size: Shape, fill_value: Tensor, dtype: DType | None) -> Tensor:
    return full(ctx, size, fill_value, dtype or default_type(fill_value))


@aten("full_like", f"(Tensor self, Number fill_value, {_TYPE})", traits=Trait.PURE)
def aten_full_like(
    ctx: Context, self: Tensor, fill_value: Tensor | None, dtype: DType | None
) -> Tensor:
    dtype = dtype or self.dtype
    item = uniform_item(as_type(ctx, fill_value, dtype)) if fill_value else None
    return uniform(self.shape, dtype, item)


@aten(
    "new_full",
    f"(Tensor self, IntArray size, Number fill_value, {_TYPE})",
    takes_unknown=True,
    traits=Trait.PURE,
)
def aten_new_full(
    ctx: Context,
    self: Tensor | Unknown,
    size: Shape,
    fill_value: Tensor | None,
    dtype: DType | None,
) -> Tensor | Unknown:
    dtype = dtype or self.dtype
    return full(ctx, size, fill_value, dtype) if dtype else self


@aten("scalar_tensor", f"(Number s, {_TYPE})", traits=Trait.PURE)
def aten_scalar_tensor(ctx: Context, s: Tensor, dtype: DType | None) -> Tensor:
    return as_type(ctx, s, dtype or DType.FLOAT32)


@aten("fill.Scalar fill_.Scalar", "(Tensor self, Number value)", traits=Trait.PURE)
@aten("fill.Tensor fill_.Tensor", "(Tensor self, Tensor value)", traits=Trait.PURE)
def aten_fill(ctx: Context, self: Tensor, value: Tensor) -> Tensor:
    value.ranked(0)
    return aten_full_like(ctx, self, value, None)


@aten("zero zero_", "(Tensor self)", traits=Trait.PURE)
def aten_zero(ctx: Context, self: Tensor) -> Tensor:
    return aten_full_like(ctx, self, Number.of(0), None)


@aten("empty_strided", f"(IntArray size, IntArray stride, {_TYPE})", random=True)
@aten("new_empty_strided", f"(Tensor self, IntArray size, IntArray stride, {_TYPE})", random=True)
def aten_empty_strided(
    ctx: Context, size: Shape, stride: Shape, dtype: DType | None, self: Tensor | None = None
) -> Tensor:
    ctx.require_equal(len(size), len(stride), "each axis has a stride")
    for length, step in zip(size, stride, strict=True):
        ctx.require((step >= 0) | (length <= 1) | is_empty(size), "no stride is negative")
    return requested(ctx, size, dtype or (self.dtype if self else None))


@aten("empty_permuted", f"(IntArray size, int[] physical_layout, {_TYPE})", random=True)
def aten_empty_permuted(
    ctx: Context, size: Shape, physical_layout: tuple[int, ...], dtype: DType | None
) -> Tensor:
    ctx.require(sorted(physical_layout) == [*range(len(size))], "the layout orders the axes")
    return requested(ctx, size, dtype)
