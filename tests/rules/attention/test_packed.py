from tests.rules.fused.cases import inferred, outcome, tensor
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
