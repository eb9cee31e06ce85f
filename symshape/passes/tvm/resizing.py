"""Replace a Resize to computed sizes by a Gather along each axis. TVM needs constant sizes."""

from __future__ import annotations

from symshape import Dim, DType, Op, Program, Value
from symshape.passes.facts import Facts
from symshape.passes.tvm.size_builder import TvmSizeBuilder

_COORDINATES = ("asymmetric", "half_pixel", "pytorch_half_pixel", "align_corners")
# Each way of rounding, as an offset and the op that follows it.
_ROUNDINGS = {
    "floor": (0.0, "Floor"),
    "ceil": (0.0, "Ceil"),
    "round_prefer_floor": (-0.5, "Ceil"),
    "round_prefer_ceil": (0.5, "Floor"),
}


def unroll_resizes(program: Program, facts: Facts, sizes: TvmSizeBuilder) -> int:
    unrolled = 0
    for op in program.ops:
        if op.name != "onnx.Resize" or len(op.operands) != 4:
            continue
        if not op.results or not _is_plain(op):
            continue
        data, result = op.operands[0], op.results[0]
        x, y, given = facts.tensor(data), facts.tensor(result), facts.tensor(op.operands[3])
        if not (data and x and y and given and given.formulas() and x.dtype is DType.FLOAT32):
            continue
        if sizes.can_compute(x.shape + y.shape, op):
            for axis, (old, new) in enumerate(zip(x.shape, y.shape, strict=True)):
                if old != new:
                    data = _Axis(op, sizes, old, new).resized(data, axis, x.rank)
            program.replace_all_uses(result, data)
            unrolled += 1
    return unrolled


def _is_plain(op: Op) -> bool:
    """Whether the Resize has only settings that `_Axis` can reproduce."""
    setting = op.attributes.get
    return (
        setting("mode", "nearest") in ("nearest", "linear")
        and setting("coordinate_transformation_mode", "half_pixel") in _COORDINATES
        and setting("nearest_mode", "round_prefer_floor") in _ROUNDINGS
        and setting("keep_aspect_ratio_policy", "stretch") == "stretch"  # so the scale is new/old
        and not setting("antialias")
    )


class _Axis:
    """Resizes one axis. It follows ONNX's formulas step by step in float32, to round alike."""

    def __init__(self, op: Op, sizes: TvmSizeBuilder, old: Dim, new: Dim) -> None:
        self._setting, self._sizes, self._old, self._new = op.attributes.get, sizes, old, new

    def _op(self, kind: str, *operands: Value | float, **attributes: int) -> Value:
        ops = self._sizes.ops
        values = [
            x if isinstance(x, Value) else ops.constant([x], [1], DType.FLOAT32) for x in operands
        ]
        return ops.op(f"onnx.{kind}", *values, **attributes)

    def _float(self, size: Dim) -> Value:
        return self._sizes.ops.cast(self._sizes.vector([size]), DType.FLOAT32)

    def _positions(self) -> Value:
        """Where in the operand each element of the result lies."""
        op, sizes, old, new = self._op, self._sizes, self._float(self._old), self._float(self._new)
        places = sizes.ops.cast(sizes.positions(self._new), DType.FLOAT32)
        mode = self._setting("coordinate_transformation_mode", "half_pixel")
        if mode == "asymmetric":
            return op("Div", places, op("Div", new, old))
        if mode == "align_corners":
            gaps = op("Max", op("Sub", new, 1.0), 1.0)
            return op("Div", op("Mul", places, op("Sub", old, 1.0)), gaps)
        centres = op("Sub", op("Div", op("Add", places, 0.5), op("Div", new, old)), 0.5)
        if mode == "half_pixel":
            return centres
        return op("Mul", centres, op("Min", op("Sub", new, 1.0), 1.0))  # a lone element lies at 0

    def _clamped(self, positions: Value) -> Value:
        last = self._op("Sub", self._float(self._old), 1.0)
        return self._op("Min", self._op("Max", positions, 0.0), last)

    def resized(self, data: Value, axis: int, rank: int) -> Value:
        op = self._op

        def gathered(positions: Value) -> Value:
            indices = self._sizes.ops.cast(self._clamped(positions), DType.INT64)
            return op("Gather", data, indices, axis=axis)

        if self._setting("mode", "nearest") == "nearest":
            offset, rounding = _ROUNDINGS[self._setting("nearest_mode", "round_prefer_floor")]
            return gathered(op(rounding, op("Add", self._positions(), offset)))
        positions = self._clamped(self._positions())
        below = op("Floor", positions)
        along = [self._new, *[1] * (rank - axis - 1)]
        share = self._sizes.reshaped(op("Sub", positions, below), along)
        lower = op("Mul", gathered(below), op("Sub", 1.0, share))
        return op("Add", lower, op("Mul", gathered(op("Add", below, 1.0)), share))
