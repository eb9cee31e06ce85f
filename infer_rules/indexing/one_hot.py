"""One-hot: each index becomes a vector with one element set."""

from constraints import Dim, eq, ne, negate, select
from infer_rules import (
    Context,
    DType,
    Item,
    Tensor,
    Trait,
    aten,
    axis_of,
    onnx,
    paddle,
)
from infer_rules.core.contents import Index, is_small, item_at
from infer_rules.core.contents import indices as every_index
from infer_rules.core.fitting import is_empty
from infer_rules.indexing.positions import greatest, require_indices, require_not_negative


def _marked(x: Tensor, depth: Dim, axis: int, dtype: DType, off: Item, on: Item) -> Tensor:
    """Exporters compute sizes this way, as in the repeats of a `repeat_interleave`."""
    shape = (*x.shape[:axis], depth, *x.shape[axis:])
    if not (x.data and x.dtype.is_integer and dtype.is_integer and is_small(shape)):
        return Tensor(shape, dtype)

    def element(index: Index) -> Item:
        given, place = item_at(x, index[:axis] + index[axis + 1 :]), index[axis]
        if isinstance(given, Dim) and isinstance(on, Dim) and isinstance(off, Dim):
            return select(eq(given, place) | eq(given, place - depth), on, off)
        return None

    return Tensor(shape, dtype, map(element, every_index(shape)))


@onnx("OneHot", "(Tensor indices, Scalar(int) depth, Tensor values, int axis = -1)", since=9)
def onnx_one_hot(ctx: Context, indices: Tensor, depth: Dim, values: Tensor, axis: int) -> Tensor:
    axis = axis_of(axis, len(indices.ranked_at_least(1)) + 1)
    ctx.require(depth >= 1, "there is at least one class")
    ctx.require_equal(values.ranked(1)[0], 2, "the values are an off and an on value")
    off, on = values.data or (None, None)
    return _marked(indices, depth, axis, values.dtype, off, on)


@paddle("one_hot", "(Tensor x, Scalar(int) num_classes)")
def paddle_one_hot(ctx: Context, x: Tensor, num_classes: Dim) -> Tensor:
    ctx.require(num_classes >= 0, "the number of classes is not negative")
    require_indices(ctx, x, num_classes, "each index names a class", least=0)
    return Tensor((*x.shape, num_classes), DType.FLOAT32)


@aten("one_hot", "(Tensor self, Scalar(int) num_classes = -1)", traits=Trait.CHECKS_CONTENTS)
def aten_one_hot(ctx: Context, self: Tensor, num_classes: Dim) -> Tensor:
    """With -1, the greatest index gives the number of classes."""
    classes = num_classes
    if num_classes == -1:
        ctx.require(negate(is_empty(self.shape)), "an index shows how many classes there are")
        require_not_negative(ctx, self, "each index names a class")
        last = greatest(self)
        classes = ctx.fresh("classes", "the number of classes", 1) if last is None else last + 1
    else:
        ctx.assume(ne(classes, -1), "a computed number of classes is not -1")
        ctx.require((classes >= 1) | eq(classes, -1), "there is at least one class")
        require_indices(ctx, self, classes, "each index names a class", least=0)
    return _marked(self, classes, self.rank, DType.INT64, 0, 1)
