"""Speculative decoding: checking drafted tokens, and keeping the state of those that pass."""

from constraints import Dim, divisible
from infer_rules import Context, DType, Tensor, Trait
from infer_rules.core.operands import (
    positive,
    require_any_shape,
    require_features,
    require_shape,
)
from infer_rules.dialects import microsoft

_CONTROL_WORDS, _CONTEXT_WORDS = 16, 2  # of each request
_TAPS = 4  # of Mamba's convolution


@microsoft(
    "BifurcationDetector",
    "(Tensor src_tokens, Tensor cur_tokens, Tensor prev_suffix_match_idx,"
    " Tensor pred_tokens = none, int min_ngram_size = 1, int max_ngram_size = 3)"
    " -> Tensor(tokens), Tensor(suffix_match_idx)",
)
def microsoft_bifurcation_detector(
    ctx: Context,
    src_tokens: Tensor,
    cur_tokens: Tensor,
    prev_suffix_match_idx: Tensor,
    pred_tokens: Tensor | None,
) -> tuple[Tensor, Tensor]:
    """It appends the predicted tokens, up to the first one that differs from the source."""
    index = prev_suffix_match_idx.like()
    if pred_tokens is None:
        return cur_tokens.like(), index
    current, predicted = cur_tokens.ranked_at_least(1)[0], pred_tokens.ranked_at_least(1)[0]
    skipped = src_tokens.ranked_at_least(1)[0] + 1 - predicted
    reason = "the predictions cover the rest of the source, and one token more"
    ctx.require((predicted >= 1) & (skipped >= 0), reason)
    if prev_suffix_match_idx.data and isinstance(start := prev_suffix_match_idx.data[0], Dim):
        ctx.require_equal(start, skipped, reason)
    length = ctx.fresh("tokens", "the number of tokens so far", current + 1, current + predicted)
    return Tensor((length,), DType.INT64), index


def _replayed(ctx: Context, backing: tuple[Tensor, ...], metadata: Tensor, fields: int) -> Tensor:
    """The op writes into its last buffer, and gives that back."""
    for buffer in backing:
        buffer.ranked(1)
    require_shape(ctx, metadata, (fields,), f"the metadata has {fields} fields")
    return backing[-1].like()


_REPLAY = "(Tensor source, Tensor captured, Tensor destination, Tensor metadata)"


@microsoft("ConvStateReplay", _REPLAY, traits=Trait.WRITES_OPERAND)
def microsoft_conv_state_replay(
    ctx: Context, source: Tensor, captured: Tensor, destination: Tensor, metadata: Tensor
) -> Tensor:
    return _replayed(ctx, (source, captured, destination), metadata, 8)


@microsoft("GatedDeltaNetStateReplay", _REPLAY, traits=Trait.WRITES_OPERAND)
def microsoft_gated_delta_net_state_replay(
    ctx: Context, source: Tensor, captured: Tensor, destination: Tensor, metadata: Tensor
) -> Tensor:
    return _replayed(ctx, (source, captured, destination), metadata, 11)


@microsoft(
    "SpeculativePrefixCommit",
    "(Tensor next_tokens, Tensor input_ids, Tensor status, Tensor ctl, Tensor ctx_commit,"
    " Tensor prefixes, Tensor ptrs, int head_rows = 8)"
    " -> Tensor(head_c), Tensor(updated_ctl), Tensor(updated_ctx_commit)",
    traits=Trait.WRITES_OPERAND,
)
def microsoft_speculative_prefix_commit(
    ctx: Context,
    next_tokens: Tensor,
    input_ids: Tensor,
    ctl: Tensor,
    ctx_commit: Tensor,
    prefixes: Tensor,
    head_rows: int,
) -> tuple[Tensor, ...]:
    batch = next_tokens.shape[0] if len(next_tokens.ranked(1, 2)) == 2 else 1
    ctx.require(input_ids.numel >= next_tokens.numel, "each prediction has an input token")
    needs = (ctl, _CONTROL_WORDS), (ctx_commit, _CONTEXT_WORDS), (prefixes, 2 * head_rows)
    for state, words in needs:
        ctx.require(state.numel >= batch * words, "each request has its state")
    return Tensor((batch,), DType.INT32), ctl.like(), ctx_commit.like()


@microsoft(
    "Mamba2Verify",
    "(Tensor projection, Tensor conv_state, Tensor ssm_state, Tensor conv_weight, Tensor conv_bias,"
    " Tensor dt_bias, Tensor a_negative, Tensor d, Tensor norm_weight, Tensor state_row, int heads,"
    " int n_groups, int head_dim = 64, int d_state = 128)"
    " -> Tensor(y), Tensor(conv_snapshots), Tensor(ssm_snapshots), Tensor(xbc), Tensor(readout)",
    traits=Trait.WRITES_OPERAND,
)
def microsoft_mamba2_verify(
    ctx: Context, heads: int, n_groups: int, head_dim: int, d_state: int, **given: Tensor
) -> tuple[Tensor, ...]:
    projection, conv_state, ssm_state = given["projection"], given["conv_state"], given["ssm_state"]
    ctx.require(divisible(heads, positive(n_groups, "n_groups")), "the heads divide into groups")
    inner = positive(heads, "heads") * head_dim
    channels = inner + 2 * n_groups * d_state
    (rows, width), slots = projection.ranked(2), conv_state.ranked(3)[0]
    ctx.require((rows >= 1) & (slots >= 1), "there is a token, and a snapshot to start from")
    ctx.require_equal(width, inner + channels + heads, "a token holds gates, channels and steps")
    require_shape(ctx, conv_state, (slots, channels, _TAPS - 1), "each channel has its history")
    require_shape(ctx, ssm_state, (slots, heads, d_state, head_dim), "each head has its state")
    kernels = [(channels, _TAPS), (channels, 1, _TAPS)]
    require_any_shape(ctx, given["conv_weight"], kernels, "each channel has a kernel")
    require_features(ctx, channels, conv_bias=given["conv_bias"])
    require_features(ctx, heads, **{name: given[name] for name in ("dt_bias", "a_negative", "d")})
    require_features(ctx, inner, norm_weight=given["norm_weight"])
    y = Tensor((rows, inner), projection.dtype)
    convolved = Tensor((rows, channels), y.dtype)
    return y, conv_state.like(), ssm_state.like(), convolved, y.like(DType.FLOAT32)
