from math import prod

import numpy as np
from hypothesis import strategies as st

from symshape.testing import axes, tensors
from tests.rules.harness import checks, ones
from tests.rules.window.drawing import COUNTS, RARELY, images, ints, nearly, sizes


def drawn_window(draw, count):
    """The kernel, strides, padding and dilations."""
    return [
        draw(ints(*limits))
        for limits in [(count, 1, 3), (count, 1, 3), (2 * count, 0, 2), (count, 1, 2)]
    ]


def columns_of(draw, spatial, kernel, strides, pads, dilations):
    axes = zip(spatial, kernel, strides, pads, pads[len(kernel) :], dilations, strict=False)
    places = [len(range(0, n + a + b - (k - 1) * d, s)) or 1 for n, k, s, a, b, d in axes]
    return ones(draw(COUNTS), nearly(draw, draw(COUNTS) * prod(kernel)), nearly(draw, prod(places)))


@checks("paddle.unfold", "paddle.fold")
def test_unfold_and_fold(draw, op):
    spatial, window = draw(sizes(2)), drawn_window(draw, 2)
    arguments = dict(zip(["kernel_sizes", "strides", "paddings", "dilations"], window, strict=True))
    if op.name == "paddle.unfold":
        return dict(arguments, x=images(draw(COUNTS), draw(COUNTS), spatial))
    if not draw(RARELY):
        window[2][2:] = window[2][:2]
    return dict(arguments, x=columns_of(draw, spatial, *window), output_sizes=spatial)


@checks("onnx.Col2Im")
def test_col2im(draw, op):
    spatial = draw(sizes(draw(st.integers(1, 3))))
    kernel, strides, pads, dilations = window = drawn_window(draw, len(spatial))
    return dict(
        input=columns_of(draw, spatial, *window),
        image_shape=np.array(spatial),
        block_shape=np.array(kernel),
        strides=strides,
        pads=pads,
        dilations=dilations,
    )


def names_no_axis(given):
    """Paddle does not check the axis, and reads outside the shape. The rule refuses it."""
    rank = max(given["input"].ndim, 1)
    return not -rank <= given.get("axis", 0) < rank


@checks("paddle.tensor_unfold", "com.microsoft.UnfoldTensor", excused=names_no_axis)
def test_windows_on_one_axis(draw, op):
    x = draw(tensors(rank=(0, 3), sizes=(0, 7)))
    axis = {"axis" if op.name.startswith("paddle") else "dim": draw(axes(x.ndim))}
    return dict(axis, input=x, size=draw(COUNTS), step=draw(st.integers(1, 3)))
