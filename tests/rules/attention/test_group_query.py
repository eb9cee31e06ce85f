from tests.rules.fused.cases import (
    codes,
    filled,
    inferred,
    maybe,
    number,
    one_of,
    sizes,
    tensor,
)
from tests.rules.harness import checks, ones


def wants_the_scores_of_a_window(given):
    """The op allows that, and the CPU kernel has not implemented it."""
    return given.get("sliding_window_cache") and given["qk_output"]


@checks("com.microsoft.GroupQueryAttention", excused=wants_the_scores_of_a_window)
def test_group_query_attention(draw, op):
    batch, heads, group = sizes(draw, 3, least=1, most=2)
    (length,), (past,), size = sizes(draw, 1, least=1), sizes(draw, 1, most=5), 16
    total = one_of(draw, past + length, past + length, past, length, past + 1)
    arguments = dict(num_heads=heads * group, kv_num_heads=heads, total_sequence_length=total)
    if one_of(draw, False, True):
        arguments["query"] = ones(batch, length, (group + 2) * heads * size)
    else:
        new = ones(batch, one_of(draw, length, length, 0), heads * size)
        arguments |= dict(query=ones(batch, length, group * heads * size), key=new, value=new)
    cache = ones(batch, heads, past, size)
    match one_of(draw, "plain", "none", "window", "packed", "padded"):
        case "none":
            cache = None
        case "window":
            arguments |= dict(sliding_window_cache=True, local_window_size=2)
        case "packed":
            cache = codes(batch, heads, past, size // 2)
            kind, scale = one_of(draw, ("TENSOR", ones(1)), ("CHANNEL", ones(1, heads, 1, size)))
            arguments |= dict(kv_cache_bit_width=4, k_scale=scale, v_scale=scale)
            arguments |= dict(k_quant_type=f"PER_{kind}", v_quant_type=f"PER_{kind}")
        case "padded":
            arguments["query_seqlens"] = filled(1, batch)
    table = maybe(draw, ones(one_of(draw, 9, 3), 8))
    scores = one_of(draw, 0, 2)
    return dict(
        **arguments,
        past_key=cache,
        past_value=cache,
        seqlens_k=filled(total - 1, batch),
        cos_cache=table,
        sin_cache=table,
        do_rotary=table is not None,
        attention_bias=maybe(draw, ones(1, 1, length, total)),
        head_sink=maybe(draw, ones(heads * group)),
        qk_output=scores,
        result_count=3 + bool(scores),
    )


def test_the_cache_grows_only_if_it_must():
    found = inferred(
        "com.microsoft.GroupQueryAttention",
        2,
        query="b, s, 128",
        past_key="b, 2, past, 16",
        past_value="b, 2, past, 16",
        seqlens_k=tensor("b", "int32"),
        total_sequence_length=number("total"),
        num_heads=4,
        kv_num_heads=2,
    )
    assert found[0] == tensor("b, s, 64")
    assert str(found[1].shape[2]) == "max(past, total)"
