from tests.rules.fused.declared import Case, against_declared

X, CELLS = (2, 4, 9, 12), (1, 3, 5, 5, 2)
WINDOW = dict(strides=[2, 1], paddings=[1, 0], dilations=[1, 2], padding_algorithm="EXPLICIT")

test_declared = against_declared(
    {
        "conv1d_xpu": Case(
            dict(x=(2, 4, 12), filter=(6, 2, 3), paddings=[1, 2], dilations=2, strides=3, groups=2),
            dict(padding_algorithm="SAME"),
            refused=[dict(groups=1), dict(filter=(5, 2, 3)), dict(filter=(6, 2, 10))],
        ),
        "conv2d_xpu": Case(
            dict(WINDOW, x=X, filter=(6, 2, 3, 3), groups=2, out_dtype="int8"),
            dict(padding_algorithm="SAME", dilations=[1, 1]),
            dict(padding_algorithm="SAME"),
            dict(paddings=[0, 1, 2, 3]),
            refused=[dict(groups=1), dict(filter=(5, 2, 3, 3))],
        ),
        "conv2d_transpose_xpu": Case(
            dict(WINDOW, x=X, filter=(4, 3, 3, 3), groups=2, data_format="NCHW"),
            dict(x=(2, 9, 12, 4), data_format="NHWC", output_padding=[1, 0]),
            dict(output_size=[18, 16]),
            dict(padding_algorithm="SAME"),
            refused=[dict(filter=(6, 3, 3, 3))],
        ),
        "squeeze_excitation_block": Case(dict(x=X, filter_dims=[2, 4])),
        "spatial_transformer_resblock_xpu": Case(dict(x=X, conv_filter=[(6, 4, 3, 3)])),
        "pad2d_xpu": Case(
            dict(x=X, paddings=[1, 2, 3, 5]),
            dict(data_format="NHWC"),
            refused=[dict(paddings=[-13, 0, 0, 0]), dict(data_format="NCDHW")],
        ),
        "yolo_box_xpu": Case(
            dict(x=(2, 3, 5, 5, 7), grid=CELLS, stride=(1,), anchor_grid=CELLS),
            refused=[dict(x=(2, 3, 5, 5, 4)), dict(grid=(1, 3, 4, 5, 2))],
        ),
    }
)
