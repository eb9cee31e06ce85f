"""Layer and RMS normalization: statistics for each sample, over its last axes."""

from math import prod

from infer_rules import Context, DType, Shape, Tensor, axis_of, onnx, paddle, same_shape
from infer_rules.core.fitting import require_stretches
from infer_rules.normalization.channels import per_channel, statistics_type


@paddle(
    "layer_norm",
    "(Tensor x, Tensor scale = none, Tensor bias = none, float epsilon = 1e-5,"
    " int begin_norm_axis = 1) -> Tensor(out), Tensor(mean), Tensor(variance)",
)
def paddle_layer_norm(
    ctx: Context, x: Tensor, scale: Tensor | None, bias: Tensor | None, begin_norm_axis: int
) -> tuple[Tensor, Tensor, Tensor]:
    ctx.require(begin_norm_axis >= 1, "begin_norm_axis is at least 1")
    axis = axis_of(begin_norm_axis, x.rank)
    per_channel(ctx, prod(x.shape[axis:]), scale=scale, bias=bias)
    statistic = Tensor(x.shape[:axis], statistics_type(x.dtype))
    return x.like(), statistic, statistic


@paddle(
    "rms_norm",
    "(Tensor x, Tensor scale = none, int64_t[] normalized_shape = {}, double epsilon = 1e-5)"
    " -> Tensor(y), Tensor(invvar)",
)
def paddle_rms_norm(
    ctx: Context, x: Tensor, scale: Tensor | None, normalized_shape: Shape
) -> tuple[Tensor, Tensor]:
    axis = len(x.ranked_at_least(len(normalized_shape))) - len(normalized_shape)
    same_shape(ctx, x.shape[axis:], normalized_shape, "the last axes are normalized_shape")
    if scale is not None:
        same_shape(ctx, scale.shape, normalized_shape, "scale has the shape normalized_shape")
    return x.like(), Tensor(x.shape[:axis], statistics_type(x.dtype))


def _statistic_shape(ctx: Context, x: Tensor, axis: int, *parameters: Tensor | None) -> Shape:
    axis = axis_of(axis, x.rank)
    for size in x.shape[axis:]:
        ctx.require(size >= 1, "the normalized axes are not empty")
    for parameter in parameters:
        if parameter is not None and parameter.shape != x.shape[axis:]:
            require_stretches(ctx, parameter.shape, x.shape, "scale and bias broadcast to X")
    return x.shape[:axis] + (1,) * (x.rank - axis)


_OPTIONS = "int axis = -1, float epsilon = 1e-5, DataType stash_type = float32"


# onnxruntime has this op from opset 1, and its optimiser writes it into older models.
@onnx(
    "LayerNormalization",
    f"(Tensor X, Tensor Scale, Tensor B = none, {_OPTIONS})"
    " -> Tensor(Y), Tensor(Mean), Tensor(InvStdDev)",
)
def onnx_layer_normalization(
    ctx: Context, X: Tensor, Scale: Tensor, B: Tensor | None, axis: int, stash_type: DType | None
) -> tuple[Tensor, Tensor, Tensor]:
    statistic = Tensor(_statistic_shape(ctx, X, axis, Scale, B), stash_type or DType.FLOAT32)
    return X.like(Scale.dtype), statistic, statistic


@onnx(
    "SimplifiedLayerNormalization",
    f"(Tensor X, Tensor scale, {_OPTIONS}) -> Tensor(Y), Tensor(inv_std_var)",
)
def onnx_simplified_layer_normalization(
    ctx: Context, X: Tensor, scale: Tensor, axis: int, stash_type: DType | None
) -> tuple[Tensor, Tensor]:
    statistic = Tensor(_statistic_shape(ctx, X, axis, scale), stash_type or DType.FLOAT32)
    return X.like(scale.dtype), statistic


@onnx("RMSNormalization", f"(Tensor X, Tensor scale, {_OPTIONS})", since=23)
def onnx_rms_normalization(ctx: Context, X: Tensor, scale: Tensor, axis: int) -> Tensor:
    _statistic_shape(ctx, X, axis, scale)
    return X.like(scale.dtype)
