"""Paddle's arithmetic that is fused with an activation, and its fused change of layout."""

from math import prod

from constraints import all_of, eq, select
from infer_rules import Context, ModelError, Shape, Tensor, broadcast_shapes, paddle
from infer_rules.layout.concat import common_rank, concatenated
from infer_rules.layout.transpose import transposed

MACS = 0

_BINARY = "elementwise_add", "elementwise_mul"


@paddle(
    "fused_elementwise_add",
    '(Tensor x, Tensor y, int axis = -1, str fuse_activation = "", float fuse_alpha = 0.0,'
    " float fuse_beta = 0.0, float fused_output_scale = 1.0, int[] fused_unsqueeze2_axes = {},"
    " float scale_x = 1.0, float scale_y = 1.0, float scale_out = 1.0)",
)
@paddle(
    "fused_elementwise_div",
    '(Tensor x, Tensor y, int axis = -1, str fuse_activation = "", float fuse_alpha = 0.0,'
    " float fuse_beta = 0.0, float fused_output_scale = 1.0, int[] fused_unsqueeze2_axes = {},"
    " float scale_x = 1.0, float scale_y = 1.0, float scale_out = 1.0)",
)
@paddle(
    "fused_elementwise_mul",
    '(Tensor x, Tensor y, int axis = -1, str fuse_activation = "", float fuse_alpha = 0.0,'
    " float fuse_beta = 0.0, float fused_output_scale = 1.0, int[] fused_unsqueeze2_axes = {},"
    " float scale_x = 1.0, float scale_y = 1.0, float scale_out = 1.0)",
)
@paddle(
    "fused_elementwise_sub",
    '(Tensor x, Tensor y, int axis = -1, str fuse_activation = "", float fuse_alpha = 0.0,'
    " float fuse_beta = 0.0, float fused_output_scale = 1.0, int[] fused_unsqueeze2_axes = {},"
    " float scale_x = 1.0, float scale_y = 1.0, float scale_out = 1.0)",
)
def paddle_fused_elementwise(
    ctx: Context, x: Tensor, y: Tensor, fused_unsqueeze2_axes: Shape
) -> Tensor:
    # oneDNN's kernel adds these axes and the plain kernel does not. Paddle picks one as it runs.
    ctx.assume(not fused_unsqueeze2_axes, "no axis is added")
    return Tensor(broadcast_shapes(ctx, x.shape, y.shape), x.dtype)


def _larger(x: Shape, y: Shape) -> Shape:
    """The first shape, unless the second has more axes, or as many and a longer one."""
    if len(x) != len(y):
        return max(x, y, key=len)
    is_first = all_of(eq(a, b) | (a >= b) for a, b in zip(x, y, strict=True))
    return tuple([select(is_first, a, b) for a, b in zip(x, y, strict=True)])


@paddle(
    "fused_elemwise_activation",
    "(Tensor x, Tensor y, str[] functor_list, int axis = -1, float scale = 0.0,"
    " bool save_intermediate_out = false) -> Tensor(out), Tensor(intermediate_out)",
)
@paddle(
    "fused_elemwise_add_activation",
    "(Tensor x, Tensor y, str[] functor_list, int axis = -1, float scale = 0.0,"
    " bool save_intermediate_out = false) -> Tensor(out), Tensor(intermediate_out)",
)
def paddle_fused_elemwise_activation(
    ctx: Context, x: Tensor, y: Tensor, functor_list: tuple[str, ...], save_intermediate_out: bool
) -> tuple[Tensor, Tensor | None]:
    """The functors are nested: the activation takes either the result of the pair, or y alone."""
    if len(functor_list) != 2:
        raise ModelError(f"functor_list needs 2 items, and has {len(functor_list)}")
    out = Tensor(_larger(x.shape, y.shape), x.dtype)
    inner = out if functor_list[1] in _BINARY else y.like()
    return out, inner if save_intermediate_out else None


@paddle(
    "fusion_transpose_flatten_concat",
    "(Tensor[] x, int[] trans_axis, int flatten_axis, int concat_axis)",
)
def paddle_fusion_transpose_flatten_concat(
    ctx: Context,
    x: tuple[Tensor, ...],
    trans_axis: tuple[int, ...],
    flatten_axis: int,
    concat_axis: int,
) -> Tensor:
    ctx.require_equal(common_rank(x), len(trans_axis), "the permutation names each axis")
    ctx.require(concat_axis in (0, 1), "the matrices are joined by rows or by columns")
    cut, shapes = max(flatten_axis, 0), [transposed(ctx, part, trans_axis).shape for part in x]
    matrices = [Tensor((prod(shape[:cut]), prod(shape[cut:])), x[0].dtype) for shape in shapes]
    return concatenated(ctx, matrices, concat_axis)
