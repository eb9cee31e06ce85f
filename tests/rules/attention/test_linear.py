import numpy as np

from tests.rules.fused.cases import maybe, one_of, sizes
from tests.rules.harness import checks, ones


@checks("onnx.LinearAttention", "com.microsoft.LinearAttention")
def test_linear_attention(draw, op):
    batch, length, key_heads, group, size, value_size = sizes(draw, 6, least=1)
    query_heads, heads, extra = key_heads * group, key_heads, dict(kv_num_heads=key_heads)
    if op.version != 27 and one_of(draw, False, True):
        query_heads, heads = key_heads, key_heads * group
        extra["v_num_heads" if op.name.startswith("onnx") else "kv_num_heads"] = heads
    return dict(
        query=ones(batch, length, query_heads * size),
        key=ones(batch, length, key_heads * size),
        value=ones(batch, length, heads * value_size),
        past_state=maybe(draw, ones(batch, heads, size, value_size)),
        decay=ones(batch, length, one_of(draw, heads, heads * size)),
        beta=ones(batch, length, one_of(draw, heads, 1)),
        q_num_heads=query_heads,
        **extra,
    )


@checks("com.microsoft.LinearAttentionGate")
def test_linear_attention_gate(draw, op):
    a = ones(*sizes(draw, 3))
    return dict(a=a, b=a, dt_bias=ones(a.shape[2]), decay_scale=ones(a.shape[2]))


@checks("com.microsoft.GatedDeltaNet")
def test_gated_delta_net(draw, op):
    (length,), (batch, key_heads, group, size, value_size) = sizes(draw, 1), sizes(draw, 5, least=1)
    heads, tokens = key_heads * group, one_of(draw, (batch, length), (batch * length,))
    key = ones(*tokens, key_heads, size)
    arguments = dict(query=key, key=key, value=ones(*tokens, heads, value_size))
    if one_of(draw, False, True):
        arguments = dict(query=ones(*tokens, 2 * key_heads * size + heads * value_size))
    if len(tokens) == 1 and one_of(draw, False, True):
        arguments["cu_seqlens"] = np.arange(batch + 1, dtype="int32") * length
    if capacity := one_of(draw, 0, 2):
        arguments["capture_count"] = ones(batch, dtype="int32")
    return dict(
        **arguments,
        decay=ones(*tokens, heads, *one_of(draw, (), (size,))),
        beta=ones(*tokens, heads),
        initial_state=ones(batch, heads, value_size, size),
        state_update_capacity=capacity,
    )
