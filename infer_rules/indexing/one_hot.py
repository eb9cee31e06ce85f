"""One-hot: each index becomes a vector with one element set."""

from constraints import Dim
from infer_rules import Context, DType, Tensor, axis_of, onnx, paddle
from infer_rules.indexing.positions import require_indices


@onnx("OneHot", "(Tensor indices, Scalar(int) depth, Tensor values, int axis = -1)", since=9)
def onnx_one_hot(ctx: Context, indices: Tensor, depth: Dim, values: Tensor, axis: int) -> Tensor:
    axis = axis_of(axis, len(indices.ranked_at_least(1)) + 1)
    ctx.require(depth >= 1, "there is at least one class")
    ctx.require_equal(values.ranked(1)[0], 2, "the values are an off and an on value")
    return Tensor((*indices.shape[:axis], depth, *indices.shape[axis:]), values.dtype)


@paddle("one_hot", "(Tensor x, Scalar(int) num_classes)")
def paddle_one_hot(ctx: Context, x: Tensor, num_classes: Dim) -> Tensor:
    ctx.require(num_classes >= 0, "the number of classes is not negative")
    require_indices(ctx, x, num_classes, "each index names a class", least=0)
    return Tensor((*x.shape, num_classes), DType.FLOAT32)
