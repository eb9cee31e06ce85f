from itertools import product

import numpy as np
import pytest
from hypothesis import strategies as st

from constraints import evaluate, minimum, parse_dim, symbol
from infer_rules import DType, Tensor
from infer_rules.core.call import Call
from tests.rules.elementwise.drawing import run, scalar, vector
from tests.rules.harness import agrees, checks, needs_paddle
from tests.rules.indexing.drawing import rarely, tables

END = 2**63 - 1
BOUNDS = st.integers(-6, 6) | st.sampled_from([0, -1, 2**31 - 1, -(2**31), END, -END, -END - 1])
STEPS = st.sampled_from([1, 1, 1, 2, 3, -1, -1, -2, -3, 0])
n, k = symbol("n"), symbol("k")


def draw_bounds(draw, rank, unique=True):
    axes = draw(st.lists(st.integers(0, rank - 1), min_size=1, max_size=rank, unique=unique))
    return axes, [draw(BOUNDS) for _ in axes], [draw(BOUNDS) for _ in axes]


@checks("onnx.Slice")
def test_onnx_slice(draw, op):
    data = draw(tables())
    axes, starts, ends = draw_bounds(draw, data.ndim)
    axes = None if draw(rarely) else [axis - data.ndim * draw(st.booleans()) for axis in axes]
    steps = [draw(STEPS) for _ in starts] if op.version >= 10 and not draw(rarely) else None
    return dict(data=data, starts=starts, ends=ends, axes=axes, steps=steps)


def drops_an_axis_of_no_element(arguments):
    """With a flag, Paddle then returns a tensor that nothing can read. The rule refuses it."""
    x, dropped = arguments["input"], arguments["decrease_axis"]
    bounds = zip(arguments["axes"], arguments["starts"], arguments["ends"], strict=True)
    parts = {axis: slice(start, end or None if start == -1 else end) for axis, start, end in bounds}
    lengths = [len(range(n)[parts.get(axis, slice(None))]) for axis, n in enumerate(x.shape)]
    return -1 in arguments["infer_flags"] and any(lengths[a : a + 1] == [0] for a in dropped)


@checks("paddle.slice", excused=drops_an_axis_of_no_element)
def test_paddle_slice(draw, op):
    x = draw(tables())
    axes, starts, ends = draw_bounds(draw, x.ndim)
    flags, dropped = [1] * len(axes), []
    if draw(st.booleans()):
        dropped, size = axes[:1], x.shape[axes[0]]
        flags[0] = draw(st.sampled_from([1, -1])) if size else 1
        if flags[0] == -1 or not draw(rarely):
            margin = flags[0] == 1
            starts[0] = draw(st.integers(-size - margin, size - 1 + margin))
            ends[0] = starts[0] + 1
    return dict(
        input=x, axes=axes, starts=starts, ends=ends, infer_flags=flags, decrease_axis=dropped
    )


@checks("paddle.strided_slice")
def test_strided_slice(draw, op):
    x = draw(tables())
    axes, starts, ends = draw_bounds(draw, x.ndim)
    return dict(x=x, axes=axes, starts=starts, ends=ends, strides=[draw(STEPS) for _ in axes])


def cut(size, start, end, step=1, name="onnx.Slice"):
    bounds = [Tensor([1], DType.INT64, [bound]) for bound in (start, end, step)]
    return Call(name, {"axes": [0]}).apply([Tensor([size], DType.FLOAT32), *bounds])


def length(*arguments, **keywords):
    return cut(*arguments, **keywords).results[0].shape[0]


@pytest.mark.parametrize(
    ("start", "end", "step", "expected"),
    [
        (0, END, 1, "n"),
        (1, END, 1, "max(0, n - 1)"),
        (0, -1, 1, "max(0, n - 1)"),
        (0, 512, 1, "min(512, n)"),
        (0, k, 1, "min(n, k)"),
        (-3, END, 1, "min(3, n)"),
        (0, n // 2, 1, "n//2"),
        (n // 2, END, 1, "(n + 1)//2"),
        (0, END, 2, "(n + 1)//2"),
        (1, END, 2, "n//2"),
        (-1, -END, -1, "n"),
        (-1, END, -1, "n"),
        (0, 10**9, 1, "min(n, 1000000000)"),
    ],
)
def test_common_slices_have_short_formulas(start, end, step, expected):
    outcome = cut(n, start, end, step)
    assert outcome.results[0].shape == (parse_dim(expected),)
    assert not outcome.statements


def test_repeated_slices_stay_flat():
    size = n
    for i in range(30):
        size = length(size, *[(1, END), (0, -1), (0, 100 - i)][i % 3])
    assert size == parse_dim("max(0, min(n - 20, 71))")


def test_paddle_open_end_assumes_that_the_size_fits():
    outcome = cut(n, 0, 2**31 - 1, name="paddle.strided_slice")
    assert outcome.results[0].shape == (n,)
    assert [(s.condition, s.assumed) for s in outcome.statements] == [(n <= 2**31 - 1, True)]


@pytest.mark.parametrize("name", ["onnx.Slice", "paddle.strided_slice"])
@pytest.mark.parametrize("step", [1, 2, -1, -2])
def test_every_mix_of_symbols_and_constants(name, step):
    a, b = symbol("a", -9, 9), symbol("b", -9, 9)
    for start, end in product(range(-4, 5), repeat=2):
        formulas = [length(n, s, e, step, name) for s in (start, a) for e in (end, b)]
        for size in range(4):
            first = max(start, -size) if name == "onnx.Slice" else start
            expected = len(range(size)[first:end:step])
            values = dict(n=size, a=start, b=end)
            assert [evaluate(formula, values) for formula in formulas] == [expected] * 4


def test_reversed_rows_keep_their_contents():
    pads = Tensor([2, 2], DType.INT64, [1, n, 3, 4])
    call = Call("onnx.Slice", dict(starts=[-1], ends=[-END], axes=[0], steps=[-1]))
    assert call.apply([pads]).results[0].data == (3, 4, 1, n)


@pytest.mark.parametrize("name", ["onnx.Slice", "paddle.strided_slice"])
@pytest.mark.parametrize(("stride", "step"), list(product([1, 3, -2], [1, 2, -1, -2])))
def test_a_slice_of_a_range_has_its_extremes(name, stride, step):
    numbers = run("onnx.Range", scalar(5), scalar(5 + stride * n), scalar(stride))
    row = run("onnx.Unsqueeze", numbers, axes=[0])
    for start, end in product([-7, -2, 0, 1, 3, k], [-7, -1, 0, 2, 7, k]):
        part = run(name, row, vector(start), vector(end), vector(step), axes=[1])
        for size, bound in product(range(6), range(3)):
            values = dict(n=size, k=bound)
            first, stop = evaluate(start, values), evaluate(end, values)
            first = max(first, -size) if name == "onnx.Slice" else first
            if items := range(5, 5 + stride * size, stride)[first:stop:step]:
                assert [evaluate(x, values) for x in part.extremes] == [min(items), max(items)]


def test_a_table_limits_a_slice_of_a_range():
    numbers = run("onnx.Range", scalar(0), scalar(k + n), scalar(1))
    positions = run("onnx.Slice", numbers, vector(k), vector(END))
    outcome = Call("onnx.Gather", {}).apply([Tensor([512, 8], DType.FLOAT32), positions])
    assert [s.condition for s in outcome.statements] == [(n <= 0) | (k + n <= 512)]


def test_extremes_alone_do_not_tell_where_an_element_stands():
    shuffled = Tensor([n], DType.INT64, extremes=(0, n - 1))
    assert run("onnx.Slice", shuffled, vector(1), vector(END)).extremes is None


def test_a_slice_of_a_folded_range_has_the_extremes_of_its_rows():
    grid = run("onnx.Range", scalar(0), scalar(2 * n), scalar(1)).reshaped([n, 2])
    assert run("onnx.Slice", grid, vector(0), vector(3)).extremes == (0, 2 * minimum(n - 1, 2) + 1)


@needs_paddle
def test_a_flagged_slice_of_several_layers_is_not_taken_for_the_first():
    x = np.arange(6).reshape(2, 3)
    bounds = dict(axes=[1], starts=[0], ends=[2], infer_flags=[-1], decrease_axis=[1])
    assert agrees("paddle.slice", input=x, **bounds)
