"""Loops of no trips, arms that cannot run, and models that run only in a corner."""

import numpy as np
import onnxruntime
import pytest

import symshape
from symshape import Builder, ShapeError
from tests.formats.models import onnx_model


def shapes_of_run(model, **shapes):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feed = {
        name: np.array(shape) if isinstance(shape, bool) else np.ones(shape, np.float32)
        for name, shape in shapes.items()
    }
    return [result.shape for result in session.run(None, feed)]


def lines(report, key):
    return [line["expr"] for line in report[key]]


def holds(conditions, **sizes):
    return all(symshape.evaluate(symshape.parse_condition(text), sizes) for text in conditions)


# ---- loops that may make no trip

COMPUTED = "count = Sub(width, one) layer = ConstantOfShape(count)"


def stacking(layer, declared="?", trips="Size(t)", then="Identity(stack)"):
    """The graph computes the layer's size from x, which ONNX's own inference does not follow."""
    return onnx_model(
        f"""(float[n] t, float[5] x, float[k, 2] w) => (float[?, ?] y, float[?] again) {{
            width = Shape(x)
            trips = {trips}
            stack = Loop(trips, "") <body = b (int64 i, bool on)
                => (bool go, float[{declared}] layer) {{
                go = Identity(on) {layer}
            }}>
            y = {then}
            size = Shape<start = 1>(stack)
            again = ConstantOfShape(size)
        }}""",
        one=[1],
        zero=0,
    )


@pytest.mark.parametrize(
    ("model", "assumed"),
    [
        (stacking(COMPUTED), ["n >= 1"]),
        (stacking(COMPUTED, declared=4), []),
        (stacking("layer = Neg(x)"), []),
    ],
    ids=["computed", "declared", "inferred"],
)
def test_a_trip_is_assumed_only_where_the_runtime_does_not_know_the_layer(model, assumed):
    report = symshape.infer(model).to_dict()
    assert lines(report, "assumptions") == assumed
    empty = shapes_of_run(model, t=(0,), x=(5,), w=(1, 2))[0]
    assert (empty[1] == report["outputs"]["y"]["shape"][1]) == (not assumed)


@pytest.mark.parametrize("layer", [COMPUTED, "layer = ConstantOfShape(width)"])
@pytest.mark.parametrize("n", [0, 2])
def test_simplify_keeps_what_a_loop_stacks(layer, n):
    model, sizes = stacking(layer), {"t": (n,), "x": (5,), "w": (1, 2)}
    assert shapes_of_run(symshape.simplify(model), **sizes) == shapes_of_run(model, **sizes)


def test_a_loop_that_never_runs_leaves_an_undeclared_size_open():
    model = stacking(COMPUTED, trips="Identity(zero)", then="MatMul(stack, w)")
    sizes = {"t": (1,), "x": (5,), "w": (0, 2)}
    report = symshape.infer(model).to_dict()
    assert report["outputs"]["y"]["shape"] == [0, 2]
    assert holds(
        lines(report, "constraints"), k=0, **dict.fromkeys(report["symbols"].keys() - {"k"}, 0)
    )
    assert shapes_of_run(symshape.annotate(model), **sizes) == [(0, 2), (0,)]


def test_a_model_that_runs_only_with_no_trip_is_not_refused():
    model = stacking(COMPUTED, then="MatMul(stack, w)")
    assert shapes_of_run(model, t=(0,), x=(5,), w=(0, 2))[0] == (0, 2)
    report = symshape.infer(model, shapes={"w": [0, 2]}).to_dict()
    assert "n == 0" in lines(report, "constraints")
    assert not report["assumptions"]


# ---- regions that cannot run


def joining(region, x="a, 2", other="b, 3"):
    return onnx_model(
        f"(float[{x}] x, float[{other}] other, bool c) => (float[?, ?] y) {{ {region} }}", once=1
    )


def arms(then):
    return f"""If(c) <then_branch = t () => (float[?, ?] joined) {{ joined = {then} }},
                      else_branch = e () => (float[?, ?] same) {{ same = Neg(x) }}>"""


JOIN = "Concat<axis = 0>(x, other)"
IN_A_LOOP = f"""Loop(once, c, x) <body = l (int64 i, bool on, float[?, ?] old)
    => (bool go, float[?, ?] new) {{ go = Identity(on) new = {JOIN} }}>"""
IN_A_SURE_LOOP = IN_A_LOOP.replace("once, c", 'once, ""')


@pytest.mark.parametrize("region", [arms(JOIN), IN_A_LOOP, arms(IN_A_SURE_LOOP)])
def test_a_region_that_is_ruled_out_lists_what_that_assumes(region):
    model = joining(f"y = {region}", other="b, d")
    hidden = joining(f"y = {region}", x="a, w", other="b, d")
    assert shapes_of_run(hidden, x=(4, 2), other=(0, 3), c=True) == [(4, 2)]
    terms = symshape.contract(model, shapes={"other": ["b", 3]})
    assert lines(terms, "requirements") == ["c_0 == 0"]
    assert not holds(lines(terms, "refusals_assume"), a=4, b=0, c_0=1)
    assert holds(lines(terms, "refusals_assume"), a=4, b=1, c_0=1)


def test_an_arm_that_its_own_condition_rules_out_lists_what_that_assumes():
    differ = "p = Shape<start = 1>(x) q = Shape<start = 1>(other) s = Equal(p, q) r = Not(s)"
    model = joining(f"{differ} y = {arms(JOIN).replace('If(c)', 'If(r)')}", "a, w", "b, d")
    assert shapes_of_run(model, x=(4, 2), other=(0, 3), c=True) == [(4, 2)]
    terms = symshape.contract(model)
    assert not holds(lines(terms, "requirements"), w=2, d=3)
    assert not holds(lines(terms, "refusals_assume"), a=4, w=2, b=0, d=3)


LATE_CONTRADICTION = """(float[5, k] x, float[2, 4] w, float[3, 4] v, bool c) => (float[?, ?] y) {
    fixing = MatMul(x, w)
    size = Shape(x)
    copy = ConstantOfShape(size)
    y = If(c) <then_branch = t () => (float[?, ?] bad) { bad = MatMul(copy, v) },
               else_branch = e () => (float[?, ?] good) { good = Neg(fixing) }>
}"""


@pytest.mark.parametrize("write", [symshape.annotate, symshape.simplify])
def test_a_written_model_hides_a_contradiction_as_the_original_did(write):
    written = write(onnx_model(LATE_CONTRADICTION))
    assert shapes_of_run(written, x=(5, 2), w=(2, 4), v=(3, 4), c=False) == [(5, 4)]


def test_annotate_hides_only_what_leads_to_the_contradiction():
    infos = symshape.annotate(onnx_model(LATE_CONTRADICTION)).graph.value_info
    assert [x.name for x in infos if x.type.tensor_type.HasField("shape")] == ["fixing"]
    assert all(x.type.tensor_type.elem_type for x in infos)


# ---- corners that are all there is


@pytest.mark.parametrize("name", ["onnx.Reshape", "paddle.reshape"])
def test_a_computed_zero_may_be_the_only_way_to_run(name):
    def model(last):
        build = Builder()
        x, y = build.input("x", ["a"]), build.input("y", ["b", "c"])
        rows = build.op("onnx.Mul", build.op("onnx.Div", build.op("onnx.Shape", x), 8), 8)
        target = build.op("onnx.Concat", [rows, build.constant([-1])], axis=0)
        build.op(name, build.op(name, y, target), last)
        return build.program

    constraints = lines(symshape.infer(model([3, 4])).to_dict(), "constraints")
    assert holds(constraints, a=7, b=2, c=6)
    assert not holds(constraints, a=8, b=2, c=6)
    with pytest.raises(ShapeError, match="only one entry"):
        symshape.infer(model([-1, -1]))


def test_assumptions_that_clash_do_not_refuse_the_model():
    model = onnx_model(
        """(float[1, 1, n] x) => (float[?, ?, ?] p, float[?, ?, ?] q) {
            size = Shape<start = 2>(x)
            cut = Slice(room, size, end, axis)
            p = MaxPool<kernel_shape = [5], strides = [2]>(cut)
            q = MaxPool<kernel_shape = [5], strides = [2]>(x)
        }""",
        room=np.ones((1, 1, 8), np.float32),
        end=[8],
        axis=[2],
    )
    assert len(shapes_of_run(model, x=(1, 1, 4))) == 2
    terms = symshape.contract(model)
    assert len(terms["assumptions"]) >= 2
    assert "rule out an assumption" in terms["warnings"][0]
