"""Pad: add elements at both ends of axes. A negative amount takes elements away."""

from collections.abc import Sequence
from typing import TypeAlias

from constraints import Dim, any_of, eq, implies, minimum, negate, select, total
from infer_rules import Context, Item, ModelError, Shape, Tensor, Trait, aten, axes_of, onnx, paddle
from infer_rules.core.contents import Index, indices, is_small, item_at
from infer_rules.core.fitting import is_empty
from infer_rules.core.operands import among
from infer_rules.core.tallies import Padded
from infer_rules.elementwise.cast import scalar_as
from infer_rules.indexing.progression import Extremes
from infer_rules.layout.axes import are_constant, are_distinct, marked
from infer_rules.layout.elements import extremes_of, joined_extremes

Amounts: TypeAlias = Sequence[tuple[Dim, Dim]]  # before and after, for each axis

_REFLECTS = "a reflecting pad is shorter than its axis"
# By Paddle's and PyTorch's names, those of ONNX.
_MODES = {
    "constant": "constant",
    "reflect": "reflect",
    "replicate": "edge",
    "circular": "wrap",
}


def _position(at: int, size: int, mode: str) -> int | None:
    """Where the element at a position outside or inside an axis comes from."""
    if 0 <= at < size:
        return at
    if mode == "constant" or size < 1:
        return None
    if mode == "edge":
        return 0 if at < 0 else size - 1
    if mode == "wrap":
        return at % size
    return min(abs(at), max(2 * size - 2 - at, 0))


def _padded_extremes(x: Tensor, amounts: Amounts, mode: str, value: Item) -> Extremes | None:
    own = extremes_of(x)
    flat = [amount for pair in amounts for amount in pair]
    if own is None or any((amount >= 0) is not True for amount in flat):
        return None
    empty = is_empty(x.shape)
    # Paddle fills the padding of an empty tensor with the value, in every mode.
    filled = total(flat) >= 1 if mode == "constant" else empty
    if filled is False:
        return own
    if not isinstance(value, Dim):
        return None
    return joined_extremes([(filled, (value, value)), (negate(empty), own)])


def _padding(x: Tensor, amounts: Amounts, mode: str, value: Item) -> Padded | None:
    if x.dtype.is_float or mode != "constant" or value is None:
        return None
    if any((amount >= 0) is not True for pair in amounts for amount in pair):
        return None
    axes = [axis for axis, pair in enumerate(amounts) if pair != (0, 0)]
    return Padded(value, 0, axes[0] if len(axes) == 1 and amounts[axes[0]][1] == 0 else None)


def padded(ctx: Context, x: Tensor, amounts: Amounts, mode: str, value: Item) -> Tensor:
    if all(pair == (0, 0) for pair in amounts):
        ctx.preserves_contents()
        return x
    shape = tuple([size + a + b for size, (a, b) in zip(x.shape, amounts, strict=True)])
    for size, old in zip(shape, x.shape, strict=True):
        if size != old:
            ctx.require(size >= 0, "a negative pad removes no more than the axis has")
    flat = [amount for pair in amounts for amount in pair if isinstance(amount, int)]
    sizes = [size for size in x.shape if isinstance(size, int)]
    plain = len(flat) == 2 * x.rank and (mode == "constant" or min(flat) >= 0)
    if x.data is None or not plain or not is_small(shape):
        return Tensor(shape, x.dtype, None, _padded_extremes(x, amounts, mode, value))

    def item(index: Index) -> Item:
        places = zip(index, flat[::2], sizes, strict=True)
        source = [_position(at - before, size, mode) for at, before, size in places]
        inside = [at for at in source if at is not None]
        return item_at(x, inside) if len(inside) == x.rank else value

    return Tensor(shape, x.dtype, map(item, indices(shape)))


def _as_element(ctx: Context, value: Item, x: Tensor) -> Item:
    """A pad value in x's type. Among floats, it matters only beside known contents."""
    return None if x.data is None and x.dtype.is_float else scalar_as(ctx, value, x.dtype)


@paddle("pad", "(Tensor x, int[] paddings, Scalar(float) pad_value)", traits=Trait.CHECKS_CONTENTS)
def paddle_pad(ctx: Context, x: Tensor, paddings: tuple[int, ...], pad_value: Item) -> Tensor:
    ctx.require_equal(len(paddings), 2 * x.rank, "there are two amounts for each axis")
    ctx.require(min(paddings, default=0) >= 0, "no amount is negative")
    amounts = list(zip(paddings[::2], paddings[1::2], strict=True))
    value = _as_element(ctx, pad_value, x)
    ctx.derivation = _padding(x, amounts, "constant", value)
    return padded(ctx, x, amounts, "constant", value)


@paddle(
    "pad3d",
    '(Tensor x, IntArray paddings, str mode = "constant", double pad_value = 0.0,'
    ' str data_format = "NCDHW")',
    traits=Trait.CHECKS_CONTENTS,
)
def paddle_pad3d(
    ctx: Context, x: Tensor, paddings: Shape, mode: str, pad_value: float, data_format: str
) -> Tensor:
    if mode not in _MODES:
        raise ModelError(f"there is no pad mode {mode[:40]!r}")
    shape = x.ranked(5)
    ctx.require_equal(len(paddings), 6, "there are two amounts for each spatial axis")
    left, right, top, bottom, front, back = paddings
    amounts = [(0, 0), (front, back), (top, bottom), (left, right)]
    amounts.insert(1 if data_format == "NCDHW" else 4, (0, 0))
    if mode == "reflect":
        empty = is_empty(shape)
        for size, pair in zip(shape, amounts, strict=True):
            for amount in pair:
                ctx.require(amount == 0 or (amount < size) | empty, _REFLECTS)
    return padded(ctx, x, amounts, _MODES[mode], _as_element(ctx, pad_value, x))


def _onnx_amounts(ctx: Context, pads: Shape, axes: Shape | None, rank: int) -> Amounts:
    count = rank if axes is None else len(axes)
    ctx.require_equal(len(pads), 2 * count, "there are two amounts for each padded axis")
    pairs = list(zip(pads[:count], pads[count:], strict=True))
    if axes is None:
        return pairs
    if are_constant(axes):
        by_axis = dict(zip(axes_of(axes, rank, repeats=True), pairs, strict=True))
        return [by_axis.get(axis, (0, 0)) for axis in range(rank)]
    ctx.assume(are_distinct(axes, rank), "no axis stands twice")
    amounts: list[tuple[Dim, Dim]] = [(0, 0)] * rank
    for axis, (before, after) in zip(axes, pairs, strict=True):
        amounts = [
            (select(mark, before, a), select(mark, after, b))
            for mark, (a, b) in zip(marked(ctx, (axis,), rank), amounts, strict=True)
        ]
    return amounts


def _require_sources(ctx: Context, shape: Shape, amounts: Amounts, mode: str) -> None:
    """Every mode but `constant` copies from what is left of an axis after negative amounts."""
    filled = negate(is_empty(shape))
    if mode == "wrap":  # onnxruntime refuses this even if nothing is added
        ctx.require(filled, "a tensor that is wrapped around is not empty")
    for size, (before, after) in zip(shape, amounts, strict=True):
        if (before, after) == (0, 0):
            continue
        ctx.require(
            (size >= 1) | eq(before + after, 0),
            "an axis that is padded with its own elements is not empty",
        )
        left = size + minimum(before, 0) + minimum(after, 0)
        if left != size:
            ctx.require(implies(filled, left >= 1), "something is left of the axis to copy from")
        if mode == "reflect":
            ctx.require(implies(filled, (before < left) & (after < left)), _REFLECTS)


@onnx(
    "Pad",
    '(Tensor data, int[] pads, str mode = "constant", float value = 0.0)',
    since=2,
    traits=Trait.CHECKS_CONTENTS,
)
def onnx_pad_2(ctx: Context, data: Tensor, pads: Shape, mode: str, value: float) -> Tensor:
    return _onnx_padded(ctx, data, pads, None, mode, _as_element(ctx, value, data))


@onnx(
    "Pad",
    "(Tensor data, IntArray pads, Tensor constant_value = none, IntArray axes = none,"
    ' str mode = "constant")',
    since=11,
    traits=Trait.CHECKS_CONTENTS,
)
def onnx_pad(
    ctx: Context,
    data: Tensor,
    pads: Shape,
    constant_value: Tensor | None,
    axes: Shape | None,
    mode: str,
) -> Tensor:
    value: Item = 0.0 if data.dtype.is_float else 0
    if constant_value is not None:
        ctx.require_equal(constant_value.numel, 1, "the pad value is one number")
        same_type = constant_value.dtype is data.dtype
        value = constant_value.data[0] if constant_value.data and same_type else None
    return _onnx_padded(ctx, data, pads, axes, mode, value)


def _onnx_padded(
    ctx: Context, x: Tensor, pads: Shape, axes: Shape | None, mode: str, value: Item
) -> Tensor:
    if mode not in _MODES.values():
        raise ModelError(f"there is no pad mode {mode[:40]!r}")
    amounts = _onnx_amounts(ctx, pads, axes, len(x.ranked_at_least(1)))
    if mode != "constant":
        _require_sources(ctx, x.shape, amounts, mode)
    ctx.derivation = _padding(x, amounts, mode, value)
    return padded(ctx, x, amounts, mode, value)


def _aten_amounts(ctx: Context, x: Tensor, pad: Shape) -> Amounts:
    """PyTorch lists the pairs from the last axis backwards."""
    ctx.require(len(pad) % 2 == 0, "the amounts come in pairs")
    ctx.require(len(pad) <= 2 * x.rank, "there is at most one pair of amounts for each axis")
    pairs = list(zip(pad[::2], pad[1::2], strict=True))
    return [(0, 0)] * (x.rank - len(pairs)) + pairs[::-1]


@aten("constant_pad_nd", "(Tensor self, IntArray pad, Scalar value = 0)", traits=Trait.PURE)
def aten_constant_pad(ctx: Context, self: Tensor, pad: Shape, value: Item) -> Tensor:
    amounts = _aten_amounts(ctx, self, pad)
    for size, (before, after) in zip(self.shape, amounts, strict=True):
        if (cut := minimum(before, 0) + minimum(after, 0)) != 0:
            ctx.require(size + cut >= 0, "a negative pad removes no more than the axis has")
    value = _as_element(ctx, value, self)
    ctx.derivation = _padding(self, amounts, "constant", value)
    return padded(ctx, self, amounts, "constant", value)


def _aten_copied(ctx: Context, x: Tensor, pad: Shape, mode: str) -> Tensor:
    """Padding with an image's own elements. Only its batch may be empty."""
    count = among(len(pad), (2, 4, 6), "the number of amounts") // 2
    x.ranked(count + 1, count + 2)
    amounts = _aten_amounts(ctx, x, pad)
    axes = list(zip(x.shape, amounts, strict=True))[-count:]
    for size, (before, after) in axes:
        if mode == "reflect":
            ctx.require((before < size) & (after < size), _REFLECTS)
        elif mode == "wrap":
            ctx.require((before <= size) & (after <= size), "a circular pad wraps at most once")
            if (cut := minimum(before, 0) + minimum(after, 0)) != 0:
                left = size + cut
                ctx.assume((before <= left) & (after <= left), "a pad copies nothing that is cut")
    if mode != "wrap":
        for size in x.shape[-count - 1 :]:
            ctx.require(size >= 1, "the image is not empty")
        filled = any_of(size + before + after >= 1 for size, (before, after) in axes)
        ctx.require(filled, "something is left of the image")
    return padded(ctx, x, amounts, mode, None)


@aten(
    "pad",
    '(Tensor self, IntArray pad, str mode = "constant", Number value = none)',
    traits=Trait.PURE,
)
def aten_pad(ctx: Context, self: Tensor, pad: Shape, mode: str, value: Tensor | None) -> Tensor:
    if mode not in _MODES:
        raise ModelError(f"there is no pad mode {mode[:40]!r}")
    if mode == "constant":
        (item,) = (0,) if value is None else value.data or (None,)
        return aten_constant_pad(ctx, self, pad, item)
    return _aten_copied(ctx, self, pad, _MODES[mode])


def _bind_copying(name: str, count: int, mode: str) -> None:
    @aten(name, "(Tensor self, IntArray padding)", traits=Trait.PURE)
    def aten_copying_pad(ctx: Context, self: Tensor, padding: Shape) -> Tensor:
        ctx.require_equal(len(padding), 2 * count, "there are two amounts for each spatial axis")
        return _aten_copied(ctx, self, padding, mode)


for _count in 1, 2, 3:
    _bind_copying(f"reflection_pad{_count}d", _count, "reflect")
    _bind_copying(f"replication_pad{_count}d", _count, "edge")
