"""Nanmedian: the median of the numbers along some axes, and where it stands."""

from infer_rules import Context, DType, Shape, Tensor, axes_of, paddle, reduced


@paddle(
    "nanmedian",
    '(Tensor x, IntArray axis = {}, bool keepdim = true, str mode = "avg")'
    " -> Tensor(out), Tensor(medians)",
)
def paddle_nanmedian(
    ctx: Context, x: Tensor, axis: Shape, keepdim: bool, mode: str
) -> tuple[Tensor, Tensor]:
    ctx.require(len(set(axis)) == len(axis), "no axis stands twice")
    # A scalar accepts axis 0 and -1, even both.
    axes = axes_of(axis, max(x.rank, 1), repeats=not x.shape) or range(x.rank)
    shape = reduced(x.shape, axes, keepdim)
    # An average stands between two elements, so it has two indices.
    positions = (*shape, 2) if mode == "avg" else shape
    return Tensor(shape, x.dtype), Tensor(positions, DType.INT64)
