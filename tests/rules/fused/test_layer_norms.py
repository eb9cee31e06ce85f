from tests.rules.fused.cases import inferred, tensor
from tests.rules.fused.declared import Case, against_declared, halves, ints

X, ROW, IMAGE = (2, 7, 8), (8,), (2, 3, 5, 8)
SCALED = dict(x=X, scale=ROW, epsilon=1e-5)
RMS = Case(SCALED, dict(x=halves(7, 8)), refused=[dict(scale=(7,))])

test_declared = against_declared(
    {
        "skip_layernorm": Case(dict(x=X, y=X, scale=ROW, bias=ROW)),
        "fused_fc_elementwise_layernorm": Case(
            dict(x=(2, 7, 5), w=(5, 8), y=X, bias0=ROW, x_num_col_dims=2, begin_norm_axis=2),
            dict(x=(7, 5, 1), y=(7, 8), bias0=(1, 8), x_num_col_dims=1, begin_norm_axis=1),
            refused=[dict(w=(4, 8)), dict(y=(1, 7, 8)), dict(bias0=(7,)), dict(scale=(7,))],
        ),
        "fused_embedding_eltwise_layernorm": Case(
            dict(ids=[ints(2, 7, 1)] * 2, embs=[(9, 8), (4, 8)], bias=ROW, scale=ROW),
            refused=[dict(embs=[(9, 8), (4, 7)]), dict(embs=[(9, 8)])],
        ),
        "add_group_norm_silu": Case(
            dict(x=IMAGE, residual=IMAGE, scale=ROW, bias=ROW, groups=4, data_format="NHWC"),
            refused=[dict(scale=(7,)), dict(groups=3)],
        ),
        "fast_ln": Case(dict(SCALED, bias=ROW), dict(x=halves(7, 8)), refused=[dict(bias=(7,))]),
        "fast_rms_norm": RMS,
        "fused_rms_norm_ext": RMS,
    }
)


def test_rms_norm_has_a_statistic_for_each_row():
    assert inferred("paddle.fused_rms_norm_ext", 2, x="b, s, 8", scale="8")[1] == tensor("b*s")
