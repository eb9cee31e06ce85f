"""XPU ops that work on elements, normalise, or multiply by weights."""

from infer_rules import Context, DType, Tensor, broadcast_shapes, paddle, same_shape
from infer_rules.core.operands import require_features
from infer_rules.xpu.ranges import RANGE, wanted_type

MACS = 0

_SWISH_GLU = 23  # the activation with which one half of the features gates the other


@paddle("addcmul_xpu", "(Tensor x, Tensor y, Tensor w)")
@paddle(
    "fast_layernorm_xpu",
    "(Tensor x, Tensor scale, Tensor bias, int begin_norm_axis, float epsilon)",
)
@paddle(
    "group_norm_silu_xpu",
    "(Tensor x, Tensor scale, Tensor bias, int groups = -1, double epsilon = 1e-5)",
)
@paddle(
    "layer_norm_act_xpu",
    "(Tensor x, Tensor scale, Tensor bias, int begin_norm_axis, float epsilon, int act_type,"
    " float act_param)",
)
@paddle(
    "layer_norm_relu_xpu",
    "(Tensor x, Tensor scale = none, Tensor bias = none, int begin_norm_axis,"
    " float epsilon = 1e-5)",
)
def same_as_input(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@paddle(
    "add_act_xpu",
    "(Tensor x, Tensor x_max = none, Tensor y, Tensor y_max = none, int act_type) -> Tensor(out),"
    " Tensor(out_max)",
)
@paddle(
    "add_layernorm_xpu",
    "(Tensor x, Tensor y, Tensor scale, Tensor bias, int begin_norm_axis, float epsilon)",
)
def add_xpu(ctx: Context, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    return Tensor(broadcast_shapes(ctx, x.shape, y.shape), x.dtype), RANGE


@paddle("quantize_xpu", "(Tensor x, DataType out_dtype, float scale = 1.0)")
@paddle("dequantize_xpu", "(Tensor x, DataType out_dtype, float scale = 1.0)")
def convert_xpu(ctx: Context, x: Tensor, out_dtype: DType | None) -> Tensor:
    return x.like(wanted_type(out_dtype))


@paddle("fast_where_xpu", "(Tensor condition, Tensor x, Tensor y)")
def fast_where_xpu(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(same_shape(ctx, x.shape, y.shape, "both choices have one shape"), x.dtype)


@paddle(
    "bn_act_xpu",
    "(Tensor x, Tensor mean, Tensor variance, Tensor scale, Tensor bias, float momentum,"
    " float epsilon, str data_format, int act_type)",
)
def bn_act_xpu(ctx: Context, x: Tensor, scale: Tensor, bias: Tensor, data_format: str) -> Tensor:
    channels = x.ranked(2, 3, 4, 5)[1 if data_format == "NCHW" else -1]
    require_features(ctx, channels, scale=scale, bias=bias)
    for size in x.shape:
        ctx.require(size >= 1, "the input is not empty")
    return x.like()


@paddle(
    "fc_xpu",
    "(Tensor x, Tensor x_max = none, Tensor w, Tensor w_max = none, Tensor bias = none,"
    " Tensor scale_max = none, Tensor out_max_in = none, int in_num_col_dims, bool transpose_x,"
    " float alpha, float beta, int act_type, float act_alpha, DataType out_dtype) -> Tensor(out),"
    " Tensor(out_max)",
    macs=lambda x, w: x.numel * w.shape[0],
)
def fc_xpu(
    ctx: Context, x: Tensor, w: Tensor, in_num_col_dims: int, act_type: int, out_dtype: DType | None
) -> tuple[Tensor, Tensor]:
    """The weights are [columns, features], which is the transpose of those of `fc`."""
    ctx.require(0 <= in_num_col_dims <= x.rank, "the input has the axes that count as rows")
    columns = w.ranked(2)[0] // (2 if act_type == _SWISH_GLU else 1)
    return Tensor((*x.shape[:in_num_col_dims], columns), wanted_type(out_dtype)), RANGE
