"""The type in which Paddle and PyTorch combine operands of different types."""

from __future__ import annotations

from functools import reduce

from constraints import UndecidedError
from infer_rules import Context, DType, Number, Tensor
from infer_rules.elementwise.cast import cast

_DEFAULT_TYPES = {DType.FLOAT64: DType.FLOAT32, DType.COMPLEX128: DType.COMPLEX64}


def _kind(dtype: DType) -> int:
    """Booleans, integers, floats and complex numbers, of which a later kind holds an earlier."""
    return dtype.is_integer + 2 * dtype.is_float + 3 * dtype.is_complex


def _common(a: DType, b: DType) -> DType:
    if a is b:
        return a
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


def default_type(number: Tensor) -> DType:
    """The type of the tensor that PyTorch makes of a Python number."""
    return _DEFAULT_TYPES.get(number.dtype, number.dtype)


def result_type(*operands: Tensor) -> DType:
    """PyTorch's promotion: tensors with axes count first, then those without, then numbers.

    A later group matters only if it is of a higher kind, as a float is beside integers.
    """
    groups: tuple[list[DType], ...] = [], [], []
    for x in operands:
        if type(x) is Number:
            groups[2].append(default_type(x))
        else:
            groups[not x.shape].append(x.dtype)
    dtype, *others = [reduce(_common, group) for group in groups if group]
    for other in others:
        if other.is_complex and dtype is DType.FLOAT16:
            raise UndecidedError("it gives complex numbers of half precision")
        if other.is_complex and dtype.is_float:
            dtype = _common(dtype, DType.COMPLEX64)
        elif _kind(other) > _kind(dtype):
            dtype = other
    return dtype


def float_type(dtype: DType) -> DType:
    """The type in which PyTorch computes a function such as a sine."""
    return dtype if dtype.is_float or dtype.is_complex else DType.FLOAT32


def as_type(ctx: Context, x: Tensor, dtype: DType) -> Tensor:
    """A tensor or a number, as a tensor of this type."""
    return cast(ctx, x.plain() if type(x) is Number else x, dtype)


def aten_promoted(ctx: Context, *operands: Tensor, to_float: bool = False) -> list[Tensor]:
    """The operands in their `result_type`. `to_float` makes integers float32, as `div` does."""
    dtype = float_type(result_type(*operands)) if to_float else result_type(*operands)
    return [as_type(ctx, x, dtype) for x in operands]
