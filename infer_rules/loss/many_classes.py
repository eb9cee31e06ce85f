"""Losses that score only a few of very many classes: a path in a tree, or a sample."""

from infer_rules import Context, DType, Tensor, paddle

MACS = None  # their products depend on the labels and the samples


@paddle(
    "hsigmoid_loss",
    "(Tensor x, Tensor label, Tensor w, Tensor bias = none, Tensor path = none, Tensor code = none,"
    " int num_classes, bool is_sparse) -> Tensor(out), Tensor(pre_out), Tensor(w_out)",
)
def paddle_hsigmoid_loss(
    ctx: Context, x: Tensor, label: Tensor, path: Tensor | None, num_classes: int
) -> tuple[Tensor, Tensor, None]:
    labels = label.ranked_at_least(1)[0]
    batch = ctx.require_equal(x.ranked_at_least(2)[0], labels, "each sample has a label")
    depth = (num_classes - 1).bit_length() if path is None else path.ranked_at_least(2)[1]
    return Tensor((batch, 1), x.dtype), Tensor((batch, depth), x.dtype), None


@paddle(
    "nce",
    "(Tensor input, Tensor label, Tensor weight, Tensor bias = none, Tensor sample_weight = none,"
    " Tensor custom_dist_probs = none, Tensor custom_dist_alias = none,"
    " Tensor custom_dist_alias_probs = none, int num_total_classes, int[] custom_neg_classes = {},"
    " int num_neg_samples = 10, int sampler = 0, int seed = 0, bool is_sparse = false,"
    " bool remote_prefetch = false, bool is_test = false)"
    " -> Tensor(cost), Tensor(sample_logits), Tensor(sample_labels)",
    random=True,
)
def paddle_nce(
    ctx: Context,
    input: Tensor,
    label: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    num_total_classes: int,
    num_neg_samples: int,
    is_test: bool,
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    labels = label.ranked(1, 2)[0]
    true_classes = label.shape[1] if label.rank == 2 else 1
    batch = ctx.require_equal(input.ranked(2)[0], labels, "each sample has its labels")
    ctx.require_equal(weight.ranked(2)[0], num_total_classes, "each class has its weights")
    if bias is not None:
        ctx.require_equal(bias.ranked_at_least(1)[0], num_total_classes, "each class has a bias")
    cost = Tensor((batch, 1), input.dtype)
    if is_test:
        return cost, None, None
    sampled = (batch, true_classes + num_neg_samples)
    return cost, Tensor(sampled, input.dtype), Tensor(sampled, DType.INT64)
