"""The gradients of ops that keep the shape of their one operand, such as activations."""

from infer_rules.training.law import Row, register

ROWS = {
    "abs acos acosh add_position_encoding angle asin asinh atan atanh celu cos cosh digamma erf"
    " gammaln gelu hardshrink hardswish hardtanh i0 leaky_relu lgamma lod_reset log10 log1p log2"
    " log logit logsigmoid mish polygamma renorm sin sinh softplus softshrink softsign square"
    " stanh swish tan tanh_shrink thresholded_relu": Row(
        "x out_grad", "x", writes="out_grad", alike=True
    ),
    "assign assign_out_ ceil channel_shuffle conj fake_channel_wise_quantize_dequantize_abs_max"
    " fake_quantize_dequantize_abs_max fake_quantize_dequantize_moving_average_abs_max fft_c2c"
    " fill_diagonal fill_diagonal_tensor flip floor gaussian_inplace mp_allreduce_sum poisson"
    " random rint shuffle_channel sign straight_through_estimator temporal_shift tril triu"
    " uniform_inplace": Row("out_grad", "x", writes="out_grad", alike=True),
    "cast": Row("x out_grad", "x", drops="dtype", alike=True),
    "cholesky erfinv exp expm1 fused_softmax_mask hardsigmoid inverse log_softmax reciprocal"
    " relu6 relu rsqrt selu sigmoid softmax sqrt tanh": Row(
        "out out_grad", "x", writes="out_grad", alike=True
    ),
    "disable_check_model_nan_inf enable_check_model_nan_inf": Row(
        "out_grad", "x", adds="int unsetflag = none", drops="flag", alike=True
    ),
    "elu i0e i1 i1e matrix_power sequence_softmax silu soft_relu": Row(
        "x out out_grad", "x", writes="out_grad", alike=True
    ),
    "exponential_": Row("out_grad", "x", drops="lam", alike=True),
    "fused_softmax_mask_upper_triangle": Row("Out Out_grad", "X", alike=True),
    "gumbel_softmax": Row("out out_grad", "x", drops="temperature hard", alike=True, checked=True),
    "huber_loss": Row("residual out_grad", "input label", alike=True),
    "label_smooth": Row("out_grad", "label", alike=True),
    "pow": Row("x out_grad", "x", adds="Scalar y = none", writes="out_grad", alike=True),
    "print": Row("out_grad", "in", alike=True),
    "round": Row("out_grad", "x", drops="decimals", writes="out_grad", alike=True),
    "set_value": Row("out_grad", "x", drops="axes decrease_axes none_axes shape", alike=True),
    "trunc": Row("out_grad", "input", alike=True),
}

register(__name__, ROWS)
