from constraints import parse_condition, parse_dim
from infer_rules import DType, Tensor
from infer_rules.core.values import NULL
from symshape.testing import tensors
from tests.rules.fused.cases import inferred, one_of, outcome, sizes, tensor
from tests.rules.fused.refusals import refusals
from tests.rules.harness import checks, documented, ones
from tests.rules.onnx_oracles import specified


def turned(draw):
    """The tokens' shape, the number of angles, and the arguments that describe the heads."""
    batch, length = sizes(draw, 2)
    heads, angles = sizes(draw, 2, least=1)
    kept = one_of(draw, 0, 2)
    size = 2 * angles + kept
    x = one_of(draw, ones(batch, heads, length, size), ones(batch, length, heads * size))
    partial = 2 * angles if kept else 0
    return (batch, length), angles, dict(x=x, num_heads=heads, rotary_embedding_dim=partial)


def positions(draw, shape):
    return draw(tensors(shape, "int64", elements=one_of(draw, (0, 1), (0, 2), (-1, 4))))


@checks("onnx.RotaryEmbedding")
def test_rotary_embedding(draw, op):
    tokens, angles, arguments = turned(draw)
    ids = one_of(draw, None, positions(draw, tokens))
    table = ones(*tokens, angles) if ids is None else ones(one_of(draw, 4, 2), angles)
    return dict(**arguments, cos_cache=table, sin_cache=table, position_ids=ids)


@checks("com.microsoft.RotaryEmbedding")
def test_microsoft_rotary_embedding(draw, op):
    tokens, angles, arguments = turned(draw)
    if not arguments["rotary_embedding_dim"] and one_of(draw, False, True):
        del arguments["num_heads"]
    table = ones(one_of(draw, 4, 2), angles)
    return dict(
        **arguments,
        cos_cache=table,
        sin_cache=table,
        position_ids=positions(draw, one_of(draw, tokens, (1,))),
        is_packed_batching=one_of(draw, False, True),
    )


@checks("com.microsoft.MRotaryEmbedding")
def test_m_rotary_embedding(draw, op):
    tokens, angles, arguments = turned(draw)
    table = ones(one_of(draw, 4, 2), angles)
    return dict(
        **arguments,
        cos_cache=table,
        sin_cache=table,
        position_ids=positions(draw, (3, *tokens)),
        mrope_section=[angles - 1, 1, 0],
    )


def test_the_table_limits_a_range_of_positions():
    ends = parse_dim("past"), parse_dim("past + 3")
    found = outcome(
        "com.microsoft.RotaryEmbedding",
        x="1, 4, 32",
        position_ids=Tensor((1, 4), DType.INT64, extremes=ends),
        cos_cache="64, 8",
        sin_cache="64, 8",
    )
    assert [s.condition for s in found.statements] == [parse_condition("past <= 60")]


@documented("com.microsoft.GemmaRotaryEmbedding")
def test_gemma_rotary_embedding():
    heads = dict.fromkeys(["q", "q_rot", "k", "k_rot"], "b, 8, s, 64")
    found = inferred("com.microsoft.GemmaRotaryEmbedding", 2, emb="b, s, 64", **heads)
    assert found == [tensor("b, 8, s, 64")] * 2


@documented("paddle.fused_rotary_position_embedding")
def test_fused_rotary_position_embedding():
    found = inferred("paddle.fused_rotary_position_embedding", 3, q="b, s, 8, 4", k="b, s, 2, 4")
    assert found == [tensor("b, s, 8, 4"), tensor("b, s, 2, 4"), NULL]


test_refusals = refusals(
    {
        "paddle.fused_rotary_position_embedding": (
            dict(q=(2, 3, 4, 8), k=(2, 3, 2, 8)),
            dict(q=(2, 3, 32)),
        ),
        "com.microsoft.GemmaRotaryEmbedding": (
            dict.fromkeys(["q", "q_rot", "k", "k_rot"], (2, 4, 3, 8)) | dict(emb=(2, 3, 8)),
            dict(emb=(2, 3, 4)),
            dict(k_rot=(2, 4, 2, 8)),
        ),
    }
)


NORMED = dict(x="float16[2, 3, 4, 16]", scale=(8,), position_ids="int64[2, 3]", input_width=8)
NORMED |= dict(cosine=(9, 2), sine=(9, 2), rotary_embedding_dim=4, input_start=8)

test_rms_norm_rotary = specified(
    {
        "com.microsoft.RMSNormRotary": (
            NORMED,
            ["bfloat16[2, 3, 32]", "float32[2, 3, 4, 8]"],
            dict(input_start=9),
            dict(scale=(16,)),
            dict(sine=(8, 2)),
            dict(rotary_embedding_dim=10, cosine=(9, 5), sine=(9, 5)),
        ),
        "com.microsoft.RMSNormRotary#flat": (
            dict(NORMED, flatten_batch=True, output_fp16=True),
            ["float16[1, 6, 32]"],
        ),
    }
)
