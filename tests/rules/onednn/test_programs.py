"""Programs that Paddle's own passes have moved to oneDNN, held to real runs."""

import pytest

import symshape
from symshape.formats.paddle.runtime import PADDLE
from symshape.runtimes.results import Refusal
from tests.rules.harness import checked_in_programs, needs_paddle

pytestmark = needs_paddle

PROGRAMS = "tests.rules.onednn.programs"
SHAPES = (2, 3, 8, 12), (1, 3, 13, 9)
DIFFERENTIATED = [
    *("abs", "add", "clip", "concat", "conv2d", "conv3d", "depthwise_conv2d", "divide", "elu"),
    *("exp", "expand", "flatten", "gelu", "hardswish", "leaky_relu", "matmul", "mean", "mish"),
    *("multiply", "pool2d", "prelu", "relu", "relu6", "reshape", "sigmoid", "slice", "softmax"),
    *("sqrt", "subtract", "sum", "swish", "tanh", "transpose"),
]


def report(text, shape=None):
    shapes = shape and {"x": ",".join(map(str, shape))}
    return symshape.infer(text.encode(), shapes=shapes).to_dict()


def shapes_in(entry):
    return [item["shape"] for item in entry["items"]] if "items" in entry else entry["shape"]


@checked_in_programs(*[f"onednn_op.{name}_grad" for name in DIFFERENTIATED])
@pytest.mark.parametrize("name", DIFFERENTIATED)
def test_a_gradient_has_the_shape_that_onednn_gives_it(name):
    reply = PADDLE.call(f"{PROGRAMS}:differentiated", name, SHAPES[0], seconds=60)
    assert not isinstance(reply, Refusal), reply.brief
    text, results = reply
    values = report(text, SHAPES[0])["values"]
    real = {
        value: [list(x.shape) for x in seen] if isinstance(seen, list) else list(seen.shape)
        for value, seen in results.items()
        if seen
    }
    assert real and {value: shapes_in(values[value]) for value in real} == real


def test_a_model_is_complete_after_the_passes_of_paddle_inference():
    text, runs = PADDLE.call(f"{PROGRAMS}:optimised", SHAPES, seconds=120)
    for fused in "conv2d", "matmul", "elementwise_mul", "softplus", "transpose":
        assert f"onednn_op.fused_{fused}" in text
    assert report(text)["unknown"] == []
    for shape, outputs in zip(SHAPES, runs, strict=True):
        assert [entry["shape"] for entry in report(text, shape)["outputs"].values()] == outputs
