"""Losses that compare each element with its label."""

from infer_rules import Context, ModelError, Shape, Tensor, paddle, same_shape

_KEEPS_ELEMENTS = 2  # the `reduction` of identity_loss, after 0 for a sum and 1 for a mean


def _compared(ctx: Context, input: Tensor, label: Tensor) -> Shape:
    return same_shape(ctx, input.shape, label.shape, "the labels have the input's shape")


@paddle("bce_loss", "(Tensor input, Tensor label)")
def paddle_bce_loss(ctx: Context, input: Tensor, label: Tensor) -> Tensor:
    return Tensor(_compared(ctx, input, label), input.dtype)


@paddle("huber_loss", "(Tensor input, Tensor label, float delta) -> Tensor(out), Tensor(residual)")
def paddle_huber_loss(ctx: Context, input: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
    out = Tensor(_compared(ctx, input, label), input.dtype)
    return out, out


@paddle("log_loss", "(Tensor input, Tensor label, float epsilon)")
@paddle("hinge_loss", "(Tensor input, Tensor label) -> Tensor(loss)")
def column_loss(ctx: Context, input: Tensor, label: Tensor) -> Tensor:
    ctx.require_equal(input.ranked(2)[1], 1, "each row holds one prediction")
    return Tensor((_compared(ctx, input, label)[0], 1), input.dtype)


@paddle(
    "sigmoid_cross_entropy_with_logits",
    "(Tensor x, Tensor label, Tensor pos_weight = none, bool normalize = false,"
    " int ignore_index = -100)",
)
def paddle_sigmoid_cross_entropy_with_logits(
    ctx: Context, x: Tensor, label: Tensor, pos_weight: Tensor | None
) -> Tensor:
    shape = _compared(ctx, x, label)
    if pos_weight is not None:
        shape = same_shape(ctx, shape, pos_weight.shape, "the weights have the input's shape")
    return Tensor(shape, x.dtype)


@paddle("kldiv_loss", '(Tensor x, Tensor label, str reduction = "mean", bool log_target = false)')
def paddle_kldiv_loss(ctx: Context, x: Tensor, label: Tensor, reduction: str) -> Tensor:
    if reduction not in ("none", "mean", "batchmean", "sum"):
        raise ModelError("reduction must be none, mean, batchmean or sum")
    shape = _compared(ctx, x, label)
    return Tensor(shape if reduction == "none" else (), x.dtype)


@paddle("identity_loss", "(Tensor x, int reduction = 1)")
def paddle_identity_loss(ctx: Context, x: Tensor, reduction: int) -> Tensor:
    if not 0 <= reduction <= _KEEPS_ELEMENTS:
        raise ModelError(f"reduction must be 0, 1 or 2, not {reduction}")
    return Tensor(x.shape if reduction == _KEEPS_ELEMENTS else (), x.dtype)
