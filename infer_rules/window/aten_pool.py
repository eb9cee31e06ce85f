"""PyTorch's pooling and unpooling. An image may come without its batch axis."""

from collections.abc import Callable
from math import prod
from typing import Any

from constraints import Dim, all_of, eq, minimum
from infer_rules import Context, DType, Shape, Tensor, Trait, aten, known
from infer_rules.core.fitting import are_same
from infer_rules.core.operands import require_shape
from infer_rules.indexing.positions import require_indices
from infer_rules.window.images import split_image
from infer_rules.window.sliding import (
    Ints,
    Window,
    all_positive,
    aten_per_axis,
    aten_windows,
    per_axis,
)

MACS = 0

_WITH_INDICES = " -> Tensor(out), Tensor(indices)"
_GRADIENT = "the gradient has the shape of the result"


def _require_filled(ctx: Context, sizes: Shape) -> None:
    for size in sizes:
        ctx.require(size >= 1, "the image is not empty")


def _places(ctx: Context, size: Dim, window: Window, ceil_mode: bool) -> Dim:
    ctx.require(window.kernel >= 1, "the kernel is not empty")
    fits = (window.before >= 0) & (2 * window.before <= window.kernel)
    ctx.require(fits, "the padding is at most half of the kernel")
    if ceil_mode:  # the last window may overhang, but it starts before the input ends
        overhang = minimum(window.stride, window.extent - window.after) - 1
        window = window._replace(after=window.after + overhang)
    return window.places(ctx, size)


def _pooled(
    ctx: Context,
    count: int,
    self: Tensor,
    kernel_size: Shape,
    stride: Ints,
    padding: Ints,
    ceil_mode: bool,
    dilation: Ints = (1,),
    divisor_override: int | None = None,
    count_include_pad: bool | None = None,
) -> Tensor:
    leading, sizes = split_image(self, count)
    _require_filled(ctx, self.shape[-count - 1 :])
    kernel = aten_per_axis(kernel_size, count, "kernel_size")
    ctx.require(divisor_override != 0, "the divisor is not 0")
    if count == 3 and count_include_pad is not None:  # only the average checks this
        for size, length in zip(sizes, kernel, strict=True):
            ctx.require(size >= length, "the kernel fits the input without its padding")
    strides = stride or [known(length, "the stride") for length in kernel]
    windows = aten_windows(kernel, strides, dilation, padding)
    places = [_places(ctx, n, window, ceil_mode) for n, window in zip(sizes, windows, strict=True)]
    return Tensor((*leading, *places), self.dtype)


def _adapted(ctx: Context, count: int, self: Tensor, output_size: Shape) -> Tensor:
    leading, sizes = split_image(self, count)
    _require_filled(ctx, self.shape[1:] if count == 3 else sizes)
    for size in per_axis(output_size, count, "output_size"):
        ctx.require(size >= 0, "the wanted size is not negative")
    return Tensor(leading + output_size, self.dtype)


def _adapted_maxima(ctx: Context, count: int, self: Tensor, output_size: Shape) -> Tensor:
    _require_filled(ctx, self.shape[1:])
    return _adapted(ctx, count, self, output_size)


def _adapted_means(ctx: Context, count: int, self: Tensor, output_size: Shape) -> Tensor:
    """A result of one place is a plain mean, which takes any rank and an empty image."""
    is_mean = all_of(eq(size, 1) for size in per_axis(output_size, count, "output_size"))
    if count != 2 or self.rank in (3, 4):
        split_image(self, count)
    else:
        ctx.require(is_mean, "the input is an image or a batch of images")
    for size in self.shape[1:] if count == 3 else self.ranked_at_least(count)[-count:]:
        ctx.require(is_mean | (size >= 1), "the image is not empty")
    for size in output_size:
        ctx.require(size >= 0, "the wanted size is not negative")
    return Tensor(self.shape[:-count] + output_size, self.dtype)


def _fractions(
    ctx: Context,
    count: int,
    self: Tensor,
    kernel_size: Ints,
    output_size: Shape,
    random_samples: Tensor,
) -> Tensor:
    pooled = _adapted_maxima(ctx, count, self, output_size)
    kernel = per_axis(kernel_size, count, "kernel_size")
    ctx.assume(min(kernel) >= 1, "the kernel is not empty")
    for size, length, places in zip(self.shape[-count:], kernel, output_size, strict=True):
        spare = size - Window(length).covered(places)
        ctx.require(spare >= count - 2, "the image has room for all the windows")
    batch, channels = (1, *self.shape[:-count])[-2:]
    images, *each = random_samples.ranked(3)
    fits = (images >= batch) & are_same(each, (channels, count))
    ctx.require(fits, "each channel has a random number for each axis")
    return pooled


def _bind(
    names: str, parameters: str, maths: Callable[..., Tensor], count: int, results: str = ""
) -> None:
    def aten_pool(ctx: Context, **arguments: Any) -> Tensor | tuple[Tensor, Tensor]:
        pooled = maths(ctx, count, **arguments)
        return (pooled, pooled.like(DType.INT64)) if results else pooled

    signature = f"(Tensor self, {parameters}){results}"
    aten(names, signature, traits=Trait.PURE | Trait.WINDOW)(aten_pool)


def _bind_backward(name: str, parameters: str, count: int) -> None:
    @aten(name, f"(Tensor grad_output, Tensor self, {parameters})", traits=Trait.PURE)
    def aten_pool_backward(
        ctx: Context, grad_output: Tensor, indices: Tensor | None = None, **arguments: Any
    ) -> Tensor:
        shape = _pooled(ctx, count, **arguments).shape
        for x in filter(None, (grad_output, indices)):
            ctx.assume(are_same(x.shape, shape), _GRADIENT)  # the kernels check only some axes
        return Tensor(arguments["self"].shape, grad_output.dtype)


for _count in 1, 2, 3:
    _ones, _zeros = (f"{{{', '.join(digit * _count)}}}" for digit in "10")
    _window = f"IntArray kernel_size, int[] stride = {{}}, int[] padding = {_zeros}"
    _maxima = f"{_window}, int[] dilation = {_ones}, bool ceil_mode = false"
    _divisor = ", int divisor_override = none" * (_count > 1)
    _means = f"{_window}, bool ceil_mode = false, bool count_include_pad = true{_divisor}"
    _size = "IntArray output_size"
    _bind(f"avg_pool{_count}d", _means, _pooled, _count)
    _bind(f"max_pool{_count}d", _maxima, _pooled, _count)
    _bind(f"max_pool{_count}d_with_indices", _maxima, _pooled, _count, _WITH_INDICES)
    _bind(f"adaptive_avg_pool{_count}d", _size, _adapted_means, _count)
    _bind(f"adaptive_max_pool{_count}d", _size, _adapted_maxima, _count, _WITH_INDICES)

for _count in 2, 3:
    _window = "IntArray kernel_size, int[] stride, int[] padding"
    _means = f"{_window}, bool ceil_mode, bool count_include_pad, int divisor_override = none"
    _random = "int[] kernel_size, IntArray output_size, Tensor random_samples"
    _bind(f"_adaptive_avg_pool{_count}d", "IntArray output_size", _adapted, _count)
    _bind(f"fractional_max_pool{_count}d", _random, _fractions, _count, _WITH_INDICES)
    _bind_backward(f"avg_pool{_count}d_backward", _means, _count)

_maxima = f"{_window}, int[] dilation, bool ceil_mode, Tensor indices"
_bind_backward("max_pool2d_with_indices_backward", _maxima, 2)


@aten("_adaptive_avg_pool2d_backward", "(Tensor grad_output, Tensor self)", traits=Trait.PURE)
def aten_adaptive_pool_backward(ctx: Context, grad_output: Tensor, self: Tensor) -> Tensor:
    leading, _ = split_image(self, 2)
    _require_filled(ctx, grad_output.ranked(self.rank)[1:])
    ctx.assume(are_same(grad_output.shape[:-2], leading), "the gradient has the input's channels")
    return self.like()


@aten(
    "max_unpool2d",
    "(Tensor self, Tensor indices, IntArray output_size)",
    traits=Trait.CHECKS_CONTENTS,
)
@aten(
    "max_unpool3d",
    "(Tensor self, Tensor indices, IntArray output_size, int[] stride, int[] padding)",
    traits=Trait.CHECKS_CONTENTS,
)
def aten_max_unpool(
    ctx: Context, self: Tensor, indices: Tensor, output_size: Shape, stride: Ints | None = None
) -> Tensor:
    if stride is not None:
        all_positive(stride, 3, "stride")
    require_shape(ctx, indices, self.shape, "each maximum has an index")
    result = _adapted_maxima(ctx, 2 if stride is None else 3, self, output_size)
    places, reason = prod(output_size), "the indices lie within the image"
    require_indices(ctx, indices, places, reason, least=0, unless=eq(places, 0))
    return result
