"""Reshape: the same elements in another shape, where -1 and 0 may stand for sizes.

An entry that comes from a tensor's contents may be meant as -1 or 0. If it is the only one, the
element count gives its size. Otherwise it gives a choice, which gets a name if it is long.

An entry that is computed from sizes is meant as a size, so it stays as it is, and an assumption
covers the corner in which the runtime would read it otherwise. Constants always get the runtime's
own answer. So does a formula for which 0 is no corner, and every entry when `ctx.exact` is set.
"""

from collections.abc import Sequence
from enum import Enum, auto
from math import prod

from constraints import SELECT, Cond, Dim, abridged, all_of, any_of, eq, implies, ne, negate, select
from infer_rules import (
    Context,
    Shape,
    ShapeError,
    Tensor,
    Trait,
    Unknown,
    aten,
    onnx,
    paddle,
    replaced,
)
from infer_rules.core.call import check_rank
from infer_rules.core.corners import is_often_zero
from infer_rules.core.fitting import is_empty
from infer_rules.core.tallies import Flow

_SAME_COUNT = "the new shape holds as many elements as the old"
_HAS_SOURCE = "the new shape has no 0 past the old rank, as 0 means the old size"
_ONE_REST = "only one entry of the new shape is -1"
_NO_ZERO = "no size beside -1 is 0"
_DIVIDES = "the other sizes divide the element count, so that -1 is a whole size"
_LEAST_ENTRY = "no entry of the new shape is below -1"
_NO_COPY = "no computed size in the new shape is 0, as 0 means the old size"


class Zero(Enum):
    """What a 0 in the target means."""

    COPIES = auto()  # the operand's size on the same axis
    COPIES_UNLESS_EMPTY = auto()  # the same, but 0 if the operand has no elements
    IS_ZERO = auto()


def may_be_marker(entry: Dim) -> bool:
    """Whether a formula may be negative on purpose, as contents and a choice of -1 may."""
    if isinstance(entry, int) or entry.lo >= 0:
        return False
    chosen = entry.atom is not None and entry.atom.kind is SELECT
    signed = chosen or entry.hi < 0 or any(atom.lo < 0 for atom in entry.symbols)
    return signed and (entry >= 0) is not True


def reshaped(ctx: Context, shape: Shape, target: Shape, zero: Zero) -> Shape:
    if target == shape:
        return shape
    has_markers = _has_markers(ctx, shape, target)
    if ctx.exact:
        return _chosen(ctx, shape, target, zero)
    if has_markers:
        counted = _by_count(ctx, shape, target, zero)
        return counted or tuple(map(abridged, _chosen(ctx, shape, target, zero)))
    if zero is not Zero.IS_ZERO and any(is_often_zero(n) and n not in shape for n in target):
        return _chosen(ctx, shape, target, zero)
    sizes, as_written = _zeros_read(ctx, shape, target, zero)
    if -1 in target:
        ctx.assume(as_written, _NO_COPY)
        axis = target.index(-1)
        sizes[axis] = _rest(ctx, shape, sizes[:axis] + sizes[axis + 1 :], zero, as_written)
    elif (same := _same_count(shape, sizes)) is not False:
        _require_same_count(ctx, shape, sizes, same, as_written)
    elif as_written is True:
        raise ShapeError(f"it cannot reshape {list(shape)} to {sizes}: the element counts differ")
    else:  # only a copied size can make the counts agree
        return _chosen(ctx, shape, target, zero)
    return tuple(sizes)


def _has_markers(ctx: Context, shape: Shape, target: Shape) -> bool:
    """State the range of each entry, and tell whether a formula may be meant as -1 or 0."""
    rests = target.count(-1)
    ctx.require(rests <= 1, _ONE_REST)
    found = False
    for entry in target:
        if isinstance(entry, int):
            ctx.require(entry >= -1, _LEAST_ENTRY)
        elif entry.lo < 0 and entry not in shape:
            is_marker = may_be_marker(entry)
            found |= is_marker
            if rests:
                ctx.require(entry >= 0, "only one entry of the new shape is negative")
            elif is_marker:
                ctx.require(entry >= -1, _LEAST_ENTRY)
            else:
                ctx.assume(entry >= 0, "a computed size in the new shape is not negative")
    return found


def _by_count(ctx: Context, shape: Shape, target: Shape, zero: Zero) -> Shape | None:
    """Where only one entry may be -1 or 0, the element count gives its size in each case."""
    axes = [axis for axis, entry in enumerate(target) if entry == -1 or may_be_marker(entry)]
    if len(axes) != 1 or any(map(is_often_zero, replaced(target, axes[0]))):
        return None
    axis, entry = axes[0], target[axes[0]]
    if 0 in shape or (0 in target and zero is not Zero.COPIES):
        return None
    sizes, as_written = _zeros_read(ctx, shape, replaced(target, axis, -1), zero)
    shared, old_only, new_only = _cancelled(shape, replaced(tuple(sizes), axis))
    count, divisor = prod(old_only), prod(new_only)
    rest = sizes[axis] = count // divisor
    copies = zero is Zero.COPIES or (zero is not Zero.IS_ZERO and negate(is_empty(shape)))
    is_copy = eq(entry, 0) & copies
    agrees = (eq(entry, rest) & negate(is_copy)) | (
        axis < len(shape) and is_copy & eq(shape[axis], rest)
    )
    divides = rest * divisor == count or eq(divisor, 0) | eq(count % divisor, 0)
    plain = as_written & negate(is_empty(new_only))
    usual = plain & negate(is_empty(shared))
    ctx.assume(plain, _NO_COPY)
    ctx.require(implies(usual, divides), _DIVIDES)
    ctx.require(implies(usual, eq(entry, -1) | agrees), _SAME_COUNT)
    reason = "an empty tensor is given the size that it would get if it were filled"
    if zero is Zero.COPIES:
        ctx.require(implies(as_written & eq(entry, -1), negate(is_empty(shared))), _NO_ZERO)
    else:
        agrees |= eq(entry, -1) & negate(is_empty(old_only))
    ctx.assume(negate(is_empty(shared)) | agrees, reason)
    return tuple(sizes)


def _zeros_read(ctx: Context, shape: Shape, target: Shape, zero: Zero) -> tuple[list[Dim], Cond]:
    """The target with each plain 0 resolved, and the condition that no formula copies a size."""
    sizes = list(target)
    as_written: Cond = True
    if zero is Zero.IS_ZERO:
        return sizes, True
    for axis, entry in enumerate(target):
        old = shape[axis] if axis < len(shape) else None
        if entry == old or (entry != 0 if isinstance(entry, int) else entry.lo > 0):
            continue
        kept = False if zero is Zero.COPIES else is_empty(shape)
        if old is None:
            ctx.require(ne(entry, 0) | kept, _HAS_SOURCE)
        elif entry != 0:
            as_written &= (entry >= 1) | kept | (old <= 0)
        elif kept is not True:
            sizes[axis] = old
            if kept is not False:
                filled = negate(is_empty(replaced(shape, axis)))
                ctx.assume(
                    filled | (old <= 0),
                    "the tensor is not empty, where a 0 in the new shape keeps a size",
                )
    if as_written is False:
        return list(_zeros_chosen(ctx, shape, target, zero)), True
    return sizes, as_written


def _cancelled(old: Sequence[Dim], new: Sequence[Dim]) -> tuple[list[Dim], list[Dim], list[Dim]]:
    """The sizes that both shapes have, those of the old alone, and those of the new alone."""
    shared, old_only, new_only = [], list(old), []
    for size in new:
        if size in old_only:
            old_only.remove(size)
            shared.append(size)
        else:
            new_only.append(size)
    return shared, old_only, new_only


def _same_count(shape: Shape, sizes: list[Dim]) -> Cond:
    shared, old_only, new_only = _cancelled(shape, sizes)
    same = eq(prod(old_only), prod(new_only))
    return same is True or same | is_empty(shared)


def _require_same_count(
    ctx: Context, shape: Shape, sizes: list[Dim], same: Cond, as_written: Cond
) -> None:
    if as_written is True:
        ctx.require(same, _SAME_COUNT)
    elif same is True:
        # A copied size adds elements to an empty tensor, unless another size stays 0.
        stays_empty = any_of((a <= 0) & (b <= 0) for a, b in zip(shape, sizes, strict=False))
        ctx.require(as_written | stays_empty, _SAME_COUNT)
        ctx.assume(as_written | negate(stays_empty), _NO_COPY)
    else:
        ctx.require(implies(as_written, same), _SAME_COUNT)
        ctx.assume(as_written, _NO_COPY)


def _rest(ctx: Context, shape: Shape, others: list[Dim], zero: Zero, as_written: Cond) -> Dim:
    """The size that -1 stands for, beside the other sizes."""
    shared, old_only, new_only = _cancelled(shape, others)
    if zero is Zero.COPIES:
        for size in others:
            if (filled := size >= 1) is not True:
                ctx.require(implies(as_written, filled), _NO_ZERO)
    else:
        old_empty = is_empty(old_only)
        both_empty = old_empty is not False and old_empty & is_empty(shared)
        plain = negate(is_empty(new_only) | both_empty)
        if plain is False:
            return _rest_among_zeros(ctx, shape, others, zero)
        ctx.assume(plain, _NO_ZERO)
    count, divisor = prod(old_only), prod(new_only)
    if divisor == 1:
        return count
    rest = count // divisor
    if rest * divisor != count:
        divides = eq(divisor, 0) | eq(count % divisor, 0)
        ctx.require(implies(as_written, divides), _DIVIDES)
    return rest


def _rest_among_zeros(ctx: Context, shape: Shape, others: list[Dim], zero: Zero) -> Dim:
    """Beside a 0, the runtimes work out -1 from the sizes that are not 0."""
    ctx.require(is_empty(shape), _SAME_COUNT)
    count, divisor = [prod(select(d <= 0, 1, d) for d in dims) for dims in (shape, others)]
    if zero is Zero.COPIES_UNLESS_EMPTY:
        old, new = [sum(select(d <= 0, 1, 0) for d in dims) for dims in (shape, others)]
        ctx.require(eq(old, new), "beside -1, the old and the new shape have as many zeros")
    ctx.require(eq(count % divisor, 0), _DIVIDES)
    return count // divisor


def _zeros_chosen(ctx: Context, shape: Shape, target: Shape, zero: Zero) -> Shape:
    if zero is Zero.IS_ZERO:
        return target
    copies = zero is Zero.COPIES or negate(is_empty(shape))
    for entry in target[len(shape) :]:
        ctx.require(ne(entry, 0) | negate(copies), _HAS_SOURCE)
    pairs = zip(target, shape, strict=False)
    return (*[select(eq(new, 0) & copies, old, new) for new, old in pairs], *target[len(shape) :])


def _chosen(ctx: Context, shape: Shape, target: Shape, zero: Zero) -> Shape:
    """The exact answer for entries that may be -1 or 0 at run time."""
    sizes = _zeros_chosen(ctx, shape, target, zero)
    if -1 in target:
        axis = target.index(-1)
        rest = _rest(ctx, shape, [*sizes[:axis], *sizes[axis + 1 :]], zero, True)
        return (*sizes[:axis], rest, *sizes[axis + 1 :])
    count, result = prod(shape), list(sizes)
    rests = {axis: eq(entry, -1) for axis, entry in enumerate(target) if may_be_marker(entry)}
    for axis, is_rest in rests.items():
        others = sizes[:axis] + sizes[axis + 1 :]
        alone = all_of(target[other] >= 0 for other in rests if other < axis)
        ctx.require(implies(is_rest, alone), _ONE_REST)
        state = ctx.require if zero is Zero.COPIES else ctx.assume
        state(implies(is_rest, all_of(ne(size, 0) for size in others)), _NO_ZERO)
        if (divisor := prod(others)) != 0:
            divides = eq(divisor, 0) | eq(count % divisor, 0)
            ctx.require(implies(is_rest, divides), _DIVIDES)
            result[axis] = select(is_rest, count // divisor, sizes[axis])
    ctx.require(any_of(rests.values()) | eq(prod(sizes), count), _SAME_COUNT)
    return tuple(result)


def from_target(ctx: Context, x: Unknown, target: Shape, zero: Zero) -> Tensor | Unknown:
    """What the target alone says of the result, where the operand's shape is not known."""
    if x.dtype is None:
        return x
    least = 0 if zero is Zero.IS_ZERO else 1
    sizes = []
    for entry in target:
        if may_be_marker(entry) or (entry >= least) is False:
            sizes.append(ctx.fresh("size", "a size that is taken from a tensor of unknown shape"))
        else:
            ctx.assume(entry >= least, f"each computed size in the new shape is at least {least}")
            sizes.append(entry)
    return Tensor(sizes, x.dtype)


def reshape(ctx: Context, x: Tensor | Unknown, target: Shape, zero: Zero) -> Tensor | Unknown:
    check_rank(len(target))
    ctx.preserves_contents()
    if isinstance(x, Tensor):
        return x.reshaped(reshaped(ctx, x.shape, target, zero))
    return from_target(ctx, x, target, zero)


@paddle(
    "reshape",
    "(Tensor x, IntArray shape)",
    takes_unknown=True,
    traits=Trait.PURE | Trait.RESHAPE | Trait.VIEW,
)
def paddle_reshape(ctx: Context, x: Tensor | Unknown, shape: Shape) -> Tensor | Unknown:
    return reshape(ctx, x, shape, Zero.COPIES_UNLESS_EMPTY)


@onnx(
    "Reshape",
    "(Tensor data, IntArray shape, bool allowzero = false)",
    takes_unknown=True,
    traits=Trait.PURE | Trait.RESHAPE | Trait.VIEW,
)
def onnx_reshape(
    ctx: Context, data: Tensor | Unknown, shape: Shape, allowzero: bool
) -> Tensor | Unknown:
    return reshape(ctx, data, shape, Zero.IS_ZERO if allowzero else Zero.COPIES)


def viewed(ctx: Context, x: Tensor | Unknown, target: Shape) -> Tensor | Unknown:
    """PyTorch's reshape, in which 0 is a size, and is refused beside -1."""
    if isinstance(x, Unknown) or -1 not in target:
        return reshape(ctx, x, target, Zero.IS_ZERO)
    check_rank(len(target))
    ctx.preserves_contents()
    ctx.require(target.count(-1) == 1, _ONE_REST)
    axis = target.index(-1)
    rest = _rest(ctx, x.shape, list(replaced(target, axis)), Zero.COPIES, True)
    return x.reshaped(replaced(target, axis, rest))


# A view also needs strides that fit, which shapes do not show.
@aten(
    "view view_copy _unsafe_view _reshape_copy",
    "(Tensor self, IntArray size)",
    takes_unknown=True,
    traits=Trait.VIEW,
)
def aten_view(ctx: Context, self: Tensor | Unknown, size: Shape) -> Tensor | Unknown:
    ctx.derivation = Flow.RESHAPED
    return viewed(ctx, self, size)


@aten(
    "reshape",
    "(Tensor self, IntArray shape)",
    takes_unknown=True,
    traits=Trait.PURE | Trait.MAY_VIEW,
)
def aten_reshape(ctx: Context, self: Tensor | Unknown, shape: Shape) -> Tensor | Unknown:
    return aten_view(ctx, self, shape)


@aten("view_as", "(Tensor self, Tensor other)", traits=Trait.VIEW)
@aten("reshape_as", "(Tensor self, Tensor other)", traits=Trait.PURE | Trait.MAY_VIEW)
def aten_view_as(ctx: Context, self: Tensor, other: Tensor) -> Tensor | Unknown:
    return aten_view(ctx, self, other.shape)
