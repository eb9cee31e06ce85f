"""The built-in shape functions and control flow, for the rules of any dialect.

Each function takes shapes, states what it requires through `ctx`, and gives a shape. They follow
NumPy, and have none of the corner cases that a built-in binding adds for its runtime.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from constraints import Dim, select
from infer_rules import Context, Dialect, Shape, ShapeError, Trait, axes_of, reduced
from infer_rules.control.branch import branch
from infer_rules.control.loop import plain_loop
from infer_rules.control.protocol import REGION_RULES, over_regions
from infer_rules.indexing.spans import ENDLESS, Span
from infer_rules.layout.reshape import Zero, reshaped
from infer_rules.linalg import matmul
from infer_rules.window.conv import filter_bank
from infer_rules.window.images import image, parts
from infer_rules.window.sliding import Window, all_positive, per_axis

_T = TypeVar("_T")


def matmul_shape(ctx: Context, a: Sequence[Dim], b: Sequence[Dim]) -> Shape:
    """The product of matrices or vectors. The axes before the last two broadcast."""
    return matmul.matmul_shape(ctx, tuple(a), tuple(b))


def conv_shape(
    ctx: Context,
    x: Sequence[Dim],
    weights: Sequence[Dim],
    *,
    strides: int | Sequence[int] = 1,
    pads: int | Sequence[int | tuple[int, int]] = 0,
    dilations: int | Sequence[int] = 1,
    groups: int = 1,
    channels_last: bool = False,
) -> Shape:
    """Convolve [batch, channels, *sizes] with weights [filters, channels/groups, *kernel].

    An option is one number for all axes, or has an item for each. An axis's padding is one number
    for both sides, or a pair.
    """
    if len(x) < 3 or len(weights) != len(x):
        raise ShapeError("it requires an input and weights of one rank, which is at least 3")
    batch, channels, sizes = parts(tuple(x), channels_last)
    filters, kernel = filter_bank(ctx, channels, tuple(weights), groups)
    count = len(sizes)
    strides = all_positive(_each_axis(strides, count), count, "strides")
    dilations = all_positive(_each_axis(dilations, count), count, "dilations")
    sides = [_each_axis(pad, 2) for pad in per_axis(_each_axis(pads, count), count, "pads")]
    windows = map(Window, kernel, strides, dilations, *zip(*sides, strict=True))
    places = [window.places(ctx, size) for window, size in zip(windows, sizes, strict=True)]
    return image(batch, filters, places, channels_last)


def _each_axis(option: int | Sequence[_T], count: int) -> Sequence[_T | int]:
    return [option] * count if isinstance(option, int) else option


def reshape_shape(ctx: Context, x: Sequence[Dim], target: Sequence[Dim]) -> Shape:
    """The same elements in another shape, in which one -1 may stand for the rest."""
    return reshaped(ctx, tuple(x), tuple(target), Zero.IS_ZERO)


def slice_shape(ctx: Context, x: Sequence[Dim], *slices: slice) -> Shape:
    """Python's slices of the leading axes. Their bounds and steps may be formulas."""
    if len(slices) > len(x):
        raise ShapeError(f"it slices {len(slices)} axes of a tensor of rank {len(x)}")
    lengths = []
    for size, part in zip(x, slices, strict=False):
        step = 1 if part.step is None else part.step
        start = select(step > 0, 0, -1) if part.start is None else part.start
        stop = select(step > 0, ENDLESS, -ENDLESS) if part.stop is None else part.stop
        lengths.append(Span(size, start, stop, step).length(ctx))
    return (*lengths, *x[len(slices) :])


def reduce_shape(
    ctx: Context, x: Sequence[Dim], axes: Iterable[Dim] | None = None, keepdims: bool = False
) -> Shape:
    """Fold these axes, which may count from the end. None means all of them."""
    return reduced(tuple(x), range(len(x)) if axes is None else axes_of(axes, len(x)), keepdims)


def define_branch(dialect: Dialect, name: str) -> None:
    """Give a dialect an op that takes a condition, and runs `then_branch` or `else_branch`."""
    signature = "(Tensor cond) -> Tensor[](outputs)"
    dialect(name, signature, takes_unknown=True, traits=Trait.BRANCH)(_own_copy(branch, dialect))


def define_loop(dialect: Dialect, name: str) -> None:
    """Give a dialect an op that repeats its `body`.

    The operands are the most trips, the condition to start, and the values to carry. Either of the
    first two may be None. The body takes the trip's number and the values, and gives the condition
    to go on and the new values.
    """
    signature = (
        "(Tensor limit = none, Tensor cond = none, Tensor[] values = none) -> Tensor[](outputs)"
    )
    dialect(name, signature, takes_unknown=True)(_own_copy(plain_loop, dialect))


def _own_copy(rule: Callable[..., None], dialect: Dialect) -> Callable[..., None]:
    """A rule from outside this package is the user's, and so is left out of the built-in index."""
    steps, regions, operands, results = REGION_RULES[rule]
    copy = over_regions(*regions, kept_operands=operands, kept_results=results)(steps)
    copy.__module__ = dialect.name
    return copy
