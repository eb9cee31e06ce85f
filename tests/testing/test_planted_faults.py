"""The kit catches each usual kind of fault, and passes the same rule without it."""

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st

from constraints import ceildiv, eq, maximum, minimum
from infer_rules import DType, Tensor, axes_of, broadcast_shapes, onnx, paddle, reduced
from infer_rules.core.registry import Rule
from infer_rules.core.signature import OpInfo
from symshape.testing import RUNTIME, RuleError, axes, broadcastable_shapes, fuzz_rule, tensors
from tests.rules.harness import needs_paddle


@pytest.fixture(autouse=True)
def enough_examples(no_rules):
    before = settings.get_current_profile_name()
    settings.register_profile("planted", settings(), max_examples=100)
    settings.load_profile("planted")
    yield
    settings.load_profile(before)


def check_slice(length):
    @onnx("Slice", "(Tensor x, IntArray starts, IntArray ends, IntArray a, IntArray steps)")
    def rule(ctx, x, ends, steps):
        ctx.assume((steps[0] >= 1) & (ends[0] >= 0), "it runs forward from the start")
        return Tensor([length(x.shape[0], ends[0], steps[0])], x.dtype)

    def one(numbers):
        return numbers.map(lambda number: [number])

    arguments = {
        "x": tensors(rank=1),
        "starts": st.just([0]),
        "ends": one(st.integers(0, 7)),
        "a": st.just([0]),
        "steps": one(st.integers(1, 3)),
    }
    return fuzz_rule(rule, RUNTIME, st.fixed_dictionaries(arguments))


def test_a_right_slice_passes():
    assert check_slice(lambda size, end, step: ceildiv(minimum(size, end), step)).compared == 100


def test_floor_for_ceiling():
    with pytest.raises(RuleError, match=r"shape \[0\], and has the shape \[1\]"):
        check_slice(lambda size, end, step: minimum(size, end) // step)


def test_an_unclamped_slice():
    with pytest.raises(RuleError, match=r"shape \[2\], and has the shape \[1\]"):
        check_slice(lambda size, end, step: ceildiv(end, step))


def check_add(result, **options):
    onnx("Add", "(Tensor a, Tensor b)")(lambda ctx, a, b: result(ctx, a, b))
    arguments = broadcastable_shapes(rank=2, sizes=(0, 2)).flatmap(
        lambda pair: st.fixed_dictionaries({"a": tensors(pair[0]), "b": tensors(pair[1])})
    )
    return fuzz_rule("onnx.Add", RUNTIME, options.pop("arguments", arguments), **options)


def right_add(ctx, a, b):
    return Tensor(broadcast_shapes(ctx, a.shape, b.shape), a.dtype)


ANY_TWO_VECTORS = st.fixed_dictionaries({"a": tensors(rank=1), "b": tensors(rank=1)})


def test_a_right_add_is_exact():
    assert check_add(right_add, arguments=ANY_TWO_VECTORS, exact=True).imprecisions == []


def test_broadcast_as_max():
    with pytest.raises(RuleError, match=r"has the shape \[(0, 1|1, 0)\]"):
        check_add(lambda ctx, a, b: Tensor(map(maximum, a.shape, b.shape), a.dtype))


def test_a_false_requirement():
    def equal_sizes(ctx, a, b):
        ctx.require(eq(a.shape[0], b.shape[0]), "the rows agree")
        return right_add(ctx, a, b)

    with pytest.raises(RuleError, match="requires that the rows agree"):
        check_add(equal_sizes)


def test_a_missing_requirement():
    def lenient(ctx, a, b):
        (x,), (y,) = a.shape, b.shape
        return Tensor([minimum(x * y, maximum(x, y))], a.dtype)

    summary = check_add(lenient, arguments=ANY_TWO_VECTORS)
    assert summary.imprecisions[0].startswith("no requirement catches a refusal")
    with pytest.raises(RuleError, match="no requirement catches a refusal"):
        check_add(lenient, arguments=ANY_TWO_VECTORS, exact=True)


def test_a_wrong_element_type():
    with pytest.raises(RuleError, match="type int64, and is float32"):
        check_add(lambda ctx, a, b: right_add(ctx, a, b).like(DType.INT64))


def test_a_fault_that_only_symbols_show():
    def compares_structurally(ctx, a, b):
        return Tensor([y if x == 1 else x for x, y in zip(a.shape, b.shape, strict=True)], a.dtype)

    with pytest.raises(RuleError, match=r"shape \[a_0, a_1\] = \[1, 1\]"):
        check_add(compares_structurally)


def test_a_stray_exception():
    with pytest.raises(RuleError, match="raises IndexError"):
        check_add(lambda ctx, a, b: a.shape[2])


def test_stale_contents():
    onnx("Neg", "(Tensor x)")(lambda ctx, x: x)
    with pytest.raises(RuleError, match="is inferred to hold"):
        fuzz_rule("onnx.Neg")


def test_stale_extremes():
    onnx("Neg", "(Tensor x)")(lambda ctx, x: Tensor(x.shape, x.dtype, None, x.extremes))
    with pytest.raises(RuleError, match="extremes"):
        fuzz_rule("onnx.Neg", RUNTIME, st.fixed_dictionaries({"x": tensors((2, 2), "int64")}))


def check_nonzero(most):
    @onnx("NonZero", "(Tensor x)")
    def rule(ctx, x):
        return Tensor((x.rank, ctx.fresh("n", "the count", 0, most(x.numel))), DType.INT64)

    x = tensors(rank=(1, 2), sizes=(1, 3), dtype="bool")
    return fuzz_rule(rule, RUNTIME, st.fixed_dictionaries({"x": x}), exact=True)


def test_a_fresh_symbol_that_is_needed():
    assert check_nonzero(lambda numel: numel).compared == 100


def test_a_bound_that_is_too_tight():
    with pytest.raises(RuleError):
        check_nonzero(lambda numel: numel - 1)


def test_a_needless_fresh_symbol():
    @onnx("Relu", "(Tensor x)")
    def rule(ctx, x):
        return Tensor([ctx.fresh("n", "the length")], x.dtype)

    with pytest.raises(RuleError, match=r"needless fresh symbol.*the length"):
        fuzz_rule(rule, RUNTIME, st.fixed_dictionaries({"x": tensors(rank=1)}), exact=True)


def test_a_check_that_tested_nothing():
    clashing = st.fixed_dictionaries({"a": tensors((2,)), "b": tensors((3,))})
    with pytest.raises(RuleError, match=r"(?s)tested nothing.*broadcast"):
        check_add(right_add, arguments=clashing)


@st.composite
def reductions(draw):
    x = draw(tensors(rank=(1, 3), sizes=(1, 3)))
    return {"x": x, "axis": [draw(axes(x.ndim))], "keepdim": draw(st.booleans())}


@needs_paddle
def test_a_dropped_keepdim():
    @paddle("max", "(Tensor x, IntArray axis = {}, bool keepdim = false)")
    def rule(ctx, x, axis):
        return Tensor(reduced(x.shape, axes_of(axis, x.rank), False), x.dtype)

    with pytest.raises(RuleError, match=r"shape \[\], and has the shape \[1\]"):
        fuzz_rule(rule, RUNTIME, reductions())


@needs_paddle
@pytest.mark.parametrize(
    ("signature", "fault"),
    [
        ("(Tensor x, float slope = 1.0)", "the op has no attribute slope"),
        ("(Tensor x, Scalar slope = 1.0)", r"operands are \['x'\], not \['x', 'slope'\]"),
    ],
)
def test_a_signature_that_files_do_not_have(signature, fault):
    paddle("elu", signature)(lambda ctx, x: x.like())
    with pytest.raises(RuleError, match=fault):
        fuzz_rule("paddle.elu")


def test_an_oracle_of_ones_own():
    rule = Rule("mine.twice", OpInfo("(Tensor x)"), lambda ctx, x: x.like())
    with pytest.raises(RuleError, match=r"shape \[\], and has the shape \[2\]"):
        fuzz_rule(rule, lambda x: np.stack([x, x]))
