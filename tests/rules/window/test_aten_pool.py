import numpy as np
from hypothesis import strategies as st

from symshape.testing import shapes, tensors
from tests.rules.aten_layers import (
    flags,
    numbers,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones
from tests.rules.layout.drawing import rarely


def _each(pattern, counts="123"):
    return [f"aten.{name.format(count)}" for name in pattern.split() for count in counts]


def _count(op):
    return int(next(filter(str.isdigit, op.name)))


def _image(draw, count):
    return ones(*draw(sizes_of((1, 2), 2)), *draw(sizes_of(count, 7)))


def _sliding(draw, count):
    kernel = draw(numbers(count, 1, 3))
    return dict(
        self=_image(draw, count),
        kernel_size=kernel,
        stride=[] if draw(rarely) else draw(numbers(count, 1, 3)),
        padding=[draw(st.integers(0, length // 2)) for length in kernel],
        dilation=draw(numbers(count, 1, 2)),
        ceil_mode=draw(flags),
        count_include_pad=True,
    )


@checks(*_each("avg_pool{}d max_pool{}d max_pool{}d_with_indices"))
def test_sliding(draw, op):
    return taking(op, **_sliding(draw, _count(op)))


@checks(*_each("avg_pool{}d_backward", "23"), "aten.max_pool2d_with_indices_backward")
def test_sliding_backward(draw, op):
    count = _count(op)
    given = _sliding(draw, count) | dict(dilation=[1], ceil_mode=False)
    kernel, shape = np.array(given["kernel_size"]), given["self"].shape
    room = shape[-count:] + 2 * np.array(given["padding"]) - kernel
    gradient = ones(*shape[:-count], *np.maximum(room // (given["stride"] or kernel) + 1, 0))
    return taking(op, **given, grad_output=gradient, indices=np.zeros_like(gradient, "int64"))


@checks(*_each("adaptive_avg_pool{}d adaptive_max_pool{}d"), *_each("_adaptive_avg_pool{}d", "23"))
def test_adaptive(draw, op):
    count = _count(op)
    wanted = [1] * count if draw(rarely) else draw(numbers(count, 1, 3))
    return dict(self=_image(draw, count), output_size=wanted)


@checks("aten._adaptive_avg_pool2d_backward")
def test_adaptive_backward(draw, op):
    x = _image(draw, 2)
    return dict(grad_output=ones(*x.shape[:-2], *draw(sizes_of(2))), self=x)


@checks(*_each("fractional_max_pool{}d", "23"))
def test_fractional(draw, op):
    count = _count(op)
    x = ones(*draw(sizes_of((1, 2), 2)), *draw(shapes(count, (3, 6))))
    return dict(
        self=x,
        kernel_size=draw(numbers(count, 1, 2)),
        output_size=draw(numbers(count, 1, 3)),
        random_samples=ones(*(1, *x.shape[:-count])[-2:], count) / 2,
    )


@checks(*_each("max_unpool{}d", "23"))
def test_unpool(draw, op):
    count = _count(op)
    x = ones(*draw(sizes_of((count + 1, count + 2), 2)))
    return taking(
        op,
        self=x,
        indices=draw(tensors(x.shape, "int64", elements=(0, 3))),
        output_size=draw(numbers(count, 1, 4)),
        stride=[1] * 3,
        padding=[0] * 3,
    )
