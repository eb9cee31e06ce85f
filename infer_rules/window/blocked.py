"""onnxruntime's NCHWc ops, whose channels are padded to whole blocks of the CPU's vectors."""

from typing import Any

from constraints import Dim, ceildiv, divisible
from infer_rules import Context, ModelError, Tensor, onnx
from infer_rules.window import conv, pool
from infer_rules.window.images import image, parts
from infer_rules.window.sliding import Ints, all_positive

_DOMAIN = "com.microsoft.nchwc"
_BLOCKS = (8, 16)  # which of them depends on the CPU


def _require_blocks(ctx: Context, channels: Dim) -> None:
    ctx.require(divisible(channels, min(_BLOCKS)), "the channels come in whole blocks")


@onnx("ReorderInput", "(Tensor x, bool channels_last = false)", domain=_DOMAIN, macs=0)
def reorder_input(ctx: Context, x: Tensor, channels_last: bool) -> Tensor:
    batch, channels, sizes = parts(x.ranked_at_least(3), channels_last)
    ctx.require(divisible(channels, 4), "the channels come in fours")
    least, most = [ceildiv(channels, block) * block for block in _BLOCKS]
    padded = ctx.fresh("channels", "the channels in whole blocks of this CPU", least, most)
    return Tensor((batch, padded, *sizes), x.dtype)


@onnx(
    "ReorderOutput",
    "(Tensor x, int channels = 0, bool channels_last = false)",
    domain=_DOMAIN,
    macs=0,
)
def reorder_output(ctx: Context, x: Tensor, channels: int, channels_last: bool) -> Tensor:
    batch, padded, sizes = parts(x.ranked_at_least(3))
    _require_blocks(ctx, padded)
    ctx.require(padded >= channels, "the blocks hold all the channels")
    return Tensor(image(batch, channels, sizes, channels_last), x.dtype)


@onnx(
    "Upsample",
    '(Tensor x, int[] scales, str mode = "nearest",'
    ' str coordinate_transformation_mode = "asymmetric")',
    domain=_DOMAIN,
    macs=0,
)
def upsample(ctx: Context, x: Tensor, scales: Ints) -> Tensor:
    _require_blocks(ctx, x.ranked(4)[1])
    if scales[:2] != (1, 1):
        raise ModelError("scales must be 1 for the batch and the channels")
    axes = zip(x.shape, all_positive(scales, 4, "scales"), strict=True)
    return Tensor([size * scale for size, scale in axes], x.dtype)


@onnx("Conv", conv.FUSED_SIGNATURE, domain=_DOMAIN, macs=conv.conv_macs)
def blocked_conv(ctx: Context, **arguments: Any) -> Tensor:
    result = conv.fused_conv(ctx, **arguments)
    filters, depth = arguments["w"].shape[:2]
    ctx.require((filters >= 1) & (depth >= 1), "there are filters, and they take a channel")
    _require_blocks(ctx, filters)
    return result


@onnx(
    "AveragePool",
    f"(Tensor x, {pool.ONNX_ATTRIBUTES}, bool count_include_pad = false)",
    domain=_DOMAIN,
    macs=0,
)
@onnx(
    "MaxPool", f"(Tensor x, {pool.ONNX_ATTRIBUTES}, int storage_order = 0)", domain=_DOMAIN, macs=0
)
def blocked_pool(ctx: Context, x: Tensor, **arguments: Any) -> Tensor:
    _require_blocks(ctx, x.ranked(4)[1])
    return pool.onnx_pool(ctx, x, **arguments)


@onnx("GlobalAveragePool", "(Tensor x)", domain=_DOMAIN, macs=0)
@onnx("GlobalMaxPool", "(Tensor x)", domain=_DOMAIN, macs=0)
def blocked_global_pool(ctx: Context, x: Tensor) -> Tensor:
    _require_blocks(ctx, x.ranked(4)[1])
    return pool.onnx_global_pool(ctx, x)
