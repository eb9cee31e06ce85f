"""The targets for compilers state shapes in the forms that these follow."""

import numpy as np
import pytest

import symshape
from tests.passes.models import kinds, outputs, parsed, ramp

SKIP = """(float[n, 1, h, w] x) => (float[?, ?, ?, ?] y) <float[4] twice = {1, 1, 2, 2}> {
    p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)
    r = Resize<mode = "nearest">(p, , twice)  y = Concat<axis = 1>(r, x) }"""
WINDOWS = """(float[n, 1, h, w] x) => (float[?, ?] y)
    <int64[1] four = {4}, int64[7] zeros = {0, 0, 0, 0, 0, 0, 0},
     int64[2] t = {-1, 4}, float v = {7}> {
    s = Shape<start = 3>(x)  m = Neg(s)  a = Mod(m, four)  pads = Concat<axis = 0>(zeros, a)
    p = Pad(x, pads, v)  y = Reshape(p, t) }"""
POSITIONS = """(float[n, 1, h, w] x) => (float[?, ?, ?, ?] y, int64[2] z)
    <int64 zero = {0}, int64 one = {1}, int64 last = {3}, int64[2] k = {2, 3}> {
    s = Shape(x)  e = Gather(s, last)  r = Range(zero, e, one)  f = Cast<to = 1>(r)  y = Add(x, f)
    hw = Shape<start = 2>(y)  z = Mul(hw, k) }"""
RESIZE = """(float[n, 1, h, w] x) => (float[?, ?, ?, ?] y) <int64[4] more = {0, 0, 3, -1}> {
    s = Shape(x)  t = Add(s, more)  y = Resize<%s>(x, , , t) }"""
GROUPS = """(float[n, 1, h, w] x) => (float[?, ?, ?] y)
    <int64[4] r = {1, 4, 1, 1}, int64[3] t = {0, 2, -1}> {
    p = MaxPool<kernel_shape = [1, 2], strides = [1, 1]>(x)  e = Tile(p, r)  y = Reshape(e, t) }"""
MODELS = {
    "groups": GROUPS,
    "skip": SKIP,
    "resize": RESIZE % 'mode = "nearest"',
    "windows": WINDOWS,
    "positions": POSITIONS,
}
SHAPES = (1, 1, 2, 4), (2, 1, 4, 6), (3, 1, 8, 2)


@pytest.mark.parametrize("target", ["tvm", "iree"])
@pytest.mark.parametrize("name", MODELS)
def test_the_rewritten_model_means_the_same(name, target):
    model = parsed(MODELS[name])
    simple = symshape.simplify(model, target=target)
    for shape in SHAPES:
        assert outputs(simple, x=ramp(*shape)) == outputs(model, x=ramp(*shape)) is not None


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.needs("tvm")
def test_tvm_compiles_it_once_for_every_size(name):
    import tvm
    from tvm.relax.frontend.onnx import from_onnx

    model = parsed(MODELS[name])
    module = from_onnx(symshape.simplify(model, target="tvm"))
    machine = tvm.relax.VirtualMachine(tvm.compile(module, target="llvm"), tvm.cpu())
    for shape in SHAPES:
        result = machine["main"](tvm.runtime.tensor(ramp(*shape)))
        got = [result] if hasattr(result, "numpy") else result
        for x, (_, wanted) in zip(got, outputs(model, x=ramp(*shape)).values(), strict=True):
            np.testing.assert_array_equal(x.numpy(), wanted)


def test_tvm_keeps_a_resize_whose_scale_is_exact_under_the_contract():
    assert "Resize" in kinds(symshape.simplify(parsed(SKIP), target="tvm"))


def test_a_size_is_not_read_from_the_tensor_that_it_makes():
    model = parsed("""(float[a] x) => (float[?] y) <int64[1] most = {3}> {
        s = Shape(x)  k = Min(s, most)  c = ConstantOfShape(k)  y = Neg(c) }""")
    assert outputs(symshape.simplify(model, target="tvm"), x=ramp(5))["y"][0] == (3,)


def test_a_pad_by_a_computed_amount_is_unrolled():
    assert "Pad" not in kinds(symshape.simplify(parsed(WINDOWS), target="tvm"))


@pytest.mark.parametrize("target", ["tvm", "iree"])
def test_the_contract_outlives_the_ops_that_enforced_it(target):
    model = parsed(
        """(float[a] x) => (float[a] y) <int64[1] t = {2}> {
        r = Reshape(x, t)  d = Abs(r)  y = Neg(x) }"""
    )
    simple = symshape.simplify(model, target=target)
    assert "Abs" not in kinds(simple)
    stated = symshape.infer(simple).to_dict()["constraints"]
    assert [line["expr"] for line in stated if line["kind"] == "declaration"] == ["a == 2"]


def test_an_inputs_formula_becomes_a_name_and_a_condition():
    model = parsed("(float[a] x, float[b] y, float[c] z) => (float[?] s) { s = Neg(z) }")
    report = symshape.infer(symshape.simplify(model, target="tvm", shapes={"z": "a + b"})).to_dict()
    assert report["inputs"]["z"]["shape"] == ["z_0"]
    store = symshape.ConstraintStore(line["expr"] for line in report["constraints"])
    assert store.is_equal("z_0", "a + b")


@pytest.mark.parametrize("target", ["onnxruntime", "tvm", "iree"])
@pytest.mark.parametrize("text", [SKIP, WINDOWS])
def test_an_op_without_results_does_no_harm(text, target):
    model = parsed(text)
    model.graph.node.add(op_type="Identity", input=["x"])
    for node in list(model.graph.node):
        model.graph.node.add(op_type=node.op_type, input=node.input, attribute=node.attribute)
    simple, plain = [symshape.simplify(each, target=target) for each in (model, parsed(text))]
    assert symshape.infer(simple).to_dict()["outputs"] == symshape.infer(plain).to_dict()["outputs"]


def test_a_size_may_be_read_from_a_tensor_that_folding_leaves_unread():
    """The second range is pinned to the length of the first, which only a folded flag needs."""
    model = parsed("""(float[n] x) => (float[?] y)
        <int64 zero = {0}, int64 one = {1}, int64 five = {5}, int64 start = {-2}> {
        count = Size(x)  few = Min(count, five)  places = Range(start, few, one)
        first = Gather(places, zero)  flag = Cast<to = 9>(first)  chunk = Cast<to = 7>(flag)
        pieces = SplitToSequence(x, chunk)  again = Range(start, few, one)
        position = Gather(again, one)  y = SequenceAt(pieces, position) }""")
    simple = symshape.simplify(model, target="tvm")
    assert outputs(simple, x=ramp(7)) == outputs(model, x=ramp(7))
