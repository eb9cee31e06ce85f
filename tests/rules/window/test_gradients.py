"""Only autograd builds these ops, so the kit cannot call them alone."""

import pytest

from tests.rules.harness import documented
from tests.rules.window.drawing import floats, h, n, shapes_of, w

PLAIN = ["paddle.conv2d_grad", "paddle.conv3d_grad", "paddle.depthwise_conv2d_grad"]
WITH_BIAS = ["paddle.depthwise_conv2d_bias_grad", "paddle.depthwise_conv3d_bias_grad"]
POOLS = ["paddle.pool2d_grad", "paddle.pool3d_grad"]


def image(name, *shape):
    return floats(*shape, 1) if "3d" in name else floats(*shape)


@documented(*PLAIN, *WITH_BIAS)
@pytest.mark.parametrize("name", PLAIN + WITH_BIAS)
def test_each_operand_of_a_convolution_has_a_gradient(name):
    operands = [image(name, n, 4, h, w), image(name, 8, 1, 3, 3)] + [floats(8)] * (
        name in WITH_BIAS
    )
    out_grad = image(name, n, 8, h - 2, w - 2)
    found = shapes_of(name, *operands, out_grad, groups=4, result_count=len(operands))
    assert found == [operand.shape for operand in operands]


@documented(*POOLS)
@pytest.mark.parametrize("name", POOLS)
def test_the_gradient_of_pooling_has_the_size_of_its_input(name):
    x, pooled = image(name, n, 4, h, w), image(name, n, 4, 1, 1)
    assert shapes_of(name, x, pooled, pooled, kernel_size=[1] * (x.rank - 2)) == [x.shape]
