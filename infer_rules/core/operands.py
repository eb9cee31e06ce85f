"""Checks for ops with many side operands, each of which has a shape that the main one dictates."""

from collections.abc import Sequence

from constraints import Cond, Dim, any_of, divisible
from infer_rules.core.context import Context
from infer_rules.core.errors import ModelError, ShapeError
from infer_rules.core.fitting import are_same
from infer_rules.core.shapes import same_shape
from infer_rules.core.values import Tensor


def has_shape(x: Tensor, shape: Sequence[Dim]) -> Cond:
    return are_same(x.shape, shape)


def require_shape(ctx: Context, x: Tensor | None, shape: Sequence[Dim], reason: str) -> None:
    """Require an operand, unless it is left out, to have this shape."""
    if x is not None and x.shape != shape:
        same_shape(ctx, x.shape, shape, reason)


def require_any_shape(
    ctx: Context, x: Tensor | None, shapes: Sequence[Sequence[Dim]], reason: str
) -> None:
    """Require an operand, unless it is left out, to have one of these shapes."""
    if x is None or x.shape in shapes:
        return
    fits = any_of(has_shape(x, shape) for shape in shapes)
    if fits is False:
        wanted = " or ".join(str(list(shape)) for shape in shapes)
        raise ShapeError(f"it requires that {reason}, but {list(x.shape)} is not {wanted}")
    ctx.require(fits, reason)


def require_features(ctx: Context, size: Dim, **vectors: Tensor | None) -> None:
    """Require each named operand that is given to be a vector of this size."""
    for name, vector in vectors.items():
        if vector is not None and vector.shape != (size,):
            same_shape(ctx, vector.shape, (size,), f"{name} has one item for each feature")


def require_single(ctx: Context, **operands: Tensor | None) -> None:
    """Require each named operand that is given to be a scalar or a vector of one item."""
    for name, operand in operands.items():
        if operand is not None and operand.shape:
            same_shape(ctx, operand.shape, (1,), f"{name} is a single number")


def positive(count: int | None, name: str) -> int:
    """An attribute that counts something of which there is at least one."""
    if count is None or count < 1:
        raise ModelError(f"attribute {name} must be a positive number, not {count}")
    return count


def among(value: int, choices: Sequence[int], name: str) -> int:
    """An attribute that picks one of a few modes."""
    if value not in choices:
        wanted = " or ".join(map(str, choices))
        raise ModelError(f"attribute {name} must be {wanted}, not {value}")
    return value


def given(operand: Tensor | None, name: str) -> Tensor:
    """An optional operand that this form of the op cannot do without."""
    if operand is None:
        raise ModelError(f"operand {name} is missing")
    return operand


def share(ctx: Context, size: Dim, parts: Dim, reason: str) -> Dim:
    """The size of each of some equal parts."""
    ctx.require(divisible(size, parts), reason)
    return size // parts


def wanted(mask: Sequence[bool], *results: Tensor) -> tuple[Tensor | None, ...]:
    """The results that an op's `output_mask` asks for. The others are left out."""
    if len(mask) != len(results):
        raise ModelError(f"output_mask needs {len(results)} items, and has {len(mask)}")
    return tuple([x if is_wanted else None for is_wanted, x in zip(mask, results, strict=True)])
