import numpy as np
from hypothesis import strategies as st

from symshape.testing import shapes
from tests.rules.aten_layers import (
    counts,
    flags,
    named,
    numbers,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones
from tests.rules.layout.drawing import rarely


def _arguments(draw, count, transposed):
    groups, each, filters = draw(sizes_of(3, 2))
    kernel, stride = draw(sizes_of(count, 3)), draw(numbers(count, 1, 3))
    weights = (groups * each, filters) if transposed else (groups * filters, each)
    return dict(
        input=ones(
            draw(st.integers(0, 2)),
            groups * each,
            *draw(shapes(count, (5, 6) if transposed else (2, 6))),
        ),
        weight=ones(*weights, *kernel),
        bias=perhaps(draw, ones(groups * filters)),
        stride=stride,
        padding=draw(numbers(1 if draw(rarely) else count, 0, 2)),
        dilation=draw(numbers(count, 1, 2)),
        transposed=transposed,
        output_padding=[draw(st.integers(0, step - 1)) for step in stride],
        groups=groups,
    )


@checks(
    *named("conv1d conv2d conv3d conv1d.padding conv2d.padding conv3d.padding"),
    *named("conv_transpose1d conv_transpose2d.input conv_transpose3d.input"),
)
def test_by_rank(draw, op):
    count = int(next(filter(str.isdigit, op.name)))
    given = _arguments(draw, count, "transpose" in op.name)
    if "padding" in op.name:
        given |= dict(padding="same", stride=[1]) if draw(flags) else dict(padding="valid")
    if draw(rarely):
        given["input"] = ones(*given["input"].shape[1:])
    return taking(op, **given)


@checks("aten.convolution", "aten._convolution")
def test_convolution(draw, op):
    options = dict.fromkeys(["benchmark", "deterministic", "cudnn_enabled", "allow_tf32"], False)
    return taking(op, **_arguments(draw, draw(counts), draw(flags)), **options)


# Whether a gradient comes along with the other parameter's depends on the kernel.
@checks("aten.convolution_backward", excused=lambda given: len({*given["output_mask"][1:]}) > 1)
def test_backward(draw, op):
    transposed = draw(flags)
    given = _arguments(draw, 1, transposed)
    given["input"] = ones(draw(counts), *given["input"].shape[1:])
    (batch, _, size), (first, second, kernel) = given["input"].shape, given["weight"].shape
    (stride,), (extra,) = given["stride"], given["output_padding"]
    reach = given["dilation"][0] * (kernel - 1) + 1 - 2 * given["padding"][0]
    places = (size - 1) * stride + reach + extra if transposed else (size - reach) // stride + 1
    filters = second * given["groups"] if transposed else first
    return taking(
        op,
        **given,
        grad_output=ones(batch, filters, max(places, 0)),
        bias_sizes=[filters],
        output_mask=[draw(flags) for _ in range(3)],
    )


@checks("aten.conv_tbc")
def test_time_first(draw, op):
    steps, batch, channels, kernel, filters = draw(sizes_of(5))
    return dict(
        self=ones(steps, batch, channels),
        weight=ones(kernel, channels, filters),
        bias=ones(filters),
        pad=draw(st.integers(0, 2)),
    )


@checks("aten.im2col", "aten.col2im")
def test_columns(draw, op):
    kernel, stride, dilation = (np.array(draw(numbers(2, 1, 2))) for _ in range(3))
    padding, (*batch, channels) = np.array(draw(numbers(2, 0, 1))), draw(sizes_of((1, 2)))
    sizes = draw(numbers(2, 2, 5))
    places = np.maximum((sizes + 2 * padding - dilation * (kernel - 1) - 1) // stride + 1, 0)
    columns = channels * kernel.prod(), places.prod()
    return taking(
        op,
        self=ones(*batch, *((channels, *sizes) if op.name == "aten.im2col" else columns)),
        output_size=sizes,
        kernel_size=kernel.tolist(),
        dilation=dilation.tolist(),
        padding=padding.tolist(),
        stride=stride.tolist(),
    )
