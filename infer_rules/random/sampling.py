"""Shuffling, and drawing from what an operand holds."""

from __future__ import annotations

from math import prod

from constraints import maximum
from infer_rules import Context, DType, ModelError, Tensor, paddle
from infer_rules.creation.fill import require_sizes


@paddle("randperm", "(int n, DataType dtype, Place place = none)", random=True)
def paddle_randperm(ctx: Context, n: int, dtype: DType | None) -> Tensor:
    require_sizes(ctx, (n,))
    dtype = dtype or DType.INT64
    return Tensor([n], dtype, extremes=(0, n - 1) if n and dtype.is_integer else None)


@paddle(
    "shuffle_batch",
    "(Tensor x, Tensor seed, int startup_seed = 0)"
    " -> Tensor(out), Tensor(shuffle_idx), Tensor(seed_out)",
    random=True,
)
def paddle_shuffle_batch(ctx: Context, x: Tensor) -> tuple[Tensor, ...]:
    rows = prod(x.ranked_at_least(1)[:-1])
    return x.like(), Tensor([rows], DType.INT64), Tensor([1], DType.INT64)


@paddle(
    "class_center_sample",
    "(Tensor label, int num_classes, int num_samples, int ring_id = 0, int rank = 0,"
    " int nranks = 1, bool fix_seed = false, int seed = 0)"
    " -> Tensor(remapped_label), Tensor(sampled_local_class_center)",
    random=True,
)
def paddle_class_center_sample(
    ctx: Context, label: Tensor, num_classes: int, num_samples: int
) -> tuple[Tensor, Tensor]:
    (labels,) = label.ranked(1)
    if not 0 < num_samples <= num_classes:
        raise ModelError(f"it cannot sample {num_samples} of {num_classes} classes")
    # Every label is kept, even past the number asked for, and even if it names no class.
    most = maximum(num_samples, labels)
    kept = ctx.fresh("classes", "the number of sampled classes", num_samples, most)
    return label.like(), Tensor([kept], label.dtype)


@paddle(
    "top_p_sampling",
    "(Tensor x, Tensor ps, Tensor threshold = none, Tensor topp_seed = none, int64_t seed = -1,"
    ' int k = 0, str mode = "truncate")'
    " -> Tensor(out), Tensor(ids), Tensor(topk_scores), Tensor(topk_ids)",
    random=True,
)
def paddle_top_p_sampling(ctx: Context, x: Tensor, ps: Tensor, k: int) -> tuple[Tensor | None, ...]:
    rows = ctx.require_equal(x.ranked(2)[0], ps.ranked_at_least(1)[0], "each row has its own p")
    drawn = Tensor((rows, 1), x.dtype), Tensor((rows, 1), DType.INT64)
    if k <= 0:
        return *drawn, None, None
    return *drawn, Tensor((rows, k), x.dtype), Tensor((rows, k), DType.INT64)
