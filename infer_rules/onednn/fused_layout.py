"""The reshapes that Paddle's passes fold into a neighbouring op, as attributes of that op."""

from math import prod

from constraints import divisible, eq
from infer_rules import Context, ModelError, Shape, axes_of
from infer_rules.layout.reshape import Zero, reshaped
from infer_rules.window.sliding import Ints

_FITS = "a fused reshape keeps the number of elements"


def permuted(shape: Shape, order: Ints) -> Shape:
    if sorted(order) != list(range(len(shape))):
        raise ModelError(f"{list(order[:16])} is no order of the axes of {list(shape)}")
    return tuple([shape[axis] for axis in order])


def viewed(ctx: Context, shape: Shape, target: Ints) -> Shape:
    """How a kernel reads an operand. A 0 copies a size, and nothing checks the element count."""
    if 0 in target[len(shape) :] or [size for size in target if size < 0] not in ([], [-1]):
        raise ModelError(f"{list(target[:16])} is no fused reshape of {list(shape)}")
    own = [size for axis, size in enumerate(shape) if target[axis : axis + 1] != (0,)]
    given = prod([size for size in target if size > 0])
    ctx.assume(divisible(prod(own), given) if -1 in target else eq(prod(own), given), _FITS)
    rest = prod(own) // given
    return tuple([shape[i] if n == 0 else rest if n < 0 else n for i, n in enumerate(target)])


def with_fused_reshape(ctx: Context, shape: Shape, target: Ints) -> Shape:
    return reshaped(ctx, shape, target, Zero.IS_ZERO) if target else shape


def without_fused_squeeze(ctx: Context, shape: Shape, axes: Ints) -> Shape:
    """Unlike the op `squeeze`, a fused one refuses an axis whose size is not 1."""
    gone = axes_of(axes, len(shape))
    for axis in gone:
        ctx.require_equal(shape[axis], 1, "a squeezed axis has size 1")
    return tuple([size for axis, size in enumerate(shape) if axis not in gone])
