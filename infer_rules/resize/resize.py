"""Resize and Upsample: ONNX's way to give a tensor new sizes, outright or by scales."""

from collections.abc import Sequence
from functools import partial
from math import floor

from constraints import Cond, Dim, UndecidedError, any_of, eq, maximum, minimum
from infer_rules import (
    Context,
    DType,
    Item,
    ModelError,
    Ratio,
    Shape,
    ShapeError,
    Tensor,
    Trait,
    Unknown,
    axes_of,
    onnx,
)
from infer_rules.elementwise import estimates, rounding
from infer_rules.elementwise.floats import rounded
from infer_rules.resize.scaling import scaled_size

_PROPORTIONAL = ("not_larger", "not_smaller")


def _one_for_each(values: Sequence[object], axes: Sequence[object], name: str) -> None:
    if len(values) != len(axes):
        raise ShapeError(f"it resizes {len(axes)} axes, and {name} has {len(values)} items")


def _float32(number: float) -> float:
    return rounded(number, DType.FLOAT32) or 0.0


def _rounded_in_floats(old: Sequence[int], wanted: Sequence[int], larger: bool) -> list[Dim]:
    scales = [_float32(w / n) if n else 1.0 for n, w in zip(old, wanted, strict=True)]
    scale = max(scales) if larger else min(scales)
    return [floor(_float32(scale * n) + 0.5) for n in old]


def _in_proportion(ctx: Context, old: Shape, wanted: Shape, larger: bool) -> list[Dim]:
    """Scale all sizes alike, by the largest or the smallest of the wanted scales."""
    numbers = [size for size in old + wanted if isinstance(size, int)]
    if len(numbers) == 2 * len(old):
        return _rounded_in_floats(numbers[: len(old)], numbers[len(old) :], larger)
    for n, goal in zip(old, wanted, strict=True):
        # A scale of 0 does no harm where the largest one is taken.
        is_scaled = (n >= 1) & (goal >= (0 if larger else 1))
        ctx.assume(is_scaled, "an image that keeps its aspect ratio is not empty")
    # Rounding keeps the order of the scales, so the choice between them can come last.
    pick = maximum if larger else minimum
    new = {}
    for size in dict.fromkeys(old):
        ends = list(map(partial(_scaled_alike, ctx, size), old, wanted))
        bounds: tuple[Dim, Dim | None] = 0, None
        if all(ends):
            least, most, _ = zip(*filter(None, ends), strict=True)
            bounds = pick(*least), pick(*most)
        new[size] = ctx.fresh("scaled", "a size that keeps the aspect ratio in float32", *bounds)
    return [new[size] for size in old]


def _scaled_alike(ctx: Context, size: Dim, n: Dim, goal: Dim) -> rounding.Outcomes | None:
    """round(goal/n * size) in float32. A product that should be a half may go either way."""
    length, divisor, dividend = [estimates.of_unknown_type(Ratio(d)) for d in (size, n, goal)]
    scale = dividend and divisor and estimates.divide(dividend, divisor, DType.FLOAT32)
    product = scale and length and estimates.multiply(scale, length, DType.FLOAT32)
    return product and rounding.outcomes(ctx, product, rounding.HALF_UP)


def _is_resizable(size: Dim, goal: Dim) -> Cond:
    if (filled := goal >= 1) is True:
        return size >= 1
    return ((size >= 1) & filled) | (eq(size, 0) & eq(goal, 0))


def _to_sizes(ctx: Context, old: Shape, wanted: Shape, policy: str) -> Sequence[Dim]:
    _one_for_each(wanted, old, "sizes")
    reason = "a resized axis is empty only if it was empty, and then stays so"
    pairs = list(zip(old, wanted, strict=True))
    for size, goal in pairs:
        if policy == "not_smaller":
            ctx.require((size >= 1) | eq(goal, 0), reason)
        elif size != goal:
            ctx.require(_is_resizable(size, goal), reason)
    if policy == "not_smaller" and pairs:
        # The largest scale serves every axis, and that of an empty axis is 1.
        ctx.require(any_of((goal >= 1) | eq(size, 0) for size, goal in pairs), reason)
    if policy == "stretch":
        return wanted
    if policy not in _PROPORTIONAL:
        raise ModelError(f"keep_aspect_ratio_policy cannot be {policy[:40]!r}")
    return _in_proportion(ctx, old, wanted, policy == "not_smaller")


def _by_scales(ctx: Context, old: Shape, scales: Sequence[Item]) -> list[Dim]:
    _one_for_each(scales, old, "scales")
    return [scaled_size(ctx, n, scale, DType.FLOAT32) for n, scale in zip(old, scales, strict=True)]


@onnx(
    "Resize",
    "(Tensor x, Tensor roi = none, Scalar[] scales = {}, IntArray sizes = {}, int antialias = 0,"
    ' int[] axes = {}, str coordinate_transformation_mode = "half_pixel",'
    " float cubic_coeff_a = -0.75, int exclude_outside = 0, float extrapolation_value = 0.0,"
    ' str keep_aspect_ratio_policy = "stretch", str mode = "nearest",'
    ' str nearest_mode = "round_prefer_floor")',
    since=11,
    takes_unknown=True,
    traits=Trait.WINDOW,
)
def resize(
    ctx: Context,
    x: Tensor | Unknown,
    scales: tuple[Item, ...],
    sizes: Shape,
    axes: tuple[int, ...],
    keep_aspect_ratio_policy: str,
) -> Tensor:
    """The specification multiplies the scales by the extent of `roi`; onnxruntime does not."""
    if isinstance(x, Unknown):
        if not (sizes and x.dtype) or axes or keep_aspect_ratio_policy != "stretch":
            raise UndecidedError(x.cause)
        for size in sizes:
            ctx.require(size >= 0, "no size is negative")
        return Tensor(sizes, x.dtype)
    if bool(scales) == bool(sizes):
        raise ModelError("it needs either scales or sizes, and not both")
    chosen = axes_of(axes, x.rank) or range(x.rank)
    old = tuple([x.shape[axis] for axis in chosen])
    if sizes and min(axes, default=0) < 0 and keep_aspect_ratio_policy in _PROPORTIONAL:
        _one_for_each(sizes, old, "sizes")
        reason = "a size on which runtimes differ, as onnxruntime skips a negative axis here"
        new: Sequence[Dim] = [ctx.fresh("scaled", reason) for _ in old]
    elif sizes:
        new = _to_sizes(ctx, old, sizes, keep_aspect_ratio_policy)
    else:
        new = _by_scales(ctx, old, scales)
    changed = dict(zip(chosen, new, strict=True))
    return Tensor([changed.get(axis, size) for axis, size in enumerate(x.shape)], x.dtype)


@onnx("Resize", '(Tensor x, Scalar[] scales, str mode = "nearest")', since=10, traits=Trait.WINDOW)
def resize_by_scales(ctx: Context, x: Tensor, scales: tuple[Item, ...]) -> Tensor:
    return Tensor(_by_scales(ctx, x.shape, scales), x.dtype)


@onnx("Upsample", '(Tensor x, Scalar[] scales, str mode = "nearest")', since=7, traits=Trait.WINDOW)
def upsample(ctx: Context, x: Tensor, scales: tuple[Item, ...]) -> Tensor:
    for scale in scales:
        if isinstance(scale, Ratio):
            ctx.require(scale.numerator >= scale.denominator, "each scale is at least 1")
        elif isinstance(scale, int | float):
            ctx.require(scale >= 1, "each scale is at least 1")
    return resize_by_scales(ctx, x, scales)
