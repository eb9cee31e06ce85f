"""A dialect of one's own, on the public shape functions and control flow."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import symshape
from infer_rules.core import registry
from symshape import Tensor
from symshape.testing import check_rule, hidings, tensors

mine = symshape.Dialect("mine", in_place_suffix="!", element_types={0: symshape.DType.INT8})


@pytest.fixture(autouse=True, scope="module")
def rules():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "_user_rules", {})

        def shaped(name, signature, shape):
            mine(name, signature)(
                lambda ctx, x, **rest: Tensor(shape(ctx, x.shape, **rest), x.dtype)
            )

        shaped(
            "matmul", "(Tensor x, Tensor y)", lambda c, x, y: symshape.matmul_shape(c, x, y.shape)
        )
        shaped("reshape", "(Tensor x, IntArray target)", symshape.reshape_shape)
        shaped("sum", "(Tensor x, int[] axes = none, bool keepdims = false)", symshape.reduce_shape)
        shaped(
            "slice",
            "(Tensor x, Scalar(int) a = none, Scalar(int) b = none, Scalar(int) c = none)",
            lambda ctx, x, a, b, c: symshape.slice_shape(ctx, x, slice(a, b, c)),
        )
        shaped(
            "conv",
            "(Tensor x, Tensor w, int stride = 1, int before = 0, int dilation = 1)",
            lambda ctx, x, w, stride, before, dilation: symshape.conv_shape(
                ctx, x, w.shape, strides=stride, pads=[(before, 1)], dilations=dilation
            ),
        )
        shaped("grow", "(Tensor x)", lambda ctx, x: (x[0] + 2, *x[1:]))
        mine("cast", "(Tensor x, DataType to)")(lambda ctx, x, to: x.like(to))
        symshape.define_branch(mine, "if")
        symshape.define_loop(mine, "loop")
        yield


def test_slices_are_those_of_python():
    bounds = [None, -7, -2, 0, 1, 7]
    build = symshape.Builder()
    x, analysis = build.input("x", ["n", 2]), symshape.ShapeConstraintIRAnalysis(build.program)
    for a, b, c in product(bounds, bounds, [None, 2, -1, -2]):
        length, two = analysis.get_shape_or_data(build.op("mine.slice", x, a=a, b=b, c=c)).shape
        found = [symshape.evaluate(length, {"n": n}) for n in range(10)]
        assert (found, two) == ([len(range(n)[a:b:c]) for n in range(10)], 2), (a, b, c)


@given(x=tensors(rank=(1, 3)), y=tensors(rank=(1, 3)), hide=hidings())
def test_matmul_reshape_and_reduce_are_those_of_numpy(x, y, hide):
    check_rule("mine.matmul", lambda x, y: x @ y, hide, x=x, y=y)
    check_rule("mine.matmul", lambda x, y: x @ y, hide, x=x, y=np.ones((x.shape[-1], 2), x.dtype))
    for target in [-1, 1], x.shape[::-1], y.shape:
        check_rule("mine.reshape", lambda x, target: x.reshape(target), hide, x=x, target=target)
    check_rule("mine.sum", lambda x: x.sum(), hide, x=x)
    last = {"axes": [-1], "keepdims": True}
    check_rule("mine.sum", lambda x, **_: x.sum(-1, keepdims=True), hide, x=x, **last)


def convolve(x, w, stride, before, dilation):
    padded = np.pad(x, [(0, 0), (0, 0), (before, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, dilation * (w.shape[2] - 1) + 1, 2)
    return np.einsum("ncik,fck->nfi", windows[:, :, ::stride, ::dilation], w)


@given(st.integers(0, 9), st.integers(1, 3), st.integers(1, 3), st.integers(0, 2), hidings())
def test_convolution_slides_a_window(size, kernel, stride, before, hide):
    x, w = np.ones((2, 3, size), "float32"), np.ones((4, 3, kernel), "float32")
    check_rule("mine.conv", convolve, hide, x=x, w=w, stride=stride, before=before, dilation=2)


def test_a_dialect_has_its_own_name_numbers_and_in_place_ops():
    build = symshape.Builder()
    x = build.input("x", ["n", 6])
    y = build.op("mine.reshape", x, target=[build.constant(3), -1])
    y = build.op("mine.cast", build.op("mine.grow!", y), to=0)
    assert build.program.dialect == "mine"
    assert str(symshape.ShapeConstraintIRAnalysis(build.program).refined(y)) == "int8[5, 2*n]"


def test_a_dialect_gets_branches_and_loops():
    build = symshape.Builder()
    x, flag = build.input("x", ["n"]), build.input("flag", [], "bool")
    steps = build.input("steps", [], "int64")

    def body(trip, x):
        arms = {"then_branch": lambda: build.op("mine.grow", x), "else_branch": lambda: x}
        return True, build.op("mine.if", True, **arms)

    grown = build.op("mine.loop", steps, flag, x, body=body)
    (size,) = symshape.ShapeConstraintIRAnalysis(build.program).refined(grown).shape
    for trips, enters in product([-1, 0, 1, 4], [0, 1]):
        sizes = {"n": 3, "steps_0": trips, "flag_0": enters}
        assert symshape.evaluate(size, sizes) == 3 + 2 * max(trips, 0) * enters
    assert "mine." not in registry.index_text()


def test_an_op_of_no_format_needs_an_oracle_of_the_user():
    with pytest.raises(symshape.ModelError, match=r"cannot run the ops of .* 'mine'"):
        symshape.testing.fuzz_rule("mine.grow")
