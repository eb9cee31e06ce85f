"""The default target keeps a model's behaviour, in fewer ops."""

from itertools import product

import numpy as np
import onnx
import pytest

import symshape
from tests.passes.models import kinds, outputs, parsed, ramp


def simplified(model, rank=2, **choices):
    """The model after `simplify`, once it has behaved the same at every small shape of x."""
    simple = symshape.simplify(model, **choices)
    onnx.checker.check_model(simple)
    for shape in product((0, 1, 2, 5), repeat=rank):
        assert outputs(simple, x=ramp(*shape)) == outputs(model, x=ramp(*shape)), shape
    return simple


SPLIT_HEADS = """(float[a, b] x) => (float[?, ?, ?] y) <int64[1] zero = {0}, int64[1] one = {1}> {
    s = Shape(x)  i = Constant<value_int = 0>()  j = Constant<value_int = 1>()
    m = Gather(s, i)  n = Gather(s, j)  ms = Unsqueeze(m, zero)  ns = Unsqueeze(n, zero)
    t = Concat<axis = 0>(%s)  y = Reshape(x, t) }"""


@pytest.mark.parametrize("opset", [13, 18])
def test_a_target_of_sizes_that_stay_becomes_a_constant(opset):
    assert kinds(simplified(parsed(SPLIT_HEADS % "ms, ns, one", opset))) == ["Reshape"]


@pytest.mark.parametrize("opset", [13, 18])
def test_a_size_that_moves_is_still_computed_since_0_would_copy(opset):
    model = parsed(SPLIT_HEADS % "one, ms, ns", opset)
    assert kinds(simplified(model)) == ["Shape", "Concat", "Reshape"]


def test_a_size_that_rests_on_an_assumption_is_read_from_its_tensor():
    model = parsed("""(float[a, b] x) => (int64[2] y) <int64[2] swap = {1, 0}> {
        s = Shape(x)  t = Gather(s, swap)  r = Reshape(x, t)  u = Shape(r)  y = Identity(u) }""")
    assert "Reshape" in kinds(simplified(model))


def test_a_long_stack_of_reshapes_with_assumptions_keeps_its_behaviour():
    blocks = [
        f"""s{i} = Shape(x{i})  t{i} = Gather(s{i}, swap)  r{i} = Reshape(x{i}, t{i})
        u{i} = Transpose(r{i})  x{i + 1} = Add(x{i}, u{i})"""
        for i in range(12)
    ]
    head = "(float[a, b] x0) => (float[?, ?] x12) <int64[2] swap = {1, 0}>"
    model = parsed(f"{head} {{ {' '.join(blocks)} }}")
    simple = symshape.simplify(model)
    for shape in (2, 3), (1, 4), (0, 0), (0, 3), (1, 0):
        assert outputs(simple, x0=ramp(*shape)) == outputs(model, x0=ramp(*shape))


def test_ops_that_change_nothing_go():
    model = parsed("""(float[a, b] x) => (float[a, b] y)
        <int64[1] zero = {0}, int64[1] end = {9223372036854775807}> {
        s = Shape(x)  r = Reshape(x, s)  e = Expand(r, s)  c = Slice(e, zero, end)
        f = Cast<to = 1>(c)  u = Relu(f)  y = Identity(u) }""")
    simple = simplified(model)
    assert kinds(simple) == ["Relu"] and not simple.graph.initializer


ENFORCER = """(float[a, b] x) => (float[a, b] y) <int64[2] t = {1, 2}> {
    e = Expand(x, t)  z = Reshape(x, t)  y = Relu(x) }"""


def test_a_dead_op_that_can_fail_stays_however_often_the_model_is_simplified():
    once = simplified(parsed(ENFORCER))
    assert kinds(once) == kinds(simplified(once)) == ["Expand", "Reshape", "Relu"]


def test_the_op_that_enforces_a_fact_stays_and_one_that_repeats_it_goes():
    model = parsed("""(float[a] x) => (float[?] y) <int64[1] two = {2}> {
        r = Reshape(x, two)  u = Relu(r)  v = Reshape(x, two)  y = Add(u, v) }""")
    assert kinds(simplified(model, rank=1)) == ["Reshape", "Relu", "Add"]


def test_a_dead_lookup_can_fail_on_its_indices():
    model = parsed("""(float[a] x) => (float[a] y) <float[3] table = {1, 2, 3}> {
        i = Cast<to = 7>(x)  g = Gather(table, i)  d = Neg(x)  y = Relu(x) }""")
    assert kinds(simplified(model, rank=1)) == ["Cast", "Gather", "Relu"]


BRANCH = """(float[a, b] x) => (float[?, ?] y, float[a, b] t)
    <int64 limit = {%d}, int64 zero = {0}> {
    s = Shape(x)  n = Gather(s, zero)  c = Greater(n, limit)
    y = If(c) <else_branch = e () => (float[?, ?] r) { r = Neg(x) },
               then_branch = t () => (float[?, ?] r) <float k = {3}> { u = Mul(x, k)  r = Relu(u) }>
    t = If(c) <then_branch = t () => (float[a, b] r) { u = Abs(x)  r = Neg(u) },
               else_branch = e () => (float[a, b] r) { u = Abs(x)  r = Neg(u) }> }"""


def test_a_decided_branch_becomes_its_arm_under_names_of_its_own():
    assert kinds(simplified(parsed(BRANCH % -1))) == ["Mul", "Relu", "Abs", "Neg"]


def test_a_declaration_decides_a_branch_and_travels_with_the_model():
    model = parsed(BRANCH % 3)
    assert "If" in kinds(simplified(model))
    simple = symshape.simplify(model, assume="a <= 2")
    assert kinds(simple) == ["Neg", "Abs", "Neg"]
    assert [c["expr"] for c in symshape.infer(simple).to_dict()["constraints"]] == ["a <= 2"]


def test_an_arm_that_cannot_run_stays_hidden_from_the_check_at_loading():
    model = parsed("""(float[a] x) => (float[?, ?] y) <int64[2] t = {2, 3}, int64 zero = {0}> {
        none = Size(x)  z = Mul(none, zero)  hidden = Add(t, z)  w = ConstantOfShape(hidden)
        c = Greater(none, zero)
        y = If(c) <then_branch = t () => (float[?, ?] r) { r = MatMul(w, w) },
                   else_branch = e () => (float[?, ?] r) { r = Neg(w) }> }""")
    assert outputs(simplified(model, rank=1), x=ramp(0))


def test_outputs_keep_their_names_when_they_become_constants_or_each_other():
    model = parsed("""(float[a] x) => (int64[1] n, int64[1] m, float[a] p, float[a] q, float[a] r) {
        s = Shape(x)  n = Shape(s)  m = Shape(s)  p = Relu(x)
        q = Identity(p)  r = Identity(x) }""")
    assert list(outputs(simplified(model, rank=1), x=ramp(2))) == list("nmpqr")


def test_a_given_shape_is_written_into_the_input():
    simple = symshape.simplify(parsed(SPLIT_HEADS % "ns, ms, one"), shapes={"x": "2,5"})
    assert kinds(simple) == ["Reshape"]
    assert outputs(simple, x=ramp(2, 5))["y"][0] == (5, 2, 1) and not outputs(simple, x=ramp(3, 5))


def test_a_default_is_an_input_until_it_is_frozen():
    model = parsed("(float[a] x, int64[1] k) => (float[?] y) { t = Add(k, k)  y = Tile(x, t) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([2]), "k"))
    assert outputs(simplified(model, rank=1), x=ramp(1), k=np.array([3]))["y"][0] == (6,)
    frozen = simplified(model, rank=1, freeze_defaults=True)
    assert kinds(frozen) == ["Tile"] and [info.name for info in frozen.graph.input] == ["x"]


def test_the_callers_model_is_left_alone():
    model = parsed(BRANCH % -1)
    symshape.simplify(model)
    assert model == parsed(BRANCH % -1)


def test_an_unknown_target_is_named():
    with pytest.raises(symshape.ModelError, match="tvm"):
        symshape.simplify(parsed(ENFORCER), target="tvn")
