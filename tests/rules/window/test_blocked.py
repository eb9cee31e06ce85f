from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.window.drawing import (
    applied,
    floats,
    h,
    images,
    ints,
    n,
    nearly,
    onnx_padding,
    pads_a_whole_kernel,
    shapes_of,
    w,
)

NCHWC = "com.microsoft.nchwc."
BLOCK = 16  # a multiple of every CPU's block


def blocked_images(draw):
    return images(draw(st.integers(1, 2)), BLOCK, draw(ints(2, 1, 7)))


# The size of a block depends on the CPU.
@checks(NCHWC + "ReorderInput", exact=False)
def test_reorder_input(draw, op):
    channels, channels_last = nearly(draw, 4 * draw(st.integers(1, 8))), draw(st.booleans())
    x = images(draw(st.integers(1, 2)), channels, draw(ints(2, 1, 4)), channels_last)
    return dict(x=x, channels_last=channels_last)


@checks(NCHWC + "ReorderOutput")
def test_reorder_output(draw, op):
    channels = nearly(draw, BLOCK - draw(st.integers(0, 3)))
    return dict(x=blocked_images(draw), channels=channels, channels_last=draw(st.booleans()))


@checks(NCHWC + "Upsample")
def test_upsample(draw, op):
    return dict(x=blocked_images(draw), scales=[1, 1, *draw(ints(2, 1, 3))])


# The kernel may never return from a window of size 0.
@checks(NCHWC + "Conv", excused=lambda given: 0 in given["w"].shape[2:])
def test_conv(draw, op):
    weights = images(2 * BLOCK, BLOCK, draw(ints(2, 1, 3)))
    return dict(
        x=blocked_images(draw), w=weights, strides=draw(ints(2, 1, 3)), **onnx_padding(draw, [1, 1])
    )


@checks(NCHWC + "MaxPool", NCHWC + "AveragePool", excused=pads_a_whole_kernel)
def test_pool(draw, op):
    return dict(
        x=blocked_images(draw),
        kernel_shape=draw(ints(2, 2, 3)),
        strides=draw(ints(2, 1, 2)),
        ceil_mode=draw(st.booleans()),
        **onnx_padding(draw, [1, 1]),
    )


@checks(NCHWC + "GlobalMaxPool", NCHWC + "GlobalAveragePool")
def test_global_pool(draw, op):
    return dict(x=blocked_images(draw))


def test_channels_are_exact_where_every_cpu_agrees():
    assert shapes_of(NCHWC + "ReorderInput", floats(n, 28, h, w)) == [(n, 32, h, w)]
    [made] = applied(NCHWC + "ReorderInput", floats(n, 24, h, w)).fresh
    assert (made.symbol.lo, made.symbol.hi) == (24, 32)
