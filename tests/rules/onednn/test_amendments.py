"""Where a oneDNN op differs from its namesake, and shared rules that no other test runs."""

import numpy as np
import pytest
from hypothesis import strategies as st

from constraints import symbol
from infer_rules import Tensor, Unknown
from infer_rules.core.call import Call
from symshape.testing import EVERYTHING, NOTHING, check_rule, shapes, tensors
from tests.rules.harness import needs_paddle, ones
from tests.rules.onednn.oracles import checks_in_onednn, placed

n = symbol("n")
SIZES = st.integers(1, 4)


def result(name, *operands, **attributes):
    return Call(f"onednn_op.{name}", attributes).apply(operands).results[0]


def floats(*shape, dtype="float32"):
    return Tensor(shape, dtype)


@checks_in_onednn("fc", "matmul", "matmul_with_flatten", run=placed)
def test_products_of_quantised_factors(draw, op):
    rows, inner, columns = draw(SIZES), draw(SIZES), 2 * draw(SIZES)
    dtype = draw(st.sampled_from(["float32", "int8", "uint8"]))
    is_quantised = op.name.endswith("matmul") and dtype != "float32"
    x, y = ones(rows, inner, dtype=dtype), ones(inner, columns, dtype="int8" * is_quantised or "f")
    found = dict(force_fp32_output=draw(st.booleans()))
    if not op.name.endswith("fc"):
        return found | dict(x=x, y=y)
    target = draw(st.sampled_from([[], [-1, 2], [rows, 2, -1], [rows * columns]]))
    activation = draw(st.sampled_from(["", "relu"]))
    return found | dict(input=x, w=y, fused_reshape2_shape=target, activation_type=activation)


@checks_in_onednn("conv2d", "depthwise_conv2d", "conv2d_transpose_bias", run=placed)
def test_convolutions_of_other_types(draw, op):
    found = dict(filter=ones(2, 2, 1, 1), force_fp32_output=draw(st.booleans()))
    if "transpose" in op.name:
        return found | dict(x=ones(draw(SIZES), 2, 3, draw(SIZES)), bias=ones(2))
    dtype = draw(st.sampled_from(["float32", "int8", "uint8"]))
    return found | dict(input=ones(draw(SIZES), 2, 3, 3, dtype=dtype))


@checks_in_onednn("legacy_matmul")
def test_legacy_matmul(draw, op):
    batch, rows, inner, columns = draw(shapes(rank=4, sizes=(1, 4)))
    return dict(x=ones(batch, rows, inner), y=ones(columns, inner), transpose_y=True)


@checks_in_onednn("lrn")
def test_lrn(draw, op):
    return dict(x=draw(tensors(rank=4, sizes=(1, 5))), n=3, data_format="NCHW")


BFLOAT16 = dict(mkldnn_data_type="bfloat16", onednn_data_type="bfloat16")


@pytest.mark.parametrize("name", ["conv2d", "conv2d_transpose", "fused_conv2d"])
def test_attributes_choose_the_float_type_of_a_convolution(name):
    """Few processors run bfloat16, so no runtime is asked."""
    operands = floats(n, 2, 4, 4), floats(2, 2, 1, 1)
    assert result(name, *operands, **BFLOAT16).dtype == "bfloat16"
    assert result(name, *operands, **BFLOAT16, force_fp32_output=True).dtype == "float32"
    assert result(name, floats(n, 2, 4, 4, dtype="bfloat16"), operands[1]).dtype == "float32"


def test_only_a_plain_convolution_reads_the_newer_attribute():
    operands, older = (floats(n, 2, 4, 4), floats(2, 2, 1, 1)), dict(mkldnn_data_type="bfloat16")
    assert result("conv2d", *operands, **older).dtype == "bfloat16"
    assert result("conv2d", *operands, **older, onednn_data_type="").dtype == "float32"
    assert result("fused_conv2d", *operands, **older, onednn_data_type="").dtype == "bfloat16"


@pytest.mark.parametrize("name", ["fc", "matmul", "fused_matmul"])
def test_a_product_keeps_bfloat16_unless_it_is_forced(name):
    operands = floats(n, 2, dtype="bfloat16"), floats(2, 3)
    assert result(name, *operands).dtype == "bfloat16"
    assert result(name, *operands, force_fp32_output=True).dtype == "float32"


def test_contents_are_dropped_where_the_kernel_computes_them_otherwise():
    two = Tensor((1,), "float32", [2.0])
    assert result("add", two, two).data == (4.0,)
    assert result("add", two, two, scale_out=0.5).data is None
    assert result("scale", two, scale=3.0, bias=0.0).data == (6.0,)
    assert result("scale", two, scale=3.0, bias=1.0).data is None


@pytest.mark.parametrize("name", ["bilinear_interp", "nearest_interp"])
def test_only_a_scale_that_rounds_alike_in_both_widths_is_followed(name):
    x = floats(n, 2, 10, 10)
    assert result(name, x, scale=(1.5, 2.0)).shape == (n, 2, 15, 20)
    assert isinstance(result(name, x, scale=(0.7, 0.7)), Unknown)


def test_operands_that_are_lined_up_at_an_inner_axis_give_an_unknown_result():
    operands = floats(3, 3), floats(3)
    assert result("fused_elementwise_add", *operands, axis=1).shape == (3, 3)
    assert isinstance(result("fused_elementwise_add", *operands, axis=0), Unknown)


def test_a_transposition_by_a_negative_axis_is_unknown():
    """The kernel mostly crashes, so no runtime is asked."""
    assert result("transpose", floats(n, 2), perm=(1, 0)).shape == (2, n)
    assert isinstance(result("transpose", floats(n, 2), perm=(-1, 0)), Unknown)


ASTRAY = {
    "expand": dict(x=ones(1), shape=[-1, 1]),
    "pad": dict(x=ones(1, 1, 1), paddings=[0, 1, 0, 0, 0, 0], pad_value=0.0),
    "pool2d": dict(
        x=ones(1, 4, 6, 5),
        kernel_size=[3, 4],
        strides=[1, 1],
        paddings=[0, 0],
        ceil_mode=False,
        exclusive=False,
        data_format="NHWC",
        pooling_type="max",
        global_pooling=False,
        adaptive=True,
        padding_algorithm="EXPLICIT",
    ),
    "sum": dict(x=ones(2), axis=[], dtype="int32", keepdim=False),
    "prelu": dict(x=ones(1, 3, 2), alpha=ones(1), data_format="NHWC", mode="all"),
    "slice": dict(
        input=ones(1, 0), axes=[0], starts=[-5], ends=[1], infer_flags=[1], decrease_axis=[]
    ),
}


@needs_paddle
@pytest.mark.parametrize("name", ASTRAY)
def test_nothing_is_claimed_where_the_kernel_goes_astray(name):
    run = placed(f"onednn_op.{name}")
    assert isinstance(run(**ASTRAY[name])[0], np.ndarray)
    assert not check_rule(f"onednn_op.{name}", run, EVERYTHING, **ASTRAY[name]).compared


CORRECTED = {
    "divide": dict(x=6 * ones(1), y=3 * ones(2)),
    "slice": dict(
        input=ones(3), axes=[0], starts=[0], ends=[1], infer_flags=[1], decrease_axis=[0]
    ),
}


@needs_paddle
@pytest.mark.parametrize("name", CORRECTED)
def test_a_result_is_the_kernels_where_that_differs_from_paddles_own(name):
    run = placed(f"onednn_op.{name}")
    assert check_rule(f"onednn_op.{name}", run, NOTHING, **CORRECTED[name]).compared
