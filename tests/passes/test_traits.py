"""The passes treat an op by the traits of its rule, whoever wrote that rule."""

import pytest

import symshape
from infer_rules.core import registry
from symshape import Tensor, Trait
from symshape.passes import pipelines
from tests.passes.models import kinds, parsed


@pytest.fixture(autouse=True)
def own_rules(monkeypatch):
    monkeypatch.setattr(registry, "_user_rules", {})


def simplified(body, traits, rule=lambda ctx, x: x.like()):
    symshape.onnx("Op", "(Tensor x, Tensor i = none)", domain="my", traits=traits)(rule)
    model = parsed(f"(float[n, m] x, int64[k] i) => (float[?, ?] y) {{ {body} }}")
    model.opset_import.add(domain="my", version=1)
    return kinds(symshape.simplify(model))


@pytest.mark.parametrize(
    ("traits", "index", "stays"),
    [
        (Trait.NONE, "known", True),
        (Trait.PURE, "i", False),
        (Trait.CHECKS_CONTENTS, "i", True),
        (Trait.CHECKS_CONTENTS, "known", False),
    ],
)
def test_an_unread_op_goes_only_if_it_cannot_fail(traits, index, stays):
    body = f"known = Constant<value_ints = [0]>()  unread = my.Op(x, {index})  y = Relu(x)"
    assert simplified(body, traits) == ["Op"] * stays + ["Relu"]


def test_a_pure_op_stays_for_its_requirement():
    def rule(ctx, x):
        ctx.require(x.shape[0] >= 2, "there are two rows")
        return x.like()

    assert simplified("a = my.Op(x)  b = my.Op(x)  y = Relu(x)", Trait.PURE, rule) == ["Op", "Relu"]


@pytest.mark.parametrize(("traits", "stays"), [(Trait.NONE, False), (Trait.WRITES_OPERAND, True)])
def test_a_copy_stays_if_an_op_writes_to_it(traits, stays):
    found = simplified("c = Identity(x)  w = my.Op(c)  y = Add(w, x)", traits)
    assert ("Identity" in found) == stays


@pytest.mark.parametrize(
    ("traits", "unfolded"),
    [(Trait.WINDOW, []), (Trait.NONE, ["Shape"]), (Trait.VARIABLE_RANK, ["Shape", "Size"])],
)
def test_what_is_folded_after_an_assumption(traits, unfolded):
    def rule(ctx, x):
        ctx.assume(x.shape[0] >= 3, "the window fits")
        return Tensor((x.shape[0] - 2, 4), x.dtype)

    body = """w = my.Op(x)  last = Shape<start = 1>(w)  axes = Size(last)
        a = Cast<to = 1>(last)  b = Cast<to = 1>(axes)  y = Sum(x, a, b)"""
    assert [
        kind for kind in simplified(body, traits, rule) if kind in ("Shape", "Size")
    ] == unfolded


def test_an_in_place_variant_writes_and_is_not_pure():
    build = symshape.Builder()
    x = build.input("x", ["n"])
    assert build.op("paddle.relu", x).defining_op.traits == Trait.PURE
    assert build.op("paddle.relu_", x).defining_op.traits == Trait.WRITES_OPERAND
    assert build.op("paddle.no_rule_", x, results=1).defining_op.traits == Trait.WRITES_OPERAND


def test_the_facts_are_complete_whichever_pass_comes_first(monkeypatch):
    monkeypatch.setattr(pipelines, "RUNTIME_PIPELINE", pipelines.RUNTIME_PIPELINE[1:])
    assert simplified("c = Identity(x)  unread = my.Op(c)  y = Relu(c)", Trait.NONE) == [
        "Op",
        "Relu",
    ]


def test_a_rule_that_replaces_a_built_in_one_keeps_only_its_warnings():
    build = symshape.Builder()
    x = build.input("x", ["n"])
    for name in "share_data", "relu":
        symshape.paddle(name, "(Tensor x)")(lambda ctx, x: x.like())
    assert build.op("paddle.share_data", x).defining_op.traits == Trait.WRITES_OPERAND
    assert build.op("paddle.relu", x).defining_op.traits == Trait.NONE


def test_traits_that_make_no_sense():
    with pytest.raises(symshape.ModelError, match="must be a Trait"):
        simplified("y = my.Op(x)", "pure")
    body = "flag = Constant<value_int = 1>()  w = my.Op(flag)  y = Relu(x)"
    assert simplified(body, Trait.BRANCH) == ["Op", "Relu"]  # It has no regions.


@pytest.mark.parametrize(("traits", "rank"), [(Trait.EQUAL_RANKS, 2), (Trait.NONE, None)])
def test_an_op_on_equal_ranks_takes_any_number_of_squeezes(traits, rank):
    @symshape.onnx("Op", "(Tensor[] rows)", domain="my", traits=traits)
    def rule(ctx, rows):
        shapes = [row.ranked(2) for row in rows]
        return Tensor(shapes[0], "float32")

    build = symshape.Builder()
    inputs = [build.input(f"x{i}", [2, f"k{i}", 3]) for i in range(12)]
    y = build.op("my.Op", [build.op("onnx.Squeeze", x) for x in inputs])
    shape = symshape.ShapeConstraintIRAnalysis(build.program).refined(y).shape
    assert (shape and len(shape)) == rank
