"""Sizes that count one mask share one symbol, and those that count a constant are numbers."""

import re

import numpy as np
import onnx
import pytest

import symshape
from symshape.formats.onnx.tensors import TensorReader
from symshape.testing import check_program
from symshape.testing.programs.scope import END
from tests.differential.spelled import FORMATS, model_of, with_number
from tests.differential.test_table_limits import below, padded, stored, where
from tests.passes.models import parsed


def positive(s, x):
    return with_number(s, "Greater greater_than", x, 0.0, type="bool")


def found(s, mask):
    places = s.op("NonZero nonzero", mask, rank=2, type="int64")
    return s.size_of(places, 1 if s.onnx else 0)


def summed(s, mask, dtype="int64"):
    return s.cast(s.with_rank(s.cast(mask, dtype), 0), "int64")


def flat(s, x):
    return s.op("Reshape reshape", x, [-1], rank=1)


def selected(s, x, mask):
    return s.size_of(s.op("Compress masked_select", flat(s, x), flat(s, mask), rank=1), 0)


def running(s, mask, axis=0):
    return s.op("CumSum cumsum", s.cast(mask, "int64"), axis)


def rest(s, x, count):
    return s.op("Sub subtract", s.op("Size numel", x, rank=0, type="int64"), count)


def ones(s, mask):
    return s.cast(mask, "int64")


# Each gets the scope, a matrix and a mask of it, and counts the mask.
COUNTS = {
    "selected": selected,
    "sum": lambda s, x, m: summed(s, m),
    "sum_in_int32": lambda s, x, m: summed(s, m, "int32"),
    "sum_in_floats": lambda s, x, m: summed(s, m, "float32"),
    "sum_of_sums": lambda s, x, m: summed(s, s.with_rank(ones(s, m), 1)),
    "reshaped": lambda s, x, m: found(s, flat(s, m)),
    "unsqueezed": lambda s, x, m: found(s, s.unsqueezed(m, 0)),
    "transposed": lambda s, x, m: found(s, s.op("Transpose transpose", m, perm=[1, 0])),
    "cast": lambda s, x, m: found(s, s.cast(m, "float32")),
    "computed_again": lambda s, x, m: summed(s, positive(s, x)),
    "complement": lambda s, x, m: rest(s, x, found(s, s.op("Not logical_not", m))),
    "one_minus": lambda s, x, m: rest(
        s, x, summed(s, s.op("Sub subtract", s.constant(1), ones(s, m), rank=2))
    ),
    "equal_to_zero": lambda s, x, m: rest(
        s, x, found(s, with_number(s, "Equal equal", ones(s, m), 0, type="bool"))
    ),
    "tiled": lambda s, x, m: with_number(
        s, "Div floor_divide", found(s, s.op("Tile tile", m, [1, 3])), 3
    ),
    "chosen": lambda s, x, m: summed(s, where(s, m, s.constant(1), s.constant(0))),
    "last_running_sum": lambda s, x, m: s.gather(running(s, flat(s, m)), -1),
    "end_of_offsets": lambda s, x, m: s.gather(padded(s, running(s, flat(s, m)), 0), -1),
    "end_of_joined_offsets": lambda s, x, m: s.gather(
        s.concat([stored(s, np.array([0])), running(s, flat(s, m))], 0), -1
    ),
    "padded": lambda s, x, m: with_number(
        s, "Sub subtract", summed(s, padded(s, ones(s, flat(s, m)), 1)), 1
    ),
    "last_running_sums": lambda s, x, m: summed(s, s.sliced(running(s, m, 1), 1, -1, END)),
}
OTHER_COUNTS = {
    "another_threshold": lambda s, x, m: found(
        s, with_number(s, "Greater greater_than", x, 0.5, type="bool")
    ),
    "a_part": lambda s, x, m: found(s, s.sliced(m, 0, 1, END)),
    "rows_with_any": lambda s, x, m: found(s, s.with_rank(ones(s, m), 1)),
    "first_running_sum": lambda s, x, m: s.gather(running(s, flat(s, m)), 0),
    "across_running_sums": lambda s, x, m: summed(s, s.sliced(running(s, m, 1), 0, -1, END)),
    "padding_after_running_sums": lambda s, x, m: s.gather(
        s.concat([running(s, flat(s, m)), stored(s, np.array([0]))], 0), -1
    ),
    "all_running_sums": lambda s, x, m: summed(s, running(s, m)),
}


def sizes_of_outputs(model):
    check_program(model)
    return [entry["shape"][0] for entry in symshape.infer(model).to_dict()["outputs"].values()]


def two_counts(format, count):
    def steps(s, x):
        mask = positive(s, x)
        return [s.ones([found(s, mask)]), s.ones([count(s, x, mask)])]

    return sizes_of_outputs(model_of(format, steps, x=["n", 3]))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", COUNTS)
def test_two_counts_of_one_mask_are_one_size(format, name):
    first, second = two_counts(format, COUNTS[name])
    assert first == second


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", OTHER_COUNTS)
def test_counts_of_other_things_stay_apart(format, name):
    first, second = two_counts(format, OTHER_COUNTS[name])
    assert first not in re.findall(r"\w+", str(second))


@pytest.mark.parametrize("format", FORMATS)
def test_a_sum_of_any_integers_is_the_last_running_sum(format):
    def steps(s, x):
        lengths = s.cast(s.op("Abs abs", x), "int64")
        return [s.ones([summed(s, lengths)]), s.ones([s.gather(running(s, lengths), -1)])]

    first, second = sizes_of_outputs(model_of(format, steps, x=["n"]))
    assert first == second


@pytest.mark.parametrize("format", FORMATS)
def test_a_mask_of_the_first_positions_has_a_known_count(format):
    def steps(s, x):
        mask = below(s, s.arange(0, s.size_of(x, 0)), 5)
        return [s.ones([found(s, mask)]), s.ones([summed(s, mask)])]

    first, second = sizes_of_outputs(model_of(format, steps, x=["n"]))
    assert first == second
    assert first in ("min(5, n)", "min(5, x_0)")


@pytest.mark.needs("paddle")
@pytest.mark.parametrize("through_a_view", [False, True])
def test_a_write_between_two_counts_parts_them(through_a_view):
    def steps(s, x):
        numbers = ones(s, positive(s, x))
        before = found(s, numbers)
        target = s.op("_C_ops.reshape_", numbers, [-1]) if through_a_view else numbers
        s.op("_C_ops.add_", target, s.constant(1))
        return [s.ones([before]), s.ones([summed(s, numbers)])]

    first, second = sizes_of_outputs(model_of("paddle", steps, x=["n"]))
    assert first != second


# ---- constants


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("size", [300, 6000])
@pytest.mark.parametrize("dtype", ["bool", "int64", "float32"])
def test_counts_over_a_constant(format, size, dtype):
    def steps(s, x):
        table = stored(s, (np.arange(size) % 3).astype(dtype).reshape(-1, 10))
        unset = s.op("Not logical_not", s.cast(table, "bool"))
        counts = found(s, table), summed(s, unset), selected(s, s.ones([size]), unset)
        return [s.ones([count]) for count in counts]

    expected = [2 * size // 3, size // 3, size // 3]
    assert sizes_of_outputs(model_of(format, steps, x=["n"])) == expected


def with_table(body):
    model = parsed(f"(float[n, 5000] x) => (float[?, ?] y) {{ {body} }}")
    table = (np.arange(5000) % 5).astype("float32")
    model.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    return model


def shape_of_y(model):
    return symshape.infer(model).to_dict()["outputs"]["y"]["shape"]


ABOVE_TWO = """two = Constant<value = float {2}>()  m = Greater(table, two)
    y = Compress<axis = 1>(x, m)"""


@pytest.mark.parametrize("external", [False, True])
def test_a_stored_table_is_counted_from_its_file(tmp_path, external):
    path = tmp_path / "model.onnx"
    onnx.save(with_table(ABOVE_TWO), path, save_as_external_data=external, location="weights")
    assert shape_of_y(path) == ["n", 2000]
    if external:
        (tmp_path / "weights").unlink()
        assert isinstance(shape_of_y(path)[1], str)


def test_the_distinct_elements_of_a_table():
    body = "u = Unique(table)  a = Constant<value_ints = [0]>()  y = Unsqueeze(u, a)"
    assert shape_of_y(with_table(body)) == [1, 5]


def test_a_table_that_nothing_counts_is_not_read(monkeypatch):
    monkeypatch.setattr(TensorReader, "histogram", None)
    body = "z = Mul(x, table)  f = NonZero(z)  y = Cast<to = 1>(f)"
    assert shape_of_y(with_table(body))[0] == 2


# ---- regions and edits

BRANCH = """(float[n] x) => (int64[?, ?] y) {{
    zero = Constant<value = float {{0}}>()  three = Constant<value_int = 3>()
    m = Greater(x, zero)  outer = NonZero(m)
    n = Size(x)  c = {test}(n, three)
    y = If(c) <
        then_branch = a () => (int64[?, ?] ya) {{ k = Cast<to = 7>(m)  ya = NonZero(k) }},
        else_branch = b () => (int64[?, ?] yb) {{ j = Identity(m)  yb = NonZero(j) }}>
}}"""


def test_the_arms_of_a_branch_count_a_mask_from_outside():
    values = symshape.infer(parsed(BRANCH.format(test="Less"))).to_dict()["values"]
    assert values["ya"]["shape"] == values["yb"]["shape"] == values["outer"]["shape"]


def test_an_arm_does_not_lend_its_bounds_to_the_count_outside():
    model = parsed(BRANCH.format(test="Equal"))
    analysis = symshape.ShapeConstraintIRAnalysis(program := symshape.load(model))
    assert analysis.decide(analysis.refined(program.value("outer")).shape[1] <= 3) is None


def test_a_mask_that_a_loop_makes_has_one_count_on_each_trip():
    model = parsed("""(float[n] x, int64 trips) => (float[?] y) {
        go = Constant<value = bool {1}>()
        y = Loop(trips, go, x) <body = b (int64 i, bool c, float[?] v) => (bool d, float[?] w) {
            d = Identity(c)  zero = Constant<value = float {0}>()
            m = Greater(v, zero)  other = Not(m)
            high = Compress(v, m)  low = Compress(v, other)
            both = Concat<axis = 0>(high, low)  w = Neg(v)
        }>
    }""")
    assert symshape.infer(model).to_dict()["values"]["both"]["shape"] == ["n"]


def test_counts_follow_edits():
    build = symshape.Builder()
    first, second = (build.input(name, ["n"], "bool") for name in "ab")
    numbers = build.op("onnx.Cast", first, to="float32")
    x, y = build.op("onnx.NonZero", first), build.op("onnx.NonZero", numbers)
    analysis = symshape.ShapeConstraintIRAnalysis(build.program)
    own = analysis.get_shape_or_data(y)
    for mask in first, second, first:
        build.program.set_operand(numbers.defining_op, 0, mask)
        assert (analysis.refined(x) == analysis.refined(y)) == (mask is first)
        assert analysis.get_shape_or_data(y) == own
