"""Padding by computed amounts, from Concat, Slice and Gather: Pad itself, and `auto_pad`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from symshape import Dim, DType, Op, Tensor, Value, maximum
from symshape.passes.compilers.size_builder import CompilerSizeBuilder, varies, with_size
from symshape.passes.compilers.weaknesses import Remedy
from symshape.passes.facts import Facts

Amounts: TypeAlias = tuple[Dim, Dim]  # before an axis and after it


def filled_out(
    data: Value, x: Tensor, axis: int, amounts: Amounts, fill: Value, sizes: CompilerSizeBuilder
) -> Value:
    """The data between two blocks of one value."""

    def block(amount: Dim) -> list[Value]:
        shape = with_size(x.shape, axis, amount)
        return [sizes.op("Expand", fill, sizes.vector(shape))] if amount != 0 else []

    joined = sizes.op("Concat", *block(amounts[0]), data, *block(amounts[1]), axis=axis)
    return sizes.pinned(joined, with_size(x.shape, axis, x.shape[axis] + sum(amounts)))


def _sources(size: Dim, amounts: Amounts, mode: str, sizes: CompilerSizeBuilder) -> Value:
    """For each element of a padded axis, the index of the element that it repeats."""
    op, number = sizes.op, sizes.tensor
    places = op("Sub", sizes.positions(size + sum(amounts)), number(amounts[0]))
    last = number(size - 1)
    if mode == "edge":
        inside = op("Where", op("Less", places, last), places, last)
        return op("Where", op("Less", places, number(0)), number(0), inside)
    period = number(size if mode == "wrap" else 2 * size - 2)
    turned = op("Mod", places, op("Where", op("Less", period, number(1)), number(1), period))
    return turned if mode == "wrap" else op("Sub", last, op("Abs", op("Sub", last, turned)))


class _Padder:
    """Pads one axis after another. A negative amount crops."""

    def __init__(
        self, op: Op, data: Value, x: Tensor, facts: Facts, sizes: CompilerSizeBuilder
    ) -> None:
        self.data, self._x, self._op, self._facts, self._sizes = data, x, op, facts, sizes

    def padded(self, amounts: dict[int, Amounts], mode: str, fill: Value | None) -> Value | None:
        for axis, pair in amounts.items():
            added = self._positive(pair[0]), self._positive(pair[1])
            cut = added[0] - pair[0], added[1] - pair[1]
            if not self._sizes.can_compute([*self._x.shape, *added, *cut], self._op):
                return None
            # A constant crop may reach into the new filling. The other modes repeat what is left.
            if mode != "constant":
                self._crop(axis, cut)
            self._extend(axis, added, mode, fill)
            if mode == "constant":
                self._crop(axis, cut)
        return self.data

    def _positive(self, amount: Dim) -> Dim:
        is_sure = self._facts.proves(amount >= 0, self._op)
        return amount if is_sure else self._facts.simplified(maximum(amount, 0), self._op)

    def _extend(self, axis: int, amounts: Amounts, mode: str, fill: Value | None) -> None:
        x, sizes = self._x, self._sizes
        if amounts == (0, 0):
            return
        if mode == "constant":
            fill = fill or sizes.ops.constant([0], [], x.dtype)
            self.data = filled_out(self.data, x, axis, amounts, fill, sizes)
        else:
            indices = _sources(x.shape[axis], amounts, mode, sizes)
            self.data = sizes.op("Gather", self.data, indices, axis=axis)
        self._x = Tensor(with_size(x.shape, axis, x.shape[axis] + sum(amounts)), x.dtype)

    def _crop(self, axis: int, amounts: Amounts) -> None:
        if amounts != (0, 0):
            x, left = self._x, self._x.shape[axis] - sum(amounts)
            self.data = self._sizes.sliced(self.data, x.shape, axis, amounts[0], left)
            self._x = Tensor(with_size(x.shape, axis, left), x.dtype)


def may_crop(op: Op, facts: Facts) -> bool:
    amounts = facts.contents(op.operands[1]) if len(op.operands) > 1 else None
    return not all(facts.proves(amount >= 0, op) for amount in amounts or ())


def _unrolled_pad(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    data, pads, fill, chosen = (*op.operands, None, None, None)[:4]
    x, amounts = facts.tensor(data), facts.contents(pads)
    if not (data and x and amounts) or x.dtype is DType.STRING:
        return None
    if not (axes := facts.integers(chosen) if chosen else range(x.rank)):
        return None
    pairs = zip(amounts, amounts[len(axes) :], strict=False)
    by_axis = {axis % x.rank: pair for axis, pair in zip(axes, pairs, strict=True)}
    mode = str(op.attributes.get("mode", "constant"))
    padded = _Padder(op, data, x, facts, sizes).padded(by_axis, mode, fill)
    return [padded] if padded else None


def pads_to_same_size(op: Op, facts: Facts) -> bool:
    """Whether `auto_pad` has to work out its amounts from sizes that vary."""
    x = facts.tensor(op.operands[0])
    is_same = str(op.attributes.get("auto_pad")).startswith("SAME")
    return is_same and (x is None or varies(x.shape[2:]))


def _same_amounts(op: Op, x: Tensor, y: Tensor, kernel: Sequence[Dim]) -> dict[int, Amounts] | None:
    """None if a stride skips more than one element, as runtimes then differ on where to start."""
    ones, settings = [1] * len(kernel), dict[str, Any](op.attributes)
    windows = zip(
        kernel, settings.get("strides", ones), settings.get("dilations", ones), strict=True
    )
    amounts = {}
    for axis, (length, stride, dilation) in enumerate(windows, 2):
        extent = (length - 1) * dilation + 1
        if (stride <= extent + 1) is not True:
            return None
        total = 0 if extent == 1 else (y.shape[axis] - 1) * stride + extent - x.shape[axis]
        total = maximum(total, 0) if stride > extent else total
        smaller, larger = total // 2, total - total // 2
        is_upper = settings["auto_pad"] == "SAME_UPPER"
        amounts[axis] = (smaller, larger) if is_upper else (larger, smaller)
    return amounts


def _padded_first(op: Op, facts: Facts, sizes: CompilerSizeBuilder) -> list[Value] | None:
    data, *others = filter(None, op.operands)
    x, y = facts.tensor(data), facts.tensor(op.results[0])
    weights = facts.tensor(others[0]) if others else None
    kernel: Any = weights.shape[2:] if weights else op.attributes.get("kernel_shape")
    if not (x and y and kernel and len(op.results) == 1):
        return None
    if not (amounts := _same_amounts(op, x, y, kernel)):
        return None

    def slid(value: Value, like: Tensor) -> Value | None:
        mode = "edge" if op.name == "onnx.MaxPool" else "constant"  # A repeat changes no maximum.
        padded = _Padder(op, value, like, facts, sizes).padded(amounts, mode, None)
        operands = padded and [padded, *others]
        return operands and sizes.copy_of(op, operands, dropping=("auto_pad", "pads", "ceil_mode"))

    result = slid(data, x)
    if result and op.name == "onnx.AveragePool" and not op.attributes.get("count_include_pad"):
        plane = Tensor([1, 1, *x.shape[2:]], x.dtype)
        ones = sizes.op("Expand", sizes.ops.constant([1], [], x.dtype), sizes.vector(plane.shape))
        share = slid(ones, plane)
        result = share and sizes.op("Div", result, share)
    return [result] if result else None


UNROLL_PAD = Remedy(_unrolled_pad, "pads unrolled")
PAD_FIRST = Remedy(_padded_first, "windows padded")
