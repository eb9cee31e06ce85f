"""Sizes as the contents of a tensor."""

from __future__ import annotations

from constraints import DimExpr, maximum
from infer_rules import (
    Context,
    DType,
    Shape,
    Tensor,
    Trait,
    Unknown,
    aten,
    axis_of,
    onnx,
    paddle,
)
from infer_rules.elementwise.integers import fitted


def shape_tensor(
    ctx: Context, x: Tensor | Unknown, dtype: DType, part: slice = slice(None)
) -> Tensor:
    if isinstance(x, Unknown):
        return Tensor([ctx.fresh("rank", "a number of axes that is not known")], dtype)
    sizes: Shape = x.shape[part]
    if dtype is not DType.INT64:
        sizes = tuple([fitted(ctx, size, dtype) for size in sizes])
    return Tensor([len(sizes)], dtype, sizes)


@onnx("Shape", "(Tensor x, int start = 0, int end = none)", takes_unknown=True, traits=Trait.PURE)
def onnx_shape(ctx: Context, x: Tensor | Unknown, start: int, end: int | None) -> Tensor:
    return shape_tensor(ctx, x, DType.INT64, slice(start, end))


@paddle("shape64", "(Tensor input)", takes_unknown=True, traits=Trait.PURE)
@paddle("shape64_sr", "(Tensor input)", takes_unknown=True)
def paddle_shape64(ctx: Context, input: Tensor | Unknown) -> Tensor:
    return shape_tensor(ctx, input, DType.INT64)


@paddle("shape", "(Tensor input)", takes_unknown=True, traits=Trait.PURE)
@paddle("shape_sr", "(Tensor input)", takes_unknown=True)
def paddle_shape(ctx: Context, input: Tensor | Unknown) -> Tensor:
    return shape_tensor(ctx, input, DType.INT32)


@paddle("numel", "(Tensor x) -> Tensor(size)", takes_unknown=True, traits=Trait.PURE)
@onnx("Size", "(Tensor x)", takes_unknown=True, traits=Trait.PURE)
def size(ctx: Context, x: Tensor | Unknown) -> Tensor:
    if isinstance(x, Unknown):
        count = ctx.fresh("size", "a number of elements that is not known")
    else:
        count = x.numel
    return Tensor((), DType.INT64, [count])


@paddle("shape_broadcast", "(Tensor x, Tensor y)")
def paddle_shape_broadcast(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    """The larger size on each axis, lined up at the ends. Paddle checks nothing."""
    shapes = [
        tuple([item for item in operand.data or () if isinstance(item, int | DimExpr)])
        for operand in (x, y)
    ]
    lengths = x.ranked(1) + y.ranked(1)
    if lengths != tuple(map(len, shapes)) or not x.dtype.is_integer:
        return Tensor([maximum(*lengths)], x.dtype)
    short, long = sorted(shapes, key=len)
    gap = len(long) - len(short)
    sizes = (*long[:gap], *map(maximum, long[gap:], short))
    return Tensor([len(sizes)], x.dtype, sizes)


@aten("sym_size.int", "(Tensor self, int dim)", takes_unknown=True, traits=Trait.PURE)
def aten_sym_size(ctx: Context, self: Tensor | Unknown, dim: int) -> Tensor:
    if isinstance(self, Unknown):
        return Tensor((), DType.INT64, [ctx.fresh("size", "a size that is not known")])
    return Tensor((), DType.INT64, [self.shape[axis_of(dim, self.rank)]])


@aten("sym_numel", "(Tensor self)", takes_unknown=True, traits=Trait.PURE)
def aten_sym_numel(ctx: Context, self: Tensor | Unknown) -> Tensor:
    return size(ctx, self)


@aten("_shape_as_tensor", "(Tensor self)", takes_unknown=True, traits=Trait.PURE)
def aten_shape_as_tensor(ctx: Context, self: Tensor | Unknown) -> Tensor:
    return shape_tensor(ctx, self, DType.INT64)


@aten("sym_stride.int", "(Tensor self, int dim)", traits=Trait.PURE)
def aten_sym_stride(ctx: Context, self: Tensor, dim: int) -> Tensor:
    axis_of(dim, self.rank)
    return Tensor((), DType.INT64, [ctx.fresh("stride", "a stride, which shapes do not show")])


@aten("sym_storage_offset", "(Tensor self)", traits=Trait.PURE)
def aten_sym_storage_offset(ctx: Context) -> Tensor:
    return Tensor((), DType.INT64, [ctx.fresh("offset", "where a tensor starts in its memory")])


@aten("sym_is_contiguous", "(Tensor self)", traits=Trait.PURE)
def aten_sym_is_contiguous(ctx: Context) -> Tensor:
    return Tensor((), DType.BOOL)
