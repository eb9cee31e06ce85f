"""EmbedLayerNormalization: add word, position and segment embeddings, then normalise."""

from constraints import eq
from infer_rules import Context, DType, Tensor
from infer_rules.core.operands import (
    given,
    require_any_shape,
    require_features,
    require_shape,
    require_single,
)
from infer_rules.dialects import microsoft
from infer_rules.indexing.positions import require_indices

MACS = 0

_TABLES = (
    "Tensor input_ids, Tensor segment_ids = none, Tensor word_embedding, Tensor position_embedding,"
    " Tensor segment_embedding = none, Tensor gamma, Tensor beta, Tensor mask = none"
)


@microsoft(
    "EmbedLayerNormalization",
    f"({_TABLES}, Tensor position_ids = none, float epsilon = 1e-12, int mask_index_type = none)"
    " -> Tensor(output), Tensor(mask_index), Tensor(embedding_sum)",
)
def microsoft_embed_layer_norm(
    ctx: Context,
    input_ids: Tensor,
    segment_ids: Tensor | None,
    word_embedding: Tensor,
    position_embedding: Tensor,
    segment_embedding: Tensor | None,
    gamma: Tensor,
    beta: Tensor,
    mask: Tensor | None,
    position_ids: Tensor | None,
) -> tuple[Tensor, Tensor, Tensor]:
    batch, length = tokens = input_ids.ranked(2)
    words, hidden = word_embedding.ranked(2)
    positions, width = position_embedding.ranked(2)
    ctx.require_equal(width, hidden, "positions are embedded as widely as words")
    require_features(ctx, hidden, gamma=gamma, beta=beta)
    require_shape(ctx, mask, tokens, "the mask has one item for each token")
    require_indices(ctx, input_ids, words, "every word has an embedding", least=0)
    no_tokens, reason = eq(batch, 0), "every position has an embedding"
    if position_ids is None:
        ctx.require(no_tokens | (length <= positions), reason)
    else:
        require_any_shape(ctx, position_ids, [tokens, (1, length)], "each token has one position")
        require_indices(ctx, position_ids, positions, reason, least=0, unless=no_tokens)
    if segment_ids is not None:
        segments, width = given(segment_embedding, "segment_embedding").ranked(2)
        ctx.require_equal(width, hidden, "segments are embedded as widely as words")
        require_shape(ctx, segment_ids, tokens, "each token has one segment")
        require_indices(ctx, segment_ids, segments, "every segment has an embedding", least=0)
    embedded = Tensor((batch, length, hidden), word_embedding.dtype)
    return embedded, Tensor((batch,), DType.INT32), embedded


@microsoft(
    "QEmbedLayerNormalization",
    f"({_TABLES}, Tensor word_scale, Tensor position_scale, Tensor segment_scale = none,"
    " Tensor gamma_scale, Tensor beta_scale, Tensor word_zero_point, Tensor position_zero_point,"
    " Tensor segment_zero_point = none, Tensor gamma_zero_point, Tensor beta_zero_point,"
    " float epsilon = 1e-12) -> Tensor(output), Tensor(mask_index)",
)
def microsoft_q_embed_layer_norm(
    ctx: Context,
    input_ids: Tensor,
    segment_ids: Tensor | None,
    word_embedding: Tensor,
    position_embedding: Tensor,
    segment_embedding: Tensor | None,
    gamma: Tensor,
    beta: Tensor,
    mask: Tensor | None,
    epsilon: float,
    **quantisation: Tensor | None,
) -> tuple[Tensor, Tensor]:
    require_single(ctx, **quantisation)
    tables = word_embedding, position_embedding, segment_embedding
    embedded, mask_index, _ = microsoft_embed_layer_norm(
        ctx, input_ids, segment_ids, *tables, gamma, beta, mask, None
    )
    return embedded.like(DType.FLOAT32), mask_index
