from tests.rules.fused.cases import filled, inferred, maybe, one_of, sizes, tensor
from tests.rules.harness import checks, ones

NAME = "com.microsoft.MultiHeadAttention"


@checks(NAME)
def test_multi_head_attention(draw, op):
    batch, length, keys, past = sizes(draw, 4)
    heads, size, value_size = sizes(draw, 3, least=1)
    key = value = ones(batch, keys, heads * size)
    cache = None
    match one_of(draw, "plain", "split", "cached"):
        case "plain":
            value = ones(batch, keys, heads * value_size)
        case "split":
            key = value = ones(batch, heads, keys, size)
        case "cached":
            cache = ones(batch, heads, past, size)
            keys += past
    return dict(
        query=ones(batch, length, heads * size),
        key=key,
        value=value,
        past_key=cache,
        past_value=cache,
        mask=maybe(draw, filled(0, *one_of(draw, (batch,), (batch, keys), (batch, length, keys)))),
        attention_bias=maybe(draw, ones(batch, 1, length, keys)),
        num_heads=heads,
        result_count=3,
    )


@checks("com.microsoft.DecoderMaskedMultiHeadAttention")
def test_decoder_masked_multi_head_attention(draw, op):
    batch, heads, used = sizes(draw, 3, least=1)
    new, cache = ones(batch, 1, heads * 4), ones(batch, heads, used + one_of(draw, 1, 3), 4)
    return dict(
        query=new,
        key=new,
        value=new,
        past_key=cache,
        past_value=cache,
        past_sequence_length=used,
        mask=maybe(draw, filled(1, batch, used + 1)),
        num_heads=heads,
        past_present_share_buffer=True,
        result_count=3,
    )


def test_interleaved_operands():
    assert inferred(NAME, query="b, s, 4, 3, 8", num_heads=4) == [tensor("b, s, 32")]
    found = inferred(NAME, 4, query="b, s, 32", key="b, n, 4, 2, 8", num_heads=4)
    assert found[2:] == [tensor("b, 4, n, 8"), tensor("b, 4, s, n")]
