from hypothesis import strategies as st

from infer_rules import DType, Unknown
from infer_rules.core.call import Call
from symshape.testing import dtypes, tensors
from tests.rules.elementwise.drawing import NUMBERS, QUARTERS, n, run, scalar
from tests.rules.harness import checks

TYPES = (*NUMBERS, "bool", "int8", "uint8", "int16", "float16")


def sources(draw, dtype):
    edges = {
        "int64": st.sampled_from([2**31, -(2**31) - 1, 2**24 + 1, 2**53 + 1, 2**63 - 1, 300]),
        "int32": st.sampled_from([2**31 - 1, -129, 256, 2049]),
        "float32": st.sampled_from([0.1, 1e10, -255.5, float("inf")]),
        "float64": st.sampled_from([0.1, 1e300, 2.0**24 + 1]),
    }
    usual = QUARTERS if "float" in dtype else st.integers(-4, 4)
    elements = usual | edges[dtype] if dtype in edges else None
    return draw(tensors(None, dtype, rank=(0, 2), sizes=(0, 3), elements=elements))


@checks("onnx.Cast", "onnx.CastLike", "paddle.cast")
def test_cast(draw, op):
    x, target = sources(draw, draw(dtypes(*TYPES))), draw(dtypes(*TYPES))
    if op.name == "onnx.CastLike":
        return dict(x=x, like=draw(tensors(dtype=target, rank=(0, 1))))
    return {"x": x, "to" if op.name == "onnx.Cast" else "dtype": target}


@checks("onnx.BitCast")
def test_bit_cast(draw, op):
    alike = draw(st.sampled_from([("int32", "uint32", "float32"), ("int8", "uint8")]))
    return dict(x=sources(draw, draw(dtypes(*alike))), to=draw(dtypes(*alike)))


def test_a_size_is_assumed_to_fit_int32_but_wraps_in_a_byte():
    outcome = Call("onnx.Cast", {"to": "int32"}).apply([scalar(n)])
    assert outcome.results == (scalar(n, DType.INT32),)
    assert [(s.condition, s.assumed) for s in outcome.statements] == [(n <= 2**31 - 1, True)]
    assert run("onnx.Cast", scalar(n), to="uint8").data == (n % 256,)


def test_the_type_is_known_without_the_shape():
    assert run("onnx.Cast", Unknown("why"), to="bool") == Unknown("why", DType.BOOL)
