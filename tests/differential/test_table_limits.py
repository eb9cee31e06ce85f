"""Indices that are computed from a length: the constraints refuse just what the runtime refuses."""

import numpy as np
import pytest

import symshape
from symshape.checking.runs import Runner, feedable
from symshape.runtimes.child import OP_BYTES, OP_SECONDS
from symshape.runtimes.results import Refusal
from symshape.testing.programs.scope import END
from tests.differential.spelled import FORMATS, model_of, with_number

ROWS = 8


def floats(s, i, *steps):
    x = s.cast(i, "float32")
    for names, *number in steps:
        x = with_number(s, names, x, *number) if number else s.op(names, x)
    return s.cast(x, "int64")


def float_range(s, n, step):
    numbers = s.constant(0.0, "float32"), s.cast(n, "float32"), s.constant(step, "float32")
    return s.op("Range arange", *numbers, *[] if s.onnx else ["float32"], rank=1)


def offsets(s, i):
    return s.op("Sub subtract", s.unsqueezed(i, 1), i)


def clipped(s, i, most):
    return with_number(s, "Max maximum", with_number(s, "Min minimum", i, most), -most)


def below(s, i, limit):
    return with_number(s, "Less less_than", i, limit, type="bool")


def where(s, mask, a, b):
    return s.op("Where where", mask, a, b, type="int64")


def padded(s, i, value):
    if s.onnx:
        return s.op("Pad", i, [1, 0], value)
    return s.op("nn.functional.pad", i, [1, 0], value=value)


def stored(s, array):
    operands, attributes = ((), {"value": array}) if s.onnx else ((array,), {})
    return s.op("Constant assign", *operands, rank=array.ndim, type=array.dtype.name, **attributes)


# Each gets the scope, the length n and arange(n).
INDICES = {
    "narrowed": lambda s, n, i: s.cast(s.cast(i, "int32"), "int64"),
    "through_floats": lambda s, n, i: floats(s, i),
    "halved": lambda s, n, i: floats(s, i, ("Mul multiply", 0.5), ("Floor floor",)),
    "centres": lambda s, n, i: floats(s, i, ("Add add", 0.5), ("Div divide", 2.0)),
    "float_range": lambda s, n, i: s.cast(float_range(s, n, 1.0), "int64"),
    "fine_float_range": lambda s, n, i: s.cast(float_range(s, n, 0.5), "int64"),
    "float_distances": lambda s, n, i: s.cast(
        s.op("Abs abs", offsets(s, float_range(s, n, 1.0))), "int64"
    ),
    "doubled": lambda s, n, i: s.op("Add add", i, i),
    "counted_down": lambda s, n, i: s.op("Sub subtract", n, i, rank=1),
    "distances": lambda s, n, i: s.op("Abs abs", offsets(s, i)),
    "even_distances": lambda s, n, i: s.op("Abs abs", offsets(s, s.arange(0, n, 2))),
    "clipped_distances": lambda s, n, i: s.op("Abs abs", clipped(s, offsets(s, i), 9)),
    "clipped_enough": lambda s, n, i: s.op("Abs abs", clipped(s, offsets(s, i), 7)),
    "rows_of_offsets": lambda s, n, i: s.sliced(offsets(s, i), 0, 0, 2),
    "joined": lambda s, n, i: s.concat([i, s.arange(2, n)], 0),
    "wrapped_late": lambda s, n, i: with_number(s, "Mod remainder", i, 12),
    "wrapped_in_time": lambda s, n, i: with_number(s, "Mod remainder", i, 8),
    "shifted_and_wrapped": lambda s, n, i: with_number(s, "Mod remainder", s.arange(15, n), 12),
    "blocks_wrapped": lambda s, n, i: with_number(
        s, "Mod remainder", with_number(s, "Div floor_divide", i, 2), 9
    ),
    "restarted": lambda s, n, i: where(s, below(s, i, 5), i, with_number(s, "Sub subtract", i, 5)),
    "padded": lambda s, n, i: padded(s, i, 3),
    "tail": lambda s, n, i: s.sliced(i, 0, 1, END),
    "every_third": lambda s, n, i: s.sliced(i, 0, 0, END, 3),
    "from_a_buffer": lambda s, n, i: s.sliced(stored(s, np.arange(2, 302)), 0, 0, n),
    "range_of_a_range": lambda s, n, i: s.gather(s.arange(0, 1000, 2), i),
}


def looked_up(format, indices):
    def steps(s, x):
        n = s.size_of(x, 0)
        found = s.op("Reshape reshape", indices(s, x, n), [-1], rank=1)
        return [s.gather(s.ones([ROWS]), found)]

    return symshape.load(model_of(format, steps, x=["n"]))


def refusals(program, lengths):
    """The lengths that the constraints refuse, and those that the runtime does."""
    report = symshape.infer(program).to_dict()
    (name,) = program.symbols.by_name
    conditions = [symshape.parse_condition(each["expr"]) for each in report["constraints"]]
    runner = Runner(program, OP_SECONDS, OP_BYTES)
    inputs = {"x": feedable("x", program.inputs["x"].declared)}
    return (
        [n for n in lengths if not all(symshape.evaluate(c, {name: n}) for c in conditions)],
        [n for n in lengths if isinstance(runner.run(inputs, {name: n}), Refusal)],
    )


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", INDICES)
def test_the_longest_length_is_that_of_the_runtime(format, name):
    program = looked_up(format, lambda s, x, n: INDICES[name](s, n, s.arange(0, n)))
    ours, theirs = refusals(program, range(2, 24))
    assert ours == theirs
    assert bool(theirs) == (name not in ("clipped_enough", "wrapped_in_time"))


@pytest.mark.parametrize("format", FORMATS)
def test_an_index_that_need_not_be_chosen_requires_nothing(format):
    def indices(s, x, n):
        i = s.arange(0, n)
        mask = with_number(s, "Greater greater_than", x, 100.0, type="bool")
        return where(s, mask, i, with_number(s, "Mul multiply", i, 0))

    assert refusals(looked_up(format, indices), [4, 20]) == ([], [])


@pytest.mark.parametrize("format", FORMATS)
def test_floats_that_never_become_indices_assume_nothing(format):
    def steps(s, x):
        positions = s.cast(s.arange(0, s.size_of(x, 0)), "float32")
        return [with_number(s, "Mul multiply", positions, 0.3)]

    assert symshape.infer(model_of(format, steps, x=["n"])).to_dict()["assumptions"] == []


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("end", ["m", 100, 1000])
def test_an_element_of_a_range_is_a_formula(format, end):
    def steps(s, x, y):
        positions = s.arange(3, s.size_of(y, 0) if end == "m" else end, 2)
        return [s.ones([s.gather(positions, s.size_of(x, 0))])]

    report = symshape.infer(model_of(format, steps, x=["n"], y=["m"])).to_dict()
    (output,) = report["outputs"].values()
    assert output["shape"] == [f"2*{report['inputs']['x']['shape'][0]} + 3"]
