"""GridSample of an image, as a gather of each neighbour and a weighted sum."""

from __future__ import annotations

from itertools import product

from symshape import Dim, DType, Op, Value
from symshape.passes.compilers.size_builder import CompilerSizeBuilder
from symshape.passes.compilers.weaknesses import Remedy
from symshape.passes.facts import Facts


def _neighbours(
    op: Op, along: Value, size: Dim, sizes: CompilerSizeBuilder
) -> list[tuple[Value, Value]]:
    """On one axis, the index and the weight of each element that a sample is made from."""
    make, settings = sizes.float_op, op.attributes.get
    length, last = (sizes.tensor(n, DType.FLOAT32) for n in (size, size - 1))
    low, span = (0.0, last) if settings("align_corners") else (-0.5, length)
    place = make("Add", make("Mul", make("Div", make("Add", along, 1.0), 2.0), span), low)
    if settings("padding_mode") == "reflection":
        span = make("Max", span, 1.0)
        period, distance = make("Mul", span, 2.0), make("Abs", make("Sub", place, low))
        turned = make(
            "Sub", distance, make("Mul", make("Floor", make("Div", distance, period)), period)
        )
        place = make("Add", make("Sub", span, make("Abs", make("Sub", span, turned))), low)
    taps: list[tuple[Value, Value | float]] = [(make("Round", place), 1.0)]
    if settings("mode") != "nearest":
        share = make("Sub", place, below := make("Floor", place))
        taps = [(below, make("Sub", 1.0, share)), (make("Add", below, 1.0), share)]
    neighbours = []
    for tap, weight in taps:
        inside = make("Min", make("Max", tap, 0.0), last)
        outside = 0.0 if settings("padding_mode", "zeros") == "zeros" else weight
        weight = make("Where", make("Equal", inside, tap), weight, outside)
        neighbours.append((sizes.ops.cast(inside, DType.INT64), weight))
    return neighbours


def _gathered(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    data, grid = filter(None, op.operands)
    x, points, y = map(facts.tensor, (data, grid, op.results[0]))
    if not (x and points and y and x.rank == 4 and sizes.can_compute(x.shape + y.shape, op)):
        return None
    if "cubic" in str(op.attributes.get("mode")) or {x.dtype, points.dtype} != {DType.FLOAT32}:
        return None
    make, (batch, channels, height, width) = sizes.op, x.shape
    # With the channels last, one Gather takes whole pixels from all the images.
    pixels = make("Transpose", data, perm=(0, 2, 3, 1))
    count = batch * height * width
    pixels = sizes.reshaped(pixels, [batch, height, width, channels], [count, channels])
    starts = make("Mul", sizes.positions(batch), sizes.tensor(height * width))
    starts = sizes.ops.unsqueezed(starts, [1, 2])
    columns, rows = [
        _neighbours(op, make("Gather", grid, sizes.scalar(index), axis=3), size, sizes)
        for index, size in enumerate((width, height))
    ]
    terms = []
    for (row, row_weight), (column, column_weight) in product(rows, columns):
        indices = make("Add", make("Add", make("Mul", row, sizes.tensor(width)), column), starts)
        weights = sizes.ops.unsqueezed(make("Mul", row_weight, column_weight), [3])
        terms.append(make("Mul", make("Gather", pixels, indices), weights))
    return [make("Transpose", make("Sum", *terms), perm=(0, 3, 1, 2))]


GATHER_SAMPLES = Remedy(_gathered, "grid samples written out")
