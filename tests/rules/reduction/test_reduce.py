import numpy as np
from hypothesis import strategies as st

from constraints import symbol
from infer_rules import DType, Tensor, Unknown
from infer_rules.core.call import Call
from symshape.testing import axes, dtypes, tensors
from tests.rules.aten_drawing import aten_dtypes
from tests.rules.harness import checks
from tests.rules.layout.drawing import distinct_axes, rarely


def _operand(draw, types):
    x = draw(tensors(dtype=dtypes(*types), sizes=(0, 3)))
    return np.full_like(x, draw(st.integers(0, 2))) if draw(rarely) else x


def _arguments(draw, *types):
    x = _operand(draw, types)
    return dict(x=x, axis=draw(distinct_axes(x.ndim)), keepdim=draw(st.booleans()))


@checks("paddle.sum", "paddle.nansum")
def test_sum(draw, op):
    dtype = draw(st.sampled_from([None, None, None, "int32", "int64", "float64"]))
    return dict(_arguments(draw, "int64", "int32", "bool", "uint8", "float32"), dtype=dtype)


@checks("paddle.max", "paddle.min", "paddle.amax", "paddle.amin", "paddle.mean")
def test_same_type(draw, op):
    return _arguments(draw, "int64", "int32", "float32")


@checks("paddle.all", "paddle.any")
def test_truth(draw, op):
    return _arguments(draw, "bool", "int64", "float32")


@checks("paddle.var", "paddle.std", "paddle.variance")
def test_spread(draw, op):
    return _arguments(draw, "float32", "float64")


@checks("paddle.prod", "paddle.logsumexp")
def test_with_reduce_all(draw, op):
    types = ("int64", "int32", "float32") if op.name == "paddle.prod" else ("float32",)
    arguments = _arguments(draw, *types)
    # Paddle's entry for logsumexp sets the flag itself when the axes are all.
    is_all = op.name == "paddle.logsumexp" and len(arguments["axis"]) in (0, arguments["x"].ndim)
    return dict(arguments, reduce_all=is_all or draw(rarely))


@checks("paddle.median")
def test_median(draw, op):
    return dict(_arguments(draw, "float32", "int64"), mode=draw(st.sampled_from(["avg", "min"])))


@checks(
    "onnx.ReduceL1",
    "onnx.ReduceL2",
    "onnx.ReduceLogSum",
    "onnx.ReduceLogSumExp",
    "onnx.ReduceMax",
    "onnx.ReduceMean",
    "onnx.ReduceMin",
    "onnx.ReduceProd",
    "onnx.ReduceSum",
    "onnx.ReduceSumSquare",
)
def test_onnx_reduce(draw, op):
    types = ["float32"]
    if op.name.removeprefix("onnx.Reduce") in ("Max", "Min", "Prod", "Sum"):
        types += ["int64", "int32"]
    if op.name in ("onnx.ReduceMax", "onnx.ReduceMin") and op.version >= 20:
        types += ["bool"]
    x = _operand(draw, types)
    return dict(
        data=x,
        axes=draw(st.lists(axes(x.ndim), max_size=min(x.ndim, 3))) or None,
        keepdims=draw(st.booleans()),
        noop_with_empty_axes=draw(rarely),
    )


def test_the_product_of_a_shape_is_the_element_count():
    b, s = symbol("b"), symbol("s")
    shape = Tensor((3,), DType.INT64, (b, s, 8))
    assert Call("onnx.ReduceProd", {}).apply([shape]).results[0].data == (8 * b * s,)


def test_the_greatest_of_a_range_is_its_last_position():
    s = symbol("s")
    positions = Tensor((1, s), DType.INT64, extremes=(0, s - 1))
    assert Call("onnx.ReduceMax", {}).apply([positions]).results[0].data == (s - 1,)


def test_reducing_every_axis_of_an_unknown_tensor_gives_a_scalar():
    outcome = Call("onnx.ReduceMean", {"keepdims": 0}).apply([Unknown("custom", DType.FLOAT32)])
    assert outcome.results == (Tensor((), DType.FLOAT32),)


@checks("aten.sum", "aten.sum.dim_IntList")
def test_aten_sum(draw, op):
    x = draw(tensors(None, aten_dtypes, rank=(0, 3)))
    given = dict(self=x, dtype=draw(st.none() | aten_dtypes))
    if op.name == "aten.sum":
        return given
    return given | dict(dim=draw(st.none() | distinct_axes(x.ndim)), keepdim=draw(st.booleans()))
