"""The forms that loops' answers take. The random nests check that they are true."""

from itertools import product

import pytest

import symshape
from symshape import Builder, ModelError, ShapeError

END = 2**63 - 1


@pytest.fixture
def build():
    return Builder()


def shape(build, value):
    answer = symshape.ShapeConstraintIRAnalysis(build.program).get_shape_or_data(value)
    return list(map(str, answer.shape))


def facts(build, kind="constraints"):
    return [fact["expr"] for fact in symshape.infer(build.program).to_dict()[kind]]


def size(build, name):
    return build.op("onnx.Gather", build.op("onnx.Shape", build.input(f"of_{name}", [name])), 0)


def joined(build, *parts):
    return build.op("onnx.Concat", list(parts), axis=0)


def rows(build, x, start, end=END, step=1):
    return build.op("onnx.Slice", x, [start], [end], [0], [step])


def repeated(build, limit, x, step):
    return build.op("onnx.Loop", limit, None, x, body=lambda i, going, x: (going, step(x)))


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (lambda b, x, y: b.op("onnx.Relu", x), "past"),
        (lambda b, x, y: joined(b, x, y), "k*n + past"),
        (lambda b, x, y: rows(b, x, 1), "max(0, past - n)"),
        (lambda b, x, y: y, "k if n >= 1 else past"),
        (
            lambda b, x, y: rows(b, joined(b, x, y), -256),
            "min(256, k*n + past) if n >= 1 else past",
        ),
        (lambda b, x, y: b.op("onnx.Add", x, y), "broadcast(k, past) if n >= 1 else past"),
        (lambda b, x, y: b.op("onnx.Transpose", x), "past if n % 2 == 0 else 4"),
    ],
)
def test_closed_forms(build, step, expected):
    x, y = build.input("x", ["past", 4]), build.input("y", ["k", 4])
    final = repeated(build, size(build, "n"), x, lambda x: step(build, x, y))
    assert shape(build, final)[0] == expected


@pytest.mark.parametrize(
    ("count", "plain"),
    [
        (lambda b, i: b.op("onnx.Mul", i, i), lambda i: i * i),
        (lambda b, i: b.op("onnx.Div", i, 3), lambda i: i // 3),
        (lambda b, i: b.op("onnx.Min", [i, b.constant(8, "int64")]), lambda i: min(i, 8)),
    ],
    ids=["squares", "thirds", "window"],
)
def test_what_grows_by_a_formula_in_the_trip_is_summed(build, count, plain):
    def body(i, going, x, items):
        piece = build.op("onnx.Range", 0, count(build, i), 1)
        return going, joined(build, x, piece), build.op("onnx.SequenceInsert", items, piece)

    x, empty = build.input("x", ["past"], "int64"), build.op("onnx.SequenceEmpty", dtype=7)
    grown, items = build.op("onnx.Loop", size(build, "n"), None, x, empty, body=body)
    listed = build.op("onnx.ConcatFromSequence", items, axis=0)
    for value, start in (grown, 5), (listed, 0):
        formula = symshape.parse_dim(*shape(build, value))
        for n in range(1, 14):
            expected = start + sum(map(plain, range(n)))
            assert symshape.evaluate(formula, {"past": 5, "n": n}) == expected


def test_a_size_that_is_cut_at_both_ends_has_a_closed_form(build):
    x, y = build.input("x", ["past"]), build.input("y", ["k"])
    m, w = (build.op("onnx.Shape", build.input(f"of_{name}", [name])) for name in "mw")

    def step(x):
        dropped = build.op("onnx.Slice", x, m, [END])
        return build.op("onnx.Slice", joined(build, dropped, y), [0], w)

    formula = symshape.parse_dim(*shape(build, repeated(build, size(build, "n"), x, step)))
    for past, k, m, w in product((0, 1, 3, 9), repeat=4):
        sizes, rows_left = dict(past=past, k=k, m=m, w=w), past
        for n in range(7):
            assert symshape.evaluate(formula, sizes | {"n": n}) == rows_left
            rows_left = min(max(rows_left - m, 0) + k, w)


def test_doubling_has_no_closed_form_unless_the_trips_are_counted(build):
    x = build.input("x", ["past"])
    assert shape(build, repeated(build, 5, x, lambda x: joined(build, x, x))) == ["32*past"]
    final = repeated(build, size(build, "n"), x, lambda x: joined(build, x, x))
    analysis = symshape.ShapeConstraintIRAnalysis(build.program)
    (widened,) = analysis.refined(final).shape
    assert str(widened).startswith("loop_final")
    assert analysis.decide(widened >= analysis.symbol("past"))


def test_a_loop_of_no_trips_changes_and_requires_nothing(build):
    x = build.input("x", ["past", 4])
    final = repeated(build, 0, x, lambda x: build.op("onnx.Reshape", x, [3, 7]))
    assert shape(build, final) == ["past", "4"]
    assert facts(build) == []


@pytest.mark.parametrize(
    ("compare", "stride", "expected"),
    [("Less", 1, "n"), ("Less", 3, "(n + 2)//3"), ("LessOrEqual", 2, "n//2 + 1")],
)
def test_a_counter_compared_with_a_size_gives_the_trips(build, compare, stride, expected):
    n = size(build, "n")

    def body(i, going, counter):
        after = build.op("onnx.Add", counter, stride)
        return build.op(f"onnx.{compare}", after, n), after, counter

    enters = build.op(f"onnx.{compare}", 0, n)
    _, stacked = build.op("onnx.Loop", None, enters, 0, body=body)
    assert shape(build, stacked) == [expected]


def test_a_loop_that_may_stop_early_has_one_bounded_symbol(build):
    x, n = build.input("x", ["past"]), size(build, "n")

    def body(i, going, a, b):
        done = build.op("onnx.Less", build.op("onnx.ReduceSum", a, keepdims=False), 0.0)
        more = build.op("onnx.And", build.op("onnx.Less", i, n), build.op("onnx.Not", done))
        return more, joined(build, a, build.weight([1])), joined(build, b, x), i

    a, b, counted = build.op("onnx.Loop", None, True, x, x, body=body)
    (trips,) = shape(build, counted)
    assert shape(build, a) == [f"{trips} + past"]
    assert shape(build, b) == [f"({trips} + 1)*past"]
    assert symshape.ShapeConstraintIRAnalysis(build.program).decide(f"1 <= {trips} <= n + 1")


def test_what_a_body_requires_holds_up_to_the_last_trip(build):
    table, n = build.weight([512, 8]), size(build, "n")
    build.op("onnx.Loop", n, None, body=lambda i, going: (going, build.op("onnx.Gather", table, i)))
    (fact,) = symshape.infer(build.program).to_dict()["constraints"]
    assert (fact["expr"], fact["op"]) == ("n <= 512", "onnx.Gather")


def test_a_body_that_cannot_run_rules_out_every_trip(build):
    x, y = build.input("x", [3]), build.input("y", [4])
    repeated(build, size(build, "n"), x, lambda x: build.op("onnx.Add", x, y))
    assert facts(build) == ["n == 0"]
    repeated(build, 2, x, lambda x: build.op("onnx.Add", x, y))
    with pytest.raises(ShapeError, match=r"onnx\.Add.*cannot broadcast"):
        facts(build)


def test_stacking_symbolic_sizes_assumes_a_trip(build):
    x = build.input("x", ["batch", 3])
    stacked = build.op("onnx.Loop", size(build, "n"), None, body=lambda i, going: (going, x))
    assert shape(build, stacked) == ["n", "batch", "3"]
    assert facts(build, "assumptions") == ["n >= 1"]


def test_an_inner_value_is_stated_for_any_trip(build):
    x, inner = build.input("x", ["past"]), []

    def step(x):
        inner.append(joined(build, x, build.weight([2])))
        return inner[0]

    repeated(build, size(build, "n"), x, step)
    report = symshape.infer(build.program).to_dict()
    (trip,) = report["symbols"]
    assert report["values"][inner[0].name]["shape"] == [f"2*{trip} + past + 2"]


def test_a_list_of_growing_items(build):
    x, n = build.input("x", ["past"]), size(build, "n")

    def body(i, going, x, items):
        longer = joined(build, x, build.weight([1]))
        return going, longer, build.op("onnx.SequenceInsert", items, longer)

    _, items = build.op("onnx.Loop", n, None, x, build.op("onnx.SequenceEmpty"), body=body)
    assert shape(build, build.op("onnx.SequenceAt", items, -1)) == ["n + past"]
    assert shape(build, build.op("onnx.SequenceAt", items, 0)) == ["past + 1"]
    whole = build.op("onnx.ConcatFromSequence", items, axis=0)
    (total,) = symshape.ShapeConstraintIRAnalysis(build.program).get_shape_or_data(whole).shape
    assert symshape.evaluate(total, {"past": 3, "n": 4}) == 4 + 5 + 6 + 7


def test_uneven_pieces_add_up_again(build):
    pieces = build.op("onnx.SplitToSequence", build.input("x", ["n", 3]), 4)
    assert shape(build, build.op("onnx.ConcatFromSequence", pieces, axis=0)) == ["n", "3"]
    assert symshape.infer(build.program).to_dict()["values"][pieces.name] == {
        "length": "(n + 3)//4",
        "element": {"dtype": "float32", "shape": [None, 3]},
    }


@pytest.mark.parametrize("depth", [4, 16])
def test_the_cost_of_a_nest_is_not_exponential(build, depth):
    def nest(x, levels):
        longer = joined(build, x, build.weight([1]))
        return repeated(build, 2, longer, lambda x: nest(x, levels - 1)) if levels else longer

    final = nest(build.input("x", ["past"]), depth)
    analysis = symshape.ShapeConstraintIRAnalysis(build.program)
    assert str(analysis.get_shape_or_data(final).shape[0]) == f"past + {2 ** (depth + 1) - 1}"
    assert analysis.inference.runs <= 3 * depth * len(build.program.walk())


def test_an_edit_inside_a_body_reaches_the_results(build):
    x, inner = build.input("x", ["past"]), []

    def step(x):
        inner.append(joined(build, x, build.weight([1])))
        return inner[0]

    final = repeated(build, size(build, "n"), x, step)
    analysis = symshape.ShapeConstraintIRAnalysis(build.program)
    assert str(analysis.get_shape_or_data(final)) == "float32[n + past]"
    build.program.set_operand(inner[0].defining_op, 1, build.weight([3]))
    assert str(analysis.get_shape_or_data(final)) == "float32[3*n + past]"


def test_a_query_inside_a_body_runs_only_what_the_loop_reads(build):
    x, inner = build.input("x", ["past"]), []
    captured, unrelated = build.op("onnx.Relu", x), build.op("onnx.Neg", x)
    repeated(build, 3, x, lambda x: inner.append(build.op("onnx.Add", x, captured)) or inner[0])
    analysis = symshape.ShapeConstraintIRAnalysis(build.program)
    assert str(analysis.get_shape_or_data(inner[0])) == "float32[past]"
    assert analysis.has_shape_or_data(captured)
    assert not analysis.has_shape_or_data(unrelated)


def test_a_faulty_body_leaves_no_op_behind(build):
    x = build.input("x", ["past"])
    with pytest.raises(ModelError, match="needs 3 arguments"):
        build.op("onnx.Loop", 3, None, x, body=lambda x: x)
    with pytest.raises(ModelError, match="takes a function for body"):
        build.op("onnx.Loop", 3, None, x, step=lambda i, going, x: (going, x))
    assert build.program.ops == ()
    assert x.users == []
