"""Transpose: reorder the axes."""

from collections.abc import Sequence

from infer_rules import Context, ShapeError, Tensor, Trait, aten, axes_of, onnx, paddle
from infer_rules.core.tallies import Flow
from infer_rules.elementwise.float_indices import FloatIndices
from infer_rules.indexing.progression import Progression
from infer_rules.layout.elements import all_moved

_MAX_CHECKED_AXES = 6  # Paddle has another kernel for a longer perm.


def transposed(ctx: Context, x: Tensor, perm: Sequence[int]) -> Tensor:
    order = list(perm)
    identity = list(range(x.rank))
    if order == identity:
        ctx.preserves_contents()
        return x
    if sorted(order) != identity:
        raise ShapeError(f"{order[:16]} is no order of the axes of {list(x.shape)}")
    shape = tuple([x.shape[axis] for axis in order])
    if isinstance(x, Progression):
        return x.moved(shape, [x.steps[axis] for axis in order])
    if isinstance(x, FloatIndices):
        return x.holding(transposed(ctx, x.known, order) if x.is_whole else x.known, shape)
    return all_moved(x, shape, lambda index: [index[order.index(axis)] for axis in identity])


def _completed(perm: tuple[int, ...], rank: int) -> list[int]:
    """Axes past the end of a short list stay where they are."""
    return [*axes_of(perm, rank), *range(len(perm), rank)]


@paddle("transpose", "(Tensor x, int[] perm)", traits=Trait.PURE)
@paddle("trans_layout", "(Tensor x, int[] perm)")
def paddle_transpose(ctx: Context, x: Tensor, perm: tuple[int, ...]) -> Tensor:
    ctx.derivation = Flow.MOVED
    if 1 <= len(perm) < min(x.rank, _MAX_CHECKED_AXES + 1) and x.numel != 0:
        # The kernel refuses a short list, but it does not run on an empty tensor.
        ctx.assume(x.numel >= 1, "a tensor with more axes than perm names is not empty")
        raise ShapeError(f"perm names {len(perm)} axes, and the operand has shape {list(x.shape)}")
    return transposed(ctx, x, _completed(perm, x.rank))


@paddle("transpose_", "(Tensor x, int[] perm)")
def paddle_transpose_in_place(ctx: Context, x: Tensor, perm: tuple[int, ...]) -> Tensor:
    # The kernel overwrites elements before it has read them, so the contents are not known.
    return transposed(ctx, x.like(), _completed(perm, x.rank))


@onnx("Transpose", "(Tensor data, int[] perm = none)", traits=Trait.PURE)
def onnx_transpose(ctx: Context, data: Tensor, perm: tuple[int, ...] | None) -> Tensor:
    ctx.derivation = Flow.MOVED
    return transposed(ctx, data, range(data.rank)[::-1] if perm is None else perm)


_VIEW = Trait.PURE | Trait.VIEW


@aten("permute permute_copy", "(Tensor self, int[] dims)", traits=_VIEW)
def aten_permute(ctx: Context, self: Tensor, dims: Sequence[int]) -> Tensor:
    ctx.derivation = Flow.MOVED
    return transposed(ctx, self, axes_of(dims, self.rank))


@aten(
    "transpose.int transpose_ transpose_copy.int swapdims swapdims_",
    "(Tensor self, int dim0, int dim1)",
    traits=_VIEW,
)
def aten_transpose(ctx: Context, self: Tensor, dim0: int, dim1: int) -> Tensor:
    a, b = axes_of((dim0, dim1), max(self.rank, 1), repeats=True)
    return aten_permute(ctx, self, [{a: b, b: a}.get(axis, axis) for axis in range(self.rank)])


@aten("swapaxes swapaxes_", "(Tensor self, int axis0, int axis1)", traits=_VIEW)
def aten_swapaxes(ctx: Context, self: Tensor, axis0: int, axis1: int) -> Tensor:
    return aten_transpose(ctx, self, axis0, axis1)


@aten("numpy_T", "(Tensor self)", traits=_VIEW)
def aten_reverse_axes(ctx: Context, self: Tensor) -> Tensor:
    return onnx_transpose(ctx, self, None)


@aten("t t_ t_copy", "(Tensor self)", traits=_VIEW)
def aten_t(ctx: Context, self: Tensor) -> Tensor:
    self.ranked(0, 1, 2)
    return aten_reverse_axes(ctx, self)


@aten("mT", "(Tensor self)", traits=_VIEW | Trait.MAY_RETURN_OPERAND)
def aten_transpose_matrices(ctx: Context, self: Tensor) -> Tensor:
    return aten_transpose(ctx, self, -2, -1) if self.shape else self


@aten("mH adjoint", "(Tensor self)", traits=_VIEW | Trait.MAY_RETURN_OPERAND)
def aten_adjoint(ctx: Context, self: Tensor) -> Tensor:
    result = aten_transpose_matrices(ctx, self)
    if self.dtype.is_complex:  # it conjugates the elements too
        ctx.derivation = None
    return result


@aten("matrix_H", "(Tensor self)", traits=_VIEW | Trait.MAY_RETURN_OPERAND)
def aten_matrix_adjoint(ctx: Context, self: Tensor) -> Tensor:
    self.ranked(0, 2)
    return aten_adjoint(ctx, self)


@aten(
    "movedim.intlist moveaxis.intlist",
    "(Tensor self, int[] source, int[] destination)",
    traits=_VIEW,
)
def aten_move_axes(
    ctx: Context, self: Tensor, source: Sequence[int], destination: Sequence[int]
) -> Tensor:
    ctx.require_equal(len(source), len(destination), "each moved axis has a destination")
    moved, places = [axes_of(axes, max(self.rank, 1)) for axes in (source, destination)]
    order = [axis for axis in range(self.rank) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return aten_permute(ctx, self, order[: self.rank])


@aten("movedim.int moveaxis.int", "(Tensor self, int source, int destination)", traits=_VIEW)
def aten_move_axis(ctx: Context, self: Tensor, source: int, destination: int) -> Tensor:
    return aten_move_axes(ctx, self, [source], [destination])
