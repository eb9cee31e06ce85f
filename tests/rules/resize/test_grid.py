from hypothesis import strategies as st

from tests.rules.harness import checks, ones
from tests.rules.window.drawing import COUNTS, images, nearly, sizes


@checks("onnx.GridSample", "com.microsoft.GridSample", "paddle.grid_sample")
def test_grid_sample(draw, op):
    batch, count = draw(COUNTS), draw(st.sampled_from([2, 2, 3]))
    grid = images(nearly(draw, batch), nearly(draw, count), draw(sizes(count)), channels_last=True)
    return dict(x=images(batch, draw(COUNTS), draw(sizes(count))), grid=grid)


@checks("onnx.AffineGrid", "paddle.affine_grid")
def test_affine_grid(draw, op):
    batch, count = draw(COUNTS), draw(st.integers(2, 3))
    theta = ones(batch, count, nearly(draw, count + 1))
    wanted = [nearly(draw, batch), draw(COUNTS), *draw(sizes(count))]
    if op.name.startswith("onnx"):
        return dict(theta=theta, size=wanted)
    return dict(input=theta, output_shape=wanted)
