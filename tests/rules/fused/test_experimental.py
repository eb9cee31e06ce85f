from hypothesis import strategies as st

from symshape.testing import tensors
from tests.rules.fused.cases import inferred, maybe, sizes
from tests.rules.harness import agrees, checks, ones, refuses_at_run_time
from tests.rules.onnx_oracles import specified


@checks("onnx.Affine", "onnx.ParametricSoftplus", "onnx.ScaledTanh")
def test_activations(draw, op):
    return dict(x=draw(tensors()), alpha=2.0, beta=0.5)


@checks("onnx.Scale")
def test_scale(draw, op):
    return dict(x=draw(tensors()), scale=2.0)


def test_thresholded_relu_before_it_was_standard():
    assert agrees("onnx.ThresholdedRelu-9", x=ones(2, 3), alpha=1.0)


@checks("onnx.ImageScaler")
def test_image_scaler(draw, op):
    x = ones(*sizes(draw, 4))
    return dict(x=x, scale=2.0, bias=[0.5] * max(x.shape[1], 1))


@checks("onnx.Crop")
def test_crop(draw, op):
    x = ones(*sizes(draw, 2), *sizes(draw, 2, least=2, most=7))
    return dict(x=x, border=sizes(draw, 4, most=2), scale=maybe(draw, sizes(draw, 2)))


@checks("onnx.DynamicSlice")
def test_dynamic_slice(draw, op):
    data = draw(tensors(rank=(1, 3)))
    axes = draw(st.permutations(range(data.ndim)))[: draw(st.integers(1, data.ndim))]
    starts, ends = [[draw(st.integers(-6, 6)) for _ in axes] for _ in range(2)]
    return dict(data=data, starts=starts, ends=ends, axes=maybe(draw, axes))


def test_dynamic_slice_along_an_axis_that_is_not_there():
    refuses_at_run_time("onnx.DynamicSlice-9", data=ones(2, 3), starts=[0], ends=[1], axes=[2])


test_without_kernels = specified(
    {
        "onnx.GRUUnit-9": (
            dict(hidden_prev=(1, 2, 5), gates=(1, 2, 15), seq_lengths=(2,), t=()),
            ["float32[1, 2, 5]"],
        ),
        "onnx.GivenTensorFill-9": (dict(x=(2, 3), extra_shape=[4]), ["float32[2, 3, 4]"]),
        "onnx.GivenTensorFill-9#stated": (dict(x=(2,), shape=[4, 5]), ["float32[4, 5]"]),
    }
)


def test_sizes_that_floats_give_are_symbols():
    (y,) = inferred("onnx.GivenTensorFill", x="2", input_as_shape=True, extra_shape=[4])
    assert [isinstance(size, int) for size in y.shape] == [False, False, True]
