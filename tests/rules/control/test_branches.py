import onnx.parser
import pytest

import symshape
from symshape import Builder, ModelError, ShapeError
from symshape.testing import check_program
from tests.formats.models import onnx_model
from tests.rules.control.test_loops import facts, joined, shape, size
from tests.rules.harness import checked_in_programs


@pytest.fixture
def build():
    return Builder()


def branch(build, condition, then, otherwise):
    return build.op("onnx.If", condition, then_branch=then, else_branch=otherwise)


def from_contents(build, x):
    return build.op("onnx.Less", build.op("onnx.ReduceSum", x, keepdims=False), 0.0)


def test_an_arm_requires_only_where_it_is_taken(build):
    x, y = build.input("x", ["a", 2]), build.input("y", [3, "b"])
    flag = build.input("flag", [], "bool")
    result = branch(build, flag, lambda: build.op("onnx.MatMul", y, x), lambda: x)
    assert shape(build, result) == ["3 if flag_0 == 1 else a", "2"]
    assert facts(build) == ["flag_0 == 0 or a == b"]


def test_an_arm_is_inferred_under_its_condition(build):
    x = build.input("x", ["n", 4])
    is_one = build.op("onnx.Equal", build.op("onnx.Gather", build.op("onnx.Shape", x), 0), 1)
    result = branch(
        build, is_one, lambda: build.op("onnx.Squeeze", x), lambda: build.op("onnx.Gather", x, 0)
    )
    assert shape(build, result) == ["4"]


def test_an_arm_that_cannot_run_rules_out_its_condition(build):
    x, y, long = (
        build.input("x", [3]),
        build.input("y", [4]),
        build.op("onnx.Less", 8, size(build, "n")),
    )
    assert shape(build, branch(build, long, lambda: build.op("onnx.Add", x, y), lambda: y)) == ["4"]
    assert facts(build) == ["n <= 8"]
    branch(build, long, *[lambda: build.op("onnx.Add", x, y)] * 2)
    with pytest.raises(ShapeError, match="neither arm can run"):
        facts(build)


def test_an_arm_that_is_never_taken_is_ignored(build):
    x = build.input("x", ["n"])
    result = branch(build, False, lambda: build.op("onnx.Reshape", x, [7, 2]), lambda: x)
    assert shape(build, result) == ["n"]
    assert facts(build) == []


def test_a_condition_on_contents_gives_one_bounded_symbol(build):
    x = build.input("x", ["n"])
    small, large = build.weight([3, 2]), build.weight([8, 5])
    result = branch(build, from_contents(build, x), lambda: small, lambda: large)
    build.output(result, "y")
    report = symshape.infer(build.program).to_dict()
    ((name, symbol),) = report["symbols"].items()
    assert (symbol["min"], symbol["max"]) == (3, 8)
    assert report["outputs"]["y"]["shape"][0] == name
    assert name in report["outputs"]["y"]["shape"][1]


def test_differing_ranks_are_unknown_until_a_fact_decides(build):
    x, flag = build.input("x", ["n"]), build.input("flag", [], "bool")
    build.output(branch(build, flag, lambda: build.op("onnx.Unsqueeze", x, [0]), lambda: x), "y")
    entry = symshape.infer(build.program).to_dict()["outputs"]["y"]
    assert entry["shape"] is None
    assert "rank 2 or float32 of rank 1" in entry["cause"]
    decided = symshape.infer(build.program, assume="flag_0 == 1").to_dict()
    assert decided["outputs"]["y"]["shape"] == [1, "n"]


def test_a_symbol_of_an_arm_does_not_stand_in_the_result(build):
    x, flag = build.input("x", ["n"]), build.input("flag", [], "bool")

    def then():
        kept = build.op("onnx.Compress", x, build.op("onnx.Less", x, 0.0))
        return joined(build, kept, kept)

    (result,) = shape(build, branch(build, flag, then, lambda: x))
    assert result == "if_chosen"


def test_a_branch_without_its_arms_is_malformed():
    with pytest.raises(ModelError, match="needs its then_branch and else_branch"):
        symshape.infer(onnx_model("(bool c) => (float[] y) { y = If(c) }"))


def test_a_branch_with_an_arm_twice_is_malformed():
    arm = "arm () => (float[] a) { a = Relu(x) }"
    arms = f"then_branch = {arm}, else_branch = {arm}"
    model = onnx_model(f"(bool c, float[n] x) => (float[] y) {{ y = If(c) <{arms}> }}")
    model.graph.node[0].attribute.append(model.graph.node[0].attribute[0])
    with pytest.raises(ModelError, match="no other region"):
        symshape.infer(model)


def with_functions(body, *functions):
    model = onnx_model(body)
    header = '<domain: "mine", opset_import: ["": 18, "mine": 1]>'
    model.functions.extend(onnx.parser.parse_function(f"{header} {text}") for text in functions)
    return model


@checked_in_programs("builtin.call")
def test_functions_take_attributes_defaults_and_omitted_inputs():
    model = with_functions(
        """(float[a, b] x) => (float[] rows, float[] both, float[] clipped) {
            rows = mine.Twice(x)
            both = mine.Outer<along = 1>(rows)
            clipped = mine.Limit(x)
        }""",
        "Twice <axis: int = 0> (x) => (y) { y = Concat<axis: int = @axis>(x, x) }",
        "Outer <along> (x) => (y) { t = mine.Twice<axis: int = @along>(x) y = mine.Twice(t) }",
        "Limit (x, low) => (y) { y = Clip(x, low) }",
    )
    outputs = symshape.infer(model).to_dict()["outputs"]
    assert [entry["shape"] for entry in outputs.values()] == [
        ["2*a", "b"],
        ["4*a", "2*b"],
        ["a", "b"],
    ]
    assert check_program(model)


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        (
            ["F0 (x) => (y) { y = mine.F1(x) }", "F1 (x) => (y) { y = mine.F0(x) }"],
            "F0 -> F1 -> F0",
        ),
        ([f"F{i} (x) => (y) {{ y = mine.F{i + 1}(x) }}" for i in range(200)], "nest deeper"),
        (
            [f"F{i} (x) => (y) {{ t = mine.F{i + 1}(x) y = mine.F{i + 1}(t) }}" for i in range(40)],
            "expand past the limit",
        ),
        (["F0 (x) => (y) { y = Add(x, outer) }"], "reads 'outer', which nothing defines"),
    ],
)
def test_unusable_functions_are_refused(functions, message):
    body = "(float[n] outer) => (float[] y) { y = mine.F0(outer) }"
    with pytest.raises(ModelError, match=message):
        symshape.load(with_functions(body, *functions))
