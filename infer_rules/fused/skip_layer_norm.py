"""SkipLayerNormalization: add a residual and a bias, then normalise the last axis."""

from infer_rules import Context, DType, Tensor
from infer_rules.core.operands import require_features
from infer_rules.dialects import microsoft

MACS = 0

_RESULTS = "Tensor(output), Tensor(mean), Tensor(inv_std_var), Tensor(input_skip_bias_sum)"


@microsoft(
    "SkipLayerNormalization",
    "(Tensor x, Tensor skip, Tensor gamma, Tensor beta = none, Tensor bias = none,"
    f" float epsilon = 1e-12) -> {_RESULTS}",
)
@microsoft(
    "SkipSimplifiedLayerNormalization",
    "(Tensor x, Tensor skip, Tensor gamma, Tensor bias = none, float epsilon = 1e-12)"
    f" -> {_RESULTS}",
)
def microsoft_skip_layer_norm(
    ctx: Context,
    x: Tensor,
    skip: Tensor,
    gamma: Tensor,
    bias: Tensor | None,
    beta: Tensor | None = None,
) -> tuple[Tensor, ...]:
    *rows, hidden = x.ranked(2, 3)
    if skip.shape != x.shape:
        # The residual repeats over the batch, whatever its own batch size.
        for size, full in zip(skip.ranked(*{2, x.rank})[-2:], x.shape[-2:], strict=True):
            ctx.require_equal(size, full, "the residual has the input's length and hidden size")
    ctx.require(hidden >= 1, "there is a feature to normalise")
    require_features(ctx, hidden, gamma=gamma, beta=beta, bias=bias)
    statistic = Tensor((*rows, 1), DType.FLOAT32)
    return x.like(), statistic, statistic, x.like()
