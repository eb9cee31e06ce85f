"""Gradient ops that lack their forward operand, and find its shape by undoing the forward op."""

from __future__ import annotations

from constraints import Dim, UndecidedError
from infer_rules import Context, DType, ModelError, Tensor, axis_of, paddle, replaced
from infer_rules.core.costs import uncounted
from infer_rules.core.operands import positive
from infer_rules.elementwise.complex_numbers import paddle_as_complex, paddle_as_real
from infer_rules.layout.concat import paddle_concat, paddle_stack
from infer_rules.window.images import image, parts

MACS = 0

_COMPLEX = {DType.FLOAT32: DType.COMPLEX64, DType.FLOAT64: DType.COMPLEX128}


def _complex(dtype: DType) -> DType:
    if dtype not in _COMPLEX:
        raise ModelError(f"its incoming gradient must be float32 or float64, not {dtype}")
    return _COMPLEX[dtype]


@paddle("transpose_grad", "(Tensor out_grad, int[] perm) -> Tensor(x_grad)")
def transpose_grad(ctx: Context, out_grad: Tensor, perm: tuple[int, ...]) -> Tensor:
    order = [axis + out_grad.rank * (axis < 0) for axis in perm]
    if sorted(order) != list(range(out_grad.rank)):  # Paddle runs some of these, by chance
        raise UndecidedError(f"{list(perm)} is no permutation of {out_grad.rank} axes")
    return Tensor([out_grad.shape[order.index(axis)] for axis in range(len(order))], out_grad.dtype)


@paddle(
    "pixel_shuffle_grad",
    "(Tensor out_grad, int upscale_factor, str data_format) -> Tensor(x_grad)",
)
def pixel_shuffle_grad(
    ctx: Context, out_grad: Tensor, upscale_factor: int, data_format: str
) -> Tensor:
    factor, is_last = positive(upscale_factor, "upscale_factor"), data_format == "NHWC"
    batch, channels, sizes = parts(out_grad.ranked(4), is_last)
    shape = image(batch, channels * factor**2, [size // factor for size in sizes], is_last)
    return Tensor(shape, out_grad.dtype)


@paddle(
    "pixel_unshuffle_grad",
    "(Tensor out_grad, int downscale_factor, str data_format) -> Tensor(x_grad)",
)
def pixel_unshuffle_grad(
    ctx: Context, out_grad: Tensor, downscale_factor: int, data_format: str
) -> Tensor:
    factor, is_last = positive(downscale_factor, "downscale_factor"), data_format == "NHWC"
    batch, channels, sizes = parts(out_grad.ranked(4), is_last)
    shape = image(batch, channels // factor**2, [size * factor for size in sizes], is_last)
    return Tensor(shape, out_grad.dtype)


@paddle("real_grad", "(Tensor out_grad) -> Tensor(x_grad)")
@paddle("imag_grad", "(Tensor out_grad) -> Tensor(x_grad)")
def part_grad(ctx: Context, out_grad: Tensor) -> Tensor:
    return out_grad.like(_complex(out_grad.dtype))


@paddle(
    "fft_c2r_grad",
    "(Tensor out_grad, int64_t[] axes, str normalization, bool forward, int64_t last_dim_size)"
    " -> Tensor(x_grad)",
    macs=uncounted,
)
def fft_c2r_grad(
    ctx: Context, out_grad: Tensor, axes: tuple[int, ...], last_dim_size: int
) -> Tensor:
    if not axes:
        raise ModelError("it transforms at least one axis")
    axis = axis_of(axes[-1], out_grad.rank)
    size: Dim = last_dim_size if last_dim_size > 0 else out_grad.shape[axis]
    return Tensor(replaced(out_grad.shape, axis, size // 2 + 1), _complex(out_grad.dtype))


@paddle("as_complex_grad", "(Tensor out_grad) -> Tensor(x_grad)")
def as_complex_grad(ctx: Context, out_grad: Tensor) -> Tensor:
    return paddle_as_real(ctx, out_grad)


@paddle("as_real_grad", "(Tensor out_grad) -> Tensor(x_grad)")
def as_real_grad(ctx: Context, out_grad: Tensor) -> Tensor:
    return paddle_as_complex(ctx, out_grad)


@paddle("split_grad", "(Tensor[] out_grad, Scalar(int) axis) -> Tensor(x_grad)")
@paddle("split_with_num_grad", "(Tensor[] out_grad, Scalar(int) axis) -> Tensor(x_grad)")
def split_grad(ctx: Context, out_grad: tuple[Tensor, ...], axis: Dim) -> Tensor:
    return paddle_concat(ctx, out_grad, axis).like()


@paddle("unbind_grad", "(Tensor[] out_grad, int axis) -> Tensor(input_grad)")
@paddle("unstack_grad", "(Tensor[] out_grad, int axis) -> Tensor(x_grad)")
def unstack_grad(ctx: Context, out_grad: tuple[Tensor, ...], axis: int) -> Tensor:
    return paddle_stack(ctx, out_grad, axis).like()
