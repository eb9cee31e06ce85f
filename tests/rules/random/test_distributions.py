import pytest
from hypothesis import strategies as st

from infer_rules import ShapeError
from symshape.testing import dtypes, shapes, tensors
from tests.rules.alone import runs_alone
from tests.rules.elementwise.drawing import RARELY, run
from tests.rules.harness import (
    checks,
    checks_with_defaults,
    needs_paddle,
    refuses_at_run_time,
)

FLOATS = dtypes("float32", "float64")

test_like_operand = checks_with_defaults(
    *[f"paddle.{name}" for name in ("bernoulli", "poisson", "standard_gamma", "dirichlet")],
    *[f"paddle.{name}" for name in ("exponential", "gaussian_inplace", "uniform_inplace")],
    *[f"paddle.{name}" for name in ("binomial", "gumbel_softmax", "random")],
    to=3,
)


def like_operand(draw, op):
    return dict(x=draw(tensors(dtype=FLOATS)), dtype=draw(st.none() | FLOATS))


test_onnx_like_operand = checks("onnx.RandomNormalLike", "onnx.RandomUniformLike")(like_operand)
# The reference evaluator, which stands in at the newest opset, fails on a scalar.
test_bernoulli = checks("onnx.Bernoulli", excused=lambda a: not a["x"].ndim)(like_operand)


ATTRIBUTES = {
    "onnx.RandomNormal": {},
    "onnx.RandomUniform": {},
    "paddle.uniform": dict(min=0.0, max=1.0, seed=0),
    "paddle.gaussian": dict(mean=0.0, std=1.0, seed=0),
    "paddle.truncated_gaussian_random": dict(mean=0.0, std=1.0, seed=0, a=-2.0, b=2.0),
    "paddle.randint": dict(low=0, high=5),
}


@checks(*ATTRIBUTES)
def test_of_shape(draw, op):
    shape = [*draw(shapes((int("onnx" in op.name), 3))), *[-2] * draw(RARELY)]
    dtype = draw(dtypes("int32", "int64") if op.name == "paddle.randint" else FLOATS)
    return dict(shape=shape, dtype=dtype, **ATTRIBUTES[op.name])


@pytest.mark.parametrize("name", [*ATTRIBUTES, "paddle.randperm"])
def test_a_negative_size_is_refused_with_its_reason(name):
    attributes = dict(shape=[2, -2], **ATTRIBUTES[name]) if name in ATTRIBUTES else dict(n=-2)
    with pytest.raises(ShapeError, match="no size is negative"):
        run(name, dtype="int64", **attributes)


@needs_paddle
@pytest.mark.parametrize("name", ["paddle.uniform", "paddle.gaussian", "paddle.randint"])
def test_a_size_that_is_given_at_run_time_is_not_negative(name):
    dtype = "int64" if name == "paddle.randint" else "float32"
    refuses_at_run_time(name, shape=[2, -2], dtype=dtype, **ATTRIBUTES[name])


test_seed = runs_alone({"seed": [dict(seed=1, deterministic=False, rng_name="", force_cpu=True)]})
