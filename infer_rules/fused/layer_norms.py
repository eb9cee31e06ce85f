"""Paddle's GPU kernels for normalisation, alone or after a sum, a product or embeddings."""

from math import prod

from infer_rules import Context, DType, ModelError, Tensor, axis_of, paddle, same_shape
from infer_rules.core.operands import require_any_shape, require_features, require_shape
from infer_rules.indexing.positions import require_indices
from infer_rules.linalg.linear import paddle_fc
from infer_rules.normalization.group_norm import paddle_group_norm

MACS = 0


@paddle(
    "skip_layernorm",
    "(Tensor x, Tensor y, Tensor scale, Tensor bias, float epsilon, int begin_norm_axis)",
)
def paddle_skip_layernorm(ctx: Context, x: Tensor) -> Tensor:
    return x.like()


@paddle(
    "fused_fc_elementwise_layernorm",
    "(Tensor x, Tensor w, Tensor y, Tensor bias0 = none, Tensor scale = none, Tensor bias1 = none,"
    ' int x_num_col_dims = 1, str activation_type = "", float epsilon = 1e-5,'
    " int begin_norm_axis = 1) -> Tensor(out), Tensor(mean), Tensor(variance)",
    macs=lambda x, w: x.numel * w.shape[1],
)
def paddle_fused_fc_elementwise_layernorm(
    ctx: Context,
    x: Tensor,
    w: Tensor,
    y: Tensor,
    bias0: Tensor | None,
    scale: Tensor | None,
    bias1: Tensor | None,
    x_num_col_dims: int,
    begin_norm_axis: int,
) -> tuple[Tensor, Tensor, Tensor]:
    product = paddle_fc(ctx, x, w, None, x_num_col_dims, padding_weights=False)
    shape = same_shape(ctx, product.shape, y.shape, "the residual has the product's shape")
    require_any_shape(ctx, bias0, [shape[-1:], (1, shape[-1])], "each column has a bias")
    axis = axis_of(begin_norm_axis, len(shape))
    require_features(ctx, prod(shape[axis:]), scale=scale, bias1=bias1)
    statistic = Tensor((prod(shape[:axis]),), x.dtype)
    return Tensor(shape, x.dtype), statistic, statistic


@paddle(
    "fused_embedding_eltwise_layernorm",
    "(Tensor[] ids, Tensor[] embs, Tensor bias, Tensor scale, float epsilon = 1e-5)",
)
def paddle_fused_embedding_eltwise_layernorm(
    ctx: Context, ids: tuple[Tensor, ...], embs: tuple[Tensor, ...], bias: Tensor
) -> Tensor:
    if not len(ids) == len(embs) >= 2:
        raise ModelError("it needs two tables or more, each with its ids")
    hidden = bias.ranked_at_least(1)[0]
    for index, table in zip(ids, embs, strict=True):
        rows = table.ranked(2)[0]
        require_indices(ctx, index, rows, "each id has an embedding", least=0, checked=False)
        hidden = ctx.require_equal(hidden, table.ranked(2)[1], "each table is as wide as the bias")
    return Tensor((*ids[0].ranked_at_least(2)[:2], hidden), embs[0].dtype)


@paddle(
    "add_group_norm_silu",
    "(Tensor x, Tensor residual = none, Tensor scale = none, Tensor bias = none,"
    ' double epsilon = 1e-5, int groups = -1, str data_format = NCHW, str activation = "")'
    " -> Tensor(y), Tensor(residual_out), Tensor(mean), Tensor(variance)",
)
def paddle_add_group_norm_silu(
    ctx: Context,
    x: Tensor,
    residual: Tensor | None,
    scale: Tensor | None,
    bias: Tensor | None,
    groups: int,
    data_format: str,
) -> tuple[Tensor | None, ...]:
    y, mean, variance = paddle_group_norm(ctx, x, scale, bias, groups, data_format)
    return y, residual and y, mean, variance


@paddle(
    "fast_ln",
    "(Tensor x, Tensor scale, Tensor bias, float epsilon) -> Tensor(y), Tensor(mean),"
    " Tensor(invvar)",
)
@paddle("fast_rms_norm", "(Tensor x, Tensor scale, float epsilon) -> Tensor(y), Tensor(invvar)")
def paddle_fast_norm(
    ctx: Context, x: Tensor, scale: Tensor, bias: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    *rows, features = x.ranked_at_least(1)
    require_features(ctx, features, scale=scale, bias=bias)
    statistic = Tensor(rows, DType.FLOAT32)
    return x.like(scale.dtype), statistic, statistic


@paddle(
    "fused_rms_norm_ext", "(Tensor x, Tensor scale, float epsilon) -> Tensor(y), Tensor(invvar)"
)
def paddle_fused_rms_norm_ext(ctx: Context, x: Tensor, scale: Tensor) -> tuple[Tensor, Tensor]:
    *rows, features = x.ranked_at_least(1)
    require_shape(ctx, scale, (features,), "each feature has a scale")
    return x.like(scale.dtype), Tensor((prod(rows),), DType.FLOAT32)
