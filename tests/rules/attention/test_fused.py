from tests.rules.fused.cases import inferred, tensor
from tests.rules.fused.declared import Case, against_declared, halves, ints, stand_ins
from tests.rules.fused.refusals import refusals
from tests.rules.harness import documented

CACHE = (5, 2, 4, 3)
BLOCKS = Case(
    dict(qkv=(7, 24), key_cache=CACHE, value_cache=CACHE),
    dict(out_scale=0.5),
    dict(out_scale=0.5, quant_max_bound=448.0),
    refused=[dict(qkv=(7, 25)), dict(qkv=(7, 21)), dict(qkv=(7, 6))],
)
HEADS, SCORES, ANGLES = (2, 7, 3, 8), (2, 3, 7, 7), (1, 7, 1, 4)

test_declared = against_declared(
    {
        "block_multihead_attention": BLOCKS,
        "block_multihead_attention_xpu": BLOCKS,
        "blha_get_max_len": Case(dict(seq_lens_encoder=ints(3), seq_lens_decoder=ints(3))),
        "fused_dot_product_attention": Case(
            dict(q=HEADS, k=(2, 5, 3, 8), v=(2, 5, 3, 8)),
            refused=[dict(k=(1, 5, 3, 8)), dict(v=(1, 5, 3, 8))],
            resized=["rng_state"],  # Paddle declares no type for it
        ),
        "self_dp_attention": Case(dict(x=(2, 7, 3, 4, 5)), refused=[dict(x=HEADS)]),
        "qkv_unpack_mha": Case(dict(q=(2, 1, 3, 8), k=HEADS, v=HEADS)),
        "calc_reduced_attn_scores": Case(
            dict(q=halves(*HEADS), k=halves(2, 5, 3, 8), softmax_lse=(2, 3, 7)),
            refused=[dict(k=halves(2, 5, 3, 4)), dict(softmax_lse=(2, 2, 7))],
        ),
        "fused_token_prune": Case(
            dict(attn=SCORES, x=(2, 7, 8), mask=SCORES, new_mask=(2, 3, 4, 4)),
            refused=[dict(x=(2, 6, 8)), dict(mask=(2, 1, 7, 7))],
        ),
        "fused_partial_rope": Case(
            dict(x=HEADS, cos=ANGLES, sin=ANGLES),
            refused=[
                dict(x=(2, 6, 3, 8)),
                dict(x=(2, 7, 3, 2)),
                dict(cos=(1, 7, 1, 3), sin=(1, 7, 1, 3)),
                dict(x=(1, 1, 1, 1026), cos=(1, 1, 1, 1026), sin=(1, 1, 1, 1026)),
            ],
        ),
    }
)


def test_block_attention_on_quantised_sums():
    caches = dict(key_cache="blocks, 2, 64, 128", value_cache="blocks, 2, 64, 128")
    name = "paddle.block_multihead_attention"
    options = stand_ins(name) | dict(caches, qkv=tensor("n, 1536", "int32"), compute_dtype="fp16")
    assert inferred(name, **options) == [tensor("n, 1024", "float16")]
    assert inferred(name, out_scale=0.5, **options) == [tensor("n, 1024", "int8")]


@documented("paddle.multihead_matmul")
def test_multihead_matmul_has_the_width_of_its_weights():
    found = inferred("paddle.multihead_matmul", input="b, s, 64", w="64, 3, 48", bias="3, 48")
    assert found == [tensor("b, s, 48")]


@documented("paddle.fused_gate_attention")
def test_fused_gate_attention():
    name, given = "paddle.fused_gate_attention", dict(query="b, m, r, 8", qkv_weight="3, 2, 4, 8")
    found = inferred(name, 9, **stand_ins(name) | given)
    assert found[-1] == tensor("b, m, r, 8")


GATED = dict(query=HEADS, qkv_weight=(3, 2, 4, 8), src_mask=(2, 7, 1, 1, 3))
GATED |= dict(out_linear_weight=(2, 4, 8), out_linear_bias=(8,))

test_refusals = refusals(
    {
        "paddle.fused_gate_attention": (
            GATED,
            dict(qkv_weight=(2, 2, 4, 8)),
            dict(qkv_weight=(3, 2, 4, 9)),
            dict(merge_qkv=False),
        )
    }
)
