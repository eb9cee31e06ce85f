from hypothesis import strategies as st

from symshape.testing import axes, dtypes, shapes, tensors
from tests.rules.harness import checks
from tests.rules.linalg.operands import inferred, tensor


def has_an_odd_axis(given):
    """Paddle's Python API resolves a negative axis, as the rule does. Some kernels refuse it.

    For an empty tensor, they do not notice an axis past the last either.
    """
    x, axes = given["x"], given["axes"]
    return -x.ndim <= min(axes) < 0 or (not x.size and max(axes) >= x.ndim)


@checks("paddle.fft_c2c", "paddle.fft_r2c", "paddle.fft_c2r", excused=has_an_odd_axis)
def test_paddle_fft(draw, op):
    kinds = ("float32", "float64") if op.name.endswith("r2c") else ("complex64", "complex128")
    x = draw(tensors(rank=(1, 3), dtype=dtypes(*kinds)))
    chosen = st.lists(st.integers(0, x.ndim - 1), min_size=1, unique=True)
    given = dict(x=x, axes=draw(chosen), normalization="backward", forward=draw(st.booleans()))
    if op.name.endswith("r2c"):
        given["onesided"] = draw(st.booleans())
    if op.name.endswith("c2r"):
        bins = x.shape[given["axes"][-1]]
        given["last_dim_size"] = draw(st.sampled_from([0, 2 * bins - 1, 2 * bins - 2]))
    return given


@checks("onnx.DFT")
def test_dft(draw, op):
    shape = (*draw(shapes((1, 3))), draw(st.sampled_from([1, 2, 2, 2, 1, 3])))
    return dict(
        input=draw(tensors(shape)),
        dft_length=draw(st.none() | st.sampled_from([1, 2, 5, 8, 0])),
        axis=draw(st.none() | st.integers(0, len(shape) - 2) | axes(len(shape))),
        inverse=draw(st.booleans()),
        onesided=draw(st.booleans()),
    )


def test_an_empty_batch_may_hold_empty_signals():
    found = inferred("onnx.DFT", tensor("b", "n", 1), tensor(dtype="int64", data=[5]))
    assert found == (["float32[b, 5, 2]"], ["b == 0 or n >= 1"])
