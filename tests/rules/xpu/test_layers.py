from tests.rules.fused.declared import Case, against_declared, ints

X = (2, 3, 4)
SUM = Case(dict(x=X, y=(3, 1)), dict(x=(4,), y=X), refused=[dict(y=(2, 4))])
NORM = Case(dict(x=X, scale=(4,), bias=(4,)))

test_declared = against_declared(
    {
        "add_act_xpu": SUM,
        "add_layernorm_xpu": SUM,
        "addcmul_xpu": Case(dict(x=X, y=X, w=X)),
        "fast_layernorm_xpu": NORM,
        "group_norm_silu_xpu": NORM,
        "layer_norm_act_xpu": NORM,
        "layer_norm_relu_xpu": NORM,
        "quantize_xpu": Case(dict(x=X, out_dtype="int8")),
        "dequantize_xpu": Case(dict(x=ints(*X, dtype="int8"), out_dtype="float16")),
        "fast_where_xpu": Case(
            dict(condition=ints(*X, dtype="bool"), x=X, y=X), refused=[dict(y=(1, 3, 4))]
        ),
        "bn_act_xpu": Case(
            dict(x=X, scale=(3,), bias=(3,), data_format="NCHW"),
            dict(scale=(4,), bias=(4,), data_format="NHWC"),
            refused=[dict(bias=(4,)), dict(x=(0, 3, 4))],
        ),
        "fc_xpu": Case(
            dict(x=X, w=(6, 4), in_num_col_dims=2, out_dtype="float16"),
            dict(w=(6, 12), in_num_col_dims=1, act_type=23),
            refused=[dict(in_num_col_dims=4)],
        ),
    }
)
