"""Attention and FlexAttention: scaled dot products over queries, keys and values."""

from constraints import Dim
from infer_rules import Context, Tensor, broadcast_shapes, onnx
from infer_rules.attention.expansion import checked_unless
from infer_rules.attention.heads import Heads, Work, attended, cached_length, split_heads, work_of
from infer_rules.core.fitting import require_stretches
from infer_rules.core.operands import positive, require_shape


def _heads(ctx: Context, x: Tensor, rank: int, count: int | None, name: str) -> Heads:
    if rank == 3:
        return split_heads(ctx, x, positive(count, name))
    heads = Heads(*x.ranked(4))
    if count is not None:
        ctx.require_equal(heads.number, count, f"{name} is the number of heads")
    return heads


def _work(
    ctx: Context, q: Tensor, v: Tensor, result: Tensor, past: Tensor | None, count: int | None
) -> Work:
    query, out = (_heads(ctx, x, q.rank, count, "q_num_heads") for x in (q, result))
    keys = v.shape[-2] + (past.shape[-2] if past else 0)
    return work_of(out._replace(size=query.size), out.size, keys)


def _macs(
    ctx: Context,
    q: Tensor,
    v: Tensor,
    result: Tensor,
    past_key: Tensor | None = None,
    q_num_heads: int | None = None,
) -> Dim:
    return _work(ctx, q, v, result, past_key, q_num_heads).macs


def _scratch(
    ctx: Context,
    q: Tensor,
    v: Tensor,
    result: Tensor,
    past_key: Tensor | None = None,
    q_num_heads: int | None = None,
) -> Dim:
    return _work(ctx, q, v, result, past_key, q_num_heads).scratch()


def _require_mask(ctx: Context, mask: Tensor, query: Heads, keys: Dim) -> None:
    if ctx.version >= 24 and mask.shape and mask.shape[-1] != keys:
        # A mask that stops short of the last keys is padded.
        keys, covered = mask.shape[-1], keys
        ctx.require(keys <= covered, "the mask is no longer than the keys")
    scores = (query.batch, query.number, query.length, keys)
    require_stretches(ctx, mask.shape, scores, "the mask broadcasts to the attention scores")


_OPERANDS = (
    "Tensor q, Tensor k, Tensor v, Tensor attn_mask = none, Tensor past_key = none,"
    " Tensor past_value = none"
)
_ATTRIBUTES = (
    "int q_num_heads = none, int kv_num_heads = none, bool is_causal = false, float scale = none,"
    " float softcap = 0, int softmax_precision = none, int qk_matmul_output_mode = 0"
)
_RESULTS = "Tensor(y), Tensor(present_key), Tensor(present_value), Tensor(qk_matmul_output)"


@onnx(
    "Attention",
    f"({_OPERANDS}, {_ATTRIBUTES}) -> {_RESULTS}",
    since=23,
    macs=_macs,
    scratch=_scratch,
)
@onnx(
    "Attention",
    f"({_OPERANDS}, Tensor nonpad_kv_seqlen = none, {_ATTRIBUTES},"
    f" int left_window_size = -1, int right_window_size = -1) -> {_RESULTS}",
    since=24,
    macs=_macs,
    scratch=_scratch,
)
def onnx_attention(
    ctx: Context,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    attn_mask: Tensor | None,
    past_key: Tensor | None,
    past_value: Tensor | None,
    q_num_heads: int | None,
    kv_num_heads: int | None,
    nonpad_kv_seqlen: Tensor | None = None,
) -> tuple[Tensor, ...]:
    rank = len(q.ranked(3, 4))
    query = _heads(ctx, q, rank, q_num_heads, "q_num_heads")
    key = _heads(ctx, k, rank, kv_num_heads, "kv_num_heads")
    value = _heads(ctx, v, rank, kv_num_heads, "kv_num_heads")
    expanded = ctx.version >= 25
    with checked_unless(ctx, expanded) as checks:
        out = attended(checks, query, key, value)
        total = cached_length(checks, key, value, past_key, past_value) + key.length
        if attn_mask is not None:
            _require_mask(checks, attn_mask, out, total)
        require_shape(checks, nonpad_kv_seqlen, (out.batch,), "each batch entry has one length")
    if not expanded:
        for size in dict.fromkeys((*out, key.size, key.length)):
            ctx.require(size >= 1, "there are queries and keys to attend with")
    return (
        Tensor(out.merged if rank == 3 else out, q.dtype),
        Tensor(key._replace(length=total), k.dtype),
        Tensor(value._replace(length=total), v.dtype),
        Tensor((out.batch, out.number, out.length, total), q.dtype),
    )


@onnx(
    "FlexAttention",
    "(Tensor q, Tensor k, Tensor v, float scale = none, int softmax_precision = none)",
    domain="ai.onnx.preview",
    macs=_macs,
    scratch=_scratch,
)
def onnx_flex_attention(ctx: Context, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """The reference evaluator, which alone runs this op, broadcasts the batches."""
    operands = [Heads(*x.ranked(4)) for x in (q, k, v)]
    (batch,) = broadcast_shapes(ctx, *[heads[:1] for heads in operands])
    return Tensor(attended(ctx, *[heads._replace(batch=batch) for heads in operands]), q.dtype)
