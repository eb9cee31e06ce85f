"""Segment pool: reduce the rows that share an id. The ids are sorted."""

from infer_rules import Context, Tensor, paddle
from infer_rules.core.fitting import is_empty
from infer_rules.indexing.positions import greatest, require_not_negative

MACS = 0


@paddle(
    "segment_pool",
    '(Tensor x, Tensor segment_ids, str pooltype = "SUM") -> Tensor(out), Tensor(summed_ids)',
)
def paddle_segment_pool(
    ctx: Context, x: Tensor, segment_ids: Tensor, pooltype: str
) -> tuple[Tensor, Tensor | None]:
    rows, *features = x.ranked_at_least(1)
    ctx.require(rows >= 1, "there is at least one row")
    for count in segment_ids.ranked_at_least(1)[0], segment_ids.numel:
        ctx.require_equal(rows, count, "each row has one segment id")
    require_not_negative(ctx, segment_ids, "no segment id is negative", unless=is_empty(features))
    last = greatest(segment_ids)
    ctx.require(last is None or last >= 0, "the last segment id is not negative")
    count = ctx.fresh("segments", "the number of segments", 1) if last is None else last + 1
    sizes = Tensor((count, 1), x.dtype) if pooltype == "MEAN" else None
    return Tensor((count, *features), x.dtype), sizes
