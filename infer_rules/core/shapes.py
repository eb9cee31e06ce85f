"""Shape arithmetic that many families share."""

from __future__ import annotations

from collections.abc import Container, Sequence

from constraints import Dim, broadcast, broadcastable
from infer_rules.core.context import Context
from infer_rules.core.errors import ShapeError
from infer_rules.core.values import Shape


def broadcast_shapes(ctx: Context, *shapes: Shape) -> Shape:
    """NumPy's broadcasting."""
    distinct = [shape for shape in dict.fromkeys(shapes) if shape]
    if len(distinct) <= 1:
        return distinct[0] if distinct else ()
    result: list[Dim] = []
    for axis in range(-max(map(len, distinct)), 0):
        sizes = [s[axis] for s in distinct if len(s) >= -axis and s[axis] != 1]
        if not sizes or sizes.count(sizes[0]) == len(sizes):
            result.append(sizes[0] if sizes else 1)
            continue
        fits = broadcastable(*sizes)
        if fits is False:
            clash = " and ".join(map(str, list(dict.fromkeys(sizes))[:4]))
            raise ShapeError(f"it cannot broadcast the sizes {clash}")
        ctx.require(fits, "the operands broadcast")
        result.append(broadcast(*sizes))
    return tuple(result)


def same_shape(ctx: Context, a: Sequence[Dim], b: Sequence[Dim], reason: str) -> Shape:
    """Require two shapes to be equal, and give the simpler size on each axis."""
    if len(a) != len(b):
        raise ShapeError(f"it requires that {reason}, but {list(a)} is not {list(b)}")
    return tuple([ctx.require_equal(x, y, reason) for x, y in zip(a, b, strict=True)])


def reduced(shape: Shape, axes: Container[int], keepdim: bool) -> Shape:
    """The shape after reducing these axes, which count from the front."""
    if keepdim:
        return tuple([1 if axis in axes else dim for axis, dim in enumerate(shape)])
    return tuple([dim for axis, dim in enumerate(shape) if axis not in axes])


def replaced(shape: Shape, axis: int, *dims: Dim) -> Shape:
    """The shape with any number of sizes in place of one axis, which counts from the front."""
    return (*shape[:axis], *dims, *shape[axis + 1 :])
