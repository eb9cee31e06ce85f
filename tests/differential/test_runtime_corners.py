"""Corners of onnxruntime that long runs of the differential test found."""

import numpy as np
import pytest

import symshape
from tests.differential.promise import Promise, check
from tests.differential.runs import Array
from tests.generation.languages import RefusedError, in_python
from tests.passes.models import outputs, parsed, ramp


def assert_promised(model, shape, **sizes):
    """The report's conditions allow these sizes, and its formulas then give y this shape."""
    promise = Promise(model)
    claims = promise.claims({"y": Array("float32", shape, None)})
    check(claims + promise.bounds() + promise.constraints + promise.assumptions, sizes)


def test_a_loop_of_no_trips_does_not_know_the_rank_of_a_sequences_item():
    model = parsed("""(float[a, 3] x) => (float[] rows) <int64 none = {0}> {
        items = SequenceConstruct(x, x)
        joined = ConcatFromSequence<axis = 0>(items)
        rows = Loop(none, "")<body = step (int64 trip, bool going) => (bool still, float[] row) {
            still = Identity(going)
            row = Identity(joined)
        }>
    }""")
    assert outputs(model, x=ramp(2, 3))["rows"][0] == (0,)
    assert symshape.infer(model).to_dict()["outputs"]["rows"]["shape"] in (None, [0])


def test_a_resize_that_is_not_smaller_may_ask_for_an_empty_axis():
    model = parsed("""(float[2, 1] x) => (float[?, ?] y) <int64[2] sizes = {5, 0}> {
        y = Resize<keep_aspect_ratio_policy = "not_smaller">(x, , , sizes)
    }""")
    assert outputs(model, x=np.ones((2, 1), "float32"))["y"][0] == (5, 3)
    assert symshape.infer(model).to_dict()["outputs"]["y"]["shape"] == [5, 3]


def test_a_scan_still_runs_when_a_pin_hides_a_rank_from_onnxruntime():
    model = parsed("""(float[a] x) => (float[] state, float[] layers) <int64[1] one = {1}> {
        found = NonZero(x)
        places = Transpose(found)
        kept = GatherND(x, places)
        column = Unsqueeze(kept, one)
        state, layers = Scan(kept, column)<num_scan_inputs = 1, body = step
            (float[] before, float[] row) => (float[] after, float[] layer) {
            after = Identity(before)
            layer = Neg(column)
        }>
    }""")
    wanted = outputs(model, x=ramp(3))
    assert wanted and outputs(symshape.simplify(model, target="tvm"), x=ramp(3)) == wanted


@pytest.mark.parametrize("order", ["rest, square", "square, rest", "rest, wide_rest, square"])
@pytest.mark.parametrize("start", ["count", "most"], ids=["usually empty", "often empty"])
def test_concat_skips_an_operand_that_is_empty_at_usual_sizes(order, start):
    model = parsed(f"""(float[n, 2] x, float[3, 3] square) => (float[?, ?] y)
        <int64[1] four = {{4}}, int64[1] zero = {{0}}> {{
        count = Shape<end = 1>(x)
        odd = Mod(count, four)
        most = Sub(four, odd)
        head = Slice(x, zero, four)
        rest = Slice(head, {start}, four)
        wide_rest = Concat<axis = 1>(rest, rest)
        y = Concat<axis = 0>({order})
    }}""")
    assert outputs(model, x=ramp(8, 2), square=ramp(3, 3))["y"][0] == (3, 3)
    assert_promised(model, (3, 3), n=8)


def test_concat_skips_an_operand_that_is_empty_unless_another_size_is_far_longer():
    model = parsed("""(float[a, a] x, float[b] z) => (float[?, ?] y)
        <int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] back = {-2}> {
        count = Shape(z)
        end = Sub(two, count)
        column = Slice(x, zero, end, one, back)
        y = Concat<axis = 0>(column, x)
    }""")
    assert outputs(model, x=ramp(4, 4), z=ramp(4))["y"][0] == (8, 4)
    assert_promised(model, (8, 4), a=4, b=4)


def looping(start, body):
    """A loop over the rows of x, whose body makes `after` of `before`, `trip` and `row`."""
    return parsed(f"""(float[n, c] x) => (float[?, ?] y)
        <int64 zero = {{0}}, int64[1] axis = {{0}},
         float[0, 1] thin = {{}}, float[0, 0] flat = {{}}> {{
        shape = Shape(x)
        trips = Gather(shape, zero)
        y = Loop(trips, "", {start})<body = step
            (int64 trip, bool going, float[?, ?] before) => (bool still, float[?, ?] after) {{
            still = Identity(going)
            place = Unsqueeze(trip, axis)
            row = Gather(x, place)
            {body}
        }}>
    }}""")


@pytest.mark.parametrize("start", ["thin", "flat"])
@pytest.mark.parametrize("order", ["before, row", "row, before"])
def test_a_loop_may_join_rows_to_an_empty_placeholder_of_another_width(start, order):
    model = looping(start, f"after = Concat<axis = 0>({order})")
    assert outputs(model, x=ramp(5, 3))["y"][0] == (5, 3)
    assert_promised(model, (5, 3), n=5, c=3)
    assert list(symshape.infer(model).to_dict()["symbols"]) == ["loop_trip"]


def test_a_loop_may_divide_a_float_by_its_counter():
    body = "i = Cast<to = 1>(trip)  q = Div(i, i)  whole = Round(q)  after = Add(before, whole)"
    model = looping("x", body)
    assert outputs(model, x=ramp(5, 3))["y"][0] == (5, 3)
    assert_promised(model, (5, 3), n=5, c=3)


def test_a_resize_that_is_not_smaller_may_often_ask_for_an_empty_axis():
    model = parsed("""(float[n, 1] x) => (float[?, ?] y) <int64[1] four = {4}, int64[1] k = {16}> {
        count = Shape<end = 1>(x)
        odd = Mod(count, four)
        sizes = Concat<axis = 0>(k, odd)
        y = Resize<keep_aspect_ratio_policy = "not_smaller">(x, , , sizes)
    }""")
    assert outputs(model, x=ramp(8, 1))["y"][0] == (16, 2)
    assert_promised(model, (16, 2), n=8)


def test_the_greatest_element_of_a_range_that_is_always_empty_is_not_claimed():
    model = parsed("""(float[n] x) => (int64 y) <int64 zero = {0}, int64 one = {1}> {
        mask = Cast<to = 9>(x)
        ones = Cast<to = 7>(mask)
        sum = ReduceSum<keepdims = 0>(ones)
        found = NonZero(mask)
        count = Size(found)
        none = Sub(sum, count)
        steps = Range(zero, none, one)
        y = ReduceMax<keepdims = 0>(steps)
    }""")
    report = symshape.infer(model).to_dict()
    assert not report["warnings"]
    assert report["outputs"]["y"].get("data") != [-1]


def test_the_joined_length_of_items_of_unknown_sizes_is_a_symbol():
    model = parsed("""(float[n] x) => (float[?] y)
        <int64 zero = {0}, int64 one = {1}, int64 limit = {20}> {
        size = Size(x)
        capped = Min(size, limit)
        count = Max(capped, one)
        numbers = Range(zero, count, one)
        steps = Cast<to = 1>(numbers)
        piece = Sub(count, one)
        pieces = SplitToSequence(steps, piece)
        more = SequenceInsert(pieces, steps)
        most = SequenceInsert(more, steps)
        y = ConcatFromSequence<axis = 0>(most)
    }""")
    assert outputs(model, x=ramp(4))["y"][0] == (12,)
    assert_promised(model, (12,), n=4)


def test_generated_code_checks_an_assumption_that_a_line_on_contents_implies():
    model = parsed("""(float[h, w] x) => (int64[1] y) <int64[2] sizes = {5, 0}, int64 k = {9}> {
        scaled = Resize<keep_aspect_ratio_policy = "not_smaller">(x, , , sizes)
        width = Shape<start = 1>(scaled)
        y = Div(k, width)
    }""")
    with pytest.raises(RefusedError, match="w >= 1"):
        in_python(model, None)({"x": (1, 0)}, {})


def test_a_closed_form_keeps_the_assumption_that_it_rests_on():
    model = parsed("""(float[n] x) => (int64 y) <int64 one = {1}, int64 two = {2}> {
        trips = Size(x)
        y = Loop(trips, , two) <body = body (int64 i, bool go, int64 top) => (bool on, int64 next) {
            on = Identity(go)
            below = Range(one, top, one)
            next = ReduceMax<keepdims = 0>(below)
        }>
    }""")
    report = symshape.infer(model).to_dict()
    assert report["outputs"]["y"]["data"] == ["2 - n"]
    assert outputs(model, x=ramp(2))["y"][1] != 0
    assert [line["expr"] for line in report["assumptions"]] == ["n <= 1"]


def test_a_reshape_to_zero_beside_minus_one_still_loads_when_simplified():
    model = parsed("""(float[n, 1] x) => (float[?, ?] y) <int64[1] rest = {-1}> {
        rows = Shape<end = 1>(x)
        none = Sub(rows, rows)
        target = Concat<axis = 0>(rest, none)
        y = Reshape<allowzero = 1>(x, target)
    }""")
    wanted = outputs(model, x=ramp(0, 1))
    assert wanted and outputs(symshape.simplify(model), x=ramp(0, 1)) == wanted


def test_the_first_joined_items_may_have_to_be_empty():
    model = parsed("""(float[n] x) => (float[?, ?] y)
        <int64[2] column = {0, -1}, int64[1] nine = {9}, int64[1] three = {3}> {
        count = Shape(x)
        trips = Size(x)
        rows = Reshape(x, column)
        rest = Slice(rows, nine, count)
        wide = Concat<axis = 0>(count, three)
        start = SequenceConstruct(rest, rest)
        items = Loop(trips, , start) <body = body (int64 i, bool go, seq(float) old)
            => (bool on, seq(float) new) {
            on = Identity(go)
            item = ConstantOfShape(wide)
            new = SequenceInsert(old, item)
        }>
        y = ConcatFromSequence<axis = 0>(items)
    }""")
    assert outputs(model, x=ramp(2))["y"][0] == (4, 3)
    assert_promised(model, (4, 3), n=2)


def test_a_resize_in_proportion_on_a_negative_axis_claims_no_size():
    model = parsed("""(float[h, w] x) => (float[?, ?] y) <int64[2] sizes = {9, 8}> {
        y = Resize<axes = [-1, 0], keep_aspect_ratio_policy = "not_larger">(x, , , sizes)
    }""")
    assert outputs(model, x=ramp(2, 4))["y"][0] == (8, 4)
    assert_promised(model, (8, 4), h=2, w=4)
    assert_promised(model, (5, 9), h=2, w=4)  # as the specification has it


def test_a_pad_whose_indices_no_ops_can_give_stays_and_is_named():
    model = parsed("""(float[4] x, int64 n) => (float[?] y)
        <int64 first = {-2}, int64 step = {2}, int64[2] pads = {1, 1}> {
        places = Range(first, n, step)
        picked = Gather(x, places)
        y = Pad<mode = "reflect">(picked, pads)
    }""")
    with pytest.warns(UserWarning, match=r"onnx\.Pad"):
        simple = symshape.simplify(model, target="iree")
    feeds = dict(x=ramp(4), n=np.array(3))
    assert outputs(simple, **feeds) == outputs(model, **feeds) is not None
