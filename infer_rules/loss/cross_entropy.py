"""Losses over classes: the likelihood of each label, with or without a softmax first."""

from constraints import eq
from infer_rules import (
    Context,
    DType,
    ModelError,
    Shape,
    Tensor,
    axis_of,
    onnx,
    paddle,
    replaced,
    same_shape,
)


def _reduced_loss(shape: Shape, reduction: str) -> Shape:
    if reduction not in ("none", "mean", "sum"):
        raise ModelError("reduction must be none, mean or sum")
    return shape if reduction == "none" else ()


_ATTRIBUTES = 'int ignore_index = none, str reduction = "mean"'


@onnx(
    "NegativeLogLikelihoodLoss",
    f"(Tensor input, Tensor target, Tensor weight = none, {_ATTRIBUTES}) -> Tensor(loss)",
    since=12,
)
def onnx_negative_log_likelihood_loss(
    ctx: Context, input: Tensor, target: Tensor, weight: Tensor | None, reduction: str
) -> Tensor:
    places = replaced(input.ranked_at_least(2), 1)
    # onnxruntime gathers by the labels, and so accepts too few of them.
    for labels, scores in zip(target.ranked(len(places)), places, strict=True):
        if labels != scores:
            ctx.require(labels <= scores, f"there are scores for all {labels} labels")
    ctx.require(eq(target.numel, 0) | (input.shape[1] >= 1), "there is a class to choose")
    if weight is not None:
        ctx.require(eq(target.numel, 0) | (weight.numel >= 1), "each chosen class has a weight")
    return Tensor(_reduced_loss(target.shape, reduction), input.dtype)


@onnx(
    "SoftmaxCrossEntropyLoss",
    f"(Tensor scores, Tensor labels, Tensor weights = none, {_ATTRIBUTES})"
    " -> Tensor(output), Tensor(log_prob)",
    since=12,
)
def onnx_softmax_cross_entropy_loss(
    ctx: Context, scores: Tensor, labels: Tensor, weights: Tensor | None, reduction: str
) -> tuple[Tensor, Tensor]:
    batch, classes = scores.ranked_at_least(2)[:2]
    ctx.require((batch >= 1) & (classes >= 1), "there are samples and classes")
    loss = onnx_negative_log_likelihood_loss(ctx, scores, labels, weights, reduction)
    return loss, scores.like()


# onnxruntime's training builds have these forms, in which the ignored label is an operand.
_TRAINING = (
    "(Tensor scores, Tensor labels, Tensor weights = none, Tensor ignore_index = none,"
    ' str reduction = "mean", DataType output_type = none) -> Tensor(output)'
)


@onnx("NegativeLogLikelihoodLossInternal", _TRAINING, domain="com.microsoft")
@onnx("SoftmaxCrossEntropyLossInternal", f"{_TRAINING}, Tensor(log_prob)", domain="com.microsoft")
def onnx_training_loss(
    ctx: Context, scores: Tensor, labels: Tensor, reduction: str, output_type: DType | None
) -> tuple[Tensor, Tensor]:
    places = replaced(scores.ranked_at_least(2), 1)
    places = same_shape(ctx, places, labels.shape, "each sample has a label")
    log_prob = scores.like(output_type)
    return Tensor(_reduced_loss(places, reduction), log_prob.dtype), log_prob


@paddle(
    "nll_loss",
    "(Tensor input, Tensor label, Tensor weight = none, int64_t ignore_index = -100,"
    ' str reduction = "mean") -> Tensor(out), Tensor(total_weight)',
)
def paddle_nll_loss(
    ctx: Context, input: Tensor, label: Tensor, weight: Tensor | None, reduction: str
) -> tuple[Tensor, Tensor]:
    places = replaced(input.ranked(2, 4), 1)
    given = label.ranked_at_least(1)[:1] if input.rank == 2 else label.shape
    places = same_shape(ctx, places, given, "each sample has a label")
    if weight is not None:
        ctx.require_equal(weight.ranked(1)[0], input.shape[1], "each class has a weight")
    return Tensor(_reduced_loss(places, reduction), input.dtype), Tensor((), input.dtype)


@paddle(
    "cross_entropy_with_softmax",
    "(Tensor input, Tensor label, bool soft_label = false, bool use_softmax = true,"
    " bool numeric_stable_mode = true, int ignore_index = -100, int axis = -1)"
    " -> Tensor(softmax), Tensor(loss)  inplace: (input -> softmax)",
)
def paddle_cross_entropy_with_softmax(
    ctx: Context,
    input: Tensor,
    label: Tensor,
    soft_label: bool,
    numeric_stable_mode: bool,
    axis: int,
) -> tuple[Tensor, Tensor]:
    axis = axis_of(axis, input.rank)
    ctx.require(numeric_stable_mode or axis == input.rank - 1, "the classes are the last axis")
    wanted = input.shape if soft_label else replaced(input.shape, axis, 1)
    reason = "the labels have the input's shape" if soft_label else "each sample has one label"
    shape = same_shape(ctx, wanted, label.shape, reason)
    softmax = shape if soft_label else replaced(shape, axis, input.shape[axis])
    return Tensor(softmax, input.dtype), Tensor(replaced(shape, axis, 1), input.dtype)


@paddle(
    "margin_cross_entropy",
    "(Tensor logits, Tensor label, bool return_softmax = false, int ring_id = 0, int rank = 0,"
    " int nranks = 1, float margin1 = 1.0, float margin2 = 0.5, float margin3 = 0.0,"
    " float scale = 64.0) -> Tensor(softmax), Tensor(loss)",
)
def paddle_margin_cross_entropy(
    ctx: Context, logits: Tensor, label: Tensor
) -> tuple[Tensor, Tensor]:
    batch, classes = logits.ranked(2)
    wanted = (batch, 1)[: len(label.ranked(1, 2))]
    batch = same_shape(ctx, wanted, label.shape, "each sample has one label")[0]
    return Tensor((batch, classes), logits.dtype), Tensor((batch, 1), logits.dtype)


@paddle(
    "cross_entropy_with_softmax_bwd_w_downcast", "(Tensor label, Tensor softmax, Tensor loss_grad)"
)
def paddle_cross_entropy_downcast(ctx: Context, label: Tensor, softmax: Tensor) -> Tensor:
    """The gradient of the logits, in half the width."""
    wanted = (*softmax.ranked_at_least(1)[:-1], 1)
    same_shape(ctx, label.shape, wanted, "each row of scores has one label")
    return softmax.like(DType.BFLOAT16)
