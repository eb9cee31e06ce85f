"""Elementwise products and sums of 8-bit integers, which give 32-bit ones."""

from infer_rules import Context, DType, Tensor, axes_of, broadcast_shapes, reduced
from infer_rules.core.operands import require_single
from infer_rules.dialects import microsoft

MACS = 0


@microsoft(
    "MulInteger", "(Tensor a, Tensor a_zero_point = none, Tensor b, Tensor b_zero_point = none)"
)
def microsoft_mul_integer(ctx: Context, a: Tensor, b: Tensor, **points: Tensor | None) -> Tensor:
    require_single(ctx, **points)
    return Tensor(broadcast_shapes(ctx, a.shape, b.shape), DType.INT32)


@microsoft("ReduceSumInteger", "(Tensor data, int[] axes = {}, bool keepdims = true)")
def microsoft_reduce_sum_integer(
    ctx: Context, data: Tensor, axes: tuple[int, ...], keepdims: bool
) -> Tensor:
    chosen = axes_of(axes, data.rank, repeats=True) or range(data.rank)
    dtype = DType.UINT32 if data.dtype is DType.UINT8 else DType.INT32
    return Tensor(reduced(data.shape, chosen, keepdims), dtype)
