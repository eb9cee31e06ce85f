"""The type in which Paddle combines operands of two types."""

from __future__ import annotations

from infer_rules import Context, DType, Tensor
from infer_rules.elementwise.cast import cast


def _kind(dtype: DType) -> int:
    """Booleans, integers, floats and complex numbers, of which a later kind holds an earlier."""
    return dtype.is_integer + 2 * dtype.is_float + 3 * dtype.is_complex


def _common(a: DType, b: DType) -> DType:
    low, high = sorted((a, b), key=lambda dtype: (_kind(dtype), dtype.bits))
    if (low, high) == (DType.FLOAT64, DType.COMPLEX64):
        return DType.COMPLEX128
    if _kind(low) == _kind(high) and low.bits == high.bits:  # neither holds the other
        return DType.FLOAT32 if low.is_float else DType.INT16
    return high


def promoted(ctx: Context, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Both operands in their common type. A scalar yields to a tensor of its own kind."""
    if x.dtype is y.dtype:
        return x, y
    if _kind(x.dtype) == _kind(y.dtype) and bool(x.shape) != bool(y.shape):
        dtype = x.dtype if x.shape else y.dtype
    else:
        dtype = _common(x.dtype, y.dtype)
    return cast(ctx, x, dtype), cast(ctx, y, dtype)
