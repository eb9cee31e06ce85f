"""Ranks that depend on a size: later ops settle them, and the others keep what is known."""

import pickle

import pytest

import symshape
from symshape import Builder, ShapeConstraintIRAnalysis, ShapeError, Tensor, Unknown
from symshape.passes.facts_so_far import FactsSoFar
from symshape.testing import check_program
from tests.passes.models import kinds, outputs, parsed, ramp


def squeeze(result, x, axis="one"):
    """`x.squeeze(axis)`, as PyTorch exports it."""
    return f"""{result}_sizes = Shape({x}) {result}_size = Gather({result}_sizes, {axis})
        {result}_is_one = Equal({result}_size, one)
        {result} = If({result}_is_one) <
            then_branch = drop () => ({result}_less) {{ {result}_less = Squeeze({x}, {axis}) }},
            else_branch = keep () => ({result}_same) {{ {result}_same = Identity({x}) }}>
    """


def model(body, rank=2):
    return parsed(f"""(float[b, k, t] x, float[c, m, t] z) => (float[{", ".join("?" * rank)}] y)
        <int64[1] zero = {{0}}, int64[1] one = {{1}}, int64[1] last = {{-1}},
         int64[2] rows = {{0, -1}}, float[1, 1, 1] kernel = {{1}}> {{ {body} }}""")


def checked(model):
    assert sum(check_program(model, seed) for seed in range(3))
    report = symshape.infer(model).to_dict()
    return report["outputs"]["y"]["shape"], [each["expr"] for each in report["constraints"]]


S = squeeze("s", "x")
TURN = "Transpose<perm = [1, 0]>"
SETTLED = {
    "at once": (f"{S} y = {TURN}(s)", ["t", "b"], ["k == 1"]),
    "far on": (
        f"{S} p = Relu(s) q = Add(p, s) r = Softmax(q) u = Concat<axis = -1>(r, p) y = {TURN}(u)",
        ["2*t", "b"],
        ["k == 1"],
    ),
    "through a change of rank": (
        f"{S} p = Unsqueeze(s, one) y = Conv(p, kernel)",
        ["b", 1, "t"],
        ["k == 1", "t >= 1"],
    ),
    "through its shape": (
        f"{S} p = Shape(s) q = ConstantOfShape(p) y = {TURN}(q)",
        ["t", "b"],
        ["k == 1"],
    ),
    "by another reader": (f"{S} y = Relu(s) unread = {TURN}(s)", ["b", "t"], ["k == 1"]),
    "at the higher rank": (f"{S} y = Transpose<perm = [2, 0, 1]>(s)", ["t", "b", "k"], ["k != 1"]),
    "twice in a row": (
        f"{S} {squeeze('p', 's', 'zero')} y = Transpose<perm = [0]>(p)",
        ["t"],
        ["b == 1", "k == 1"],
    ),
    "two at once": (
        f"{S} {squeeze('p', 'z')} q = Concat<axis = 0>(s, p) y = {TURN}(q)",
        ["t", "b + c"],
        ["k == 1", "m == 1"],
    ),
    "with no axes": (
        "s = Squeeze(x) y = Transpose<perm = [0, 2, 1]>(s)",
        ["b", "t", "k"],
        ["b != 1", "k != 1", "t != 1"],
    ),
}
KEPT = {
    "the count": (f"{S} y = Reshape(s, last)", ["b*k*t"]),
    "the count, with no axes": ("s = Squeeze(x) y = Reshape(s, last)", ["b*k*t"]),
    "the rows": (f"{S} p = Relu(s) y = Flatten(p)", ["b", "k*t"]),
    "the last size": (f"{S} p = Shape<start = -1>(s) y = ConstantOfShape(p)", ["t"]),
    "the rank": (f"{S} p = Shape(s) q = Shape(p) y = ConstantOfShape(q)", ["2 if k == 1 else 3"]),
    "a size that differs": (
        f"{S} p = Shape<start = 1, end = 2>(s) y = ConstantOfShape(p)",
        ["t if k == 1 else k"],
    ),
    "a sequence's item": (
        f"{S} p = SequenceConstruct(s, s) q = ConcatFromSequence<axis = 0>(p) y = Flatten(q)",
        ["2*b", "k*t"],
    ),
    "a branch on contents": (
        """total = ReduceSum<keepdims = 0>(z) flag = Cast<to = 9>(total)
        s = If(flag) <then_branch = a () => (p) { p = Flatten(x) },
                      else_branch = b () => (q) { q = Identity(x) }>
        y = Reshape(s, last)""",
        ["b*k*t"],
    ),
}


@pytest.mark.parametrize("name", SETTLED)
def test_a_later_op_settles_the_rank(name):
    body, shape, constraints = SETTLED[name]
    found_shape, found = checked(model(body, len(shape)))
    assert (found_shape, sorted(found)) == (shape, constraints)


@pytest.mark.parametrize("name", KEPT)
def test_an_unknown_rank_keeps(name):
    body, shape = KEPT[name]
    assert checked(model(body, len(shape))) == (shape, [])


def test_the_report_lists_the_cases_of_an_unknown_rank():
    report = symshape.infer(model(f"{S} y = Flatten(s)"), values=["s"])
    entry = report.to_dict()["values"]["s"]
    assert entry["shape"] is None
    cases = [(case["when"], case["shape"]) for case in entry["cases"]]
    assert cases == [("k == 1", ["b", "t"]), ("k != 1", ["b", "k", "t"])]
    assert "float32[b, t] if k == 1 else float32[b, k, t]" in str(report)


LOOP = """p = Loop(one, "") <body = g (int64 i, bool going) => (bool still, item) {
    still = Identity(going) item = Relu(s) }>"""
SCAN = "p = Scan(s) <num_scan_inputs = 1, body = g (row) => (item) { item = Relu(row) }>"


@pytest.mark.parametrize(("repeat", "name"), [(LOOP, "p"), (SCAN, "row"), (SCAN, "p")])
def test_a_loop_does_not_pass_on_cases_whose_rank_it_changes(repeat, name):
    analysis = ShapeConstraintIRAnalysis(symshape.load(model(f"{S} {repeat} y = Flatten(p)")))
    assert type(analysis.refined(analysis.program.value(name))) is Unknown


def squeezed(build, name):
    return build.op("paddle.squeeze", build.input(name, ["b", name, "t"]), axis=[1])


def test_a_lazy_answer_depends_on_the_ancestors_alone():
    build = Builder()
    s = squeezed(build, "k")
    y = build.op("paddle.transpose", s, perm=[1, 0])
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert str(analysis.get_shape_or_data(y)) == "float32[t, b]"
    assert str(analysis.refined(s)) == "float32[b, t]"
    lazy = analysis.get_shape_or_data(s)
    assert isinstance(lazy, Unknown) and pickle.loads(pickle.dumps(lazy)) == lazy
    build.program.erase(y.defining_op)
    assert isinstance(analysis.refined(s), Unknown)
    assert analysis.is_same_numel(s, build.program.value("k"))


def test_an_op_that_fits_no_rank_is_a_contradiction():
    build = Builder()
    y = build.op("paddle.transpose", squeezed(build, "k"), perm=[0, 1, 2, 3])
    with pytest.raises(ShapeError, match="no rank of its operands fits; if k == 1"):
        ShapeConstraintIRAnalysis(build.program).refined(y)


def test_the_cases_of_one_op_share_a_symbol():
    build = Builder()
    found = build.op("paddle.nonzero", squeezed(build, "k"))
    build.output(build.op("paddle.flatten", found, start_axis=0, stop_axis=1), "y")
    assert len(symshape.infer(build.program).to_dict()["symbols"]) == 1


@pytest.mark.parametrize("way", ["added", "joined in turn"])
def test_many_squeezes_are_settled_together(way):
    build = Builder()
    first, *others = parts = [squeezed(build, f"k{i}") for i in range(24)]
    whole = build.op("paddle.concat", parts, axis=0) if way == "joined at once" else first
    for part in others if way == "added" else ():
        whole = build.op("paddle.add", whole, part)
    for part in others if way == "joined in turn" else ():
        whole = build.op("paddle.concat", [whole, part], axis=0)
    y = build.op("paddle.transpose", whole, perm=[1, 0])
    analysis = ShapeConstraintIRAnalysis(build.program)
    assert str(analysis.refined(y)) == f"float32[t, {'b' if way == 'added' else '24*b'}]"
    assert all(isinstance(analysis.refined(part), Tensor) for part in parts)


@pytest.mark.parametrize(
    ("name", "stays"),
    [
        ("far on", False),
        ("twice in a row", False),
        ("through a change of rank", False),
        ("at the higher rank", True),
    ],
)
def test_simplify_removes_a_settled_branch_if_bad_inputs_still_fail(name, stays):
    body, shape, _ = SETTLED[name]
    before = model(body, len(shape))
    after = symshape.simplify(before)
    assert ("If" in kinds(after)) == stays
    for b, k, m in (1, 1, 1), (2, 1, 1), (1, 2, 1), (2, 1, 2), (2, 2, 2), (1, 0, 1):
        feeds = {"x": ramp(b, k, 3), "z": ramp(2, m, 3)}
        assert outputs(after, **feeds) == outputs(before, **feeds)


def test_simplify_sees_the_rank_that_an_op_with_assumptions_needs():
    pool = "MaxPool<kernel_shape = [5], strides = [2]>"
    before = model(f"{S} p = Unsqueeze(s, one) y = {pool}(p)", 3)
    assert symshape.infer(before).to_dict()["assumptions"]
    assert "If" not in kinds(symshape.simplify(before))


def test_explain_follows_a_size_through_a_settled_rank():
    assert "x axis 0" in str(symshape.explain(model(f"{S} y = {TURN}(s)"), "y"))


def test_a_pass_does_not_rely_on_a_rank_that_is_settled_by_an_assumption():
    """Paddle transposes an empty tensor of any rank."""
    build = Builder()
    y = build.op("paddle.transpose", squeezed(build, "k"), perm=[1, 0])
    assert FactsSoFar(ShapeConstraintIRAnalysis(build.program), [], []).tensor(y) is None
