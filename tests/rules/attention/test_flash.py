import pytest

from infer_rules import ShapeError
from tests.rules.fused.cases import filled, inferred, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import documented

LONGEST = dict(max_seqlen_q=8, max_seqlen_k=8)
RAGGED = dict(cu_seqlens_q="b + 1", cu_seqlens_k="b + 1", scale=1.0, **LONGEST)
PADDED = {
    "paddle.flash_attn": {},
    "paddle.flash_attn_v3": {},
    "paddle.flashmask_attention": dict(startend_row_indices="b, 1, n, 1"),
    "paddle.flashmask_attention_v2": dict(startend_row_indices="b, 1, n, 1"),
    "paddle.memory_efficient_attention": LONGEST,
}


@documented(*PADDED)
@pytest.mark.parametrize("name", PADDED)
def test_padded_batches(name):
    arguments = dict(q="b, s, 8, 16", v="b, n, 2, 32", **PADDED[name])
    assert inferred(name, k="b, n, 2, 16", **arguments) == [tensor("b, s, 8, 32")]
    with pytest.raises(ShapeError, match="heads have the same size"):
        inferred(name, k="b, n, 2, 32", **arguments)


@documented("paddle.flash_attn_unpadded", "paddle.flash_attn_v3_varlen")
def test_unpadded():
    for name in "paddle.flash_attn_unpadded", "paddle.flash_attn_v3_varlen":
        assert inferred(name, q="s, 8, 4", k="n, 2, 4", v="n, 2, 4", **RAGGED) == [
            tensor("s, 8, 4")
        ]


@documented("paddle.flash_attn_qkvpacked", "paddle.flash_attn_varlen_qkvpacked")
def test_packed():
    assert inferred("paddle.flash_attn_qkvpacked", qkv="b, s, 6, 2, 4") == [tensor("b, s, 8, 4")]
    found = inferred("paddle.flash_attn_varlen_qkvpacked", qkv="n, 3, 2, 4", **RAGGED)
    assert found == [tensor("n, 2, 4")]


@documented("paddle.variable_length_memory_efficient_attention")
def test_variable_length():
    heads = dict(query="b, 8, s, 4", key="b, 2, n, 4", value="b, 2, n, 6")
    name = "paddle.variable_length_memory_efficient_attention"
    assert inferred(name, seq_lens="b", kv_seq_lens="b", **heads) == [tensor("b, 8, s, 6")]


@documented("paddle.masked_multihead_attention")
def test_masked_multihead_attention():
    cache = "2, b, 32, room, 128"
    found = inferred("paddle.masked_multihead_attention", 2, x="b, 3*32*128", cache_kv=cache)
    assert found == [tensor("b, 32*128"), tensor(cache)]


def heads(*batch):
    """Valid operands with the heads after the tokens, and changes that break them."""
    valid = dict(q=(*batch, 3, 8, 16), k=(*batch, 5, 2, 16), v=(*batch, 5, 2, 16))
    changes = dict(k=(*batch, 5, 2, 8)), dict(v=(*batch, 4, 2, 16)), dict(q=(*batch, 3, 7, 16))
    return valid, changes


(BATCH, OUT_OF_BATCH), (TOKENS, OUT_OF_TOKENS) = heads(2), heads()
ROWS = dict(startend_row_indices=filled(5, 2, 1, 5, 1))
STARTS = dict(cu_seqlens_q=filled(0, 3), cu_seqlens_k=filled(0, 3), **LONGEST)
LENGTHS = dict(seq_lens=filled(3, 2), kv_seq_lens=filled(5, 2))

test_refusals = refusals(
    {
        "paddle.flash_attn": (BATCH, *OUT_OF_BATCH, dict(k=(3, 5, 2, 16))),
        "paddle.flash_attn_v3": (BATCH, *OUT_OF_BATCH),
        "paddle.flashmask_attention": (BATCH | ROWS, *OUT_OF_BATCH),
        "paddle.flashmask_attention_v2": (BATCH | ROWS, *OUT_OF_BATCH),
        "paddle.memory_efficient_attention": (BATCH | dict(q=(2, 3, 2, 16)), *OUT_OF_BATCH),
        "paddle.flash_attn_unpadded": (TOKENS | STARTS, *OUT_OF_TOKENS),
        "paddle.flash_attn_v3_varlen": (TOKENS | STARTS, *OUT_OF_TOKENS),
        "paddle.flash_attn_qkvpacked": (dict(qkv=(2, 3, 3, 2, 8)), dict(qkv=(2, 3, 2, 2, 8))),
        "paddle.flash_attn_varlen_qkvpacked": (
            dict(qkv=(5, 3, 2, 8), **STARTS),
            dict(qkv=(5, 2, 2, 8)),
        ),
        "paddle.variable_length_memory_efficient_attention": (
            dict(query=(2, 8, 3, 4), key=(2, 2, 5, 4), value=(2, 2, 5, 6), **LENGTHS),
            dict(key=(2, 2, 5, 6)),
            dict(query=(2, 7, 3, 4)),
        ),
        "paddle.masked_multihead_attention": (
            dict(x=(2, 96), cache_kv=(2, 2, 4, 9, 8), seq_len=1),
            dict(cache_kv=(3, 2, 4, 9, 8)),
            dict(x=(2, 64)),
        ),
    }
)
