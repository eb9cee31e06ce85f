"""XPU ops on images: convolutions, blocks of them, padding, and the decoding of boxes."""

from typing import Any

from infer_rules import Context, DType, Shape, Tensor, Trait, broadcast_shapes, paddle
from infer_rules.core.operands import positive
from infer_rules.fused.convolutions import convolved, strict_places
from infer_rules.layout.concat import common_rank, concatenated
from infer_rules.layout.pad import padded
from infer_rules.window.conv import filter_bank, paddle_conv_macs
from infer_rules.window.conv_transpose import conv_transpose_macs, paddle_conv_transpose
from infer_rules.window.sliding import Ints, Window, per_axis
from infer_rules.xpu.ranges import RANGE, wanted_type


@paddle(
    "conv1d_xpu",
    "(Tensor x, Tensor x_max = none, Tensor filter, Tensor filter_max, Tensor bias = none,"
    " Tensor branch = none, Tensor branch_max = none, int[] paddings, str padding_algorithm,"
    " int dilations, int strides, int groups, int act_type, float act_param) -> Tensor(out),"
    " Tensor(out_max)",
    traits=Trait.WINDOW,
    macs=paddle_conv_macs,
)
def conv1d_xpu(
    ctx: Context,
    x: Tensor,
    filter: Tensor,
    paddings: Ints,
    dilations: int,
    strides: int,
    groups: int,
) -> tuple[Tensor, Tensor]:
    """It takes its paddings as they are, whatever `padding_algorithm` says."""
    batch, channels, size = x.ranked(3)
    filters, (kernel,) = filter_bank(ctx, channels, filter.ranked(3), groups)
    steps = positive(strides, "strides"), positive(dilations, "dilations")
    window = Window(kernel, *steps, *per_axis(paddings[:2], 2, "paddings"))
    places = strict_places(ctx, size, window)
    return Tensor((batch, filters, places), x.dtype), RANGE


@paddle(
    "conv2d_xpu",
    "(Tensor x, Tensor x_max = none, Tensor filter, Tensor filter_max, Tensor bias = none,"
    " Tensor branch = none, Tensor branch_max = none, Tensor scale_max = none,"
    " Tensor out_max_in = none, int[] paddings, int[] dilations, int[] strides,"
    " str padding_algorithm, int groups, int act_type, float act_param, DataType out_dtype)"
    " -> Tensor(out), Tensor(out_max)",
    traits=Trait.WINDOW,
    macs=paddle_conv_macs,
)
def conv2d_xpu(
    ctx: Context, x: Tensor, filter: Tensor, out_dtype: DType | None, **options: Any
) -> tuple[Tensor, Tensor]:
    return convolved(ctx, x, filter, "NCHW", **options).like(wanted_type(out_dtype)), RANGE


@paddle(
    "conv2d_transpose_xpu",
    "(Tensor x, Tensor x_max = none, Tensor filter, Tensor filter_max, Tensor bias = none,"
    " int[] strides, int[] paddings, int[] output_padding, IntArray output_size,"
    " str padding_algorithm, int groups, int[] dilations, str data_format, bool has_bias,"
    " bool with_act, str act_type) -> Tensor(out), Tensor(out_max)",
    traits=Trait.WINDOW,
    macs=lambda x, filter: conv_transpose_macs(x, filter),
)
def conv2d_transpose_xpu(
    ctx: Context,
    x: Tensor,
    filter: Tensor,
    strides: Ints,
    paddings: Ints,
    output_padding: Ints,
    output_size: Shape,
    padding_algorithm: str,
    groups: int,
    dilations: Ints,
    data_format: str,
) -> tuple[Tensor, Tensor]:
    x.ranked(4)
    window = strides, paddings, output_padding, output_size, padding_algorithm, groups, dilations
    return paddle_conv_transpose(ctx, x, filter, *window, data_format), RANGE


@paddle(
    "squeeze_excitation_block",
    "(Tensor x, Tensor filter, Tensor filter_max, Tensor bias = none, Tensor branch = none,"
    " int[] act_type, float[] act_param, int[] filter_dims)",
)
def squeeze_excitation_block(ctx: Context, x: Tensor, filter_dims: Ints) -> Tensor:
    """`filter_dims` has the channels after squeezing, and those after excitation."""
    batch, _, height, width = x.ranked(4)
    channels = per_axis(filter_dims[:2], 2, "filter_dims")[1]
    return Tensor((batch, channels, height, width), x.dtype)


@paddle(
    "spatial_transformer_resblock_xpu",
    "(Tensor x, Tensor[] x_max, Tensor[] conv_bias, Tensor[] conv_filter,"
    " Tensor[] conv_filter_max, Tensor[] gn_bias, Tensor[] gn_scale, int[] dilations,"
    " int[] paddings, int[] strides, float[] gn_eps, int[] gn_groups, int[] groups, bool conv_fix,"
    " bool has_silu_fc_input, bool include_silu) -> Tensor(out), Tensor(out_max)",
)
def spatial_transformer_resblock_xpu(
    ctx: Context, x: Tensor, conv_filter: tuple[Tensor, ...]
) -> tuple[Tensor, None]:
    batch, _, height, width = x.ranked(4)
    common_rank(conv_filter)
    return Tensor((batch, conv_filter[0].ranked(4)[0], height, width), x.dtype), None


@paddle(
    "pad2d_xpu",
    "(Tensor x, int[] paddings, str mode = constant, float pad_value = 0.0,"
    " str data_format = NCHW)",
    macs=0,
)
def pad2d_xpu(ctx: Context, x: Tensor, paddings: Ints, data_format: str) -> Tensor:
    ctx.require(data_format in ("NCHW", "NHWC"), "the channels are first or last")
    left, right, top, bottom = per_axis(paddings[:4], 4, "paddings")
    amounts = [(0, 0), (top, bottom), (left, right)]
    amounts.insert(1 if data_format == "NCHW" else 3, (0, 0))
    return padded(ctx, Tensor(x.ranked(4), x.dtype), amounts, "constant", None)


@paddle(
    "yolo_box_xpu",
    "(Tensor x, Tensor x_max = none, Tensor grid, Tensor stride, Tensor anchor_grid, float offset)"
    " -> Tensor(out), Tensor(out_max)",
    macs=0,
)
def yolo_box_xpu(
    ctx: Context, x: Tensor, grid: Tensor, stride: Tensor, anchor_grid: Tensor
) -> tuple[Tensor, Tensor]:
    """The last axis holds a box's centre, its size and its scores, which are decoded apart."""
    *cells, items = x.ranked_at_least(1)
    ctx.require(items > 4, "each box has a score")
    centres = broadcast_shapes(ctx, (*cells, 2), grid.shape, stride.shape)
    sizes = broadcast_shapes(ctx, (*cells, 2), anchor_grid.shape)
    pieces = [Tensor(shape, x.dtype) for shape in (centres, sizes, (*cells, items - 4))]
    return concatenated(ctx, pieces, common_rank(pieces) - 1), RANGE
