"""Ops that a Builder adds to a loaded model are written, and run in onnxruntime."""

import numpy as np
import pytest

import symshape
from tests.passes.models import outputs, parsed, ramp

TEXT = "(float[n, 2] x, int64 k, bool flag) => (float[?, ?] y) { y = Relu(x) }"
X = ramp(3, 2)


def edited(make, opset=18):
    """The model, with `make(build, y, k, flag)` as its further outputs."""
    program = symshape.load(parsed(TEXT, opset))
    build = symshape.Builder(program)
    made = make(build, *map(program.value, ["y", "k", "flag"]))
    for number, value in enumerate(made if isinstance(made, tuple) else [made]):
        build.output(value, f"z{number}")
    model = symshape.simplify(program)
    assert all(output.HasField("type") for output in model.graph.output)
    return model


def run(model, k=2, flag=True):
    found = outputs(model, x=X, k=np.array(k), flag=np.array(flag))
    return [np.reshape(items, shape) for name, (shape, items) in found.items() if name != "y"]


def assert_equal(found, *wanted):
    assert [(x.shape, x.tolist()) for x in found] == [(x.shape, x.tolist()) for x in wanted]


@pytest.mark.parametrize("flag", [True, False])
def test_an_arm_may_give_an_outer_value_a_constant_or_one_value_twice(flag):
    def make(build, y, k, flag):
        def twice():
            return [build.op("onnx.Concat", y, y, axis=0)] * 2

        return build.op("onnx.If", flag, then_branch=twice, else_branch=lambda: (y, [[7.0]]))

    wanted = [np.vstack([X, X])] * 2 if flag else [X, np.array([[7]])]
    assert_equal(run(edited(make), flag=flag), *wanted)


@pytest.mark.parametrize("k", [0, 1, 3])
def test_a_loop_grows_and_stacks_with_a_branch_inside(k):
    def make(build, y, k, flag):
        def body(trip, going, rows):
            longer = build.op(
                "onnx.If",
                flag,
                then_branch=lambda: build.op("onnx.Concat", rows, y, axis=0),
                else_branch=lambda: rows,
            )
            return going, longer, build.op("onnx.Expand", trip, shape=[2])

        return build.op("onnx.Loop", k, None, y, body=body)

    model = edited(make)
    assert_equal(run(model, k), np.vstack([X] * (k + 1)), np.arange(k).repeat(2).reshape(k, 2))
    assert symshape.infer(model).to_dict()["outputs"]["z1"]["shape"] == ["max(0, k_0)", 2]


def test_a_scan_and_a_loop_that_carries_a_sequence():
    def make(build, y, k, flag):
        def add(total, row):
            return [build.op("onnx.Add", total, row)] * 2

        def append(trip, going, items):
            return going, build.op("onnx.SequenceInsert", items, y)

        _, sums = build.op("onnx.Scan", [0.0, 0.0], y, num_scan_inputs=1, body=add)
        items = build.op("onnx.Loop", k, None, build.op("onnx.SequenceEmpty"), body=append)
        return sums, build.op("onnx.ConcatFromSequence", items, axis=1)

    assert_equal(run(edited(make)), X.cumsum(0), np.hstack([X, X]))


@pytest.mark.parametrize("opset", [11, 18])
def test_literals_take_the_form_that_the_opset_wants(opset):
    def make(build, y, k, flag):
        z = build.op("onnx.Unsqueeze", build.op("onnx.Reshape", y, shape=[-1]), axes=[0])
        z = build.op("onnx.Slice", z, starts=[1], ends=[4], axes=[1])
        return build.op("onnx.Cast", build.op("onnx.Elu", z, alpha=1), to="int64")

    assert_equal(run(edited(make, opset)), np.array([[1, 2, 3]]))


def test_a_literal_of_no_certain_type_is_refused():
    with pytest.raises(symshape.ModelError, match="give its axis as a value"):
        edited(lambda build, y, k, flag: build.op("onnx.CumSum", y, axis=1))
