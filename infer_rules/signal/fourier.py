"""Discrete Fourier transforms. A one-sided spectrum leaves out its mirrored half."""

from collections.abc import Callable
from math import prod

from constraints import Dim, any_of, eq, implies, select
from infer_rules import Context, ShapeError, Tensor, axes_of, onnx, paddle, replaced
from infer_rules.linalg.element_types import complex_of, real_of


def bin_count(length: Dim, onesided: bool) -> Dim:
    return length // 2 + 1 if onesided else length


def _restored_length(ctx: Context, bins: Dim) -> Dim:
    """The even length of the signal that has this one-sided spectrum."""
    ctx.require(bins >= 1, "the spectrum is not empty")
    return 2 * (bins - 1)


def _last_resized(x: Tensor, axes: tuple[int, ...], size: Callable[[Dim], Dim]) -> tuple[Dim, ...]:
    """A real transform over several axes changes only the last that is named."""
    if not axes:
        raise ShapeError("it requires that an axis is named")
    last = axes_of(axes, x.rank, repeats=True)[-1]
    return replaced(x.shape, last, size(x.shape[last]))


@paddle("fft_c2c", "(Tensor x, int64_t[] axes, str normalization, bool forward)")
def paddle_fft_c2c(ctx: Context, x: Tensor, axes: tuple[int, ...]) -> Tensor:
    axes_of(axes, x.rank, repeats=True)
    return x.like()


@paddle("fft_r2c", "(Tensor x, int64_t[] axes, str normalization, bool forward, bool onesided)")
def paddle_fft_r2c(ctx: Context, x: Tensor, axes: tuple[int, ...], onesided: bool) -> Tensor:
    shape = _last_resized(x, axes, lambda length: bin_count(length, onesided))
    return Tensor(shape, complex_of(x.dtype))


@paddle(
    "fft_c2r",
    "(Tensor x, int64_t[] axes, str normalization, bool forward, int64_t last_dim_size = 0)",
)
def paddle_fft_c2r(ctx: Context, x: Tensor, axes: tuple[int, ...], last_dim_size: int) -> Tensor:
    shape = _last_resized(
        x, axes, lambda bins: last_dim_size if last_dim_size > 0 else _restored_length(ctx, bins)
    )
    return Tensor(shape, real_of(x.dtype))


_DFT = (
    "(Tensor input, Scalar(int) dft_length = none, Scalar(int) axis = {},"
    " bool inverse = false, bool onesided = false)"
)


@onnx("DFT", _DFT.format(1), since=17)
@onnx("DFT", _DFT.format(-2), since=20)
def onnx_dft(
    ctx: Context, input: Tensor, dft_length: Dim | None, axis: Dim, inverse: bool, onesided: bool
) -> Tensor:
    *sizes, parts = input.ranked_at_least(2)
    to_real = inverse and onesided
    if to_real:
        ctx.require_equal(parts, 2, "a one-sided spectrum is complex")
    ctx.require(eq(parts, 1) | eq(parts, 2), "the last axis holds a real or a complex number")
    if dft_length is not None:
        ctx.require(dft_length >= 1, "dft_length is positive")
    # The axis may come at run time, so each size depends on whether its axis is the one.
    chosen = [eq(axis, i) | eq(axis, i - input.rank) for i in range(len(sizes))]
    ctx.require(any_of(chosen), f"axis {axis} is one of the signal's {len(sizes)} axes")
    shape = []
    for index, (size, is_chosen) in enumerate(zip(sizes, chosen, strict=True)):
        whole = 2 * (size - 1) if to_real else size
        count = bin_count(whole if dft_length is None else dft_length, onesided and not inverse)
        if is_chosen is not False and count != size:
            no_signals = eq(prod(sizes[:index] + sizes[index + 1 :]), 0) & (count >= 0)
            ctx.require(implies(is_chosen, (size >= 1) | no_signals), "the signal is not empty")
        shape.append(select(is_chosen, count, size))
    return Tensor((*shape, 1 if to_real else 2), input.dtype)
