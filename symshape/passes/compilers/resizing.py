"""Resize as a Gather along each axis, with a weighted sum for the linear and cubic modes."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from symshape import Dim, DType, Op, Tensor, Value, maximum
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
    ratios = map(Fraction, getattr(facts.tensor(scales), "data", ()))
    scaled = zip(x.shape, y.shape, ratios, strict=False)
    return any(old * ratio.numerator != new * ratio.denominator for old, new, ratio in scaled)


def _unrolled(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    data, roi, scales = (*op.operands, None, None)[:3]
    x, y, settings = facts.tensor(data), facts.tensor(op.results[0]), _settings(op)
    coordinates = settings["coordinate_transformation_mode"]
    if not (data and x and y and sizes.can_compute(x.shape + y.shape, op)):
        return None
    if (
        settings["mode"] not in (_RADII if x.dtype.is_float else ["nearest"])
        or settings["nearest_mode"] not in _ROUNDINGS
        or settings["keep_aspect_ratio_policy"] != "stretch"  # so the scale is new/old
        or coordinates not in _COORDINATES
        or (coordinates == _CROP and roi is None)
    ):
        return None
    factors = facts.tensor(scales)
    if scales and not factors:
        return None
    is_scaled = factors is not None and factors.shape != (0,)
    axes = [axis % x.rank for axis in settings["axes"]] or range(x.rank)
    outside = []
    for index, axis in enumerate(axes):
        old, new = x.shape[axis], y.shape[axis]
        factor = factors.data[index] if is_scaled and factors and factors.data else None
        if old == new and (factor == 1 or not is_scaled):
            continue
        line = _Axis(settings, sizes, x, axis, new)
        if scales and is_scaled:
            line.scale = line.item(scales, index)
        if roi and coordinates == _CROP:
            line.region = line.item(roi, index), line.item(roi, index + len(axes))
            outside.append(line.is_outside())
        data = line.resized(data)
    for mask in outside:
        fill = sizes.ops.constant([settings["extrapolation_value"]], [], x.dtype)
        data = sizes.op("Where", mask, fill, data)
    return [data]


class _Axis:
    """Resizes one axis. It follows ONNX's formulas step by step in float32, to round alike."""

    def __init__(
        self, settings: dict[str, Any], sizes: CompilerSizeBuilder, x: Tensor, axis: int, new: Dim
    ) -> None:
        self._settings, self._sizes, self._x, self._axis = settings, sizes, x, axis
        self._count = new
        self._old, self._new = (sizes.tensor(n, DType.FLOAT32) for n in (x.shape[axis], new))
        self._last = self._op("Sub", self._old, 1.0)
        self.scale = self._op("Div", self._new, self._old)
        self.region: tuple[Value | float, Value | float] = 0.0, 1.0

    def _op(self, kind: str, *operands: Value | float, **attributes: object) -> Value:
        ops = self._sizes.ops
        values = [
            x if isinstance(x, Value) else ops.constant([x], [1], DType.FLOAT32) for x in operands
        ]
        return self._sizes.op(kind, *values, **attributes)

    def item(self, vector: Value, index: int) -> Value:
        picked = self._op("Gather", vector, self._sizes.tensor(index))
        return self._sizes.ops.cast(picked, DType.FLOAT32)

    def _counted(self, count: Dim) -> Value:
        return self._sizes.ops.cast(self._sizes.positions(count), DType.FLOAT32)

    def _positions(self) -> Value:
        """Where in the operand each element of the result lies."""
        op, places, scale = self._op, self._counted(self._count), self.scale
        mode, gaps = self._settings["coordinate_transformation_mode"], op("Sub", self._new, 1.0)
        if mode == "asymmetric":
            return op("Div", places, scale)
        if mode == "align_corners":
            return op("Div", op("Mul", places, self._last), op("Max", gaps, 1.0))
        if mode in (_CROP, "tf_half_pixel_for_nn"):
            # These two move an axis of scale 1 too, but onnxruntime leaves such an axis alone.
            moved = self._cropped(places) if mode == _CROP else self._centres(places)
            return op("Where", op("Equal", scale, 1.0), places, moved)
        centres = self._centres(places)
        if mode == "half_pixel_symmetric":
            unused = op("Sub", 1.0, op("Div", self._new, op("Mul", scale, self._old)))
            centres = op("Add", op("Mul", op("Div", self._old, 2.0), unused), centres)
        positions = op("Sub", centres, 0.5)
        if mode == "pytorch_half_pixel":  # A lone element lies at 0.
            return op("Mul", positions, op("Min", gaps, 1.0))
        return positions

    def _centres(self, places: Value) -> Value:
        return self._op("Div", self._op("Add", places, 0.5), self.scale)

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
        radius: Dim = _RADII[settings["mode"]]
        if radius == 0:
            offset, rounding = _ROUNDINGS[settings["nearest_mode"]]
            return self._gathered(data, op(rounding, op("Add", self._positions(), offset)))
        if settings["antialias"]:  # The filter widens as the axis shrinks.
            radius *= self._x.shape[self._axis] // maximum(self._count, 1) + 1
        centres = ops.unsqueezed(self._positions(), [1])
        offsets = op(
            "Sub", self._counted(2 * radius), self._sizes.tensor(radius - 1, DType.FLOAT32)
        )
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
            distances = op("Mul", distances, op("Min", self.scale, 1.0))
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
