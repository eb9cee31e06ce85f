from hypothesis import strategies as st

from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from symshape.testing import dtypes, tensors
from tests.rules.harness import checks


@checks("paddle.multinomial")
def test_paddle_multinomial(draw, op):
    x = draw(tensors(rank=(1, 2), dtype=dtypes("float32", "float64")))
    return {
        "x": x,
        "num_samples": draw(st.sampled_from([1, 2, 3, 6, 0])),
        "replacement": draw(st.booleans()),
    }


@checks("onnx.Multinomial")
def test_onnx_multinomial(draw, op):
    return {
        "x": draw(tensors(rank=2)),
        "sample_size": draw(st.none() | st.integers(0, 6)),
        "dtype": draw(st.none() | dtypes("int32", "int64")),
    }


def test_an_undefined_type_is_the_default_one():
    outcome = Call("onnx.Multinomial", {"dtype": 0}).apply([Tensor([2, 3], DType.FLOAT32)])
    assert outcome.results == (Tensor([2, 1], DType.INT32),)
