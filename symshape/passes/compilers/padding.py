"""Padding by computed amounts, from Concat, Slice and Gather."""

from __future__ import annotations

from typing import TypeAlias

from symshape import Dim, DType, Op, Tensor, Value, maximum
from symshape.passes.compilers.size_builder import CompilerSizeBuilder, with_size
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


class Padder:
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
    padded = Padder(op, data, x, facts, sizes).padded(by_axis, mode, fill)
    return [padded] if padded else None


UNROLL_PAD = Remedy(_unrolled_pad, "pads unrolled")
