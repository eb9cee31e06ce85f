"""Convolutions and pools in their plainest form: the padding is done first, by other ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from symshape import Dim, Op, Tensor, Value, maximum, minimum
from symshape.passes.compilers.padding import Amounts, Padder, filled_out
from symshape.passes.compilers.size_builder import CompilerSizeBuilder, varies, with_size
from symshape.passes.compilers.weaknesses import Remedy
from symshape.passes.facts import Facts

_PADDING = ("auto_pad", "pads", "ceil_mode", "count_include_pad")


class _Window(NamedTuple):
    axis: int
    extent: Dim
    stride: int
    pads: Amounts


def _windows(op: Op, facts: Facts) -> list[_Window]:
    settings: dict[str, Any] = dict(op.attributes)
    weights = facts.tensor(op.operands[1]) if len(op.operands) > 1 else None
    kernel = weights.shape[2:] if weights else settings.get("kernel_shape", ())
    count, is_valid = len(kernel), settings.get("auto_pad") == "VALID"
    strides, dilations = [settings.get(name) or [1] * count for name in ("strides", "dilations")]
    pads = (not is_valid and settings.get("pads")) or [0] * 2 * count
    return [
        _Window(i + 2, (kernel[i] - 1) * dilations[i] + 1, strides[i], (pads[i], pads[i + count]))
        for i in range(count)
    ]


def _is_same(op: Op) -> bool:
    return str(op.attributes.get("auto_pad")).startswith("SAME")


def _halves(op: Op, total: Dim) -> Amounts:
    smaller, larger = total // 2, total - total // 2
    return (smaller, larger) if op.attributes.get("auto_pad") == "SAME_UPPER" else (larger, smaller)


def pads_to_same_size(op: Op, facts: Facts) -> bool:
    """Whether `auto_pad` has to work out its amounts from sizes that vary."""
    x = facts.tensor(op.operands[0])
    return _is_same(op) and (x is None or varies(x.shape[2:]))


def counts_overhang(op: Op, facts: Facts) -> bool:
    """Whether an average counts its padding, and its last window may reach past even that."""
    settings = op.attributes.get
    return bool(settings("ceil_mode") and settings("count_include_pad")) and not _is_same(op)


def _padded_first(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    data, *others = filter(None, op.operands)
    x, y, amounts = facts.tensor(data), facts.tensor(op.results[0]), {}
    if not (x and y and len(op.results) == 1):
        return None
    for axis, extent, stride, _ in _windows(op, facts):
        if (stride <= extent + 1) is not True:  # Runtimes then differ on where to start.
            return None
        total = 0 if extent == 1 else (y.shape[axis] - 1) * stride + extent - x.shape[axis]
        amounts[axis] = _halves(op, maximum(total, 0) if stride > extent else total)

    def slid(value: Value, like: Tensor) -> Value | None:
        mode = "edge" if op.name == "onnx.MaxPool" else "constant"  # A repeat changes no maximum.
        padded = Padder(op, value, like, facts, sizes).padded(amounts, mode, None)
        return sizes.copy_of(op, [padded, *others], dropping=_PADDING) if padded else None

    result = slid(data, x) if amounts else None
    if result and op.name == "onnx.AveragePool" and not op.attributes.get("count_include_pad"):
        plane = Tensor([1, 1, *x.shape[2:]], x.dtype)
        ones = sizes.op("Expand", sizes.ops.constant([1], [], x.dtype), sizes.vector(plane.shape))
        share = slid(ones, plane)
        result = share and sizes.op("Div", result, share)
    return [result] if result else None


def _averaged_with_zeros(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    """The padding becomes data, so it counts. It must end before another window could start."""
    data, y = op.operands[0], facts.tensor(op.results[0])
    x, amounts = facts.tensor(data), {}
    if not (data and x and y):
        return None
    for axis, extent, stride, (before, after) in _windows(op, facts):
        if (after + stride <= extent) is not True:
            reached = (y.shape[axis] - 1) * stride + extent - before - x.shape[axis]
            after = minimum(after, reached)
        amounts[axis] = before, after
    padded = Padder(op, data, x, facts, sizes).padded(amounts, "constant", None)
    return [sizes.copy_of(op, [padded], dropping=("pads", "count_include_pad"))] if padded else None


def _turned(weights: Value, shape: Sequence[Dim], groups: int, sizes: CompilerSizeBuilder) -> Value:
    """The kernel of the transposed convolution: mirrored, with each group's channels swapped."""
    inputs, outputs, *kernel = shape
    for axis, length in enumerate(kernel, 2):
        backward = sizes.op("Sub", sizes.tensor(length - 1), sizes.positions(length))
        weights = sizes.op("Gather", weights, backward, axis=axis)
    split = sizes.reshaped(weights, shape, [groups, inputs // groups, outputs, *kernel])
    swapped = sizes.op("Transpose", split, perm=(0, 2, 1, *range(3, len(shape) + 1)))
    rest = inputs // groups, *kernel
    return sizes.reshaped(swapped, [groups, outputs, *rest], [groups * outputs, *rest])


def _as_convolution(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    """A ConvTranspose is a Conv over its operand, spread out with zeros between the elements."""
    data, weights, *bias = filter(None, op.operands)
    x, kernel, y = map(facts.tensor, (data, weights, op.results[0]))
    if not (x and kernel and y and sizes.can_compute(x.shape + kernel.shape + y.shape, op)):
        return None
    settings: dict[str, Any] = dict(op.attributes)
    if settings.get("output_shape"):
        return None
    make, number, zero = sizes.op, sizes.tensor, sizes.ops.constant([0], [], x.dtype)
    for axis, extent, stride, (cropped, _) in _windows(op, facts):
        size, length = x.shape[axis], y.shape[axis] + extent - 1
        if _is_same(op):
            extra = (settings.get("output_padding") or [0] * x.rank)[axis - 2]
            cropped = _halves(op, maximum(extent + extra - stride, 0))[0]
        places = make("Sub", sizes.positions(length), number(extent - 1 - cropped))
        indices = make("Div", make("Abs", places), number(stride))
        is_hit = make("Equal", make("Mul", indices, number(stride)), places)
        is_data = make("And", is_hit, make("Less", indices, number(size)))
        data = filled_out(data, x, axis, (0, 1), zero, sizes)
        data = make("Gather", data, make("Where", is_data, indices, number(size)), axis=axis)
        x = Tensor(with_size(x.shape, axis, length), x.dtype)
    kept = {name: settings[name] for name in ("group", "dilations") if name in settings}
    turned = _turned(weights, kernel.shape, settings.get("group", 1), sizes)
    return [make("Conv", data, turned, *bias, **kept)]


PAD_FIRST = Remedy(_padded_first, "windows padded")
PAD_AVERAGE = Remedy(_averaged_with_zeros, "averages padded")
AS_CONVOLUTION = Remedy(_as_convolution, "transposed convolutions written out")
