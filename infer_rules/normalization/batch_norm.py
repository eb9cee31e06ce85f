"""Batch normalization: statistics for each channel, over the batch and all positions."""

from infer_rules import Context, DType, Tensor, onnx, paddle, replaced, same_shape
from infer_rules.normalization.channels import per_channel, statistics_type

_NO_SCRATCH = Tensor((0,), DType.UINT8)  # only cuDNN uses reserve_space
_PADDLE = (
    "(Tensor x, Tensor mean, Tensor variance, Tensor scale = none, Tensor bias = none,"
    " bool is_test, float momentum, float epsilon, str data_format, bool use_global_stats,"
    " bool trainable_statistics) -> Tensor(out), Tensor(mean_out), Tensor(variance_out),"
    " Tensor(saved_mean), Tensor(saved_variance), Tensor(reserve_space)"
    "  inplace: (mean -> mean_out), (variance -> variance_out)"
)


@paddle("batch_norm", _PADDLE)
@paddle("sync_batch_norm", _PADDLE)
def paddle_batch_norm(
    ctx: Context,
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    is_test: bool,
    data_format: str,
    use_global_stats: bool,
    trainable_statistics: bool,
) -> tuple[Tensor, ...]:
    shape = x.ranked(2, 3, 4, 5)
    axis = 1 if data_format.upper().startswith("NC") else len(shape) - 1
    channels = per_channel(ctx, shape[axis], (shape[axis],), scale=scale, bias=bias)
    if use_global_stats or (is_test and not trainable_statistics):  # or Paddle does not check
        channels = per_channel(ctx, channels, shape, mean=mean, variance=variance)
    out = x.like() if channels == shape[axis] else Tensor(replaced(shape, axis, channels), x.dtype)
    statistic = Tensor((channels,), statistics_type(x.dtype))
    return out, statistic, statistic, statistic, statistic, _NO_SCRATCH


@onnx(
    "BatchNormalization",
    "(Tensor X, Tensor scale, Tensor B, Tensor mean, Tensor var, float epsilon = 1e-5,"
    " float momentum = 0.9, bool spatial = true, bool training_mode = false)"
    " -> Tensor(Y), Tensor(running_mean), Tensor(running_var), Tensor(saved_mean),"
    " Tensor(saved_var)",
)
def onnx_batch_normalization(
    ctx: Context, X: Tensor, scale: Tensor, B: Tensor, mean: Tensor, var: Tensor, spatial: bool
) -> tuple[Tensor, ...]:
    shape = X.ranked_at_least(1)
    if not spatial:
        each = shape[1:] or (1,)
        for parameter in scale, B, mean, var:
            each = same_shape(ctx, each, parameter.shape, "each parameter is shaped like a sample")
    else:
        channels = shape[1] if len(shape) > 1 else 1
        each = (per_channel(ctx, channels, scale=scale, B=B, mean=mean, var=var),)
        if len(shape) > 1:
            shape = replaced(shape, 1, *each)
    statistic = Tensor(each, mean.dtype)
    return Tensor(shape, X.dtype), statistic, statistic, statistic, statistic
