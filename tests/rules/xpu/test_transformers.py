from infer_rules import TensorList
from tests.rules.fused.cases import inferred, outcome, tensor
from tests.rules.fused.declared import Case, against_declared, ints, stand_ins
from tests.rules.harness import agrees_with, documented, ones, refuses

X, WIDE, ANGLES, THREE = (2, 7, 8), (2, 7, 24), (1, 1, 9, 4), [(8, 8)] * 3
HEADS = dict(head_num=2, head_dim=4)
EMBEDDING = dict(ids=[ints(2, 7)] * 2, tables=[(9, 8), (4, 8)])

test_declared = against_declared(
    {
        "embedding_with_eltwise_add_xpu": Case(EMBEDDING, refused=[dict(tables=[(9, 8), (4, 7)])]),
        "multi_encoder_xpu": Case(
            dict(x=X, slice_idx=-1), dict(slice_idx=0), refused=[dict(seq_lod=ints(0))]
        ),
        "mask_adaptive_xpu": Case(dict(mask=(2, 7, 1))),
        "generate_sequence_xpu": Case(dict(x=(2, 7), dtype="int64")),
        "qkv_attention_xpu": Case(
            dict(HEADS, q=X, k=X, v=X, out_dtype="float16"),
            dict(q=WIDE, k=WIDE, v=WIDE, qkv_fc_fusion=True),
            refused=[dict(v=(2, 6, 8)), dict(head_num=3)],
        ),
        "cross_attention_xpu": Case(
            dict(
                HEADS,
                input_q=X,
                input_kv=(2, 5, 8),
                fc_weight=THREE,
                fc_weight_max=THREE,
                fc_bias=THREE,
            ),
            refused=[dict(input_kv=(1, 5, 8)), dict(head_num=3)],
        ),
        "roformer_relative_embedding_xpu": Case(
            dict(x=(2, 3, 7, 4), sin_emb=ANGLES, cos_emb=ANGLES),
            refused=[dict(x=(2, 3, 7, 5)), dict(cos_emb=(1, 1, 8, 4))],
        ),
        "sine_pos_xpu": Case(dict(x=(2, 7, 1), y=(8,)), refused=[dict(x=X)]),
    }
)


def test_an_encoder_restores_the_batch_that_a_masked_embedding_packs():
    operands = dict(
        ids=TensorList([tensor("b, s", "int64")]),
        tables=TensorList([tensor("9, 8")]),
        mask=tensor("b, s"),
    )
    packed, offsets, length = inferred("paddle.embedding_with_eltwise_add_xpu", 3, **operands)
    assert (packed.shape[0], packed.shape[2]) == (1, 8)
    given = stand_ins("paddle.multi_encoder_xpu") | dict(
        x=packed, seq_lod=offsets, max_seq_len=length
    )
    assert inferred("paddle.multi_encoder_xpu", slice_idx=-1, **given) == [tensor("b, s, 8")]
    assert inferred("paddle.multi_encoder_xpu", slice_idx=0, **given) == [tensor("b, 8")]


def test_the_offsets_of_an_encoder_have_a_start():
    name = "paddle.multi_encoder_xpu"
    given = stand_ins(name) | dict(x="1, t, 8", seq_lod=tensor("n", "int32"), slice_idx=0)
    assert [str(fact.condition) for fact in outcome(name, **given).statements] == ["n >= 1"]


@documented("paddle.sequence_unpad_xpu")
def test_sequence_unpad():
    name, lengths = "paddle.sequence_unpad_xpu", ints(2, dtype="int64")
    assert agrees_with(ones(2, 8), name, x=ones(*X), length=lengths)
    assert agrees_with(ones(2, 1), name, x=ones(2, 7), length=lengths)
    refuses(name, dict(x=ones(*X), length=lengths), x=ones(3, 7, 8))
