"""Questions about whole shapes that most families ask."""

from collections.abc import Sequence

from constraints import Cond, Dim, all_of, any_of, eq
from infer_rules.core.context import Context
from infer_rules.core.errors import ShapeError
from infer_rules.core.shapes import same_shape
from infer_rules.core.values import Shape


def is_empty(shape: Sequence[Dim]) -> Cond:
    return 0 in shape or any_of([dim <= 0 for dim in shape if not isinstance(dim, int)])


def are_same(a: Sequence[Dim], b: Sequence[Dim]) -> Cond:
    return len(a) == len(b) and all_of(map(eq, a, b))


def require_same(ctx: Context, a: Shape, b: Shape, reason: str, unless: Cond) -> None:
    """Require two shapes to be equal. Paddle skips many such checks on an empty tensor."""
    if unless is False:
        same_shape(ctx, a, b, reason)
    elif a != b:
        ctx.require(unless | are_same(a, b), reason)


def stretches(shape: Sequence[Dim], target: Sequence[Dim]) -> Cond:
    """Whether a shape broadcasts to the target, and leaves it as it is."""
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all_of(eq(a, b) | eq(a, 1) for a, b in pairs)


def require_stretches(
    ctx: Context, shape: Sequence[Dim], target: Sequence[Dim], reason: str
) -> None:
    """Require `stretches` axis by axis, and name the sizes that clash."""
    if len(shape) > len(target):
        raise ShapeError(
            f"it requires that {reason}, but {list(shape)} has more axes than {list(target)}"
        )
    for size, wanted in zip(reversed(shape), reversed(target), strict=False):
        if size != wanted and size != 1:
            fits = eq(size, wanted) | eq(size, 1)
            if fits is False:
                raise ShapeError(f"it requires that {reason}, but {size} is not {wanted}")
            ctx.require(fits, reason)
