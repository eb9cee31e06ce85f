"""Sums of a branch and the stream that it left, fused with a bias, a gate or dropout."""

from constraints import ceildiv
from infer_rules import Context, DType, Tensor
from infer_rules.core.operands import require_any_shape, require_features, require_shape
from infer_rules.dialects import microsoft

MACS = 0

_ALIKE = "the residual has the input's shape"


@microsoft("BiasAdd", "(Tensor x, Tensor bias, Tensor skip)")
def microsoft_bias_add(ctx: Context, x: Tensor, bias: Tensor, skip: Tensor) -> Tensor:
    require_features(ctx, x.ranked(3)[2], bias=bias)
    require_shape(ctx, skip, x.shape, _ALIKE)
    return x.like()


@microsoft("GatedAdd", "(Tensor x, Tensor y, Tensor gate, Tensor gate_weight = none)")
def microsoft_gated_add(
    ctx: Context, x: Tensor, y: Tensor, gate: Tensor, gate_weight: Tensor | None
) -> Tensor:
    *rows, features = x.ranked_at_least(1)
    ctx.require(features >= 1, "there is a feature")
    require_shape(ctx, y, x.shape, _ALIKE)
    width = gate_weight.ranked(2)[0] if gate_weight else 1
    require_shape(ctx, gate, (*rows, width), "each row has one gate")
    return x.like()


@microsoft(
    "BiasDropout",
    "(Tensor x, Tensor bias, Tensor residual = none, Tensor ratio = none,"
    " Tensor training_mode = none, int seed = none) -> Tensor(output), Tensor(mask)",
    random=True,
)
def microsoft_bias_dropout(
    ctx: Context, x: Tensor, residual: Tensor | None
) -> tuple[Tensor, Tensor]:
    require_shape(ctx, residual, x.shape, _ALIKE)
    return x.like(), x.like(DType.BOOL)


def _bitmask(x: Tensor) -> Tensor:
    """One bit for each element, packed into words."""
    return Tensor((ceildiv(x.numel, DType.UINT32.bits),), DType.UINT32)


_DROPPING = "Tensor ratio = none, Tensor training_mode = none, int seed = none"


@microsoft("BitmaskDropout", f"(Tensor x, {_DROPPING}) -> Tensor(y), Tensor(mask)", random=True)
@microsoft(
    "BitmaskBiasDropout",
    f"(Tensor x, Tensor bias, Tensor residual = none, {_DROPPING}) -> Tensor(y), Tensor(mask)",
    random=True,
)
def microsoft_bitmask_dropout(
    ctx: Context, x: Tensor, bias: Tensor | None = None, residual: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    require_any_shape(ctx, bias, [x.shape[-1:], x.shape], "the bias fits the features or the input")
    require_shape(ctx, residual, x.shape, _ALIKE)
    return x.like(), _bitmask(x)
