"""Self-attention that projects its input to queries, keys and values with one weight matrix."""

from typing import Any

from constraints import Dim, DimExpr, UndecidedError
from infer_rules import Context, DType, ModelError, Tensor
from infer_rules.attention.heads import (
    Heads,
    Work,
    head_size,
    require_padding_mask,
    require_score_bias,
)
from infer_rules.core.operands import (
    positive,
    require_any_shape,
    require_features,
    require_shape,
    require_single,
    share,
)
from infer_rules.dialects import microsoft


def projected_size(
    ctx: Context,
    features: Dim,
    weights: Tensor,
    bias: Tensor | None,
    num_heads: int,
    qkv_hidden_sizes: tuple[int, ...] = (),
) -> Dim:
    """The size of a value's head."""
    rows, columns = weights.ranked(2)
    ctx.require_equal(features, rows, "the weights have a row for each input feature")
    require_features(ctx, columns, bias=bias)
    heads = positive(num_heads, "num_heads")
    if not qkv_hidden_sizes:
        ctx.require(columns >= 1, "the weights have columns")
        return share(ctx, columns, 3 * heads, "the weights split into query, key and value heads")
    if len(qkv_hidden_sizes) != 3 or min(qkv_hidden_sizes) < 1:
        raise ModelError("attribute qkv_hidden_sizes must hold three positive sizes")
    ctx.require_equal(sum(qkv_hidden_sizes), columns, "qkv_hidden_sizes add up to the weights'")
    query, key, value = [head_size(ctx, hidden, heads) for hidden in qkv_hidden_sizes]
    ctx.require_equal(query, key, "query and key heads have the same size")
    return value


def _self_attention(
    ctx: Context,
    heads: Heads,
    dtype: DType,
    mask: Tensor | None,
    past: Tensor | None,
    score_bias: Tensor | None = None,
    *,
    fills_past: bool,
) -> tuple[Tensor, Tensor]:
    """The output, and the cache, in which keys and values are stacked."""
    present = heads.length
    if past is not None:
        capacity = past.ranked(5)[3]
        stacked = (2, *heads._replace(length=capacity))
        require_shape(ctx, past, stacked, "the cache holds keys and values like the new ones")
        present = capacity if fills_past else capacity + heads.length
    # How much of a preallocated cache is in use shows only at run time.
    if past is None or not fills_past:
        require_score_bias(ctx, score_bias, heads, present)
        if mask is not None and mask.rank == 4:
            longest = mask.shape[3]
            require_shape(ctx, mask, (heads.batch, 1, longest, longest), "the mask is square")
            ctx.require(longest >= present, "the mask covers the keys")
        else:
            ends_and_starts, unmasked = (2 * heads.batch,), [(heads.batch, 1), (1, 1)]
            require_padding_mask(ctx, mask, heads, present, ends_and_starts, *unmasked)
    return Tensor(heads.merged, dtype), Tensor((2, *heads._replace(length=present)), dtype)


def _work(result: Tensor, given: dict[str, Any]) -> tuple[Dim, Work]:
    """The elements of the projection, and the attention over them."""
    batch, length, value_hidden = result.shape
    columns, heads = (given.get("weights") or given["weight"]).shape[1], given["num_heads"]
    past, used = given["past"], given.get("past_sequence_length")
    cached = 0 if past is None else past.shape[3]
    if past is not None and given["past_present_share_buffer"]:
        if not (used and used.data and isinstance(used.data[0], int | DimExpr)):
            raise UndecidedError("how much of the cache is in use is not known")
        cached = used.data[0]
    features = (columns + value_hidden) // (2 * heads)  # Queries and keys are equally wide.
    return batch * length * columns, Work(batch * heads * length, cached + length, features)


def _macs(x: Tensor, result: Tensor, **given: Any) -> Dim:
    projected, work = _work(result, given)
    return projected * x.shape[2] + work.macs


def _scratch(result: Tensor, **given: Any) -> Dim:
    """onnxruntime also spreads the mask over all pairs of tokens."""
    projected, work = _work(result, given)
    mask = 0 if given["mask_index"] is None else result.shape[0] * result.shape[1] * work.keys
    return Tensor([projected + mask], result.dtype).nbytes + work.scratch(result)


_ATTRIBUTES = (
    "int num_heads, float scale = none, float mask_filter_value = -10000, bool do_rotary = false,"
    " bool past_present_share_buffer = false"
)
_RESULTS = "Tensor(output), Tensor(present)"


@microsoft(
    "Attention",
    "(Tensor x, Tensor weights, Tensor bias = none, Tensor mask_index = none, Tensor past = none,"
    f" Tensor attention_bias = none, Tensor past_sequence_length = none, {_ATTRIBUTES},"
    " bool unidirectional = false, int[] qkv_hidden_sizes = {}, int rotary_embedding_dim = none)"
    f" -> {_RESULTS}",
    macs=_macs,
    scratch=_scratch,
)
@microsoft(
    "DecoderMaskedSelfAttention",
    "(Tensor x, Tensor weights, Tensor bias, Tensor mask_index = none, Tensor past,"
    " Tensor attention_bias = none, Tensor past_sequence_length, Tensor beam_width = none,"
    f" Tensor cache_indirection = none, {_ATTRIBUTES}) -> {_RESULTS}",
    macs=_macs,
    scratch=_scratch,
)
def microsoft_attention(
    ctx: Context,
    x: Tensor,
    weights: Tensor,
    bias: Tensor | None,
    mask_index: Tensor | None,
    past: Tensor | None,
    attention_bias: Tensor | None,
    num_heads: int,
    past_present_share_buffer: bool,
    qkv_hidden_sizes: tuple[int, ...] = (),
) -> tuple[Tensor, Tensor]:
    batch, length, features = x.ranked(3)
    size = projected_size(ctx, features, weights, bias, num_heads, qkv_hidden_sizes)
    heads = Heads(batch, num_heads, length, size)
    return _self_attention(
        ctx, heads, x.dtype, mask_index, past, attention_bias, fills_past=past_present_share_buffer
    )


@microsoft(
    "QAttention",
    "(Tensor x, Tensor weight, Tensor bias, Tensor input_scale, Tensor weight_scale,"
    " Tensor mask_index = none, Tensor input_zero_point = none, Tensor weight_zero_point = none,"
    f" Tensor past = none, {_ATTRIBUTES}, bool unidirectional = false) -> {_RESULTS}",
    macs=_macs,
    scratch=_scratch,
)
def microsoft_q_attention(
    ctx: Context,
    x: Tensor,
    weight: Tensor,
    bias: Tensor,
    input_scale: Tensor,
    weight_scale: Tensor,
    mask_index: Tensor | None,
    input_zero_point: Tensor | None,
    weight_zero_point: Tensor | None,
    past: Tensor | None,
    num_heads: int,
    past_present_share_buffer: bool,
) -> tuple[Tensor, Tensor]:
    batch, length, features = x.ranked(3)
    heads = Heads(batch, num_heads, length, projected_size(ctx, features, weight, bias, num_heads))
    require_single(ctx, input_scale=input_scale, input_zero_point=input_zero_point)
    for setting in weight_scale, weight_zero_point:
        forms = [(), (1,), bias.shape]
        require_any_shape(ctx, setting, forms, "the weights are quantised whole or by column")
    return _self_attention(
        ctx, heads, bias.dtype, mask_index, past, fills_past=past_present_share_buffer
    )
