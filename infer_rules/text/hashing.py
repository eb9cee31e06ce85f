"""Embedding text by its pieces: hashes of runs of tokens, and convolutions over characters."""

from typing import Any

from constraints import Dim
from infer_rules import Context, DType, ModelError, Tensor
from infer_rules.core.costs import uncounted
from infer_rules.core.operands import (
    given,
    positive,
    require_features,
    require_shape,
)
from infer_rules.dialects import microsoft

_TABLES = "Tensor input_ids, Tensor multipliers, Tensor vocab_sizes"
_OPTIONS = (
    "Tensor past_ids = none, Tensor head_offsets = none, Tensor eos_token_id = none,"
    " Tensor segment_ids = none, int max_ngram_size, int n_head_per_ngram, int pad_id,"
    " bool reset_on_eos = false"
)
_MAX_CAPTURED = 8


def _hashed(ctx: Context, batch: Dim, operands: dict[str, Any]) -> tuple[Tensor, Tensor]:
    """The hashes of each token, and the last tokens of each sequence for the next call."""
    ids, longest = operands["input_ids"], operands["max_ngram_size"]
    if longest < 2:
        raise ModelError(f"attribute max_ngram_size must be 2 or more, not {longest}")
    heads = (longest - 1) * positive(operands["n_head_per_ngram"], "n_head_per_ngram")
    history = Tensor((batch, longest - 1), ids.dtype)
    ctx.require(operands["multipliers"].ranked(1)[0] >= longest, "each shift has a multiplier")
    for name in "vocab_sizes", "head_offsets":
        require_shape(ctx, operands[name], (heads,), f"{name} has one item for each head")
    require_shape(ctx, operands["past_ids"], history.shape, "each sequence has its history")
    require_shape(ctx, operands["segment_ids"], ids.shape, "each token has a segment")
    if end := operands["eos_token_id"]:
        ctx.require_equal(end.numel, 1, "one token ends a sequence")
    return Tensor((*ids.shape, heads), ids.dtype), history


@microsoft("NGramHashMapping", f"({_TABLES}, {_OPTIONS}) -> Tensor(hash_ids), Tensor(present_ids)")
def microsoft_ngram_hash_mapping(ctx: Context, **operands: Any) -> tuple[Tensor, Tensor]:
    return _hashed(ctx, operands["input_ids"].ranked(2)[0], operands)


@microsoft(
    "VarlenNGramHashMapping",
    f"({_TABLES}, Tensor cumulative_sequence_length, {_OPTIONS}, Tensor past_segment_ids = none,"
    " Tensor capture_count = none, int state_update_capacity = 0)"
    " -> Tensor(hash_ids), Tensor(present_ids), Tensor(present_segment_ids), Tensor(state_update)",
)
def microsoft_varlen_ngram_hash_mapping(
    ctx: Context,
    cumulative_sequence_length: Tensor,
    past_segment_ids: Tensor | None,
    capture_count: Tensor | None,
    state_update_capacity: int,
    **operands: Any,
) -> tuple[Tensor, ...]:
    (tokens,) = operands["input_ids"].ranked(1)
    batch = cumulative_sequence_length.ranked(1)[0] - 1
    ctx.require((batch >= 1) & (tokens >= batch), "there are sequences, and each has a token")
    hashes, history = _hashed(ctx, batch, operands)
    require_shape(ctx, past_segment_ids, history.shape, "each past token has a segment")
    if not 0 <= state_update_capacity <= _MAX_CAPTURED:
        raise ModelError(f"attribute state_update_capacity must be from 0 to {_MAX_CAPTURED}")
    if state_update_capacity:
        counts = given(capture_count, "capture_count")
        require_shape(ctx, counts, (batch,), "each sequence has a count")
    elif capture_count is not None:
        raise ModelError("operand capture_count needs a positive state_update_capacity")
    states = Tensor((batch, state_update_capacity, history.shape[1]), history.dtype)
    return hashes, history, history.like(DType.INT32), states


@microsoft(
    "WordConvEmbedding",
    "(Tensor sequence, Tensor w, Tensor b, Tensor c, int embedding_size = -1,"
    " int conv_window_size = -1, int char_embedding_size = -1)",
    macs=uncounted,
)
def microsoft_word_conv_embedding(
    ctx: Context, sequence: Tensor, w: Tensor, b: Tensor, c: Tensor, **stated: int
) -> Tensor:
    """`c` embeds the characters of each word, and the filters `w` slide over them."""
    (words, letters), (filters, _, window, depth) = sequence.ranked(2), w.ranked(4)
    ctx.require_equal(depth, c.ranked(2)[1], "the filters are as deep as a character's embedding")
    ctx.require(letters >= window, "a word has room for the window")
    require_features(ctx, filters, b=b)
    sizes = {"embedding_size": filters, "conv_window_size": window, "char_embedding_size": depth}
    for name, size in sizes.items():
        if stated[name] != -1:
            ctx.require_equal(size, stated[name], f"the weights agree with {name}")
    return Tensor((words, filters), w.dtype)
