"""The form of the answers that people read most, and limits that drawn examples do not reach."""

from itertools import product
from math import inf

import pytest

from constraints import evaluate, minimum, symbol
from infer_rules import DType, ModelError, Ratio, ShapeError, Tensor, Unknown
from infer_rules.core.call import Call

b, s, h, w, past = map(symbol, ["b", "s", "h", "w", "past"])


def floats(*shape):
    return Tensor(shape, DType.FLOAT32)


def ints(*items):
    return Tensor((len(items),), DType.INT64, items)


def applied(name, *operands, **attributes):
    return Call(name, attributes).apply(operands)


def result(name, *operands, **attributes):
    return applied(name, *operands, **attributes).results[0]


def stated(outcome, *, assumed):
    return [str(item.condition) for item in outcome.statements if item.assumed is assumed]


@pytest.mark.parametrize("name", ["onnx.Reshape", "paddle.reshape"])
@pytest.mark.parametrize(
    ("shape", "target", "expected"),
    [
        ((b, s, 24), (b, -1, 4, 6), (b, s, 4, 6)),
        ((b, s, 24), (0, 0, 4, 6), (b, s, 4, 6)),
        ((b * s, 24), (b, s, -1), (b, s, 24)),
        ((b, 8, h // 16, w // 16), (b, 8, -1), (b, 8, (h // 16) * (w // 16))),
        ((b, 4, past + s, 6), (-1, past + s, 6), (4 * b, past + s, 6)),
        ((s, 6), (-1, 4), (3 * s // 2, 4)),
    ],
)
def test_reshape_gives_the_plain_formula(name, shape, target, expected):
    assert result(name, floats(*shape), ints(*target)).shape == expected


def test_a_reshape_that_keeps_sizes_in_place_states_nothing():
    assert not applied("onnx.Reshape", floats(b, s, 24), ints(b, s, 4, 6)).statements


def test_a_moved_size_is_assumed_not_to_copy_only_where_the_run_would_succeed():
    outcome = applied("onnx.Reshape", floats(b * s, 8), ints(b, s, 8))
    assert outcome.statements[0].condition == (s >= 1) | (b <= 0)
    assert outcome.statements[1].condition == (s >= 1) | (b >= 1)
    assert [item.assumed for item in outcome.statements] == [False, True]


def test_an_empty_cache_may_be_reshaped():
    outcome = applied("onnx.Reshape", floats(b, 4, past, 6), ints(-1, past, 6), allowzero=1)
    assert [item.condition for item in outcome.statements] == [(b >= 1) | (past >= 1)]


def test_reshape_names_both_shapes_when_the_counts_differ():
    with pytest.raises(ShapeError, match=r"\[2, 3\] to \[4, 2\]"):
        applied("onnx.Reshape", floats(2, 3), ints(4, 2))


def test_reshape_recovers_the_rank_of_an_unknown_tensor():
    outcome = applied("onnx.Reshape", Unknown("a custom op", DType.FLOAT32), ints(-1, 8))
    assert outcome.results[0].shape == (outcome.fresh[0].symbol, 8)


def test_a_reshape_target_past_the_rank_limit_is_refused():
    with pytest.raises(ModelError, match="the limit is"):
        applied("onnx.Reshape", floats(b), Tensor((1000,), DType.INT64))


def test_pads_survive_a_reshape_and_a_transpose():
    pairs = result("onnx.Reshape", ints(0, -s % 3, 1, 2), ints(-1, 2))
    pads = result("onnx.Reshape", result("onnx.Transpose", pairs), ints(-1))
    assert result("onnx.Pad", floats(s, h), pads).shape == ((s + 2) // 3 * 3, h + 3)


def test_the_extremes_of_a_range_survive_on_the_way_to_an_index():
    positions = Tensor((s,), DType.INT64, extremes=(0, s - 1))
    row = result("onnx.Unsqueeze", positions, ints(0))
    rows = result("onnx.Tile", result("onnx.Expand", row, ints(1, s)), ints(b, 1))
    assert result("onnx.Transpose", rows) == Tensor((s, b), DType.INT64, extremes=(0, s - 1))


def test_concat_counts_a_part_only_where_it_is_not_empty():
    positions = Tensor((s,), DType.INT64, extremes=(0, s - 1))
    lo, hi = result("onnx.Concat", positions, ints(7), axis=0).extremes
    assert (str(lo), str(hi)) == ("0 if s >= 1 else 7", "max(7, s - 1)")


def test_concat_takes_many_operands():
    parts = [floats(symbol(f"n{i}"), b) for i in range(5000)]
    length, width = result("onnx.Concat", *parts, axis=0).shape
    assert (len(length.symbols), width) == (5000, b)


def test_squeeze_without_axes_has_no_rank_where_a_size_may_be_1():
    assert "depends on whether b == 1" in result("onnx.Squeeze", floats(b, 1, 3)).cause
    assert result("onnx.Squeeze", floats(2 * b, 1, s + 2)).shape == (2 * b, s + 2)


def test_paddle_squeezes_an_axis_that_is_1_unless_it_is_empty():
    outcome = applied("paddle.squeeze", floats(b, minimum(s, 1), 8), ints(1))
    assert outcome.results[0].shape == (b, 8)
    assert stated(outcome, assumed=True) == ["s >= 1"]


def test_split_into_a_number_of_outputs_leaves_the_rest_to_the_last():
    pieces = Call("onnx.Split", {"num_outputs": 2}, 2).apply([floats(s)]).results
    assert [piece.shape for piece in pieces] == [((s + 1) // 2,), (s // 2,)]


def test_unbind_refuses_to_list_a_huge_number_of_pieces():
    assert "the limit is" in result("paddle.unbind", floats(10**12)).cause


def test_contents_of_another_type_do_not_enter_a_tensor():
    half = Tensor((1,), DType.FLOAT32, [0.5])
    assert result("onnx.Concat", half, ints(s), axis=0).data is None
    assert result("onnx.ScatterElements", half, ints(0), ints(s)).data is None
    assert result("onnx.Pad", half, ints(0, 1), ints(s)).data == (0.5, None)
    assert result("paddle.pad", half, ints(s), paddings=[0, 1]).data == (0.5, Ratio(s))


def test_a_squeeze_that_cannot_work_keeps_no_contents():
    three = Tensor((3,), DType.FLOAT32, [1.0, 2.0, 3.0])
    assert result("onnx.Squeeze", three, ints(s)) == floats()


@pytest.mark.parametrize("name", ["onnx.Reshape", "paddle.reshape"])
def test_a_target_that_is_often_zero_is_not_assumed_to_be_positive(name):
    outcome = applied(name, floats(6, 4), ints(s % 8, -1))
    assert all(evaluate(item.condition, {"s": 224}) for item in outcome.statements)
    shapes = [[evaluate(size, {"s": n}) for size in outcome.results[0].shape] for n in (224, 226)]
    assert shapes == [[6, 4], [2, 12]]


@pytest.mark.parametrize("name", ["onnx.Reshape", "paddle.reshape"])
def test_a_quotient_that_vanishes_at_large_sizes_is_not_assumed_to_be_positive(name):
    outcome = applied(name, floats(6, 4), ints(3 // s, -1))
    assert all(evaluate(item.condition, {"s": 224}) for item in outcome.statements)
    assert [evaluate(size, {"s": 224}) for size in outcome.results[0].shape] == [6, 4]


@pytest.mark.parametrize("name", ["onnx.Reshape", "paddle.reshape"])
@pytest.mark.parametrize("entry", [s % h, b * (s % 8), -s % h, -s % 8, minimum(s % h, 5)])
def test_a_remainder_in_the_target_may_be_zero(name, entry):
    outcome, sizes = applied(name, floats(6, 4), ints(entry, -1)), {"b": 2, "s": 224, "h": 7}
    assert all(evaluate(item.condition, sizes) for item in outcome.statements)
    assert [evaluate(size, sizes) for size in outcome.results[0].shape] == [6, 4]


k, m = symbol("k", -inf), symbol("m", -inf)
RESHAPES = [("onnx.Reshape", {}), ("onnx.Reshape", {"allowzero": 1}), ("paddle.reshape", {})]


@pytest.mark.parametrize(("name", "attributes"), RESHAPES)
@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ((k, 4), (b * s, 4)),
        ((b, k), (b, 4 * s)),
        ((k, s, b), (4, s, b)),
        ((2, b, 2, k), (2, b, 2, s)),
    ],
)
def test_the_element_count_gives_a_lone_run_time_entry(name, attributes, target, expected):
    """The rule's answer on constants is the reference; other tests hold that to the runtimes."""
    operands = floats(b, s, 4), ints(*target)
    outcome = applied(name, *operands, **attributes)
    assert outcome.results[0].shape == expected
    for point in product(range(4), range(4), range(-2, 13)):
        sizes = dict(zip("bsk", point, strict=True))
        broken = [item for item in outcome.statements if not evaluate(item.condition, sizes)]
        constants = [x.mapped(lambda dim, sizes=sizes: evaluate(dim, sizes)) for x in operands]
        try:
            shape = result(name, *constants, **attributes).shape
        except ShapeError:
            assert broken, sizes
            continue
        assert all(item.assumed for item in broken), sizes
        assert not broken or 0 in point[:2], sizes
        assert broken or shape == tuple(evaluate(size, sizes) for size in expected), sizes


def test_the_cases_of_several_run_time_entries_do_not_pile_up():
    x = floats(b, s, 4)
    for target in (k, m), (m, 2, k), (k, -1, m):
        x = result("onnx.Reshape", x, ints(*target))
        assert max(getattr(size, "weight", 1) for size in x.shape) <= 16
