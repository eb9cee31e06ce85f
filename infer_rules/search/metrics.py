"""Metrics that compare predictions with labels."""

from infer_rules import Context, DType, Tensor, paddle, same_shape

_LABELLED = "each sample has a label"


@paddle(
    "accuracy",
    "(Tensor x, Tensor indices, Tensor label) -> Tensor(accuracy), Tensor(correct), Tensor(total)",
)
def paddle_accuracy(ctx: Context, x: Tensor, label: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    same_shape(ctx, label.shape, (x.ranked(2)[0], 1), _LABELLED)
    count = Tensor((), DType.INT32)
    return Tensor((), DType.FLOAT32), count, count


@paddle(
    "accuracy_check",
    "(Tensor x, Tensor y, str fn_name, double rtol = 1e-5, double atol = 1e-8,"
    " bool equal_nan = false)",
)
def paddle_accuracy_check(ctx: Context, x: Tensor, y: Tensor) -> Tensor:
    return Tensor(same_shape(ctx, x.shape, y.shape, "the compared shapes are equal"), DType.BOOL)


@paddle(
    "auc",
    "(Tensor x, Tensor label, Tensor stat_pos, Tensor stat_neg, Tensor ins_tag_weight = none,"
    ' str curve = "ROC", int num_thresholds = 8191, int slide_steps = 1)'
    " -> Tensor(auc), Tensor(stat_pos_out), Tensor(stat_neg_out)",
)
def paddle_auc(
    ctx: Context, x: Tensor, label: Tensor, num_thresholds: int, slide_steps: int
) -> tuple[Tensor, Tensor, Tensor]:
    ctx.require_equal(x.ranked_at_least(2)[0], label.ranked_at_least(1)[0], _LABELLED)
    ctx.require((x.numel >= 1) & (label.numel >= 1), "there is something to score")
    ctx.require(x.shape[1] <= 2, "there are at most two classes")
    ctx.require(num_thresholds >= 0, "num_thresholds is not negative")
    ctx.require(slide_steps >= 0, "slide_steps is not negative")
    buckets = num_thresholds + 1
    # A sliding window keeps the buckets of each step, their sums, and a counter of steps.
    shape = ((slide_steps + 1) * buckets + 1,) if slide_steps else (1, buckets)
    counts = Tensor(shape, DType.INT64)
    return Tensor((), DType.FLOAT64), counts, counts
