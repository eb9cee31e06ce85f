"""Paddle's older beam search, in which a ragged batch records what each candidate continues."""

from infer_rules import Context, DType, Tensor, TensorArray, Unknown, paddle

MACS = 0


@paddle(
    "beam_search",
    "(Tensor pre_ids, Tensor pre_scores, Tensor ids = none, Tensor scores, int level,"
    " int beam_size, int end_id, bool is_accumulated = true) -> Tensor(selected_ids),"
    " Tensor(selected_scores), Tensor(parent_idx)",
)
def paddle_beam_search(ctx: Context, scores: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """One step. A prefix that has ended is its own only candidate."""
    scores.ranked_at_least(1)
    kept = ctx.fresh("candidates", "the number of candidates that are kept")
    ids = Tensor((kept, 1), DType.INT64)
    return ids, ids.like(DType.FLOAT32), Tensor((kept,), DType.INT32)


@paddle(
    "beam_search_decode",
    "(TensorArray ids, TensorArray scores, int beam_size, int end_id) -> Tensor(sentence_ids),"
    " Tensor(sentence_scores)",
)
def paddle_beam_search_decode(ctx: Context, scores: TensorArray) -> tuple[Tensor, Tensor | Unknown]:
    """All finished sentences, end to end."""
    ctx.require(scores.length >= 1, "there is a step")
    ids = Tensor((ctx.fresh("tokens", "the number of tokens in all sentences"),), DType.INT64)
    return ids, ids.like(scores.dtype) if scores.dtype else Unknown("the scores' type is not known")
