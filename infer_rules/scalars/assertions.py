"""Ops that stop a run unless something holds. What they check becomes a requirement."""

from __future__ import annotations

from constraints import GE, Cond, Condition
from infer_rules import Context, DType, Shape, ShapeError, Tensor, aten, same_shape
from infer_rules.scalars.item import only_element
from infer_rules.scalars.operators import integer_in, truth

_RANGE = "(Number size, int min = none, int max = none) -> ()"


def _only_fits_int64(condition: Cond) -> bool:
    """Export asserts such a bound on counts, and no tensor is large enough to break it."""
    if not isinstance(condition, Condition) or condition.kind is not GE:
        return False
    room = condition.args[0]
    return bool(room.const >= 2**62 and all(factor == -1 for _, factor in room.terms))


@aten("_assert_scalar", "(Number self, str assert_msg) -> ()")
def assert_scalar(ctx: Context, self: Tensor) -> None:
    """The message is left out of the reason, as it speaks of PyTorch's own symbols."""
    if (holds := truth(ctx, self)) is not None and not _only_fits_int64(holds):
        ctx.require(holds, "the program's assertion holds")


@aten("_assert_async", "(Tensor self) -> ()")
@aten("_assert_async.msg", "(Tensor self, str assert_msg) -> ()")
def assert_tensor(ctx: Context, self: Tensor) -> None:
    assert_scalar(ctx, only_element(ctx, self))


@aten(
    "_assert_tensor_metadata",
    "(Tensor a, IntArray size = none, IntArray stride = none, DataType dtype = none) -> ()",
)
def assert_metadata(ctx: Context, a: Tensor, size: Shape | None, dtype: DType | None) -> None:
    if dtype not in (None, a.dtype):
        raise ShapeError(f"it requires a tensor of type {dtype}, and has {a.dtype}")
    if size is not None:
        same_shape(ctx, a.shape, size, "the tensor has the asserted shape")


@aten("sym_constrain_range", _RANGE)
def constrain_range(ctx: Context, size: Tensor, min: int | None, max: int | None) -> None:
    if (number := integer_in(size)) is not None:
        ctx.require(min is None or number >= min, f"the number is at least {min}")
        ctx.require(max is None or number <= max, f"the number is at most {max}")


@aten("sym_constrain_range_for_size", _RANGE)
def constrain_size(ctx: Context, size: Tensor, min: int | None, max: int | None) -> None:
    ctx.require(max is None or max > 2, "the upper bound of a size is above 2")
    constrain_range(ctx, size, min or 0, max)
