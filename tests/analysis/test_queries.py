import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symshape
from symshape import Builder, DType, ShapeConstraintIRAnalysis, Tensor, Unknown
from tests.analysis.programs import built, outcome, recipes


def shape(answer):
    return [str(dim) for dim in answer.shape]


def test_a_chain_of_200_000_ops_needs_no_recursion():
    build = Builder()
    value = build.input("x", ["batch", 8])
    for _ in range(200_000):
        value = build.add("paddle.relu", [value], {}, 1)
    assert shape(ShapeConstraintIRAnalysis(build.program).get_shape_or_data(value)) == [
        "batch",
        "8",
    ]


def test_a_query_runs_each_ancestor_once_and_nothing_else():
    build = Builder()
    x = build.input("x", ["n", 4])
    top = build.op("onnx.Relu", x)
    left, right, aside = (build.op(f"onnx.{op}", top) for op in ("Tanh", "Exp", "Neg"))
    joined = build.op("onnx.Add", left, right)
    after = build.op("onnx.Relu", joined)
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert analysis.peek_shape_or_data(joined) is None and analysis.inference.runs == 0

    answer = analysis.get_shape_or_data(joined)
    assert analysis.get_shape_or_data(joined) is analysis.peek_shape_or_data(joined) is answer
    assert analysis.inference.runs == 4
    known = [analysis.has_shape_or_data(value) for value in (top, left, right, aside, after)]
    assert known == [True, True, True, False, False]


@settings(max_examples=5 * settings().max_examples)
@given(recipes, st.randoms(use_true_random=False))
def test_the_order_of_queries_never_changes_an_answer(recipe, random):
    program, _ = built(recipe)
    questions = [(how, v) for v in program.values() for how in ("get_shape_or_data", "refined")]

    def answers(order):
        analysis = ShapeConstraintIRAnalysis(program)
        return {(how, value): outcome(getattr(analysis, how), value) for how, value in order}

    assert answers(random.sample(questions, len(questions))) == answers(questions)


def test_a_rule_runs_once_for_equal_calls_and_each_op_keeps_its_facts():
    calls = []

    @symshape.onnx("Counted", "(Tensor x)", domain="test.memo")
    def counted(ctx, x):
        calls.append(x)
        ctx.require(x.shape[0] >= 3, "there are three rows")
        return x.like()

    build = Builder()
    x = build.input("x", ["n"])
    first, _ = build.op("test.memo.Counted", x), build.op("test.memo.Counted", x)
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert analysis.is_greater_than_one("n") and len(calls) == 1
    build.program.erase(first.defining_op)
    assert analysis.is_greater_than_one("n")


def test_counts_from_different_contents_differ_and_from_the_same_are_equal():
    build = Builder()
    x, y = build.input("x", ["n"]), build.input("y", ["n"])
    same = build.op("onnx.Expand", x, build.op("onnx.Shape", y))
    noise = [build.op("onnx.RandomNormalLike", x) for _ in range(2)]
    found = [build.op("onnx.NonZero", value) for value in (x, same, y, *noise)]
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert analysis.is_shape_equal(found[0], found[1])
    assert len({analysis.refined(value) for value in found}) == 4


@pytest.mark.parametrize("form", ["literal", "constant", "input"])
def test_a_rule_cannot_tell_how_a_mutable_attribute_came(form):
    build = Builder()
    x = build.input("x", ["batch", "classes"])
    k = {"literal": 3, "constant": build.constant(3), "input": build.input("k", [], "int64")}[form]
    y = build.op("paddle.multinomial", x, num_samples=k)
    answer = ShapeConstraintIRAnalysis(build.program).get_shape_or_data(y)
    assert shape(answer) == ["batch", "k_0" if form == "input" else "3"]


def test_a_list_of_tensors_serves_as_an_int_array():
    build = Builder()
    x = build.input("x", ["n", 6])
    rows = build.op("paddle.slice", build.op("paddle.shape64", x), [0], [1], axes=[0])
    y = build.op("paddle.reshape", x, shape=[rows, 2, 3])
    assert shape(ShapeConstraintIRAnalysis(build.program).refined(y)) == ["n", "2", "3"]


def test_refined_answers_use_facts_from_downstream():
    build = Builder()
    x = build.input("x", ["n", "width"])
    early = build.op("onnx.Relu", x)
    build.op("onnx.MatMul", early, build.weight([8, 2]))
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert shape(analysis.refined(early)) == ["n", "8"]
    assert shape(analysis.get_shape_or_data(early)) == ["n", "width"]


def test_a_fact_can_settle_a_rank():
    build = Builder()
    y = build.op("onnx.Relu", build.op("onnx.Squeeze", build.input("x", ["n", 1, 3])))
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert isinstance(analysis.refined(y), Unknown)
    analysis.add_greater_than_one("n")
    assert shape(analysis.refined(y)) == ["n", "3"]


def test_a_declaration_that_rules_an_assumption_out_gets_the_exact_answer():
    build = Builder()
    x = build.input("x", [1, 1, "h"])
    y = build.op("onnx.MaxPool", x, kernel_shape=[3], strides=[2], results=1)
    report = symshape.infer(build.program, assume="h == 2").to_dict()
    assert report["values"][y.name]["shape"] == [1, 1, 1]


def test_comparisons():
    build = Builder()
    x, y = build.input("x", ["a", "b", 4]), build.input("y", ["c", 4])
    z = build.input("z", ["a", 1, 1])
    analysis = ShapeConstraintIRAnalysis.of(build.program)
    assert analysis is ShapeConstraintIRAnalysis.of(build.program)
    assert not analysis.is_same_numel(x, y) and not analysis.is_shape_equal(x, z)
    analysis.add_equal("c", "a*b")
    analysis.assume("b >= 2")
    assert analysis.is_same_numel(x, y) and analysis.is_product_equal(x, [0, 1], y, [0])
    assert not analysis.is_product_equal(x, [0], y, [0])
    assert analysis.is_broadcastable(x, z) and not analysis.is_broadcastable("a", "b")
    assert analysis.is_greater_than_one("b") and analysis.is_equal("c % b", 0)


def test_an_op_without_a_rule_is_unknown_until_its_answer_is_set():
    build = Builder()
    x = build.input("x", ["n", 4])
    odd, again = (build.op("mine.Mystery", x, results=1) for _ in range(2))
    after, aside = build.op("onnx.Relu", odd), build.op("onnx.Relu", x)
    report = symshape.infer(build.program).to_dict()
    assert report["warnings"] == [
        "mine.Mystery has no rule, so its results are unknown, in 2 places"
    ]
    assert report["values"][after.name]["shape"] is None
    assert report["values"][aside.name]["shape"] == ["n", 4]

    analysis = ShapeConstraintIRAnalysis(build.program)
    assert isinstance(analysis.get_shape_or_data(after), Unknown)
    rows = analysis.new_symbol("n")
    analysis.set_shape_or_data(odd, Tensor((rows, 2), DType.FLOAT32))
    analysis.share_shape_or_data(odd, again)
    assert shape(analysis.get_shape_or_data(after)) == ["n_2", "2"]
    assert analysis.is_shape_equal(after, again) and not analysis.is_equal(rows, "n")


def test_the_element_type_survives_an_unknown_rank():
    build = Builder()
    lost = build.op("onnx.Squeeze", build.input("x", ["n", "m"]))
    less = build.op("onnx.Less", build.op("onnx.Relu", lost), lost)
    answer = ShapeConstraintIRAnalysis(build.program).get_shape_or_data(less)
    assert (answer.shape, answer.dtype) == (None, "bool")


def test_a_contradiction_between_ops_names_both():
    build = Builder()
    x = build.input("x", ["n", "width"])
    build.op("onnx.MatMul", x, build.weight([3, 2]), results=["first"])
    build.op("onnx.MatMul", x, build.weight([4, 2]), results=["second"])
    with pytest.raises(symshape.ShapeError, match=r"(?s)first.*width == 3.*second.*width == 4"):
        symshape.infer(build.program)


def test_the_program_as_a_networkx_graph():
    import networkx as nx

    program, matrices = built([("relu", 0, 0), ("add", 0, 0)])
    graph = program.to_networkx()
    assert nx.is_directed_acyclic_graph(graph)
    assert {matrices[0], matrices[2], *program.ops} <= nx.ancestors(graph, matrices[-1])


def test_an_assumption_that_a_requirement_rules_out_stays_in_the_report():
    build = Builder()
    x = build.input("x", [1, 1, "h"])
    build.op("onnx.MaxPool", x, kernel_shape=[3], strides=[2], results=1)
    build.op("onnx.MatMul", x, build.weight([2, 5]))
    report = symshape.infer(build.program).to_dict()
    assert "h >= 3" in [fact["expr"] for fact in report["assumptions"]]
    assert "rule out an assumption" in report["warnings"][0]


def test_a_value_nested_in_an_arm_that_never_runs_still_has_an_answer():
    build = Builder()
    x, flag = build.input("x", ["n", 3]), build.input("flag", [], "bool")

    def broken():
        return build.op("onnx.Concat", x, x, axis=7, results=["inner"])

    def nested():
        return build.op("onnx.If", flag, then_branch=broken, else_branch=also_broken)

    def also_broken():
        return build.op("onnx.Transpose", x, perm=[0, 0])

    y = build.op("onnx.If", build.constant(True), then_branch=lambda: x, else_branch=nested)
    values = symshape.infer(build.program).to_dict()["values"]
    assert values[y.name]["shape"] == ["n", 3] and values["inner"]["shape"] is None


def test_bounds_use_what_is_required_and_declared():
    build = Builder()
    joined = build.op(
        "onnx.Concat", build.input("x", ["n", "a"]), build.input("y", ["m", "b"]), axis=1
    )
    analysis = ShapeConstraintIRAnalysis(build.program)
    analysis.assume("m <= 8")
    assert analysis.bounds("2*n + 1") == (1, 17) and analysis.bounds(5) == (5, 5)
    assert analysis.bounds(analysis.get_shape_or_data(joined).shape[1]) == (0, float("inf"))


def test_a_copy_knows_the_same_and_then_goes_its_own_way():
    build = Builder()
    x = build.input("x", ["n", "m"])
    y = build.op("onnx.Relu", x)
    analysis = ShapeConstraintIRAnalysis(build.program)
    analysis.assume("n == 3")
    analysis.set_shape_or_data(x, analysis.get_shape_or_data(x).like("float16"))
    other = analysis.copy()
    other.assume("m == 4")
    assert str(other.refined(y)) == "float16[3, 4]"
    other.set_shape_or_data(x, other.refined(x).like("float64"))
    assert str(analysis.refined(y)) == "float16[3, m]"


def test_exact_formulas_reach_only_the_refined_answers():
    """The target's second size is 0 here, so it copies the operand's: the plain formula is off."""
    build = Builder()
    x, y = build.input("x", ["a", 6]), build.input("y", ["b", "c"])
    reshaped = build.op("onnx.Reshape", x, build.op("onnx.Shape", y))
    build.op("onnx.MatMul", y, build.weight([0, 2]))
    build.op("onnx.Gather", x, build.constant(0))
    analysis = ShapeConstraintIRAnalysis(build.program)
    before = analysis.get_shape_or_data(reshaped)
    assert analysis.refined(reshaped).shape[1] == 6
    assert analysis.get_shape_or_data(reshaped) == before and shape(before) == ["b", "c"]
