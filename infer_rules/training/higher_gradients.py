"""Gradients of gradients. The second of `tanh` is `tanh_double_grad`, here `tanh_double`."""

from infer_rules.training.amendments import complex_wins
from infer_rules.training.law import AXIS, Row, register

ROWS = {
    "abs_double leaky_relu_double": Row(
        "x grad_x_grad", "grad_out", writes="grad_x_grad", alike=True
    ),
    "abs_triple": Row("x grad_out_grad_grad", "grad_x_grad", alike=True),
    "acos_double celu_double cos_double elu_double log_double sin_double softplus_double"
    " square_double": Row(
        "x grad_out grad_x_grad", "x grad_out", writes="grad_x_grad -> grad_out", alike=True
    ),
    "add_double subtract_double": Row(
        "y grad_out grad_x_grad grad_y_grad", "grad_out", adds=AXIS, writes="grad_x_grad"
    ),
    "add_triple": Row(
        "grad_grad_x grad_grad_y grad_grad_out_grad",
        "grad_grad_x grad_grad_y",
        adds=AXIS,
        writes="grad_grad_out_grad",
    ),
    "batch_norm_double": Row(
        "x scale out_mean out_variance saved_mean saved_variance grad_out grad_x_grad"
        " grad_scale_grad grad_bias_grad",
        "x scale grad_out",
        writes="grad_out -> grad_out",
    ),
    "bmm_double": Row("x y grad_out grad_x_grad grad_y_grad", "x y grad_out"),
    "clip_double": Row("x grad_x_grad min max", "grad_out=x"),
    "concat_double": Row("grad_x_grad[] axis", "grad_out"),
    "conv2d_grad conv3d_double depthwise_conv2d_double": Row(
        "input filter grad_out grad_input_grad grad_filter_grad", "input filter grad_out"
    ),
    "conv2d_transpose_double": Row(
        "x filter grad_out grad_x_grad grad_filter_grad output_size", "x filter grad_out"
    ),
    "cos_triple sin_triple": Row(
        "x grad_out_forward grad_x_grad_forward grad_x_grad grad_out_grad_grad",
        "x grad_out_forward grad_x_grad_forward",
        writes="grad_x_grad_forward -> grad_out_forward",
        alike=True,
    ),
    "divide_double": Row(
        "y out grad_out grad_x grad_x_grad grad_y_grad",
        "y out grad_out",
        adds=AXIS,
        writes="grad_x_grad -> grad_out",
    ),
    "exp_double sigmoid_double tanh_double": Row(
        "out grad_out grad_x_grad", "out grad_out", writes="grad_x_grad -> grad_out", alike=True
    ),
    "expand_double": Row("grad_x_grad shape", "grad_out"),
    "gather_double": Row("index grad_x_grad axis", "grad_out"),
    "gather_nd_double": Row("grad_out index grad_x_grad", "grad_out"),
    "index_add_double": Row("index grad_out grad_x_grad grad_add_value_grad", "grad_out"),
    "index_elementwise_get_double": Row("index[] x_grad_grad", "out_grad"),
    "index_elementwise_put_double": Row("index[] grad_x_grad", "grad_out"),
    "index_elementwise_put_with_tensor_double": Row(
        "grad_out value index[] grad_x_grad grad_value_grad", "grad_out"
    ),
    "index_put_double": Row("x indices[] value grad_x_grad grad_value_grad", "grad_out=x"),
    "index_select_double": Row("index grad_x_grad", "grad_out"),
    "instance_norm_double": Row(
        "x scale saved_mean saved_variance grad_y grad_x_grad grad_scale_grad grad_bias_grad",
        "x scale grad_y",
    ),
    "linear_v2_double": Row(
        "input weight grad_out grad_input_grad grad_weight_grad grad_bias_grad",
        "input weight grad_out",
    ),
    "masked_fill_double": Row("mask grad_x_grad grad_value_grad", "grad_out"),
    "masked_select_double": Row("mask grad_x_grad", "grad_out"),
    "matmul_double": Row(
        "x y grad_out grad_x_grad grad_y_grad", "x y grad_out", amend=complex_wins
    ),
    "matmul_triple": Row(
        "x y grad_out grad_grad_x grad_grad_y grad_x_grad grad_y_grad grad_grad_out_grad",
        "x y grad_out grad_grad_x grad_grad_y",
        amend=complex_wins,
    ),
    "mean_double squeeze_double unsqueeze_double": Row("grad_x_grad axis", "grad_out"),
    "multiply_double": Row(
        "x y grad_out grad_x_grad grad_y_grad",
        "x y grad_out",
        adds=AXIS,
        writes="grad_x_grad -> grad_out",
    ),
    "multiply_triple": Row(
        "x y fwd_grad_out fwd_grad_grad_x fwd_grad_grad_y grad_x_grad grad_y_grad"
        " grad_grad_out_grad",
        "x y fwd_grad_out fwd_grad_grad_x fwd_grad_grad_y",
        adds=AXIS,
    ),
    "pad3d_double": Row("grad_x_grad paddings", "grad_out"),
    "pad_double": Row("grad_x_grad pad_value", "grad_out"),
    "pool2d_double": Row("x grad_x_grad kernel_size", "grad_out"),
    "pow_double": Row(
        "x grad_out grad_x_grad",
        "x grad_out",
        adds="Scalar y = none",
        writes="grad_x_grad",
        alike=True,
    ),
    "pow_triple": Row(
        "x grad_out grad_grad_x grad_x_grad grad_grad_out_grad",
        "x grad_out grad_grad_x",
        adds="Scalar y = none",
        alike=True,
    ),
    "put_along_axis_double": Row(
        "arr indices values grad_values_grad grad_arr_grad", "grad_out=arr"
    ),
    "relu_double": Row("out grad_x_grad", "grad_out", writes="grad_x_grad", alike=True),
    "repeat_interleave_double": Row("grad_x_grad", "grad_out", drops="output_size"),
    "repeat_interleave_with_tensor_index_double": Row("repeats grad_x_grad", "grad_out"),
    "reshape_double": Row("grad_out grad_x_grad", "grad_out", writes="grad_x_grad"),
    "rsqrt_double sqrt_double": Row(
        "out grad_x grad_x_grad", "out grad_out", writes="grad_x_grad -> grad_out", alike=True
    ),
    "sigmoid_triple": Row(
        "out fwd_grad_out grad_grad_x grad_out_grad grad_grad_out_grad",
        "out fwd_grad_out grad_grad_x",
        writes="grad_grad_x -> fwd_grad_out",
        alike=True,
    ),
    "silu_double": Row("x out grad_out grad_x_grad", "x grad_out", alike=True),
    "slice_double": Row("grad_input_grad starts ends", "grad_out"),
    "stack_double": Row("grad_x_grad[]", "grad_out"),
    "sum_double": Row("grad_x_grad axis", "grad_out", drops="dtype"),
    "take_along_axis_double": Row("indices grad_arr_grad", "grad_out"),
    "tanh_triple": Row(
        "out grad_out_forward grad_x_grad_forward grad_out_new_grad grad_out_grad_grad",
        "out grad_out_forward grad_x_grad_forward",
        writes="grad_x_grad_forward -> grad_out_forward",
        alike=True,
    ),
    "tile_double": Row("grad_x_grad repeat_times", "grad_out"),
    "transpose_double": Row("grad_x_grad", "grad_out"),
    "view_shape_double": Row("grad_input_grad", "grad_out"),
    "where_double": Row("condition grad_x_grad grad_y_grad", "grad_out"),
}

register(__name__, ROWS)
