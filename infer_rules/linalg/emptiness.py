"""Some of Paddle's kernels give an empty operand a result of another rank or element type."""

from constraints import Dim, eq
from infer_rules import Context


def taken_as_empty(ctx: Context, numel: Dim) -> bool:
    """Whether there are surely no elements. If that is open, it assumes that there are some."""
    if eq(numel, 0) is True:
        return True
    ctx.assume(numel >= 1, "the matrices are not empty")
    return False
