"""PyTorch's convolutions, plain and transposed, which all come down to one op."""

from collections.abc import Sequence
from typing import Any

from constraints import Cond, Dim, divisible, eq
from infer_rules import Context, ModelError, Shape, Tensor, Trait, Unknown, aten
from infer_rules.core.fitting import are_same
from infer_rules.core.operands import wanted
from infer_rules.window.conv import conv_macs, require_bias
from infer_rules.window.images import image, parts
from infer_rules.window.sliding import Ints, Window, aten_per_axis, aten_windows, truncated_places

_TRAITS = Trait.PURE | Trait.WINDOW
_OPERANDS = "Tensor input, Tensor weight, Tensor bias = none"
_GEOMETRY = (
    "int[] stride, IntArray padding, int[] dilation, bool transposed, IntArray output_padding,"
    " Scalar(int) groups"
)


def _filters(ctx: Context, channels: Dim, weights: Shape, groups: Dim, transposed: bool) -> Dim:
    ctx.require(groups >= 1, "there is a group")
    ctx.require(weights[0] >= groups, "each group has a filter")
    if groups != 1:
        ctx.require(divisible(weights[0], groups), "the filters divide into the groups")
    taken, filters = weights[1] * groups, weights[0]
    if transposed:
        taken, filters = filters, taken
    ctx.require_equal(channels, taken, "the input has as many channels as the filters take")
    return filters


def _spread(ctx: Context, size: Dim, window: Window, extra: Dim, no_images: Cond) -> Dim:
    ctx.require(extra >= 0, "output_padding is not negative")
    is_small = extra < max(window.stride, window.dilation)
    ctx.require(is_small | no_images, "output_padding is below the stride or the dilation")
    result = window.covered(size) + extra
    if (result >= 1) is not True:
        reason = "the resulting image is not empty"
        ctx.require(result >= 0, reason)
        ctx.assume((result >= 1) | no_images, reason)  # not every kernel checks this
    return result


def _convolved(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    windows: Sequence[Window],
    groups: Dim,
    extras: Shape | None = None,
) -> Tensor:
    """It is transposed if there are `extras`. The input may lack its batch axis."""
    is_batched = input.rank == weight.rank
    batch, channels, sizes = parts(input.shape if is_batched else (1, *input.shape))
    filters = _filters(ctx, channels, weight.shape, groups, extras is not None)
    require_bias(ctx, bias, filters)
    no_images = eq(batch, 0)
    if extras is None and 0 in (channels, weight.shape[1]):  # the result has no channels either
        filters, no_images = 0, True
    else:
        ctx.assume(weight.shape[1] >= 1, "the filters have at least one channel")
    for size, window in zip(sizes, windows, strict=True):
        ctx.assume(window.kernel >= 1, "the kernel is not empty")
        ctx.require(window.before >= 0, "the padding is not negative")
        if extras is not None or (window.room(0) < 0) is not True:
            ctx.require((size >= 1) | no_images, "the image is not empty")
    if extras is None:
        places = [window.places(ctx, size) for size, window in zip(sizes, windows, strict=True)]
    else:
        axes = zip(sizes, windows, aten_per_axis(extras, len(sizes), "output_padding"), strict=True)
        places = [_spread(ctx, size, window, extra, no_images) for size, window, extra in axes]
    return Tensor(image(batch, filters, places)[not is_batched :], input.dtype)


def _windows(
    ctx: Context, weight: Tensor, stride: Ints, dilation: Ints, padding: Shape
) -> list[Window]:
    ctx.assume(0 not in dilation, "the dilation is positive")  # not every kernel checks this
    return aten_windows(weight.shape[2:], stride, dilation, padding)


def _macs(input: Tensor, weight: Tensor, result: Tensor, transposed: bool = False) -> Dim:
    return conv_macs(weight, input if transposed else result)


@aten("convolution", f"({_OPERANDS}, {_GEOMETRY})", traits=_TRAITS, macs=_macs)
@aten(
    "_convolution",
    f"({_OPERANDS}, {_GEOMETRY}, bool benchmark, bool deterministic, bool cudnn_enabled,"
    " bool allow_tf32)",
    traits=_TRAITS,
    macs=_macs,
)
def aten_convolution(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Ints,
    padding: Shape,
    dilation: Ints,
    transposed: bool,
    output_padding: Shape,
    groups: Dim,
) -> Tensor:
    input.ranked(len(weight.ranked(3, 4, 5)))
    windows = _windows(ctx, weight, stride, dilation, padding)
    if not transposed:
        for extra in aten_per_axis(output_padding, len(windows), "output_padding"):
            ctx.require(extra >= 0, "output_padding is not negative")
    extras = output_padding if transposed else None
    return _convolved(ctx, input, weight, bias, windows, groups, extras)


def _named_padding(windows: list[Window], padding: str) -> list[Window]:
    if padding == "valid":
        return windows
    if padding != "same":
        raise ModelError(f"padding must be same or valid, not {padding[:40]!r}")
    if any(window.stride != 1 for window in windows):
        raise ModelError("the padding same needs a stride of 1")
    return [window._replace(after=window.extent - 1) for window in windows]


def _bind(count: int) -> None:
    def aten_conv(
        ctx: Context,
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        stride: Ints,
        padding: Shape | str,
        dilation: Ints,
        groups: Dim,
        output_padding: Shape | None = None,
    ) -> Tensor:
        input.ranked(count + 1, count + 2)
        weight.ranked(count + 2)
        if isinstance(padding, str):
            windows = _named_padding(_windows(ctx, weight, stride, dilation, (0,)), padding)
        else:
            windows = _windows(ctx, weight, stride, dilation, padding)
        return _convolved(ctx, input, weight, bias, windows, groups, output_padding)

    ones, zeros = (f"{{{', '.join(digit * count)}}}" for digit in "10")
    start, groups = f"{_OPERANDS}, int[] stride = {ones}", "Scalar(int) groups = 1"
    padding, dilation = f"IntArray padding = {zeros}", f"int[] dilation = {ones}"
    for name, amounts in ("", padding), (".padding", 'str padding = "valid"'):
        signature = f"({start}, {amounts}, {dilation}, {groups})"
        aten(f"conv{count}d{name}", signature, traits=_TRAITS, macs=_macs)(aten_conv)
    aten(
        f"conv_transpose{count}d{'.input' * (count > 1)}",
        f"({start}, {padding}, IntArray output_padding = {zeros}, {groups}, {dilation})",
        traits=_TRAITS,
        macs=lambda input, weight: conv_macs(weight, input),
    )(aten_conv)


for _count in 1, 2, 3:
    _bind(_count)


def _backward_macs(
    grad_output: Tensor, input: Tensor, weight: Tensor, transposed: bool, output_mask: Ints
) -> Dim:
    return _macs(input, weight, grad_output, transposed) * sum(output_mask[:2])


@aten(
    "convolution_backward",
    f"(Tensor grad_output, Tensor input, Tensor weight, IntArray bias_sizes = none, {_GEOMETRY},"
    " bool[] output_mask) -> Tensor(grad_input), Tensor(grad_weight), Tensor(grad_bias)",
    traits=Trait.PURE,
    macs=_backward_macs,
)
def aten_convolution_backward(
    ctx: Context,
    grad_output: Tensor,
    input: Tensor,
    weight: Tensor,
    bias_sizes: Shape | None,
    output_mask: tuple[bool, ...],
    **geometry: Any,
) -> tuple[Tensor | Unknown | None, ...]:
    ctx.assume(input.numel >= 1, "the input is not empty")
    for extra in () if geometry["transposed"] else geometry["output_padding"]:
        ctx.require_equal(extra, 0, "only a transposed convolution has output_padding")
    result = aten_convolution(ctx, input, weight, None, **geometry)
    fits = are_same(grad_output.shape, result.shape)  # not every kernel checks this
    ctx.assume(fits, "the gradient has the shape of the result")
    bias = Tensor(result.shape[1:2], weight.dtype)
    to_input, to_weight, to_bias = wanted(output_mask, input.like(), weight.like(), bias)
    if (to_weight is None) != (to_bias is None):  # some kernels compute both or neither
        unasked = Unknown("a gradient that is not asked for may be left out", weight.dtype)
        return to_input, to_weight or unasked, to_bias or unasked
    return to_input, to_weight, to_bias


@aten(
    "conv_tbc",
    "(Tensor self, Tensor weight, Tensor bias, int pad = 0)",
    traits=_TRAITS,
    macs=lambda weight, result: result.numel * weight.shape[0] * weight.shape[1],
)
def aten_conv_tbc(ctx: Context, self: Tensor, weight: Tensor, bias: Tensor, pad: int) -> Tensor:
    """The input is [time, batch, channels], and the weights are [kernel, channels, filters]."""
    (steps, batch, channels), (kernel, taken, filters) = self.ranked(3), weight.ranked(3)
    ctx.require_equal(channels, taken, "the input has as many channels as the filters take")
    require_bias(ctx, bias, filters)
    places = truncated_places(ctx, Window(kernel, before=pad, after=pad).room(steps), 1)
    return Tensor((places, batch, filters), self.dtype)
