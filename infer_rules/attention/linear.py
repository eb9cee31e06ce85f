"""Linear attention, which sums the past into a state of fixed size, and the ops around it."""

from math import prod

from constraints import divisible
from infer_rules import Context, DType, ModelError, Shape, Tensor, onnx
from infer_rules.attention.expansion import checked_unless
from infer_rules.attention.heads import Heads, head_size, split_heads
from infer_rules.core.operands import among, given, positive, require_any_shape, require_shape
from infer_rules.dialects import microsoft


def _state(
    ctx: Context, q: Heads, v: Heads, key: Tensor, decay: Tensor | None, beta: Tensor | None
) -> Shape:
    """A matrix for each value head."""
    tokens = (q.batch, q.length)
    for batch, length in key.ranked(3)[:2], (v.batch, v.length):
        ctx.require_equal(batch, q.batch, "queries, keys and values have the same batch")
        ctx.require_equal(length, q.length, "queries, keys and values have the same length")
    ctx.require((q.size >= 1) & (v.size >= 1), "a head has features")
    by_head = (*tokens, v.number)
    decays = [by_head, (*tokens, v.number * q.size)]
    require_any_shape(ctx, decay, decays, "a token decays by head or by key feature")
    require_any_shape(ctx, beta, [by_head, (*tokens, 1)], "a token has one rate, or one a head")
    return q.batch, v.number, q.size, v.size


_OPERANDS = (
    "Tensor query, Tensor key, Tensor value, Tensor past_state = none, Tensor decay = none,"
    " Tensor beta = none, int q_num_heads, int kv_num_heads, str update_rule = gated_delta,"
    " float scale = 0, int chunk_size = 64"
)


@onnx(
    "LinearAttention",
    f"({_OPERANDS}, int v_num_heads = 0) -> Tensor(output), Tensor(present_state), Tensor(states)",
    since=27,
)
def onnx_linear_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    past_state: Tensor | None,
    decay: Tensor | None,
    beta: Tensor | None,
    q_num_heads: int,
    kv_num_heads: int,
    v_num_heads: int,
) -> tuple[Tensor, ...]:
    key_heads = positive(kv_num_heads, "kv_num_heads")
    q = split_heads(ctx, query, positive(q_num_heads, "q_num_heads"))
    v = split_heads(ctx, value, positive(v_num_heads or key_heads, "v_num_heads"))
    count = v_num_heads or q_num_heads
    ctx.require(count % key_heads == 0, "the heads share key heads evenly")
    ctx.require_equal(key.ranked(3)[2], key_heads * q.size, "query and key heads are equally wide")
    with checked_unless(ctx, expanded=ctx.version < 29) as checks:
        state = _state(checks, q, v, key, decay, beta)
        require_shape(checks, past_state, state, "the past state has a matrix for each head")
    dtype = (past_state or query).dtype
    return (
        Tensor((q.batch, q.length, count * v.size), query.dtype),
        Tensor(state, dtype),
        Tensor((q.batch, q.length, *state[1:]), dtype),
    )


@microsoft(
    "LinearAttention",
    f"({_OPERANDS}, int state_window = 0) -> Tensor(output), Tensor(present_state)",
)
def microsoft_linear_attention(
    ctx: Context,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    past_state: Tensor | None,
    decay: Tensor | None,
    beta: Tensor | None,
    q_num_heads: int,
    kv_num_heads: int,
    state_window: int,
) -> tuple[Tensor, Tensor]:
    q = split_heads(ctx, query, positive(q_num_heads, "q_num_heads"))
    v = split_heads(ctx, value, positive(kv_num_heads, "kv_num_heads"))
    state = _state(ctx, q, v, key, decay, beta)
    if state_window > 0:  # the states after each of the last few tokens
        state = (state_window, *state)
    key_heads = head_size(ctx, key.shape[2], q.size)
    ctx.require((key_heads >= 1) & divisible(v.number, key_heads), "values share key heads evenly")
    require_shape(ctx, past_state, state, "the past state has a matrix for each head")
    output = Tensor((q.batch, q.length, max(q_num_heads, kv_num_heads) * v.size), query.dtype)
    return output, Tensor(state, (past_state or query).dtype)


@microsoft(
    "LinearAttentionGate",
    "(Tensor a, Tensor dt_bias, Tensor decay_scale, Tensor b = none)"
    " -> Tensor(decay), Tensor(beta)",
    macs=0,
)
def microsoft_linear_attention_gate(
    ctx: Context, a: Tensor, dt_bias: Tensor, decay_scale: Tensor, b: Tensor | None
) -> tuple[Tensor, Tensor]:
    heads = a.ranked_at_least(1)[-1]
    ctx.require(heads >= 1, "there is a head")
    for setting in dt_bias, decay_scale:
        ctx.require_equal(setting.numel, heads, "each head has one bias and one scale")
    if ctx.result_count > 1:
        require_shape(ctx, given(b, "b"), a.shape, "the two gates have the same shape")
    return a.like(), a.like()


@microsoft(
    "GatedDeltaNet",
    "(Tensor query, Tensor key = none, Tensor value = none, Tensor cu_seqlens = none,"
    " Tensor decay = none, Tensor beta = none, Tensor initial_state = none, Tensor a_log = none,"
    " Tensor dt_bias = none, Tensor capture_count = none, Tensor state_update_active = none,"
    " str update_rule = gated_delta, float scale = 0, int chunk_size = 64,"
    " str gate_activation = none, str beta_activation = none, float gate_lower_bound = -5,"
    " bool qk_l2_norm = false, int state_update_capacity = 0)"
    " -> Tensor(output), Tensor(final_state), Tensor(state_update)",
)
def microsoft_gated_delta_net(
    ctx: Context,
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    cu_seqlens: Tensor | None,
    decay: Tensor | None,
    beta: Tensor | None,
    capture_count: Tensor | None,
    initial_state: Tensor | None,
    state_update_capacity: int,
) -> tuple[Tensor, ...]:
    if key is None:
        *tokens, packed = query.ranked(2, 3)
        _, heads, value_size, size = given(initial_state, "initial_state").ranked(4)
        ctx.require(size >= 1, "a head has features")
        key_heads = head_size(ctx, packed - heads * value_size, 2 * size)
    else:
        *tokens, key_heads, size = query.ranked(3, 4)
        heads, value_size = given(value, "value").ranked(query.rank)[-2:]
        require_shape(ctx, key, query.shape, "queries and keys have the same shape")
        require_shape(ctx, value, (*tokens, heads, value_size), "each token has a value")
    ctx.require((key_heads >= 1) & divisible(heads, key_heads), "values share key heads evenly")
    ctx.require((heads >= 1) & (size >= 1) & (value_size >= 1), "there are heads with features")
    if cu_seqlens is not None:
        batch = cu_seqlens.ranked(1)[0] - 1
    elif len(tokens) == 2:
        batch = tokens[0]
    else:
        batch = given(initial_state, "initial_state").ranked(4)[0]
        ctx.require(divisible(tokens[0], batch), "the sequences are equally long")
    ctx.require(batch >= 1, "there is a sequence")
    ctx.require(prod(tokens) >= 1, "there is a token")
    state = (batch, heads, value_size, size)
    require_shape(ctx, initial_state, state, "the initial state has a matrix for each head")
    by_head = (*tokens, heads)
    require_any_shape(ctx, decay, [by_head, (*by_head, size)], "a token decays by head or feature")
    require_shape(ctx, beta, by_head, "a token has one rate for each head")
    if bool(among(state_update_capacity, range(9), "state_update_capacity")) != bool(capture_count):
        raise ModelError("operand capture_count and a state_update_capacity must come together")
    require_shape(ctx, capture_count, (batch,), "each sequence has one count")
    decays = heads * size if decay and decay.rank > len(tokens) + 1 else heads
    update = state_update_capacity * (decays + key_heads * size + heads * value_size)
    return (
        Tensor((*tokens, heads, value_size), query.dtype),
        Tensor(state, DType.FLOAT32),
        Tensor((batch, update), DType.FLOAT32),
    )
