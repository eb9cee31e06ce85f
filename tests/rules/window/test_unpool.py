from hypothesis import strategies as st

from tests.rules.harness import checks
from tests.rules.window.drawing import (
    COUNTS,
    images,
    ints,
    nearly,
    paddle_format,
    pads_a_whole_kernel,
    sizes,
    zeros,
)


@checks("onnx.MaxUnpool", excused=pads_a_whole_kernel)
def test_max_unpool(draw, op):
    count = draw(st.integers(1, 2))
    x = images(draw(COUNTS), draw(COUNTS), draw(ints(count, 0, 3)))
    wanted = [nearly(draw, size) for size in x.shape[:2]] + draw(ints(count, 5, 9))
    return dict(
        x=x,
        i=zeros(*x.shape[:-1], nearly(draw, x.shape[-1])),
        output_shape=draw(st.sampled_from([None, wanted])),
        kernel_shape=draw(ints(count, 2, 3)),
        strides=draw(st.none() | ints(count, 1, 2)),
        pads=draw(st.none() | ints(2 * count, 0, 1)),
    )


@checks("paddle.unpool", "paddle.unpool3d")
def test_unpool(draw, op):
    count = 3 if "3d" in op.name else 2
    x = images(draw(COUNTS), draw(COUNTS), draw(ints(count, 1, 3)))
    return {
        "x": x,
        "indices": zeros(*x.shape[:-1], nearly(draw, x.shape[-1]), dtype="int32"),
        "ksize": [2] * count,
        "strides": [2] * count,
        "paddings" if count == 3 else "padding": [0] * count,
        "output_size": draw(sizes(count)),
        "data_format": paddle_format(count, False),
    }
