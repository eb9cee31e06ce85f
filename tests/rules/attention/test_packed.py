from tests.rules.fused.cases import inferred, outcome, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import documented

BATCH = dict(token_offset="b, s", cumulative_sequence_length="b + 1", num_heads=4)


@documented("com.microsoft.RemovePadding", "com.microsoft.RestorePadding")
def test_padding_comes_back():
    found = outcome("com.microsoft.RemovePadding", 3, x="b, s, 64", sequence_token_count="b")
    tokens, offsets, starts = found.results
    assert tokens.shape == (found.fresh[0].symbol, 64)
    assert starts == tensor("b + 1", "int32")
    restored = inferred("com.microsoft.RestorePadding", x=tokens, token_offset=offsets)
    assert restored == [tensor("b, s, 64")]


@documented("com.microsoft.PackedAttention")
def test_packed_attention():
    layer = dict(x="n, 64", weights="64, 80", bias="80", qkv_hidden_sizes=[32, 32, 16])
    assert inferred("com.microsoft.PackedAttention", **layer, **BATCH) == [tensor("n, 16")]


@documented("com.microsoft.PackedMultiHeadAttention")
def test_packed_multi_head_attention():
    name = "com.microsoft.PackedMultiHeadAttention"
    assert inferred(name, query="n, 4, 3, 8", **BATCH) == [tensor("n, 32")]
    assert inferred(name, query="n, 32", key="n, 32", value="n, 16", **BATCH) == [tensor("n, 16")]


OFFSETS = dict(token_offset=(2, 3), cumulative_sequence_length=(3,), num_heads=2)
OUT_OF_OFFSETS = dict(cumulative_sequence_length=(2,)), dict(attention_bias=(2, 2, 3, 4))

test_refusals = refusals(
    {
        "com.microsoft.RemovePadding": (
            dict(x=(2, 3, 8), sequence_token_count=(2,)),
            dict(sequence_token_count=(3,)),
        ),
        "com.microsoft.PackedAttention": (
            dict(x=(5, 8), weights=(8, 24), bias=(24,), **OFFSETS),
            dict(x=(5, 9)),
            dict(bias=(8,)),
            dict(num_heads=3),
            *OUT_OF_OFFSETS,
        ),
        "com.microsoft.PackedMultiHeadAttention": (
            dict(query=(5, 8), key=(5, 8), value=(5, 4), **OFFSETS),
            dict(key=(5, 4)),
            dict(value=(4, 4)),
            dict(bias=(24,)),
            dict(query=(5, 2, 2, 4), key=None, value=None),
            *OUT_OF_OFFSETS,
        ),
    }
)
