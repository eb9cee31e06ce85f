from tests.rules.fused.declared import Case, against_declared

FIRST, LAST, FILTERS, ROW = (2, 4, 9, 12), (2, 9, 12, 4), (6, 4, 3, 3), (6,)
WINDOW = dict(strides=[2, 1], paddings=[1, 0], dilations=[1, 2], groups=1)
NHWC = dict(data_format="NHWC", groups=1)
BACKWARD = dict(weight=FILTERS, bn1_input=LAST, bn1_gamma=(4,), bn1_beta=(4,))
SECOND = dict.fromkeys(["bn2_mean", "bn2_inv_std", "bn2_gamma", "bn2_beta"], (4,))
SHORTCUT = dict(z=LAST, filter_z=FILTERS, scale_z=ROW, bias_z=ROW, mean_z=ROW, var_z=ROW)

test_declared = against_declared(
    {
        "fused_conv2d_add_act": Case(
            dict(WINDOW, input=FIRST, filter=FILTERS),
            dict(input=LAST, filter=(6, 3, 2, 2), data_format="NHWC", groups=2),
            dict(split_channels=[2, 4], padding_algorithm="SAME"),
            refused=[dict(filter=(6, 3, 3, 3)), dict(split_channels=[2, 3])],
            lists=lambda given: len(given.get("split_channels", ())),
        ),
        "fused_scale_bias_relu_conv_bn": Case(
            dict(WINDOW | NHWC, x=LAST, w=FILTERS, padding_algorithm="EXPLICIT"),
            dict(padding_algorithm="SAME", dilations=[1, 1]),
            refused=[dict(w=(6, 3, 3, 3)), dict(data_format="NCHW")],
        ),
        "fused_scale_bias_add_relu": Case(dict(x1=LAST, x2=LAST), refused=[dict(fuse_dual=True)]),
        "fused_dconv_drelu_dbn": Case(
            dict(BACKWARD | NHWC | SECOND, conv_input=LAST, bn2_input=LAST, fuse_dual=True),
            refused=[dict(groups=2), dict(data_format="NCHW")],
        ),
        "resnet_unit": Case(
            dict(x=LAST, filter_x=FILTERS, scale_x=ROW, stride=2, padding=1),
            dict(x=FIRST, data_format="NCHW", scale_x=(1, 6, 1, 1)),
            dict(SHORTCUT, has_shortcut=True),
            refused=[dict(x=(2, 1, 1, 4), filter_x=(6, 4, 9, 9))],
        ),
        "resnet_basic_block": Case(
            dict(x=FIRST, filter1=FILTERS, scale1=ROW, filter2=(5, 6, 3, 3), scale2=(5,)),
            dict(stride1=2, padding1=1, padding2=2, has_shortcut=True),
            refused=[dict(x=(2, 4, 2, 2)), dict(data_format="NHWC")],
        ),
    }
)
