"""Resize as a Gather along each axis, with a weighted sum for the linear and cubic modes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from symshape import Dim, DType, Op, Tensor, Value
from symshape.passes.compilers.size_builder import CompilerSizeBuilder
from symshape.passes.compilers.weaknesses import Remedy, is_computed
from symshape.passes.facts import Facts

_CROP = "tf_crop_and_resize"
_COMMON_COORDINATES = ("asymmetric", "half_pixel", "pytorch_half_pixel", "align_corners")
_COORDINATES = (*_COMMON_COORDINATES, "half_pixel_symmetric", "tf_half_pixel_for_nn", _CROP)
_RADII = {"nearest": 0, "linear": 1, "cubic": 2}  # how far each mode's filter reaches
# Each way of rounding, as an offset and the op that follows it.
_ROUNDINGS = {
    "floor": (0.0, "Floor"),
    "ceil": (0.0, "Ceil"),
    "round_prefer_floor": (-0.5, "Ceil"),
    "round_prefer_ceil": (0.5, "Floor"),
}
_DEFAULTS = {
    "antialias": 0,
    "axes": (),
    "coordinate_transformation_mode": "half_pixel",
    "cubic_coeff_a": -0.75,
    "exclude_outside": 0,
    "extrapolation_value": 0.0,
    "keep_aspect_ratio_policy": "stretch",
    "mode": "nearest",
    "nearest_mode": "round_prefer_floor",
}


def _settings(op: Op) -> dict[str, Any]:
    return {**_DEFAULTS, **op.attributes}


def is_unusual(op: Op, facts: Facts) -> bool:
    """Whether it is anything but an image's resize to constant sizes, or by exact scales."""
    data, _, scales, wanted = (*op.operands, None, None, None)[:4]
    x, y, settings = facts.tensor(data), facts.tensor(op.results[0]), _settings(op)
    if not (x and y and 3 <= x.rank <= 5 and x.shape[:2] == y.shape[:2]):
        return True
    if (
        any(settings[key] != _DEFAULTS[key] for key in ("antialias", "axes"))
        or settings["keep_aspect_ratio_policy"] != "stretch"
        or settings["coordinate_transformation_mode"] not in _COMMON_COORDINATES
        or bool(scales) == bool(wanted)
        or is_computed(scales or wanted, facts)
    ):
        return True
    ratios = [scale.as_integer_ratio() for scale in getattr(facts.tensor(scales), "data", ())]
    scaled = zip(x.shape, y.shape, ratios, strict=False)
    return not all(facts.is_same(old * p, new * q, op) for old, new, (p, q) in scaled)


def _can_unroll(settings: dict[str, Any], x: Tensor, roi: Value | None) -> bool:
    coordinates = settings["coordinate_transformation_mode"]
    return (
        settings["mode"] in (_RADII if x.dtype.is_float else ["nearest"])
        and settings["nearest_mode"] in _ROUNDINGS
        and coordinates in _COORDINATES
        and (coordinates != _CROP or roi is not None)
        # With a kept aspect ratio, onnxruntime skips a negative axis and ONNX does not.
        and (settings["keep_aspect_ratio_policy"] == "stretch" or min([0, *settings["axes"]]) == 0)
    )


def _unrolled(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    data, roi = (*op.operands, None)[:2]
    x, y, settings = facts.tensor(data), facts.tensor(op.results[0]), _settings(op)
    if not (data and x and y and _can_unroll(settings, x, roi) and sizes.can_compute(x.shape, op)):
        return None
    if (lines := _changed_axes(op, x, y, facts, sizes)) is None:
        return None
    outside = []
    for index, line in lines.items():
        if roi and settings["coordinate_transformation_mode"] == _CROP:
            count = len(settings["axes"]) or x.rank
            line.region = line.item(roi, index), line.item(roi, index + count)
            outside.append(line.is_outside())
        data = line.resized(data)
    for mask in outside:
        fill = sizes.ops.constant([settings["extrapolation_value"]], [], x.dtype)
        data = sizes.op("Where", mask, fill, data)
    return [data]


def _changed_axes(
    op: Op, x: Tensor, y: Tensor, facts: Facts, sizes: CompilerSizeBuilder
) -> dict[int, _Axis] | None:
    """Each axis that may change, with its new size and scale, by its place in the op's lists."""
    scales, wanted, settings = *(*op.operands, None, None, None)[2:4], _settings(op)
    factors = facts.tensor(scales)
    if not (given := scales if factors and factors.shape != (0,) else wanted):
        return None
    axes = [axis % x.rank for axis in settings["axes"]] or range(x.rank)
    lines = {index: _Axis(settings, sizes, x, axis) for index, axis in enumerate(axes)}
    formulas = [y.shape[axis] if sizes.can_compute([y.shape[axis]], op) else None for axis in axes]
    policy = settings["keep_aspect_ratio_policy"]
    if given is wanted and policy == "stretch":
        lines = {i: line for i, line in lines.items() if formulas[i] != x.shape[axes[i]]}
        for index, line in lines.items():
            line.stretch_to(line.item(given, index) if (n := formulas[index]) is None else n)
        return lines
    if given is wanted:
        ratios = [sizes.op("Div", line.item(given, i), line.old) for i, line in lines.items()]
        scale = sizes.op("Min" if policy == "not_larger" else "Max", *ratios)
        for index, line in lines.items():
            line.scale_by(scale, formulas[index], rounds=True)
    else:
        known = dict(enumerate(factors.data or ())) if factors else {}
        lines = {index: line for index, line in lines.items() if known.get(index) != 1}
        for index, line in lines.items():
            line.scale_by(line.item(given, index), formulas[index], rounds=False)
        if any(isinstance(factor, float) and not 1 <= factor < 2 for factor in known.values()):
            return lines
    _Axis.copy_if_unchanged(list(lines.values()))
    return lines


class _Axis:
    """Resizes one axis. It follows ONNX's formulas step by step in float32, to round alike."""

    def __init__(
        self, settings: dict[str, Any], sizes: CompilerSizeBuilder, x: Tensor, axis: int
    ) -> None:
        self._settings, self._sizes, self._x, self._axis = settings, sizes, x, axis
        self._op = sizes.float_op
        self.old = sizes.tensor(x.shape[axis], DType.FLOAT32)
        self._last = self._op("Sub", self.old, 1.0)
        self.region: tuple[Value | float, Value | float] = 0.0, 1.0

    def stretch_to(self, size: Dim | Value) -> None:
        """The size is a formula, or else a float that is known only at run time."""
        if isinstance(size, Value):
            self._new, self._places = size, self._counted(size)
        else:
            self._new = self._sizes.tensor(size, DType.FLOAT32)
            self._places = self._sizes.ops.cast(self._sizes.positions(size), DType.FLOAT32)
        self._scale = self._op("Div", self._new, self.old)

    def scale_by(self, scale: Value, size: Dim | None, *, rounds: bool) -> None:
        scaled = self._op("Mul", scale, self.old)
        scaled = self._op("Add", scaled, 0.5) if rounds else scaled
        self.stretch_to(self._op("Floor", scaled) if size is None else size)
        self._scale = scale

    @staticmethod
    def copy_if_unchanged(lines: Sequence[_Axis]) -> None:
        """onnxruntime ignores scales that are too near to 1 to change any size."""
        changes = [line._op("Abs", line._op("Sub", line._new, line.old)) for line in lines]
        for line in lines:
            is_copy = line._op("Less", line._op("Sum", *changes), 0.5)
            line._scale = line._op("Where", is_copy, 1.0, line._scale)

    def item(self, vector: Value, index: int) -> Value:
        picked = self._op("Gather", vector, self._sizes.tensor(index))
        return self._sizes.ops.cast(picked, DType.FLOAT32)

    def _counted(self, count: Value) -> Value:
        """The floats from 0 up to this one."""
        ops = self._sizes.ops
        end = self._op("Squeeze", ops.cast(count, DType.INT64))
        return ops.cast(self._op("Range", ops.number(0), end, ops.number(1)), DType.FLOAT32)

    def _positions(self) -> Value:
        """Where in the operand each element of the result lies."""
        op, places, scale = self._op, self._places, self._scale
        mode, gaps = self._settings["coordinate_transformation_mode"], op("Sub", self._new, 1.0)
        if mode == "asymmetric":
            return op("Div", places, scale)
        if mode == "align_corners":
            return op("Div", op("Mul", places, self._last), op("Max", gaps, 1.0))
        if mode in (_CROP, "tf_half_pixel_for_nn"):
            # These two move an axis of scale 1 too, but onnxruntime leaves such an axis alone.
            moved = self._cropped(places) if mode == _CROP else self._centres(places)
            return op("Where", op("Equal", scale, 1.0), places, moved)
        if mode == "half_pixel_symmetric":
            return self._symmetric(places)
        positions = op("Sub", self._centres(places), 0.5)
        if mode == "pytorch_half_pixel":  # A lone element lies at 0.
            return op("Mul", positions, op("Min", gaps, 1.0))
        return positions

    def _centres(self, places: Value) -> Value:
        return self._op("Div", self._op("Add", places, 0.5), self._scale)

    def _symmetric(self, places: Value) -> Value:
        """onnxruntime takes the last steps of this mode in float64."""
        op, ops = self._op, self._sizes.ops
        unused = op("Sub", 1.0, op("Div", self._new, op("Mul", self._scale, self.old)))
        parts = op("Mul", op("Div", self.old, 2.0), unused), op("Add", places, 0.5), self._scale
        offset, middles, scale = [ops.cast(part, DType.FLOAT64) for part in parts]
        centres = op("Add", offset, op("Div", middles, scale))
        return ops.cast(op("Sub", centres, ops.constant([0.5], [1], DType.FLOAT64)), DType.FLOAT32)

    def _cropped(self, places: Value) -> Value:
        op, (start, end), last = self._op, self.region, self._last
        gaps = op("Sub", self._new, 1.0)
        along = op("Mul", op("Mul", places, op("Sub", end, start)), last)
        spread = op("Add", op("Mul", start, last), op("Div", along, op("Max", gaps, 1.0)))
        middle = op("Mul", op("Mul", 0.5, op("Add", start, end)), last)
        return op("Where", op("Less", gaps, 1.0), middle, spread)

    def _clamped(self, positions: Value) -> Value:
        return self._op("Min", self._op("Max", positions, 0.0), self._last)

    def _is_inside(self, positions: Value) -> Value:
        return self._op("Equal", self._clamped(positions), positions)

    def _along_axis(self, value: Value, rank: int) -> Value:
        """The value with axes of size 1 behind it, so that it broadcasts against the data."""
        return self._sizes.ops.unsqueezed(value, range(rank, rank + self._x.rank - self._axis - 1))

    def is_outside(self) -> Value:
        return self._along_axis(self._op("Not", self._is_inside(self._positions())), 1)

    def _gathered(self, data: Value, positions: Value) -> Value:
        indices = self._sizes.ops.cast(self._clamped(positions), DType.INT64)
        return self._op("Gather", data, indices, axis=self._axis)

    def resized(self, data: Value) -> Value:
        op, ops, settings = self._op, self._sizes.ops, self._settings
        if not (radius := _RADII[settings["mode"]]):
            offset, rounding = _ROUNDINGS[settings["nearest_mode"]]
            return self._gathered(data, op(rounding, op("Add", self._positions(), offset)))
        if settings["antialias"]:  # The filter widens as the axis shrinks.
            reach = op("Ceil", op("Div", radius, op("Min", self._scale, 1.0)))
            offsets = op("Sub", self._counted(op("Mul", reach, 2.0)), op("Sub", reach, 1.0))
        else:
            offsets = ops.constant(range(1 - radius, radius + 1), [2 * radius], DType.FLOAT32)
        centres = ops.unsqueezed(self._positions(), [1])
        taps = op("Add", op("Floor", centres), offsets)
        weights = self._weights(taps, centres)
        if self._x.dtype is not DType.FLOAT32:
            weights = ops.cast(weights, self._x.dtype)
        terms = op("Mul", self._gathered(data, taps), self._along_axis(weights, 2))
        return op("ReduceSum", terms, axes=(self._axis + 1,), keepdims=0)

    def _weights(self, taps: Value, centres: Value) -> Value:
        op, settings = self._op, self._settings
        distances = op("Abs", op("Sub", taps, centres))
        if settings["antialias"]:
            distances = op("Mul", distances, op("Min", self._scale, 1.0))
        if settings["mode"] == "cubic":
            weights = self._cubic(distances)
        else:
            weights = op("Relu", op("Sub", 1.0, distances))
        if settings["exclude_outside"]:
            weights = op("Where", self._is_inside(taps), weights, 0.0)
        if settings["exclude_outside"] or settings["antialias"]:
            return op("Div", weights, op("ReduceSum", weights, axes=(1,)))
        return weights

    def _cubic(self, distances: Value) -> Value:
        """Keys's filter. Its outer piece is 0 at a distance of 2, where it ends."""
        op, a = self._op, self._settings["cubic_coeff_a"]
        d = op("Min", distances, 2.0)
        inner = op("Add", op("Mul", op("Sub", op("Mul", d, a + 2), a + 3), op("Mul", d, d)), 1.0)
        rest = op("Sub", d, 2.0)
        outer = op("Mul", op("Mul", op("Sub", d, 1.0), a), op("Mul", rest, rest))
        return op("Where", op("Less", d, 1.0), inner, outer)


UNROLL_RESIZE = Remedy(_unrolled, "resizes unrolled")
